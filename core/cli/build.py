"""`build`: import data, and train what is asked for."""

import shlex
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from .. import own_models
from ..backbones import BACKBONES
from ..data import sample
from ..data.reading import ReadOptions, Sources, read
from ..data.split import SplitKind
from ..data.tables import Tables
from ..embeddings import EMBEDDERS
from ..engine import Engine
from ..errors import WundtError
from ..models import Model
from ..pipeline import imports, plans, replacement, source_files
from ..pipeline.manifest import Manifest
from ..pipeline.runs import missing_models
from ..pipeline.stages import StageId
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
    keep_tables: Annotated[
        bool, typer.Option(help="When replacing, keep the items and users that are not given.")
    ] = True,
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
    only_label: Annotated[
        list[str] | None,
        typer.Option(help="Keep only items with this label. Repeat it for more; '' keeps all."),
    ] = None,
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
    named = name is not None
    if name is None:
        name = imports.name_after(file.resolve().name) if file else sample.NAME
    stored = _stored_manifest(name)
    request = plans.Request(
        backbones=_model_names(backbones, BACKBONES, stored.scores),
        embedders=_model_names(embedders, EMBEDDERS, stored.vectors),
        map=draw_map,
        split=plans.given(
            kind=split,
            share=share,
            cutoff=cutoff,
            seed=split_seed,
            min_history=min_history,
            min_item_users=min_item_users,
            only_labels=only_label and [label for label in only_label if label],
        ),
        pool=pool,
        seeds=seeds,
        search_minutes=tune,
        assignments=assign or (),
    )
    by_test_file = "test" in inputs.paths and not split
    if share and (cutoff or by_test_file or split in ("date", "file", "none")):
        raise WundtError("--share goes with the split 'last' or 'random'.")
    request.apply(plans.BLANK)  # A mistyped flag should not wait for a large file to be read.

    if file:
        store = Store.named(name)
        sources = Sources(interactions=file, **inputs.paths)
        manifest = _import(store, sources, inputs.options, request, named, replace, keep_tables)
    elif inputs.used or replace:
        stray = inputs.used[0] if inputs.used else "--replace"
        raise WundtError(f"{stray} goes with an interactions FILE.")
    else:
        store = plans.open_store(name)
        manifest = imports.replan(store, request)

    engine = Engine(store, manifest)
    wanted = [stage for stage in engine.stages if _is_asked(stage, engine, request)]
    engine.resume_building()
    with watching() as watch:
        engine.ensure_built(wanted, watch, scheduler)
    _note_dataset(engine)
    _note_outcome(engine, wanted)


def _stored_manifest(name: str) -> Manifest:
    """Blank for a dataset that is new, or so damaged that it can only be replaced."""
    with suppress(WundtError):
        return Store.named(name).manifest()
    return plans.BLANK


def _model_names(
    text: str | None, registry: Mapping[str, type[Model]], imported: Collection[str]
) -> tuple[str, ...] | None:
    """Checked names. An import's name means that import, also if a built-in model has it."""
    if text is None:
        return None
    asked = [name.strip() for name in text.split(",")]
    own = [name for name in asked if name in imported]
    for name in own:
        note(f"{name} is your import, so it is matched to the data, and not trained.")
        if name in registry:
            note(f"To add the built-in model {name}, first remove the import with `delete`.")
    built_in = plans.model_names([name for name in asked if name not in own], registry)
    return (*built_in, *own)


def _import(
    store: Store,
    sources: Sources,
    options: ReadOptions,
    request: plans.Request,
    named: bool,
    replace: bool,
    keep_tables: bool,
) -> Manifest:
    """Without --replace, a dataset takes only a newer version of its data.

    That loses no column and under half of the pairs. Unless the dataset is `named`, it also comes
    from the same path.
    """
    paths = {kind: path for kind, path in sources if path}
    names = [path.resolve().name for path in paths.values()]
    origin = source_files.place(sources.interactions)
    places = source_files.places(path for kind, path in paths.items() if kind != "media")
    if not store.exists:
        tables = _read(sources, options)
        return imports.import_data(store, tables, request, names, origin, places=places)

    before = store.intact_manifest()
    advice = "Choose another --name, or add --replace."
    if before and before.origin != origin and not named and not replace:
        raise WundtError(f"'{store.name}' holds other data. {advice}")
    change = replacement.compare(store, _read(sources, options), keep_tables)
    if change.losses and not replace:
        raise WundtError(f"'{store.name}' holds other data. {' '.join(change.losses)} {advice}")

    if before and change.kept:
        places = tuple(dict.fromkeys(before.places + places))
    after = imports.import_data(store, change.tables, request, names, origin, True, places)
    if before and after.tables != before.tables:
        note(f"Replaced the data of '{store.name}'. Its plan, scenarios and own models stay.")
        note(f"To get the earlier data back: wundt undo {shlex.quote(store.name)}")
        if not request.split and not imports.suits(before.plan.split, change.tables):
            note("The earlier split does not suit these files, so the default is used.")
    return after


def _read(sources: Sources, options: ReadOptions) -> Tables:
    tables = read(sources, options)
    for text in tables.usage:
        note(text)
    return tables


def _is_asked(stage: StageId, engine: Engine, request: plans.Request) -> bool:
    """With --backbones or --embedders, other planned models are left to wait."""
    if stage.kind == "map" and not request.map:
        return False
    if stage.kind in ("embedder", "map"):
        return request.embedders is None or stage.subject in request.embedders
    if stage.kind in ("search", "backbone", "scores"):
        return request.backbones is None or engine.runs[stage.subject].backbone in request.backbones
    return True


def _note_dataset(engine: Engine) -> None:
    for text in engine.dataset.facts.notes:
        note(text)
    if fault := engine.curiosity.surprise.fault:
        note(fault)
    for name in engine.manifest.scores:
        note(f"{name}: {own_models.standing(engine.manifest, name)}")
    for name in engine.manifest.vectors:
        note(f"{name}: {own_models.standing(engine.manifest, name, 'embedder')}")
    for kind, name in missing_models(engine.manifest):
        note(
            f"Left out {name}: this release of Wundt has no such {kind}. "
            f"Take it out of the plan with `delete --{kind}`."
        )


def _note_outcome(engine: Engine, wanted: list[StageId]) -> None:
    """Say how the stages went. If any has failed, so does the command."""
    failures = []
    for stage in wanted:
        status = engine.status(stage)
        trains_a_model = engine.stages[stage].model is not None
        if status.state == "failed":
            failures.append(status.note)
        elif trains_a_model and status.state == "declined":
            note(f"Declined {stage.subject}: {status.note}")
        elif trains_a_model and stage.kind != "search" and status.state == "done":
            for text in engine.training_record(stage).notes:
                note(f"{stage.subject}: {text}")
    if failures:
        # A stage that follows a failed one repeats its note.
        raise WundtError("\n".join(dict.fromkeys(failures)))
    users = engine.dataset.training.shape.users
    facts = engine.dataset.facts
    note(f"'{engine.name}' is ready: {users:,} users, {facts.n_catalogue:,} items, {facts.split}.")
