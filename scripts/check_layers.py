"""Fail on an include that goes up a layer, and on a circle of includes or calls between files.

Usage: check_layers.py ROOT [OBJECT...]

Includes are read from the sources under ROOT, and calls from the symbols of the object files.
"""

import graphlib
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

# From the bottom up.
LAYERS = [
    "base",
    "sparse",
    "tree",
    "factor",
    "coarse",
    "operator",
    "krylov",
    "policy",
    "task",
    "codelets",
    "runtime",
    "solver",
    "io",
    "api",
    "mpi",
    "cli",
]

# Only these layers may include a header whose name starts so.
CONFINED = {
    "starpu": {"task", "codelets", "runtime"},
    "mpi.h": {"runtime", "mpi", "cli"},
    "solver/state.h": {"solver", "api"},
}

Graph = dict[str, set[str]]


def includes(root: Path) -> Graph:
    """What each source includes, by the names that an include would give them."""
    graph: Graph = {}
    for folder, base in ((root / "src", root / "src"), (root / "codelets", root)):
        for path in sorted(folder.rglob("*.[ch]")):
            names = re.findall(r'^#include ["<](.*?)[">]', path.read_text(), re.MULTILINE)
            graph[str(path.relative_to(base))] = set(names)
    return graph


def unknown_includes(root: Path, graph: Graph) -> list[str]:
    """Those that do not name their layer, and so would escape the checks."""
    headers = {Path(name).name for name in graph}
    public = {path.name for path in (root / "include").glob("*.h")}
    return [
        f"{source} includes {name}, but must give its path from src/"
        for source, names in graph.items()
        for name in sorted(names - graph.keys() - public)
        if name.startswith(".") or name in headers
    ]


def layer_of(name: str) -> str:
    return name.split("/")[0]


def misplaced_includes(graph: Graph) -> list[str]:
    faults = []
    for source, names in graph.items():
        layer = layer_of(source)
        for name in sorted(names):
            if name in graph and LAYERS.index(layer_of(name)) > LAYERS.index(layer):
                faults.append(f"{source} includes {name}, from a higher layer")
            for start, layers in CONFINED.items():
                if name.startswith(start) and layer not in layers:
                    faults.append(f"{source} includes {name}, which is not for its layer")
    return faults


def module_of(name: str) -> str:
    """A source x.c has the header x.h, and may show its structures to its folder in x_private.h."""
    return re.sub(r"(_private)?\.[ch]$", "", name)


def between_modules(graph: Graph) -> Graph:
    """The same graph, with each source and its headers as one."""
    modules: Graph = defaultdict(set)
    for source, names in graph.items():
        module = module_of(source)
        modules[module] |= {module_of(name) for name in names if name in graph} - {module}
    return modules


def calls(objects: list[str]) -> Graph:
    """The objects whose symbols each object uses."""
    defined: Graph = defaultdict(set)
    used: Graph = defaultdict(set)
    listing = subprocess.check_output(["nm", "-A", "-g", "-P", *objects], text=True)
    for line in listing.splitlines():
        path, _, rest = line.rpartition(": ")
        symbol, kind = rest.split()[:2]
        if kind == "U":
            used[path].add(symbol)
        else:
            defined[symbol].add(path)
    return {path: set().union(*(defined[name] for name in names)) for path, names in used.items()}


def circles(kind: str, graph: Graph) -> list[str]:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return [f"a circle of {kind}: " + " -> ".join(reversed(error.args[1]))]
    return []


def main() -> int:
    root = Path(sys.argv[1])
    graph = includes(root)
    faults = unknown_includes(root, graph) + misplaced_includes(graph)
    faults += circles("includes", between_modules(graph))
    if objects := sys.argv[2:]:
        faults += circles("calls", calls(objects))
    print("\n".join(faults) or f"{len(graph)} sources and {len(objects)} objects are in order")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
