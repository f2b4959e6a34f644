"""`build`: import data, and train what is asked for."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc
import typer

from ..backbones import BACKBONES
from ..data import sample
from ..data.reading import Sources, read
from ..data.split import SplitKind
from ..data.tables import Tables
from ..embeddings import EMBEDDERS
from ..errors import WundtError
from ..pipeline import background, importing, own_models, planning
from ..pipeline.built import Built
from ..pipeline.manifest import digest
from ..pipeline.runner import run_all
from ..pipeline.stages import Run, Stage
from ..pipeline.store import Store
from .dials import Scheduler
from .inputs import FILE, Inputs, with_inputs
from .output import note, watching


@with_inputs()
def build(
    inputs: Inputs,
    file: Annotated[Path | None, FILE] = None,
    name: Annotated[
        str | None, typer.Option(help="The dataset. By default FILE's name, or sample.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace the dataset's data, whatever it is.")
    ] = False,
    backbones: Annotated[
        str | None, typer.Option(help=f"Of {', '.join(BACKBONES)}; or all.")
    ] = None,
    embedders: Annotated[
        str | None, typer.Option(help=f"Of {', '.join(EMBEDDERS)}; or all, or none.")
    ] = None,
    draw_map: Annotated[bool, typer.Option("--map/--no-map", help="Lay out the 2-D map.")] = True,
    split: Annotated[SplitKind | None, typer.Option(help="Which rows to hold out.")] = None,
    share: Annotated[
        float | None, typer.Option(help="The share that 'last' and 'random' hold out: 0.2.")
    ] = None,
    cutoff: Annotated[
        datetime | None, typer.Option(help="Hold out the rows after this moment (UTC).")
    ] = None,
    split_seed: Annotated[int | None, typer.Option(help="The seed of the random split.")] = None,
    min_history: Annotated[int | None, typer.Option(help="Drop users with fewer items.")] = None,
    min_item_users: Annotated[int | None, typer.Option(help="Drop items with fewer users.")] = None,
    pool: Annotated[int | None, typer.Option(help="Candidates per user: 100.")] = None,
    seeds: Annotated[
        int | None, typer.Option(help="Train each backbone with this many seeds.")
    ] = None,
    tune: Annotated[
        float | None, typer.Option(min=0.001, help="Minutes in all to search hyperparameters.")
    ] = None,
    assign: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="MODEL.OPTION=VALUE", help="A hyperparameter."),
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Build a dataset from FILE, or extend the one called NAME. An interrupted build resumes."""
    request = planning.Request(
        backbones=None
        if backbones is None
        else planning.model_names(backbones.split(","), BACKBONES),
        embedders=None
        if embedders is None
        else planning.model_names(embedders.split(","), EMBEDDERS),
        map=draw_map,
        split=planning.given(kind=split, share=share, cutoff=cutoff, seed=split_seed)
        | planning.given(min_history=min_history, min_item_users=min_item_users),
        pool=pool,
        seeds=seeds,
        tune=tune,
        assignments=assign or (),
    )
    if share and (
        cutoff or split in ("date", "file", "none") or (inputs.paths.get("test") and not split)
    ):
        raise WundtError("--share goes with the split 'last' or 'random'.")
    request.apply(planning.BLANK)  # A mistyped flag should not wait for a large file to be read.
    if file:
        store = Store.named(importing.name_after(file.resolve().name) if name is None else name)
        built = _import(store, file, inputs, request, named=name is not None, replace=replace)
    elif stray := [*inputs.used, *["--replace"] * replace]:
        raise WundtError(f"{stray[0]} goes with an interactions FILE.")
    else:
        built = importing.replan(
            planning.open_store(sample.NAME if name is None else name), request
        )
    finish(
        built,
        [stage.name for stage in built.stages.values() if _is_asked(stage, request)],
        scheduler,
    )


def _import(
    store: Store, file: Path, inputs: Inputs, request: planning.Request, named: bool, replace: bool
) -> Built:
    """Without --replace, a dataset takes only a newer version of its data: from the same path, or by its name."""
    sources = Sources(interactions=file, **inputs.paths)
    names, origin = (
        [path.resolve().name for _, path in sources if path],
        digest(str(file.resolve())),
    )
    before = store.manifest() if store.exists else None
    other_data = WundtError(
        f"'{store.name}' holds other data. Choose another --name, or add --replace."
    )
    if before and not replace:
        if before.origin != origin and not named:
            raise other_data
        if len(names) < len(before.sources):
            raise WundtError(
                f"'{store.name}' was read from {', '.join(before.sources)}, and fewer files are given now. Give them "
                "all, or add --replace. To add models, leave out FILE and give --name."
            )
    tables = read(sources, inputs.options)
    if before and not (
        replace
        or before.origin == origin
        or _related(store.table(before.tables["interactions"]), tables)
    ):
        raise other_data
    built = importing.import_data(store, tables, request, names, origin, replace=before is not None)
    if before and before.tables != built.manifest.tables:
        note(f"Replaced the data of '{store.name}'. Its plan, scenarios and own models stay.")
        if not request.split and before.plan.split != built.manifest.plan.split:
            note("The earlier split does not suit these files, so the default is used.")
    return built


def _related(old: pa.Table, tables: Tables) -> bool:
    """Whether they have a user and an item in common."""
    pairs = (
        [pc.unique(rows[key]).cast(pa.string()) for rows in (old, tables.interactions)]
        for key in ("user", "item")
    )
    return all(pc.any(pc.is_in(theirs, ours)).as_py() for theirs, ours in pairs)


def finish(built: Built, wanted: list[str], scheduler: str | None = None) -> None:
    """Run these stages and say how they went. One that fails makes the command fail, after the others."""
    background.resume(built)
    with watching() as watch:
        run_all(built, wanted, watch, scheduler)
    for text in built.dataset.facts.notes:
        note(text)
    if fault := built.curiosity.surprise.fault:
        note(fault)
    for name in built.manifest.scores:
        note(f"{name}: {own_models.standing(built.manifest, name)}")
    statuses = {name: built.status(name) for name in wanted}
    for name, status in statuses.items():
        if status.state == "declined" and built.stages[name].model:
            note(f"Declined {built.stages[name].subjects[0]}: {status.note}")
        elif status.state == "done" and built.stages[name].model:
            for text in built.meta(name).get("notes", []):
                note(f"{built.stages[name].subjects[0]}: {text}")
    if failures := dict.fromkeys(
        status.note for status in statuses.values() if status.state == "failed"
    ):
        raise WundtError("\n".join(failures))
    shape = built.dataset.training.shape
    note(
        f"'{built.store.name}' is ready: {shape.users:,} users, {built.dataset.facts.n_catalogue:,} items, "
        f"{built.dataset.facts.split}."
    )


def _is_asked(stage: Stage, request: planning.Request) -> bool:
    """With --backbones or --embedders, other planned models are left to wait."""
    if stage.kind == "map" and not request.map:
        return False
    backbones, embedders = request.backbones, request.embedders
    asked = {"embedder": [embedders], "map": [embedders], "distances": [backbones, embedders]}
    named = zip(asked.get(stage.kind, [backbones]), stage.subjects, strict=False)
    return all(names is None or Run(subject).backbone in names for names, subject in named)
