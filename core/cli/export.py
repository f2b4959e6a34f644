"""`export`: tables for other tools."""

from pathlib import Path
from typing import Annotated, Literal

import pyarrow as pa
import typer

from .. import exports
from ..data.writing import replacing, write_table
from ..engine import Engine
from ..errors import WundtError
from ..evidence import handoff
from ..pipeline.stages import StageId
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
    """Write the training or held-out rows, all lists, the item embeddings, or the settings."""
    if refit and what != "lists":
        raise WundtError("--refit goes with lists.")
    if what == "settings":
        _write_settings(name, dials, out, scheduler)
        return
    check_destination(out, what, ".csv", ".parquet")
    if what == "lists":
        table = _lists(name, dials, refit, scheduler)
    elif what == "embeddings":
        table = _embeddings(name, dials)
    else:
        table = _rows(name, held_out=what == "test")
    write_table(table, out)
    note(f"Wrote {len(table):,} rows to {out}.")


def _write_settings(name: str, dials: Dials, out: Path, scheduler: str | None) -> None:
    check_destination(out, "settings", ".json")
    engine, choices = opened(name, dials, scheduler)
    document = handoff.settings_json(engine, choices.settings)
    with replacing(out) as draft:
        draft.write_bytes(document)
    note(f"Wrote the settings to {out}.")


def _lists(name: str, dials: Dials, refit: bool, scheduler: str | None) -> pa.Table:
    engine, choices = opened(name, dials, scheduler)
    settings = choices.settings
    if refit:
        engine = engine.refitted(settings.backbone)
        with watching() as watch:
            engine.ensure_built(engine.stages_for(settings), watch, scheduler)
    return exports.all_lists(engine, settings, scheduler)


def _embeddings(name: str, dials: Dials) -> pa.Table:
    with watching() as watch:
        engine = Engine.open(name, watch)
        embedder = engine.settings(dials).embedder
        if not embedder:
            raise WundtError(f"'{name}' has no embedder. Add one with: build --embedders hine")
        engine.ensure_built([StageId("embedder", embedder)], watch)
    return exports.embeddings(engine.dataset, engine.vectors(embedder))


def _rows(name: str, held_out: bool) -> pa.Table:
    with watching() as watch:
        dataset = Engine.open(name, watch).dataset
    return exports.interactions(dataset, dataset.test if held_out else dataset.train)
