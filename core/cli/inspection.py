"""`inspect`: what Wundt reads from some files. Nothing is stored."""

from pathlib import Path
from typing import Annotated, Any

from ..data.reading import Preview, Sources, preview, read, summarise
from .inputs import FILE, Inputs, with_inputs
from .output import Json, print_json, print_table, say


@with_inputs()
def inspect(inputs: Inputs, file: Annotated[Path, FILE], as_json: Json = False) -> None:
    """Show each column's role, what was read, and what was dropped and why."""
    sources = Sources(interactions=file, **inputs.paths)
    summary = summarise(read(sources, inputs.options))
    tables = preview(sources, inputs.options)
    if as_json:
        print_json(summary | {"columns": {kind: table.roles for kind, table in tables.items()}})
        return
    for kind, table in tables.items():
        say(f"{kind.capitalize()}: {table.file}")
        _print_columns(table)
        say("")
    _print_summary(summary)


def _print_columns(table: Preview) -> None:
    rows = []
    for name, role in table.roles.items():
        values = filter(None, table.rows[name].to_pylist()[:3])
        rows.append({"column": name, "role": role, "first values": ", ".join(values)[:50]})
    print_table(rows, ("column", "role", "first values"))


def _print_summary(summary: dict[str, Any]) -> None:
    counts = (f"{summary[name]:,} {name}" for name in ("rows", "users", "items", "labels"))
    say(f"{', '.join(counts)}.")
    if summary["rating_min"] is None:
        say("No ratings.")
    else:
        say(f"Ratings: {summary['rating_min']:g} to {summary['rating_max']:g}.")
    if summary["first_time"]:
        say(f"Times: {summary['first_time']} to {summary['last_time']}.")
    else:
        say("No timestamps.")
    for text in summary["usage"] + summary["notes"]:
        say(text)
