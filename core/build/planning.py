"""Changes to a dataset's manifest: which models to build, and the analyst's own scores and vectors."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

import pyarrow as pa

from ..backbones import BACKBONES
from ..data import sample
from ..embeddings import EMBEDDERS
from ..errors import WundtError
from ..models import Model
from ..scores.imported import match_scores, match_vectors
from ..settings import validated
from .built import Built
from .manifest import Manifest, OwnScores
from .store import Store, check_name

MODELS: dict[str, type[Model]] = {**BACKBONES, **EMBEDDERS}


def model_names(names: Iterable[str], registry: Mapping[str, type[Model]]) -> tuple[str, ...]:
    """Checked names, with `all` and `none` spelled out."""
    asked = [name.strip().lower() for name in names if name.strip()]
    if unknown := [name for name in asked if name not in (*registry, "all", "none")]:
        raise WundtError(
            f"There is no model called {unknown[0]!r} here. Choose from: {', '.join(registry)}, all, none."
        )
    return tuple(registry if "all" in asked else dict.fromkeys(name for name in asked if name != "none"))


def extended(manifest: Manifest, backbones: Sequence[str] = (), embedders: Sequence[str] = ()) -> Manifest:
    plan = manifest.plan
    return manifest.planning(
        backbones=tuple(dict.fromkeys([*plan.backbones, *backbones])),
        embedders=tuple(dict.fromkeys([*plan.embedders, *embedders])),
    )


def with_options(manifest: Manifest, assignments: Iterable[str]) -> Manifest:
    """Apply `model.option=value` texts, each checked by that model."""
    options: dict[str, dict[str, Any]] = dict(manifest.plan.options)
    for assignment in assignments:
        target, equals, value = assignment.partition("=")
        model, _, option = target.partition(".")
        if not equals or model not in MODELS:
            raise WundtError(f"{assignment!r} is not of the form model.option=value, such as svd.seed=1.")
        known = MODELS[model].options
        if option not in known.model_fields:
            raise WundtError(f"{model} has no option {option!r}. It has: {', '.join(known.model_fields)}.")
        checked = validated(known, {**options.get(model, {}), option: value})
        options[model] = checked.model_dump(mode="json", exclude_unset=True)
    return manifest.planning(options=options)


def sample_store() -> Store:
    """The sample's store, imported first if it is not there."""
    store = Store.named(sample.NAME)
    if not store.exists:
        store.import_tables(sample.load(), lambda manifest: manifest.model_copy(update={"origin": sample.NAME}))
    return store


def open_store(name: str) -> Store:
    return sample_store() if name == sample.NAME else Store.named(name)


def plan_everything(store: Store) -> None:
    """Add every model to the plan."""
    if extended(manifest := store.manifest(), list(BACKBONES), list(EMBEDDERS)) != manifest:
        store.update(lambda manifest: extended(manifest, list(BACKBONES), list(EMBEDDERS)))


def add_scores(
    built: Built,
    name: str,
    table: pa.Table,
    trained_on: Literal["train", "until", "unknown"],
    until: datetime | None = None,
) -> list[str]:
    """Keep a (user, item, score) table as a backbone, in place of any of that name. Returns what was left out."""
    _check_own_name(name)
    if (trained_on == "until") != (until is not None):
        raise WundtError("Say either that the model was trained on Wundt's training rows, or up to which date.")
    if until and built.dataset.train.times is None:
        raise WundtError("This data has no timestamps, so rows after a date cannot be told from earlier ones.")
    _, notes = match_scores(table, built.dataset)
    training = built.manifest.training if trained_on == "train" else ""

    def change(manifest: Manifest) -> Manifest:
        own = OwnScores(file=built.store.keep(table), trained_on=trained_on, until=until, training=training)
        return manifest.model_copy(update={"scores": {**manifest.scores, name: own}})

    built.store.update(change)
    return notes


def add_vectors(built: Built, name: str, table: pa.Table) -> list[str]:
    """Keep an (item, vector) table as an embedder, in place of any of that name. Returns what was left out."""
    _check_own_name(name)
    _, notes = match_vectors(table, built.dataset)
    built.store.update(
        lambda manifest: manifest.model_copy(update={"vectors": {**manifest.vectors, name: built.store.keep(table)}})
    )
    return notes


def _check_own_name(name: str) -> None:
    if check_name(name).lower() in (*MODELS, "all", "none"):
        raise WundtError(f"'{name}' is taken by a built-in model. Choose another name.")
