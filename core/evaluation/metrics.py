"""What a set of lists is worth. A line in `METRICS` puts a metric in every table and chart."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from .. import arrays
from ..arrays import Array
from ..caching import memoized
from ..compiling import compiled
from ..curiosity.curve import BINS
from ..data.dataset import Dataset
from ..data.histories import Histories
from ..ranking import needs
from ..ranking.candidates import Candidates
from ..ranking.needs import Need
from ..ranking.partition import Partition
from .judging import JudgedLists


@dataclass(frozen=True)
class Exposure:
    """How often items are shown, in one set of lists or in many resampled ones at once."""

    counts: Array
    """(..., items): the number of lists that hold each item. Items in no list may be left out."""
    users: Array
    """(...): the number of lists."""
    k: int
    dataset: Dataset


@dataclass(frozen=True)
class Metric:
    """Either the mean of `per_user` (NaN for users who do not count), or `overall`."""

    title: str
    summary: str
    per_user: Callable[[JudgedLists], Array] | None = None
    overall: Callable[[Exposure], Array] | None = None
    """For a figure of the whole population. It reduces the last axis of the counts."""
    style: str = ".3f"
    """A format specification."""
    uses_held_out: bool = False
    needs: tuple[Need, ...] = ()
    lower_is_better: bool = False

    @property
    def phrase(self) -> str:
        """The title within a sentence."""
        return self.title if self.title.isupper() else self.title.lower()

    def lack(self, candidates: Candidates) -> str | None:
        """Why this cannot be measured on these candidates, or None when it can."""
        lack = needs.first_lack(self.needs, candidates)
        return lack and f"{self.title} {lack}"

    def values(self, judged: JudgedLists) -> Array:
        """One value per user."""
        return _per_user(judged, self)

    def value(self, judged: JudgedLists) -> float:
        if self.overall:
            users = np.asarray(np.count_nonzero(judged.lists.lengths))
            return float(
                self.overall(Exposure(judged.item_counts, users, judged.k, judged.dataset))
            )
        return mean(self.values(judged))


@memoized(64)
def _per_user(judged: JudgedLists, metric: Metric) -> Array:
    assert metric.per_user is not None
    truth = judged.truth
    fair = truth.fair_vectors or needs.vectors not in metric.needs
    blind = metric.uses_held_out and not (truth.known and fair)
    if blind or metric.lack(judged.candidates):
        return np.full(len(judged.lists.positions), np.nan)
    return metric.per_user(judged)


def mean(values: Array) -> float:
    """The mean of the values that are not NaN; NaN if there are none."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def _discounts(k: int) -> Array:
    return 1 / np.log2(np.arange(k) + 2)


def _discounted_sum(gains: Array) -> Array:
    """(people, places) → Σ gain / log2(rank + 1)."""
    return gains @ _discounts(gains.shape[1])


def precision(judged: JudgedLists) -> Array:
    return np.where(judged.truth.n_liked > 0, judged.hits.sum(1) / judged.k, np.nan)


def recall(judged: JudgedLists) -> Array:
    return arrays.ratio(judged.hits.sum(1), judged.truth.n_liked)


def ndcg(judged: JudgedLists) -> Array:
    """Binary gain, discount 1 / log2(rank + 1), against an ideal list of min(K, liked)."""
    ideal_by_length = np.cumsum([0, *_discounts(judged.k)])
    ideal = ideal_by_length[np.minimum(judged.truth.n_liked, judged.k).astype(int)]
    return arrays.ratio(_discounted_sum(judged.hits), ideal)


def discoveries(judged: JudgedLists) -> Array:
    found = judged.hits & ~judged.dataset.head[judged.lists.items]
    return np.where(judged.lists.lengths > 0, found.sum(1), np.nan)


def _away_hits(judged: JudgedLists, away: Array) -> Array:
    found = judged.hits & judged.lists.gather(away)
    return np.where(judged.lists.lengths > 0, found.sum(1), np.nan)


