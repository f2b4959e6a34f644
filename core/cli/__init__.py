"""The command line. A command is one function, and one line in `COMMANDS`.

Only the command that is run gets imported, since the engine takes most of a second to load.
"""

import ast
import inspect
import io
import sys
from collections.abc import Callable
from importlib import import_module
from itertools import dropwhile
from pathlib import Path

import typer

from ..errors import WundtError, describe

COMMANDS = {
    "serve": "server",
    "inspect": "inspection",
    "build": "build",
    "labels": "labels",
    "import-scores": "own_models",
    "import-vectors": "own_models",
    "datasets": "datasets",
    "rename": "datasets",
    "undo": "datasets",
    "delete": "datasets",
    "user": "user",
    "diagnose": "breadth",
    "credit": "breadth",
    "exposure": "breadth",
    "compare": "evidence",
    "check": "evidence",
    "paper": "evidence",
    "tune": "tune",
    "verdict": "verdict",
    "export": "export",
    "apply": "apply",
    "journey": "journey",
    "report": "report",
    "plan-test": "experiment",
    "read-test": "experiment",
}
"""Each command's module, which has a function of the command's name."""
TAKE_IDS = ("user", "journey")
"""An id may begin with a dash, as many of Yelp's do, so these take it for no flag."""


def application(asked: str) -> typer.Typer:
    """The command `asked` for, with flags for the dials that are registered now; or else a list."""
    app = typer.Typer(
        help="Tune a recommender to surprise people without losing them. "
        "With no command, opens the dashboard.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_nothing)  # Without one, Typer would take a lone command for the whole program.
    if asked in COMMANDS:
        parsing = {"ignore_unknown_options": asked in TAKE_IDS}
        app.command(asked, context_settings=parsing)(_load(asked))
    else:
        for name in COMMANDS:
            app.command(name, help=_docstring(name))(_nothing)
    return app


def _nothing() -> None:
    pass


def _load(name: str) -> Callable[..., None]:
    from ..pipeline.processes import leave_a_core

    leave_a_core()
    module = import_module(f".{COMMANDS[name]}", __name__)
    command = getattr(module, name.replace("-", "_"))
    if "dials" not in inspect.signature(command).parameters:
        return command
    from .dials import with_dial_flags

    return with_dial_flags(command)


def _docstring(name: str) -> str | None:
    """Read from the source, so that the list of commands imports none of them."""
    source = Path(__file__).with_name(f"{COMMANDS[name]}.py").read_bytes()
    functions = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    return next(
        ast.get_docstring(each) for each in functions if each.name == name.replace("-", "_")
    )


def main() -> None:
    # Redirected on Windows, they would be in a code page that has no λ and few people's titles.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A leading `--` must not hide the command, or its stand-in in the list would run.
    arguments = list(dropwhile("--".__eq__, sys.argv[1:])) or ["serve"]
    try:
        application(arguments[0])(arguments, prog_name="wundt")
    except (WundtError, OSError, MemoryError) as error:
        from .output import plain

        sys.exit(f"Error: {plain(describe(error))}")
