"""The analyst's own scores and vectors, as part of a dataset."""

from datetime import date, datetime, time
from typing import Literal

import pyarrow as pa

from ..data.split import microseconds
from ..errors import WundtError
from ..scores.imported import match_scores, match_vectors
from .built import Built
from .manifest import Manifest, OwnScores
from .planning import MODELS
from .store import check_name


def add_scores(
    built: Built,
    name: str,
    table: pa.Table,
    trained_on: Literal["train", "until", "unknown"],
    until: date | None = None,
) -> list[str]:
    """Keep a (user, item, score) table as a backbone, in place of any of that name. Returns what was left out.

    A day without a time means the whole of that day, so that no row that the model saw is judged.
    """
    _check_own_name(name)
    if (trained_on == "until") != (until is not None):
        raise WundtError(
            "Say either that the model was trained on Wundt's training rows, or up to which date."
        )
    moment = (
        until if until is None or isinstance(until, datetime) else datetime.combine(until, time.max)
    )
    if moment:
        times = built.dataset.test.times
        if times is None:
            raise WundtError(
                "This data has no timestamps, so rows after a date cannot be told from earlier ones."
            )
        if not (times > microseconds(moment)).any():
            raise WundtError(
                f"No held-out row comes after {moment:%Y-%m-%d %H:%M}, so there is nothing to judge this model on. "
                "Import it as trained on unknown rows to explore its lists."
            )
    _, notes = match_scores(table, built.dataset)
    training = built.manifest.training if trained_on == "train" else ""

    def change(manifest: Manifest) -> Manifest:
        own = OwnScores(
            file=built.store.keep(table), trained_on=trained_on, until=moment, training=training
        )
        return manifest.model_copy(update={"scores": {**manifest.scores, name: own}})

    built.store.update(change)
    return notes


def standing(manifest: Manifest, name: str) -> str:
    """Which held-out rows these own scores are judged on, and why."""
    own = manifest.scores[name]
    if own.until:
        return f"Trained on everything up to {own.until:%Y-%m-%d %H:%M}, so only later held-out rows are judged."
    if own.training == manifest.training:
        return "Trained on Wundt's training rows, so every held-out row is judged."
    cause = (
        "The training rows have changed since its import"
        if own.training
        else "Its training rows are unknown"
    )
    return f"{cause}, so its lists can be explored but get no accuracy figures."


def add_vectors(built: Built, name: str, table: pa.Table) -> list[str]:
    """Keep an (item, vector) table as an embedder, in place of any of that name. Returns what was left out."""
    _check_own_name(name)
    _, notes = match_vectors(table, built.dataset)
    built.store.update(
        lambda manifest: manifest.model_copy(
            update={"vectors": {**manifest.vectors, name: built.store.keep(table)}}
        )
    )
    return notes


def _check_own_name(name: str) -> None:
    if check_name(name).lower() in (*MODELS, "all", "none"):
        raise WundtError(f"'{name}' is taken by a built-in model. Choose another name.")
