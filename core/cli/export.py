"""`export`: tables for other tools."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from .. import exports
from ..data.writing import replacing, write_table
from ..engine import Engine
from ..errors import WundtError
from ..evidence import handoff
from ..opening import open_engine
from ..pipeline.runner import run_all
from .dials import Dials, Name, Scheduler, opened
from .output import check_destination, note, watching

What = Literal["train", "test", "lists", "embeddings", "settings"]


def export(
    name: Name,
    what: Annotated[What, typer.Argument(help="What to write.")],
    out: Annotated[
        Path, typer.Argument(help="A .csv or .parquet file; for settings, a .json file.")
    ],
    dials: Dials,
    refit: Annotated[
        bool, typer.Option("--refit", help="For lists: first train again, on all rows.")
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Write the training or held-out rows, every user's list, the item embeddings, or the settings."""
    if refit and what != "lists":
        raise WundtError("--refit goes with lists.")
    endings = (".json",) if what == "settings" else (".csv", ".parquet")
    check_destination(out, what, *endings)
    if what == "settings":
        document = handoff.settings_json(*opened(name, dials, scheduler))
        with replacing(out) as draft:
            draft.write_bytes(document)
        note(f"Wrote the settings to {out}.")
        return
    if what == "lists":
        engine, settings = opened(name, dials, scheduler)
        built = handoff.refitted(engine.built, settings) if refit else engine.built
        with watching() as watch:
            run_all(built, handoff.stages_for(settings), watch, scheduler)
        table = exports.all_lists(built, settings, scheduler)
    else:
        with watching() as watch:
            engine = open_engine(name, watch)
            if what == "embeddings":
                embedder = _embedder(engine, dials)
                run_all(engine.built, [f"embedder:{embedder}"], watch)
                table = exports.embeddings(engine.dataset, engine.built.vectors(embedder))
            else:
                table = exports.interactions(engine.dataset, getattr(engine.dataset, what))
    write_table(table, out)
    note(f"Wrote {len(table):,} rows to {out}.")


def _embedder(engine: Engine, dials: Dials) -> str:
    if embedder := engine.settings(dials).embedder:
        return embedder
    raise WundtError(f"'{engine.name}' has no embedder. Add one with: build --embedders hine")
