"""`labels`: list a dataset's labels, and change them."""

from dataclasses import asdict
from typing import Annotated

import typer

from ..data.label_list import label_list
from ..data.label_plan import LabelPlan
from ..embeddings import encoders
from ..engine import Engine
from ..errors import WundtError
from ..pipeline import plans
from ..pipeline.stages import DATASET
from .dials import Name
from .output import Json, note, print_json, print_table, watching


def labels(
    name: Name,
    find: Annotated[str, typer.Option(help="List only labels with this text in them.")] = "",
    top: Annotated[int, typer.Option(min=1, help="How many labels to list.")] = 50,
    drop: Annotated[list[str] | None, typer.Option(help="Drop this label. Repeatable.")] = None,
    merge: Annotated[list[str] | None, typer.Option(help="Merge this label. Repeatable.")] = None,
    into: Annotated[
        str | None, typer.Option(help="The merged label's name. By default the first one's.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last drop or merge.")] = False,
    clean: Annotated[
        bool | None, typer.Option("--clean/--no-clean", help="Clean free tags, or keep them all.")
    ] = None,
    themes: Annotated[
        bool | None,
        typer.Option("--themes/--no-themes", help="Infer themes from text. Downloads a model."),
    ] = None,
    text_model: Annotated[
        str | None,
        typer.Option(help=f"For --themes, a hub id or a folder: {encoders.TEXT_MODEL}."),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the labels with counts and examples, or drop and merge them. The split stays."""
    if into is not None and not merge:
        raise WundtError("--into goes with --merge.")
    if text_model and not themes:
        raise WundtError("--text-model goes with --themes.")
    store = plans.open_store(name)
    manifest = store.manifest()

    def opened(plan: LabelPlan) -> Engine:
        engine = Engine(store, manifest.planning(labels=plan))
        with watching() as watch:
            engine.ensure_built([DATASET], watch)
        engine.require(DATASET)
        return engine

    plan = manifest.plan.labels
    if undo:
        plan = plan.undone()
    if clean is not None:
        plan = plan.model_copy(update={"clean": clean})
    if themes is not None:
        model = encoders.located(text_model or encoders.TEXT_MODEL)
        plan = plan.model_copy(update={"themes": model if themes else None})
    if merge:
        target = merge[0] if into is None else into
        plan = plan.with_edit(merge, target, opened(plan).dataset.facts.label_names)
    if drop:
        plan = plan.with_edit(drop, None, opened(plan).dataset.facts.label_names)

    engine = opened(plan)  # The plan is stored only once it has worked.
    if plan != manifest.plan.labels:
        plans.replace_labels(store, manifest.plan.labels, plan)
        note("Stored. Whatever reads labels is built again when it is next needed.")
    _print(engine, find, top, as_json)


def _print(engine: Engine, find: str, top: int, as_json: bool) -> None:
    facts = engine.dataset.facts
    plan = engine.manifest.plan.labels
    rows = [asdict(row) for row in label_list(engine.dataset, find, top)]
    if as_json:
        print_json({"total": len(facts.label_names), "labels": rows, "plan": plan.model_dump()})
        return
    for row in rows:
        row["examples"] = "; ".join(row["examples"])
    print_table(rows, ("label", "items", "share", "source", "usable", "examples"))
    note(f"Listed {len(rows):,} of {len(facts.label_names):,} labels.")
    for line in (*facts.label_notes, *plan.edits):
        note(str(line))