def breakouts(judged: JudgedLists) -> Array:
    return _away_hits(judged, judged.candidates.away_by_region)


def label_breakouts(judged: JudgedLists) -> Array:
    return _away_hits(judged, judged.candidates.away_by_label)


def away_share(judged: JudgedLists) -> Array:
    return judged.share(judged.lists.gather(judged.candidates.away_by_region))


def _distinct_parts(judged: JudgedLists, partition: Partition) -> Array:
    lists = judged.lists
    parts = np.sort(np.where(lists.filled, partition.parts[lists.items], -1), axis=1)
    # Each part begins where the sorted row rises, and −1, which is no part, never does.
    distinct = np.count_nonzero(np.diff(parts, axis=1, prepend=-1), axis=1)
    return np.where(lists.lengths > 0, distinct, np.nan)


def regions(judged: JudgedLists) -> Array:
    assert judged.candidates.regions is not None
    return _distinct_parts(judged, judged.candidates.regions)


def labels(judged: JudgedLists) -> Array:
    return _distinct_parts(judged, judged.candidates.catalogue.main_labels)


def serendipity(judged: JudgedLists) -> Array:
    """The share of the list that is liked and not among the user's K most popular unseen items."""
    chart_ranks = judged.dataset.chart_ranks[judged.lists.items]
    reach = _popularity_reach(judged.candidates, judged.dataset, judged.k)
    return judged.share(judged.hits & (chart_ranks >= reach[:, None]))


@memoized(2)
def _popularity_reach(candidates: Candidates, dataset: Dataset, k: int) -> Array:
    return chart_reach(candidates.histories, dataset.chart_ranks, k)


def chart_reach(histories: Histories, chart_ranks: Array, k: int) -> Array:
    """How far down a chart of all items each person must read to find K unseen ones."""
    # Sorting owner·items + rank puts each person's chart ranks in order, in one pass.
    stride = len(chart_ranks)
    seen_ranks = np.sort(histories.owners * stride + chart_ranks[histories.items]) % stride
    unseen_above = seen_ranks - arrays.places(histories.indptr)
    return k + arrays.row_sums(histories.indptr, unseen_above < k)


def stretch_share(judged: JudgedLists) -> Array:
    return judged.share(judged.lists.gather(judged.stimuli.zone_fit) > 0)


def dcc(judged: JudgedLists) -> Array:
    """Σ curiousness / log2(rank + 1).

    Curiousness is the height of the item's bar in the user's histogram, the tallest being 1.
    """
    histograms = judged.candidates.curve_fitter.histograms(judged.decay)
    x = np.nan_to_num(judged.lists.gather(judged.stimuli.x))
    heights = np.take_along_axis(histograms, (x * BINS).astype(int), axis=1) * (x > 0)
    total = _discounted_sum(heights) / np.maximum(histograms.max(1), 1)
    return np.where(judged.lists.lengths > 0, total, np.nan)


def unexpectedness(judged: JudgedLists) -> Array:
    assert judged.candidates.distance is not None
    return judged.share(np.maximum(judged.lists.gather(judged.candidates.distance), 0))


def diversity(judged: JudgedLists) -> Array:
    lengths = judged.lists.lengths
    totals = _pair_distances(judged.candidates.vectors, judged.lists.items, lengths)
    return arrays.ratio(totals, lengths * (lengths - 1) / 2)


@compiled(fastmath=True)
def _pair_distances(vectors: Array, items: Array, lengths: Array) -> Array:
    """For each list, the sum of the distances between all pairs of its items."""
    totals = np.zeros(len(items))
    for person in range(len(items)):
        for i in range(lengths[person]):
            first = vectors[items[person, i]]
            for j in range(i):
                second = vectors[items[person, j]]
                squared = np.float32(0)
                for axis in range(len(first)):
                    gap = first[axis] - second[axis]
                    squared += gap * gap
                totals[person] += np.sqrt(squared)
    return totals


