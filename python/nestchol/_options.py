"""The library's table of options."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from types import MappingProxyType

import numpy as np

from nestchol import _core

OptionValue = str | float | None


@dataclass(frozen=True)
class Option:
    """One row of the table. A number lies from `least` to `most`; a word is among `choices`."""

    name: str
    kind: type[int] | type[float] | type[str]
    default: str
    choices: tuple[str, ...]
    least: float
    most: float
    help: str


def _rows() -> Iterator[Option]:
    kinds: list[type[int] | type[float] | type[str]] = [int, float, str]
    for index in count():
        row = _core.option_at(index)
        if row is None:
            return
        name, kind, default, choices, least, most, text = row
        words = tuple(choices.split("|")) if choices else ()
        yield Option(name.replace("-", "_"), kinds[kind], default, words, least, most, text)


OPTIONS: Mapping[str, Option] = MappingProxyType({option.name: option for option in _rows()})


def as_text(value: str | float) -> str:
    """A value as the library reads it. Python prints a float so that no bit is lost."""
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    return str(value)
