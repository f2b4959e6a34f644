"""Li & Tuzhilin's metrics (§5.4), under the protocol `rated`.

They are taken on an *estimate* of each held-out rating, which for their method is the utility:
rating + α·unexpectedness. Where the paper gives no formula, they follow the authors' code.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from ... import arrays
from ...arrays import Array
from ...caching import memoized
from ...cohort import Cohort
from ...data.dataset import Dataset
from ...evaluation.judging import JudgedLists
from ...evaluation.metrics import METRICS, chart_reach
from ...evaluation.ratings import residuals

RECOMMENDED_SHARE = 0.7
"""A listed item counts as recommended from this share of the top rating: 3.5 stars of 5."""
BIAS_PENALTY = 10


@dataclass(frozen=True, eq=False)
class RatedLists:
    """Lists of held-out items, with an estimate of each."""

    panel: Cohort
    judged: JudgedLists
    estimates: Array
    """One for each of the panel's held-out rows; NaN where the backbone has none."""

    @classmethod
    def by_utility(cls, panel: Cohort, judged: JudgedLists) -> "RatedLists":
        """For a rule whose utility is in rating points."""
        candidates = judged.candidates
        estimates = np.empty(len(candidates.items))
        utility = np.where(candidates.pinned, candidates.scores, judged.lists.utility)
        estimates[_held_out_rows(panel, judged)] = utility
        return cls(panel, judged, estimates)

    @cached_property
    def scale(self) -> tuple[float, float]:
        scale = self.panel.dataset.facts.rating_range
        assert scale is not None
        return scale

    @cached_property
    def errors(self) -> Array:
        """One for each held-out row."""
        return residuals(self.estimates, self.panel.held_out, self.panel.histories, self.scale)

    @cached_property
    def listed_estimates(self) -> Array:
        """(people, K)."""
        return self.judged.lists.gather(self.estimates[_held_out_rows(self.panel, self.judged)])

    @cached_property
    def recommended(self) -> Array:
        """(people, K): a mask of the listed items whose estimate is high enough."""
        high = self.listed_estimates >= RECOMMENDED_SHARE * self.scale[1]
        return high & self.judged.lists.filled


def _held_out_rows(panel: Cohort, judged: JudgedLists) -> Array:
    """Each candidate's held-out row. Both are the same (person, item) pairs, in another order."""
    candidates = judged.candidates
    rows = np.empty(len(candidates.items), np.int64)
    sorted_candidates = np.lexsort((candidates.items, arrays.owners(candidates.indptr)))
    rows[sorted_candidates] = np.lexsort((panel.held_out.items, panel.held_out.owners))
    return rows


def error_shares(rated: RatedLists, power: int) -> Array:
    """Each user's Σ|error|^power, scaled so that the mean over users is the mean over rows."""
    held_out = rated.panel.held_out.rated()
    errors = rated.errors[~np.isnan(rated.errors)]
    counted = held_out.lengths > 0
    sums = arrays.row_sums(held_out.indptr, np.abs(errors) ** power)
    return np.where(counted, sums / held_out.lengths[counted].mean(), np.nan)


def precision(rated: RatedLists) -> Array:
    """Liked recommended items ÷ recommended items."""
    hits = (rated.judged.hits & rated.recommended).sum(1)
    shares = arrays.ratio(hits, rated.recommended.sum(1))
    return np.where(rated.judged.truth.n_liked > 0, shares, np.nan)


def recall(rated: RatedLists) -> Array:
    """Liked recommended items ÷ liked items."""
    hits = (rated.judged.hits & rated.recommended).sum(1)
    return arrays.ratio(hits, rated.judged.truth.n_liked)


def serendipity(rated: RatedLists) -> Array:
    """Eq. 6: |(RS − PM) ∩ USEFUL| ÷ |RS|.

    RS is the list, PM the primitive model's top K unseen items, and USEFUL the items whose
    estimate is above the mean of all estimates.
    """
    judged = rated.judged
    ranks = primitive_ranks(judged.dataset)
    reach = chart_reach(rated.panel.histories, ranks, judged.k)
    beyond_primitive = ranks[judged.lists.items] >= reach[:, None]
    useful = rated.listed_estimates > np.nanmean(rated.estimates)
    return judged.share(beyond_primitive & useful & judged.lists.filled)


@memoized(1)
def primitive_ranks(dataset: Dataset) -> Array:
    """Each item's place by its bias b_i, in the ridge regression rating = mean + b_u + b_i."""
    train = dataset.train.rated()
    assert train.ratings is not None
    indicators = sparse.hstack(
        [
            sparse.eye_array(len(train), format="csr")[train.owners],
            sparse.eye_array(len(dataset.items), format="csr")[train.items],
        ]
    )
    biases = lsqr(indicators, train.ratings - train.ratings.mean(), damp=BIAS_PENALTY**0.5)[0]
    best_first = np.argsort(-biases[len(train) :], kind="stable")
    return np.argsort(best_first)


def unexpectedness(rated: RatedLists) -> Array:
    return METRICS["unexpectedness"].values(rated.judged)


def diversity(rated: RatedLists) -> Array:
    return METRICS["diversity"].values(rated.judged)


LIST_METRICS = {
    "Precision": precision,
    "Recall": recall,
    "Unexpectedness": unexpectedness,
    "Serendipity": serendipity,
    "Diversity": diversity,
}
