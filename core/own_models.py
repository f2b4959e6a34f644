"""The analyst's own scores and vectors, as part of a dataset."""

from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any, cast

import pyarrow as pa

from .data.dataset import Dataset
from .data.split import microseconds
from .engine import Engine
from .errors import WundtError
from .pipeline.manifest import Manifest, OwnModel, TrainedOn
from .pipeline.plans import all_models
from .pipeline.runs import ModelKind
from .pipeline.store import check_name
from .scores.imported import match_scores, match_vectors


def add_scores(
    engine: Engine, name: str, table: pa.Table, trained_on: TrainedOn, until: date | None = None
) -> list[str]:
    """Keep a (user, item, score) table as a backbone, in place of any import of that name.

    Returns notes on what was left out, and on how it is judged. `engine` stays as it was; a new
    one has the backbone.
    """
    _check_own_name(name, engine.manifest.scores)
    basis = _basis(engine, "backbone", trained_on, until)
    _, notes = match_scores(table, engine.dataset)

    def change(manifest: Manifest) -> Manifest:
        own = OwnModel(file=engine.store.keep(table), **basis)
        return manifest.model_copy(update={"scores": {**manifest.scores, name: own}})

    manifest = engine.store.update(change)
    return [*notes, standing(manifest, name)]


def add_vectors(
    engine: Engine, name: str, table: pa.Table, trained_on: TrainedOn, until: date | None = None
) -> list[str]:
    """As `add_scores`, for an (item, vector) table as an embedder."""
    _check_own_name(name, engine.manifest.vectors)
    basis = _basis(engine, "embedder", trained_on, until)
    _, notes = match_vectors(table, engine.dataset)

    def change(manifest: Manifest) -> Manifest:
        own = OwnModel(file=engine.store.keep(table), **basis)
        return manifest.model_copy(update={"vectors": {**manifest.vectors, name: own}})

    manifest = engine.store.update(change)
    return [*notes, standing(manifest, name, "embedder")]


def parse_trained_on(text: str) -> tuple[TrainedOn, date | None]:
    if text in ("train", "content", "unknown"):
        return cast(TrainedOn, text), None
    for kind in (date, datetime):  # A date first, since it stands for the whole of its day.
        with suppress(ValueError):
            return "until", kind.fromisoformat(text)
    raise WundtError(
        f"{text!r} will not do for --trained-on. Give train, unknown, a date such as 2024-03-31, "
        "or for vectors, content."
    )


def set_trained_on(
    engine: Engine, kind: ModelKind, name: str, trained_on: TrainedOn, until: date | None = None
) -> Manifest:
    """Say anew what an import was trained on. Its table stays."""
    basis = _basis(engine, kind, trained_on, until)
    field = "scores" if kind == "backbone" else "vectors"

    def change(manifest: Manifest) -> Manifest:
        imported = getattr(manifest, field)
        if name not in imported:
            raise WundtError(f"The dataset has no {field} called '{name}'.")
        own = OwnModel(file=imported[name].file, **basis)
        return manifest.model_copy(update={field: {**imported, name: own}})

    return engine.store.update(change)


def standing(manifest: Manifest, name: str, kind: ModelKind = "backbone") -> str:
    """Which held-out rows these own scores or vectors are judged on, and why."""
    own = manifest.scores[name] if kind == "backbone" else manifest.vectors[name]
    if own.trained_on == "content":
        return "Made from content alone, so every held-out row is judged."
    if own.until:
        return (
            f"Trained on everything up to {own.until:%Y-%m-%d %H:%M}, "
            "so only later held-out rows are judged."
        )
    if manifest.can_judge(own):
        return "Trained on Wundt's training rows, so every held-out row is judged."
    if own.training:
        cause = "The training rows have changed since its import"
    else:
        cause = "Its training rows are unknown"
    lists = "its lists" if kind == "backbone" else "lists that use it"
    return f"{cause}, so {lists} can be explored but get no accuracy figures."


def _basis(
    engine: Engine, kind: ModelKind, trained_on: TrainedOn, until: date | None
) -> dict[str, Any]:
    """The fields of `OwnModel` that say what it was trained on."""
    if kind == "backbone" and trained_on == "content":
        raise WundtError("Only vectors can come from content alone: scores depend on users' rows.")
    if (trained_on == "until") != (until is not None):
        raise WundtError(
            "Say either that the model was trained on Wundt's training rows, or up to which date."
        )
    basis: dict[str, Any] = {"trained_on": trained_on}
    if until:
        basis["until"] = _last_moment(until, engine.dataset)
    if trained_on == "train":
        basis["training"] = engine.manifest.training
    return basis


def _last_moment(until: date, dataset: Dataset) -> datetime:
    """A day without a time means all of it, so that no row that the model saw is judged."""
    moment = until if isinstance(until, datetime) else datetime.combine(until, time.max)
    times = dataset.test.times
    if times is None:
        raise WundtError(
            "This data has no timestamps, so rows after a date cannot be told from earlier ones."
        )
    if not (times > microseconds(moment)).any():
        raise WundtError(
            f"No held-out row comes after {moment:%Y-%m-%d %H:%M}, so there is nothing to judge "
            "this model on. Import it as trained on unknown rows to explore its lists."
        )
    return moment


def _check_own_name(name: str, imported: Collection[str]) -> None:
    check_name(name)
    # An import may be older than the built-in model of its name, and can then still be renewed.
    if name not in imported and name.lower() in (*all_models(), "all", "none"):
        raise WundtError(f"'{name}' is taken by a built-in model. Choose another name.")
