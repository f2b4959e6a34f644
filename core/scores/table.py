"""A backbone's scores for a batch of users."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import arrays
from ..arrays import Array
from ..caching import memoized
from ..data.dataset import Dataset
from ..data.histories import Histories
from ..models import Progress, silent
from .select import best_unseen

POOL = 100
"""How many candidates a user has."""
MIN_RATINGS = 5
BLOCK_CELLS = 2**24
"""The most (user, item) scores that are in memory at once."""


@dataclass(frozen=True)
class ScoreTable:
    """Each user's top items and their scores: ragged, best first.

    A row is longer than the pool by the user's number of held-out rows, so that a full pool is
    left when those items are taken out.
    """

    indptr: Array
    items: Array
    scores: Array
    held_out: Array
    """A score for each of these users' held-out rows, NaN where the backbone has none."""


@memoized(4)  # It takes a pass over all users, and every shard of them asks.
def eligible(dataset: Dataset, predicts_ratings: bool, pool: int) -> Array:
    """A mask over the trained items of those that may be candidates.

    A rating backbone would put items with one or two top ratings first. So it draws from items
    with MIN_RATINGS, or with fewer where those would not fill a typical user's pool.
    """
    recommendable = dataset.recommendable[: dataset.facts.n_trained]
    if not predicts_ratings:
        return recommendable
    needed = pool + np.median(dataset.train.lengths)
    for min_ratings in range(MIN_RATINGS, 0, -1):
        often_rated = recommendable & (dataset.training.rated.popularity >= min_ratings)
        if often_rated.sum() >= needed:
            break
    return often_rated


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
    """Score users in blocks. `score` maps rows of `histories` to a (rows, trained items) matrix."""
    n_items = dataset.facts.n_trained
    allowed = eligible(dataset, predicts_ratings, pool)
    popularity = dataset.training.popularity
    block_size = max(1, BLOCK_CELLS // n_items)

    blocks = []
    for start in range(0, len(histories), block_size):
        progress(start / len(histories), "scoring")
        rows = np.arange(start, min(start + block_size, len(histories)))
        matrix = np.ascontiguousarray(score(rows), np.float32)
        seen = histories.take(rows)
        seen = seen.where(seen.items < n_items)
        test = held_out.take(rows)

        wanted = pool + test.lengths
        lengths, items = best_unseen(matrix, allowed, popularity, seen.indptr, seen.items, wanted)
        owners = np.repeat(np.arange(len(rows)), lengths)
        blocks.append((lengths, items, matrix[owners, items], _scores_of(test, matrix)))

    lengths, items, scores, held_out_scores = map(np.concatenate, zip(*blocks, strict=True))
    return ScoreTable(arrays.offsets(lengths), items, scores, held_out_scores)


def _scores_of(test: Histories, matrix: Array) -> Array:
    """Each held-out row's cell in the matrix. An untrained item has no column, and gets NaN."""
    scores = np.full(len(test.items), np.nan, np.float32)
    trained = test.items < matrix.shape[1]
    scores[trained] = matrix[test.owners[trained], test.items[trained]]
    return scores
