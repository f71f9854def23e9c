"""Commands that run in a scratch folder, out of reach of the checkout and the build."""

import os
import subprocess

import pytest


@pytest.fixture
def run(tmp_path):
    """Run a command with extra environment variables, and return what it printed."""
    hidden = ("LD_LIBRARY_PATH", "PYTHONPATH")
    plain = {name: value for name, value in os.environ.items() if name not in hidden}

    def run(*command, **variables):
        process = subprocess.run(
            command,
            cwd=tmp_path,
            env=plain | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    return run
