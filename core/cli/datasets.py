"""`datasets`, `rename`, `undo` and `delete`: looking after the cache."""

import sys
from typing import Annotated, Any

import typer

from ..engine import Engine
from ..errors import WundtError
from ..pipeline import plans
from ..pipeline.manifest import Manifest
from ..pipeline.runs import ModelKind
from ..pipeline.stages import DATASET
from ..pipeline.store import Store, cache_folder, dataset_names
from ..scenarios import Scenarios
from .dials import Name
from .output import Json, note, print_json, print_table, say


def datasets(as_json: Json = False) -> None:
    """List the datasets, with their models and how far each is built."""
    rows = [_described(Store.named(name)) for name in dataset_names()]
    if as_json:
        print_json({"cache": str(cache_folder()), "datasets": rows})
    elif rows:
        columns = ("name", "users", "items", "backbones", "embedders", "state")
        print_table(map(_with_lists_joined, rows), columns)
    else:
        say(f"There are no datasets in {cache_folder()} yet.")


def rename(name: Name, new_name: Annotated[str, typer.Argument(help="Its new name.")]) -> None:
    """Rename a dataset."""
    note(f"Renamed '{name}' to '{Store.named(name).rename(new_name).name}'.")


def undo(name: Name) -> None:
    """Undo the last replacement of a dataset's data. A second undo brings the newer data back."""
    sources = Store.named(name).undo_replacement().sources
    read_from = f", read from {', '.join(sources)}" if sources else ""
    note(f"'{name}' has its previous data again{read_from}.")


def delete(
    name: Name,
    backbone: Annotated[
        str | None, typer.Option(help="Remove only this backbone, or these own scores.")
    ] = None,
    embedder: Annotated[
        str | None, typer.Option(help="Remove only this embedder, or these own vectors.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Delete a dataset with its scenarios and own models, or one model of it.

    The files that it was read from stay.
    """
    store = Store.named(name)
    models = plans.given(backbone=backbone, embedder=embedder)

    def remove_models(manifest: Manifest) -> Manifest:
        if backbone is not None:
            manifest = plans.without(manifest, "backbone", backbone)
        if embedder is not None:
            manifest = plans.without(manifest, "embedder", embedder)
        return manifest

    if models or not store.exists:
        remove_models(store.manifest())  # Refuses an unknown name before anything is asked.
    if models:
        listed = " and ".join(f"the {kind} '{model}'" for kind, model in models.items())
        what = f"{listed} of '{name}'"
        _warn_of_scenarios(store, "backbone", backbone)
        _warn_of_scenarios(store, "embedder", embedder)
    else:
        what = f"'{name}', with its scenarios and own models"
    if not yes:
        _confirm_deletion(what)
    if models:
        store.update(remove_models)
    else:
        store.delete()
    note(f"Deleted {what}.")


def _warn_of_scenarios(store: Store, kind: ModelKind, model: str | None) -> None:
    if model and (warning := Scenarios(store).removal_warning(kind, model)):
        note(warning)


def _confirm_deletion(what: str) -> None:
    if not sys.stdin.isatty():
        raise WundtError(f"Add --yes to delete {what}. Nothing was deleted.")
    typer.confirm(f"Delete {what}? This cannot be undone.", abort=True, err=True)


def _described(store: Store) -> dict[str, Any]:
    """A dataset that cannot be opened is listed too, with the reason as its state."""
    row: dict[str, Any] = {
        "name": store.name,
        "users": None,
        "items": None,
        "backbones": [],
        "embedders": [],
    }
    try:
        engine = Engine(store)
        row["backbones"] = [name for name, run in engine.runs.items() if not run.options]
        row["embedders"] = list(engine.embedders)
        if engine.is_built(DATASET):
            row["users"] = len(engine.dataset.users)
            row["items"] = engine.dataset.facts.n_catalogue
        row["state"] = _build_state(engine)
    except WundtError as error:
        row["state"] = str(error)
    return row


def _build_state(engine: Engine) -> str:
    statuses = [engine.status(stage) for stage in engine.stages]
    for status in statuses:
        if status.state == "failed":
            return status.note
    if left := sum(status.pending for status in statuses):
        return f"{left} of {len(statuses)} steps to go"
    return "built"


def _with_lists_joined(row: dict[str, Any]) -> dict[str, Any]:
    return row | {column: ", ".join(row[column]) for column in ("backbones", "embedders")}
