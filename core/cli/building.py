"""`build`: import data, and train what is asked for."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from ..backbones import BACKBONES
from ..build import background, planning
from ..build.built import Built
from ..build.manifest import Manifest, Plan, digest
from ..build.runner import run_all
from ..build.stages import Run, Stage
from ..build.store import Store
from ..data import sample
from ..data.prepare import prepare
from ..data.split import Split, SplitKind
from ..embeddings import EMBEDDERS
from ..errors import WundtError
from ..settings import validated
from .dials import Scheduler
from .output import note, watching


def build(
    file: Annotated[Path | None, typer.Argument(help="Interactions: a table, or a zip or folder of a dataset.")] = None,
    items: Annotated[Path | None, typer.Option(help="Items: titles, labels and other features.")] = None,
    test: Annotated[Path | None, typer.Option(help="Interactions to hold out.")] = None,
    name: Annotated[str | None, typer.Option(help="The dataset. By default FILE's name, or sample.")] = None,
    backbones: Annotated[str | None, typer.Option(help=f"Of {', '.join(BACKBONES)}; or all.")] = None,
    embedders: Annotated[str | None, typer.Option(help=f"Of {', '.join(EMBEDDERS)}; or all, or none.")] = None,
    draw_map: Annotated[bool, typer.Option("--map/--no-map", help="Lay out the 2-D map.")] = True,
    split: Annotated[SplitKind | None, typer.Option(help="Which rows to hold out.")] = None,
    share: Annotated[float | None, typer.Option(help="The share that 'last' and 'random' hold out: 0.2.")] = None,
    cutoff: Annotated[datetime | None, typer.Option(help="Hold out the rows after this moment (UTC).")] = None,
    split_seed: Annotated[int | None, typer.Option(help="The seed of the random split.")] = None,
    min_history: Annotated[int | None, typer.Option(help="Drop users with fewer items.")] = None,
    min_item_users: Annotated[int | None, typer.Option(help="Drop items with fewer users.")] = None,
    pool: Annotated[int | None, typer.Option(help="Candidates per user: 100.")] = None,
    seeds: Annotated[int | None, typer.Option(help="Train each backbone with this many seeds.")] = None,
    tune: Annotated[float | None, typer.Option(min=0.001, help="Minutes in all to search hyperparameters.")] = None,
    assign: Annotated[list[str] | None, typer.Option("--set", help="A hyperparameter: model.option=value.")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Build a dataset from FILE, or extend the one called NAME. An interrupted build resumes."""
    asked = {
        kind: planning.model_names(names.split(","), registry)
        for kind, names, registry in (("backbones", backbones, BACKBONES), ("embedders", embedders, EMBEDDERS))
        if names is not None
    }
    splitting = _given(
        kind=split, share=share, cutoff=cutoff, seed=split_seed, min_history=min_history, min_item_users=min_item_users
    )
    store = Store.named(name or (file.resolve().name.split(".")[0] if file else sample.NAME))
    is_new = not store.exists

    def plan(manifest: Manifest) -> Manifest:
        manifest = manifest.planning(**asked, map=False) if is_new else planning.extended(manifest, **asked)
        old = manifest.plan
        fresh = {"kind": "auto", "cutoff": None} if split or cutoff or test else {}
        changes = _given(pool=pool, seeds=seeds) | {"map": old.map or draw_map}
        changes["split"] = validated(Split, old.split.model_dump() | fresh | splitting)
        if tune:
            tuned = [name for name in asked.get("backbones", old.backbones) if name != "popular"]
            changes["tuning"] = old.tuning | {name: tune / len(tuned) for name in tuned}
        manifest = manifest.model_copy(update={"plan": validated(Plan, old.model_dump() | changes)})
        return planning.with_options(manifest, assign or [])

    if file is None:
        if items or test:
            raise WundtError("--items and --test go with an interactions FILE.")
        store = planning.open_store(store.name)
        if splitting:
            prepare(store.tables(store.manifest()), plan(store.manifest()).plan.split)
        manifest = store.update(plan)
    else:
        from ..data.reading import ReadOptions, Sources, read

        origin = digest(str(file.resolve()))
        if name is None and not is_new and store.manifest().origin != origin:
            raise WundtError(f"'{store.name}' holds other data. Choose a --name, or give that name to replace it.")
        tables = read(Sources(interactions=file, items=items, test=test), ReadOptions())
        source = {"origin": origin, "sources": tuple(path.name for path in (file, items, test) if path)}
        if not is_new:
            prepare(tables, plan(store.manifest()).plan.split)
        manifest = store.import_tables(tables, lambda manifest: plan(manifest).model_copy(update=source))
    built = Built(store, manifest)
    finish(built, [stage.name for stage in built.stages.values() if _is_asked(stage, asked, draw_map)], scheduler)


def finish(built: Built, wanted: list[str], scheduler: str | None = None) -> None:
    """Run these stages and say how they went. One that fails makes the command fail, after the others."""
    background.resume(built)
    with watching() as watch:
        run_all(built, wanted, watch, scheduler)
    for text in built.dataset.facts.notes:
        note(text)
    if fault := built.curiosity.surprise.fault:
        note(fault)
    statuses = {name: built.status(name) for name in wanted}
    for name, status in statuses.items():
        if status.state == "declined" and built.stages[name].model:
            note(f"Declined {built.stages[name].subjects[0]}: {status.note}")
    if failures := dict.fromkeys(status.note for status in statuses.values() if status.state == "failed"):
        raise WundtError("\n".join(failures))
    shape = built.dataset.training.shape
    note(f"'{built.store.name}' is ready: {shape.users:,} users, {built.dataset.facts.n_catalogue:,} items.")


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _is_asked(stage: Stage, asked: dict[str, tuple[str, ...]], draw_map: bool) -> bool:
    """With --backbones or --embedders, other planned models are left to wait."""
    if stage.kind == "map" and not draw_map:
        return False
    kinds = {"embedder": ["embedders"], "map": ["embedders"], "distances": ["backbones", "embedders"]}
    named = zip(kinds.get(stage.kind, ["backbones"]), stage.subjects, strict=False)
    return all(kind not in asked or Run(subject).backbone in asked[kind] for kind, subject in named)
