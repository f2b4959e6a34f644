"""`export`: tables for other tools."""

from collections.abc import Collection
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
from ..production.export import bundle_files, check_folder, write_folder
from .dials import Dials, Name, Scheduler, opened
from .output import check_destination, note, progress_bar, watching

What = Literal["train", "test", "lists", "embeddings", "settings", "bundle"]


def export(
    name: Name,
    what: Annotated[What, typer.Argument(help="What to write.")],
    out: Annotated[
        Path,
        typer.Argument(help="A .csv or .parquet file; .json for settings; a bundle's folder."),
    ],
    dials: Dials,
    as_judged: Annotated[
        bool | None,
        typer.Option(
            "--as-judged/--refit",
            help="For lists: those that `compare` scores, which can hold items that users already "
            "have; or, by default, lists for use, trained again on all rows.",
            show_default=False,
        ),
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Write the training or held-out rows, all lists, embeddings, settings, or a bundle."""
    if as_judged is not None and what != "lists":
        flag = "--as-judged" if as_judged else "--refit"
        raise WundtError(f"{flag} goes with lists.")
    if what == "settings":
        _write_settings(name, dials, out, scheduler)
        return
    if what == "bundle":
        _write_bundle(name, dials, out, scheduler)
        return
    check_destination(out, what, ".csv", ".parquet")
    if what == "lists":
        table = _lists(name, dials, bool(as_judged), scheduler)
    elif what == "embeddings":
        _note_unused(dials, what, used=["embedder"])
        table = _embeddings(name, dials)
    else:
        _note_unused(dials, what)
        table = _rows(name, held_out=what == "test")
    write_table(table, out)
    note(f"Wrote {len(table):,} rows to {out}.")


def _write_settings(name: str, dials: Dials, out: Path, scheduler: str | None) -> None:
    check_destination(out, "settings", ".json")
    engine, choices = opened(name, dials, scheduler)
    document = handoff.settings_json(engine, choices.settings)
    with replacing(out) as draft:
        draft.write_bytes(document)
    if forecast := engine.forecast_words(choices.settings):
        note(forecast)
    note(f"Wrote the settings to {out}.")


def _write_bundle(name: str, dials: Dials, out: Path, scheduler: str | None) -> None:
    check_folder(out)
    engine, choices = opened(name, dials, scheduler)
    settings = choices.settings
    with watching() as watch:
        engine = engine.built_for_use(settings, watch, scheduler)
    write_folder(bundle_files(engine, settings), out)
    if forecast := engine.forecast_words(settings):
        note(forecast)
    backbone = engine.runs[settings.backbone].title
    note(f"Wrote a bundle to {out}: {settings.words()}, for the scores of {backbone}.")


def _lists(name: str, dials: Dials, as_judged: bool, scheduler: str | None) -> pa.Table:
    engine, choices = opened(name, dials, scheduler)
    settings = choices.settings
    if not as_judged:
        with watching() as watch:
            engine = engine.built_for_use(settings, watch, scheduler)
    with progress_bar() as progress:
        table = exports.all_lists(engine, settings, scheduler, progress)
    note(exports.lists_summary(engine, settings, table))
    if forecast := engine.forecast_words(settings):
        note(forecast)
    if as_judged:
        note(exports.AS_JUDGED)
    return table


def _note_unused(dials: Dials, what: What, used: Collection[str] = ()) -> None:
    for flag in dials.by_hand:
        if flag not in used:
            note(f"--{flag} has no effect on `export {what}`.")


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
