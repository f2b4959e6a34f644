"""Imagined histories: a real or empty one, with items added and removed. Nothing is stored."""

from collections.abc import Sequence

import numpy as np

from .. import arrays
from ..arrays import Array
from ..backbones import neighbours
from ..data.dataset import Dataset
from ..data.histories import Histories
from ..engine import Engine


def edited(
    dataset: Dataset, user: int | None, add: Sequence[int] = (), drop: Sequence[int] = ()
) -> Histories:
    """The user's training rows (none for None) without `drop`, followed by `add`.

    Each added item gets the top rating and a later time. One that is already there is left alone.
    """
    if user is None:
        # Emptying someone's rows keeps the dataset's columns and their types.
        kept = dataset.train.take(np.array([0])).emptied()
    else:
        own = dataset.train.take(np.array([user]))
        kept = own.where(~np.isin(own.items, drop))
    added = np.array(list(dict.fromkeys(add)), np.int32)
    added = added[~np.isin(added, kept.items)]

    items = np.append(kept.items, added)
    ratings = None
    if kept.ratings is not None:
        _, top_rating = dataset.facts.rating_range or (1, 1)
        ratings = np.append(kept.ratings, np.full(len(added), top_rating))
    times = None
    if kept.times is not None:
        latest = kept.times.max(initial=0)
        times = np.append(kept.times, latest + 1 + np.arange(len(added)))
    liked = None
    if kept.liked is not None:
        liked = np.append(kept.liked, np.ones(len(added), bool))
    counts = None
    if kept.counts is not None:
        counts = np.append(kept.counts, np.ones(len(added), np.float32))
    return Histories(np.array([0, len(items)]), items, ratings, times, liked, counts)


def prefixes(history: Histories, lengths: Array) -> Histories:
    """One person for each length: this one person, after their first so many items."""
    copies = history.take(np.zeros(len(lengths), int))
    return copies.where(arrays.places(copies.indptr) < lengths[copies.owners])


def scorer_words(engine: Engine, backbone: str) -> str:
    """A sentence on what scores an imagined history."""
    run = engine.runs[backbone]
    if run.model.folds_in:
        return f"Scores come from {run.title}, by folding the new history in."
    return f"{run.title} cannot score a new history, so a stand-in does: {neighbours.TITLE}."
