"""What a set of lists is worth. A line in `METRICS` puts a metric in every table and chart."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numba import njit

from .. import arrays
from ..arrays import Array
from ..curiosity.curve import BINS
from ..ranking.lists import Lists


@dataclass(frozen=True)
class Metric:
    """Either a mean of `per_user` (NaN for users who do not count), or an `overall` function of the lists and of
    how many lists hold each item. `judged` metrics use held-out rows. `style` is a format specification.
    """

    title: str
    summary: str
    per_user: Callable[[Lists], Array] | None = None
    overall: Callable[[Lists, Array], float] | None = None
    style: str = ".3f"
    judged: bool = False
    lower_is_better: bool = False

    def values(self, lists: Lists) -> Array:
        """One value per user."""
        assert self.per_user is not None
        pools = lists.scene.pools
        blind = self.judged and not (pools.judged and len(pools.dataset.test.items))
        return _unknown(lists) if blind else self.per_user(lists)

    def value(self, lists: Lists) -> float:
        if self.overall:
            return self.overall(lists, np.bincount(lists.items[lists.filled]))
        return mean(self.values(lists))


def mean(values: Array) -> float:
    """The mean of the values that are not NaN; NaN if there are none."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def _unknown(lists: Lists) -> Array:
    return np.full(len(lists.positions), np.nan)


def _discounts(lists: Lists) -> Array:
    return 1 / np.log2(np.arange(lists.positions.shape[1]) + 2)


def _share(lists: Lists, picked: Array) -> Array:
    return arrays.ratio(picked.sum(1), lists.lengths)


def precision(lists: Lists) -> Array:
    return np.where(lists.scene.pools.relevant > 0, lists.hits.mean(1), np.nan)


def recall(lists: Lists) -> Array:
    return arrays.ratio(lists.hits.sum(1), lists.scene.pools.relevant)


def ndcg(lists: Lists) -> Array:
    """Binary gain, discount 1 / log2(rank + 1), against an ideal list of min(K, liked)."""
    discounts = _discounts(lists)
    ideal = np.cumsum([0, *discounts])[
        np.minimum(lists.scene.pools.relevant, len(discounts)).astype(int)
    ]
    return arrays.ratio(lists.hits @ discounts, ideal)


def discoveries(lists: Lists) -> Array:
    found = lists.hits & ~lists.scene.pools.dataset.head[lists.items]
    return np.where(lists.lengths > 0, found.sum(1), np.nan)


def serendipity(lists: Lists) -> Array:
    """The share of the list that is liked and not among the K most popular items that the user has not seen."""
    pools, k = lists.scene.pools, lists.positions.shape[1]
    ranks = pools.dataset.chart_ranks
    reach = k + arrays.row_sums(pools.histories.indptr, pools.unseen_above < k)
    return _share(lists, lists.hits & (ranks[lists.items] >= reach[:, None]))


def stretch_share(lists: Lists) -> Array:
    return np.where(
        np.isnan(lists.scene.appetite.curves.a),
        np.nan,
        _share(lists, lists.pick(lists.scene.fit) > 0),
    )


def dcc(lists: Lists) -> Array:
    """Σ curiousness / log2(rank + 1): the height of the item's bar in the user's histogram, the tallest being 1."""
    appetite, x = lists.scene.appetite, lists.pick(lists.scene.x)
    bars = np.take_along_axis(
        appetite.histograms, (np.nan_to_num(x) * BINS).astype(int), axis=1
    ) * (x > 0)
    total = bars @ _discounts(lists) / np.maximum(appetite.histograms.max(1), 1)
    return np.where(np.isnan(appetite.curves.a) | (lists.lengths == 0), np.nan, total)


def unexpectedness(lists: Lists) -> Array:
    distance = lists.scene.pools.distance
    return (
        _unknown(lists) if distance is None else _share(lists, np.maximum(lists.pick(distance), 0))
    )


def diversity(lists: Lists) -> Array:
    vectors = lists.scene.pools.vectors
    if vectors is None:
        return _unknown(lists)
    return arrays.ratio(
        _pair_distances(vectors, lists.items, lists.lengths),
        lists.lengths * (lists.lengths - 1) / 2,
    )


@njit(cache=True, nogil=True, fastmath=True)
def _pair_distances(vectors: Array, items: Array, lengths: Array) -> Array:
    totals = np.zeros(len(items))
    for person in range(len(items)):
        for i in range(lengths[person]):
            for j in range(i):
                first, second, squared = (
                    vectors[items[person, i]],
                    vectors[items[person, j]],
                    np.float32(0),
                )
                for axis in range(len(first)):
                    gap = first[axis] - second[axis]
                    squared += gap * gap
                totals[person] += np.sqrt(squared)
    return totals


def novelty(lists: Lists) -> Array:
    """Mean −log2 of the share, among users with a training row, of those who have the item."""
    dataset = lists.scene.pools.dataset
    users = np.count_nonzero(dataset.train.lengths)
    return _share(
        lists, np.log2(users / np.maximum(dataset.popularity[lists.items], 1)) * lists.filled
    )


def ius(lists: Lists, counts: Array) -> float:
    """Mean pairwise overlap / K = Σ c(c − 1) / (K·U·(U − 1))."""
    users, k = int(np.count_nonzero(lists.lengths)), lists.positions.shape[1]
    return float(counts @ (counts - 1) / (k * users * (users - 1))) if users > 1 else np.nan


def coverage(lists: Lists, counts: Array) -> float:
    return np.count_nonzero(counts) / lists.scene.pools.dataset.facts.n_catalogue


METRICS = {
    "ndcg": Metric(
        "NDCG",
        "Accuracy: how near the top the items are that users went on to like.",
        ndcg,
        judged=True,
    ),
    "recall": Metric(
        "Recall", "The share of a user's liked items that the list found.", recall, judged=True
    ),
    "precision": Metric(
        "Precision", "The share of the list that the user went on to like.", precision, judged=True
    ),
    "discoveries": Metric(
        "Discoveries",
        "Liked items per list that are not among the most popular.",
        discoveries,
        judged=True,
    ),
    "serendipity": Metric(
        "Serendipity",
        "The share of the list that was liked and that a popularity chart would have missed.",
        serendipity,
        style=".2%",
        judged=True,
    ),
    "stretch_share": Metric(
        "Stretch share",
        "The share of the list in the upper half of the Comfort Zone.",
        stretch_share,
        style=".0%",
    ),
    "unexpectedness": Metric(
        "Unexpectedness", "Mean distance outside the user's closure.", unexpectedness
    ),
    "dcc": Metric(
        "DCC", "How near the list is to the user's most usual level of surprise.", dcc, style=".2f"
    ),
    "diversity": Metric("Diversity", "Mean distance between the items of one list.", diversity),
    "novelty": Metric(
        "Novelty",
        "How rare the items are: −log2 of the share of users with each.",
        novelty,
        style=".2f",
    ),
    "ius": Metric(
        "IUS",
        "How much two users' lists overlap. Lower is more personal.",
        None,
        ius,
        lower_is_better=True,
    ),
    "coverage": Metric(
        "Coverage", "The share of the catalogue in anyone's list.", None, coverage, style=".1%"
    ),
}


def measure(lists: Lists, names: Iterable[str] = METRICS) -> dict[str, float]:
    return {name: METRICS[name].value(lists) for name in names}
