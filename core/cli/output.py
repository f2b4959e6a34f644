"""What commands print: results on standard output, progress and notes on standard error."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Table

from ..errors import WundtError
from ..pipeline.runner import Watcher
from ..pipeline.stages import Stage

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def plain(text: str) -> str:
    """Text without the control characters that would drive a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def note(text: str) -> None:
    print(plain(text), file=sys.stderr)


def say(text: str) -> None:
    print(plain(text))


def check_destination(out: Path, what: str, *endings: str) -> None:
    """Refuse a path that cannot be written, before the work that would fill it."""
    if out.suffix.lower() not in endings:
        raise WundtError(
            f"Cannot write {what} to {out.name}: end its name with {' or '.join(endings)}."
        )
    if not out.parent.is_dir():
        raise WundtError(f"Cannot write {out}: there is no folder {out.parent}.")
    if out.is_dir():
        raise WundtError(f"Cannot write {out}: it is a folder.")


def print_json(document: Any) -> None:
    """NaN becomes null."""
    sys.stdout.buffer.write(
        orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)
    )


def print_table(rows: Iterable[Mapping[str, Any]], columns: Iterable[str]) -> None:
    names = list(columns)
    table = Table(*names, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(_cell(row[name]) for name in names))
    Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 240
    ).print(table)


def _cell(value: Any) -> str:
    if value is None or value != value:
        return "–"
    return f"{value:.3f}" if isinstance(value, float) else plain(str(value))


@contextmanager
def watching() -> Iterator[Watcher]:
    """A line for each stage that starts, and on a terminal, a bar for the one that runs."""
    columns = BarColumn(), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task, started = bar.add_task("", total=1, visible=False), set()

        def watch(stage: Stage, share: float, step: str) -> None:
            if stage.name not in started:
                started.add(stage.name)
                note(stage.title)
            bar.update(task, completed=share, description=step, visible=True)

        yield watch
