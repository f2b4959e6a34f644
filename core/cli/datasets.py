"""`datasets`, `rename` and `delete`: looking after the cache."""

import sys
from typing import Annotated, Any

import typer

from ..errors import WundtError
from ..pipeline import planning
from ..pipeline.built import Built
from ..pipeline.manifest import Manifest
from ..pipeline.store import Store, cache_folder, dataset_names
from .dials import Name
from .output import Json, note, print_json, print_table, say


def datasets(as_json: Json = False) -> None:
    """List the datasets, with their models and how far each is built."""
    rows = [_described(Store.named(name)) for name in dataset_names()]
    if as_json:
        print_json({"cache": str(cache_folder()), "datasets": rows})
    elif rows:
        lines = [
            {key: ", ".join(cell) if isinstance(cell, list) else cell for key, cell in row.items()}
            for row in rows
        ]
        print_table(lines, ("name", "users", "items", "backbones", "embedders", "state"))
    else:
        say(f"There are no datasets in {cache_folder()} yet.")


def rename(name: Name, new_name: Annotated[str, typer.Argument(help="Its new name.")]) -> None:
    """Rename a dataset."""
    note(f"Renamed '{name}' to '{Store.named(name).rename(new_name).name}'.")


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
    """Delete a dataset with its scenarios and own models, or one model of it. The files it was read from stay."""
    store, models = Store.named(name), planning.given(backbone=backbone, embedder=embedder)

    def remove(manifest: Manifest) -> Manifest:
        for kind, model in models.items():
            manifest = planning.without(manifest, kind, model)  # type: ignore[arg-type]
        return manifest

    remove(store.manifest())
    what = " and ".join(f"the {kind} '{model}'" for kind, model in models.items())
    what = f"{what} of '{name}'" if models else f"'{name}', with its scenarios and own models"
    if not yes:
        if not sys.stdin.isatty():
            raise WundtError(f"Add --yes to delete {what}. Nothing was deleted.")
        typer.confirm(f"Delete {what}? This cannot be undone.", abort=True, err=True)
    if models:
        store.update(remove)
    else:
        store.delete()
    note(f"Deleted {what}.")


def _described(store: Store) -> dict[str, Any]:
    row: dict[str, Any] = {
        "name": store.name,
        "users": None,
        "items": None,
        "backbones": [],
        "embedders": [],
    }
    try:
        manifest = store.manifest()
        built = Built(store, manifest)
        row["backbones"] = [*manifest.plan.backbones, *manifest.scores]
        row["embedders"] = [*manifest.plan.embedders, *manifest.vectors]
        if built.has("dataset"):
            row |= {"users": len(built.dataset.users), "items": built.dataset.facts.n_catalogue}
    except WundtError as error:
        return row | {"state": str(error)}
    statuses = [built.status(name) for name in built.stages]
    failure = next((status.note for status in statuses if status.state == "failed"), None)
    left = sum(status.pending for status in statuses)
    return row | {
        "state": failure or (f"{left} of {len(statuses)} steps to go" if left else "built")
    }
