"""`export`: tables for other tools."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from .. import exports
from ..build.runner import run_all
from ..data.writing import write_table
from ..engine import Engine
from ..errors import WundtError
from ..opening import open_engine
from .dials import Dials, Name, Scheduler, opened, with_dials
from .output import note, watching


@with_dials
def export(
    name: Name,
    what: Annotated[Literal["train", "test", "lists", "embeddings"], typer.Argument(help="What to write.")],
    out: Annotated[Path, typer.Argument(help="A .csv or .parquet file.")],
    dials: Dials,
    scheduler: Scheduler = None,
) -> None:
    """Write the training or held-out rows, every user's list, or the item embeddings."""
    if what == "lists":
        engine, settings = opened(name, dials, scheduler)
        table = exports.all_lists(engine.built, settings, scheduler)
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
