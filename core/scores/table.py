"""A backbone's scores for a batch of people."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.dataset import Dataset
from ..data.histories import Histories
from ..models import Progress, silent
from .select import best_unseen

POOL = 100
MIN_RATINGS = 5
BLOCK_CELLS = 2**24


@dataclass(frozen=True)
class ScoreTable:
    """Ragged, best first: each person's top `pool` + (number held out) items, so that `pool` of them are untouched.

    `held_out` has a score for each of those people's held-out rows, NaN where the backbone has none.
    """

    indptr: Array
    items: Array
    scores: Array
    held_out: Array


def eligible(dataset: Dataset, predicts_ratings: bool, pool: int) -> Array:
    """A mask over the trained items of those that may enter a pool.

    Rating backbones draw from items with five ratings, or fewer where that would not fill a typical pool.
    """
    allowed = dataset.recommendable[: dataset.facts.n_trained]
    if not predicts_ratings:
        return allowed
    needed = pool + np.median(dataset.train.lengths)
    for least in range(MIN_RATINGS, 0, -1):
        rated = allowed & (dataset.training.popularity >= least)
        if rated.sum() >= needed:
            break
    return rated


def tabulate(
    score: Callable[[Array], Array],
    dataset: Dataset,
    histories: Histories,
    held_out: Histories,
    *,
    predicts_ratings: bool = False,
    pool: int = POOL,
    progress: Progress = silent,
) -> ScoreTable:
    """Score in blocks. `score` maps positions in `histories` to a (positions, trained items) matrix."""
    n_items = dataset.facts.n_trained
    allowed = eligible(dataset, predicts_ratings, pool)
    popularity = dataset.training.popularity
    step = max(1, BLOCK_CELLS // n_items)
    parts = []
    for start in range(0, len(histories), step):
        progress(start / len(histories), "scoring")
        block = np.arange(start, min(start + step, len(histories)))
        matrix = np.ascontiguousarray(score(block), np.float32)
        seen, future = histories.take(block), held_out.take(block)
        seen = seen.where(seen.items < n_items)
        lengths, items = best_unseen(
            matrix, allowed, popularity, seen.indptr, seen.items, pool + future.lengths
        )
        later = np.where(
            future.items < n_items,
            matrix[future.owners, np.minimum(future.items, n_items - 1)],
            np.nan,
        )
        parts.append(
            (lengths, items, matrix[np.repeat(np.arange(len(block)), lengths), items], later)
        )
    lengths, items, scores, later = (np.concatenate(column) for column in zip(*parts, strict=True))
    return ScoreTable(arrays.offsets(lengths), items, scores, later)
