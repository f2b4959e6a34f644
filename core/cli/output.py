"""What commands print: results on standard output, progress and notes on standard error."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Table

from ..engine import Watcher
from ..errors import WundtError
from ..pipeline.source_files import refuse_to_overwrite
from ..pipeline.stages import Stage, StageId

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
    refuse_to_overwrite(out)


def print_json(document: Any) -> None:
    """NaN becomes null."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    sys.stdout.buffer.write(orjson.dumps(document, option=options))


def print_table(rows: Iterable[Mapping[str, Any]], columns: Iterable[str]) -> None:
    names = list(columns)
    table = Table(*names, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(_cell(row[name]) for name in names))
    # Into a file or a pipe, rows should not wrap at Rich's default of 80 columns.
    width = None if sys.stdout.isatty() else 240
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def _cell(value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:.3f}"
    return plain(str(value))


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """On a terminal, a bar for the share that is done, beside the current step."""
    console = Console(stderr=True)
    bar = Progress(
        BarColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task = bar.add_task("", total=1, visible=False)

    def show(share: float, step: str) -> None:
        bar.update(task, completed=share, description=step, visible=True)

    with bar:
        yield show


@contextmanager
def watching() -> Iterator[Watcher]:
    """A line for each stage that starts, and a bar for the one that runs."""
    started: set[StageId] = set()
    with progress_bar() as show:

        def watch(stage: Stage, share: float, step: str) -> None:
            if stage.id not in started:
                started.add(stage.id)
                note(stage.title)
            show(share, step)

        yield watch
