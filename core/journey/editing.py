"""Histories that nobody has lived: a real or empty one, with items added and removed. Nothing is stored."""

from collections.abc import Sequence

import numpy as np

from .. import arrays
from ..arrays import Array
from ..backbones import neighbours
from ..data.dataset import Dataset
from ..data.histories import Histories
from ..pipeline.built import Built
from ..pipeline.stages import Run


def edited(
    dataset: Dataset, user: int | None, add: Sequence[int] = (), drop: Sequence[int] = ()
) -> Histories:
    """The user's training rows (nobody's for None) without `drop`, then `add`: each new, top-rated and later."""
    rows = dataset.train.take(np.array([user or 0]))
    rows = rows.where(~np.isin(rows.items, drop) & (user is not None))
    new = np.array(list(dict.fromkeys(add)), np.int32)
    new = new[~np.isin(new, rows.items)]
    ratings = times = None
    if rows.ratings is not None:
        ratings = np.append(
            rows.ratings, np.full(len(new), (dataset.facts.rating_range or (1, 1))[1])
        )
    if rows.times is not None:
        times = np.append(rows.times, rows.times.max(initial=0) + 1 + np.arange(len(new)))
    return Histories(
        np.array([0, len(rows.items) + len(new)]), np.append(rows.items, new), ratings, times
    )


def prefixes(history: Histories, lengths: Array) -> Histories:
    """One person for each length: this one person, after their first so many items."""
    copies = history.take(np.zeros(len(lengths), int))
    return copies.where(arrays.places(copies.indptr) < lengths[copies.owners])


def scorer_words(built: Built, run: str) -> str:
    """What scores such a history."""
    if built.model(run).folds_in:
        return f"Scores come from {Run(run).title}, by folding the new history in."
    return f"{Run(run).title} cannot score a new history, so a stand-in does: {neighbours.TITLE}."
