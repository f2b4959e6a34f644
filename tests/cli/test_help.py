import subprocess
import sys

import pytest

from core.cli import COMMANDS


def test_the_list_of_commands_imports_none_of_them():
    command = [sys.executable, "-X", "importtime", "-m", "core", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Open the dashboard." in done.stdout and all(name in done.stdout for name in COMMANDS)
    assert "typer" in done.stderr and "numpy" not in done.stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_loads(wundt, name):
    assert wundt(name, "--help").startswith(f"Usage: wundt {name}")


def test_an_unknown_command_fails(wundt):
    with pytest.raises(SystemExit, match="2"):
        wundt("compair")