def novelty(judged: JudgedLists) -> Array:
    """Mean −log2 of the share, among users with a training row, of those who have the item."""
    users = np.count_nonzero(judged.dataset.train.lengths)
    holders = np.maximum(judged.dataset.popularity[judged.lists.items], 1)
    return judged.share(np.log2(users / holders) * judged.lists.filled)


def ius(exposure: Exposure) -> Array:
    """Mean pairwise overlap / K = Σ c(c − 1) / (K·U·(U − 1))."""
    overlaps = (exposure.counts * (exposure.counts - 1)).sum(-1)
    return arrays.ratio(overlaps, exposure.k * exposure.users * (exposure.users - 1))


def coverage(exposure: Exposure) -> Array:
    return np.count_nonzero(exposure.counts, axis=-1) / exposure.dataset.facts.n_catalogue


METRICS = {
    "ndcg": Metric(
        "NDCG",
        "Accuracy: how near the top the items are that users went on to like.",
        ndcg,
        uses_held_out=True,
    ),
    "recall": Metric(
        "Recall",
        "The share of a user's liked items that the list found.",
        recall,
        uses_held_out=True,
    ),
    "precision": Metric(
        "Precision",
        "The share of the list that the user went on to like.",
        precision,
        uses_held_out=True,
    ),
    "breakouts": Metric(
        "Breakouts",
        "Liked items per list from outside the regions where the user is at home.",
        breakouts,
        uses_held_out=True,
        needs=(needs.vectors,),
    ),
    "label_breakouts": Metric(
        "Label breakouts",
        "Liked items per list whose main label is not one of the user's usual ones.",
        label_breakouts,
        uses_held_out=True,
        needs=(needs.main_labels,),
    ),
    "away_share": Metric(
        "Away from home",
        "The share of the list from outside the regions where the user is at home.",
        away_share,
        style=".0%",
        needs=(needs.vectors,),
    ),
    "regions": Metric(
        "Regions",
        "How many different regions one list visits.",
        regions,
        style=".2f",
        needs=(needs.vectors,),
    ),
    "labels": Metric(
        "Main labels",
        "How many different main labels one list holds.",
        labels,
        style=".2f",
        needs=(needs.main_labels,),
    ),
    "discoveries": Metric(
        "Long-tail hits",
        "Liked items per list that are not among the most popular.",
        discoveries,
        uses_held_out=True,
    ),
    "serendipity": Metric(
        "Serendipity",
        "The share of the list that was liked and that a popularity chart would have missed.",
        serendipity,
        style=".2%",
        uses_held_out=True,
    ),
    "stretch_share": Metric(
        "Stretch share",
        "The share of the list in the upper half of the Comfort Zone.",
        stretch_share,
        style=".0%",
        needs=(needs.curve,),
    ),
    "unexpectedness": Metric(
        "Unexpectedness",
        "Mean distance outside the user's closure.",
        unexpectedness,
        needs=(needs.vectors,),
    ),
    "dcc": Metric(
        "DCC",
        "How near the list is to the user's most usual level of surprise.",
        dcc,
        style=".2f",
        needs=(needs.curve,),
    ),
    "diversity": Metric(
        "Diversity",
        "Mean distance between the items of one list.",
        diversity,
        needs=(needs.vectors,),
    ),
    "novelty": Metric(
        "Novelty",
        "How rare the items are: −log2 of the share of users with each.",
        novelty,
        style=".2f",
    ),
    "ius": Metric(
        "IUS",
        "How much two users' lists overlap. Lower is more personal.",
        overall=ius,
        lower_is_better=True,
    ),
    "coverage": Metric(
        "Coverage", "The share of the catalogue in anyone's list.", overall=coverage, style=".1%"
    ),
}


def measure(judged: JudgedLists, names: Iterable[str] = METRICS) -> dict[str, float]:
    return {name: METRICS[name].value(judged) for name in names}
