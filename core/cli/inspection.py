"""`inspect`: what Wundt reads from some files. Nothing is stored."""

from pathlib import Path
from typing import Annotated

from ..data.reading import Sources, preview, read, summarise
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
        examples = {
            name: ", ".join(filter(None, table.rows[name].to_pylist()[:3]))[:50]
            for name in table.roles
        }
        rows = [
            {"column": name, "role": role, "first values": examples[name]}
            for name, role in table.roles.items()
        ]
        print_table(rows, rows[0])
        say("")
    say(
        ", ".join(f"{summary[name]:,} {name}" for name in ("rows", "users", "items", "labels"))
        + "."
    )
    say(
        "No ratings."
        if summary["rating_min"] is None
        else "Ratings: {rating_min:g} to {rating_max:g}.".format(**summary)
    )
    say(
        "Times: {first_time} to {last_time}.".format(**summary)
        if summary["first_time"]
        else "No timestamps."
    )
    for text in summary["notes"]:
        say(text)
