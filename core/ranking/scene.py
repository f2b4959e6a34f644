"""What a rule sees: each person's candidates, and where they fall on that person's curve."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import arrays
from ..arrays import Array
from ..curiosity import curve
from ..curiosity.familiarity import Exposure
from ..curiosity.model import Appetite
from ..data.dataset import Dataset
from ..data.histories import Histories

MIN_HISTORY = 5
"""Below this, a person keeps the backbone's list (Li & Tuzhilin, §5.7)."""


@dataclass(frozen=True, eq=False)
class Pools:
    """Ragged candidates in the backbone's order, with all that does not depend on λ, α or θ.

    Per candidate: `items`, `scores` (NaN where unscorable), `exposure`, signed `distance` (None without an
    embedder) and `liked`. Per person: `users` (−1 if imagined), `histories` and `relevant`, the number of liked
    items that there are to find. `judged` is false when it is unknown what the backbone was trained on.
    """

    dataset: Dataset
    users: Array
    histories: Histories
    indptr: Array
    items: Array
    scores: Array
    exposure: Exposure
    distance: Array | None
    vectors: Array | None
    liked: Array
    relevant: Array
    predicts_ratings: bool = False
    judged: bool = True

    def spread(self, per_person: Array) -> Array:
        """One value per person → one per candidate."""
        return np.repeat(per_person, np.diff(self.indptr))

    def standardise(self, values: Array) -> Array:
        """z within each pool (ddof 0); zeros where all are equal; NaN stays NaN."""
        known = ~np.isnan(values)
        counts = np.maximum(arrays.row_sums(self.indptr, known), 1)
        means = arrays.row_sums(self.indptr, np.where(known, values, 0)) / counts
        centred = values - self.spread(means)
        deviation = np.sqrt(arrays.row_sums(self.indptr, np.where(known, centred, 0) ** 2) / counts)
        return centred / self.spread(np.where(deviation > 1e-12 * np.abs(means), deviation, np.inf))

    @cached_property
    def z_score(self) -> Array:
        """−∞ for unscorable candidates, which rank last."""
        return np.nan_to_num(self.standardise(self.scores), nan=-np.inf)

    @cached_property
    def z_distance(self) -> Array:
        return (
            np.zeros(len(self.items)) if self.distance is None else self.standardise(self.distance)
        )

    @cached_property
    def relevance(self) -> Array:
        """Scores scaled to [0, 1] within each pool; 0 where unscorable."""
        starts = self.indptr[:-1][np.diff(self.indptr) > 0]
        lengths = np.diff(starts, append=len(self.items))
        low, high = (
            np.repeat(edge.reduceat(self.scores, starts), lengths) for edge in (np.fmin, np.fmax)
        )
        return np.nan_to_num(arrays.ratio(self.scores - low, high - low, 0.0))

    @cached_property
    def newcomers(self) -> Array:
        """A mask of the people whose history is too short to re-rank for."""
        return self.histories.lengths < MIN_HISTORY

    @cached_property
    def untouchable(self) -> Array:
        """A mask of the candidates that no rule moves: newcomers', and unscorable ones, which rank last."""
        return self.spread(self.newcomers) | np.isnan(self.scores)

    @cached_property
    def unseen_above(self) -> Array:
        """For each history row, in order of popularity: how many more popular items the person has not seen."""
        histories = self.histories
        own = np.sort(histories.owners << 32 | self.dataset.chart_ranks[histories.items]) & (
            2**32 - 1
        )
        return own - arrays.places(histories.indptr)

    @cached_property
    def noise(self) -> Array:
        """Uniform on [0, 1), hashed from user and item (SplitMix64), so it is the same in any batch."""
        bits = (self.spread(self.users + 1).astype(np.uint64) << 32) + self.items.astype(np.uint64)
        for shift, factor in (
            (0, 0x9E3779B97F4A7C15),
            (30, 0xBF58476D1CE4E5B9),
            (27, 0x94D049BB133111EB),
        ):
            bits = (bits ^ (bits >> shift) if shift else bits) * np.uint64(factor)
        return (bits >> 32) / 2**32

    @cached_property
    def permutation(self) -> Array:
        """Flat positions, shuffled within each pool."""
        return np.argsort(arrays.owners(self.indptr) + self.noise)


@dataclass(frozen=True, eq=False)
class Scene:
    """Pools at one λ. `x` is each candidate's stimulus, NaN where it has no surprise."""

    pools: Pools
    appetite: Appetite
    x: Array

    @cached_property
    def fit(self) -> Array:
        """Zone fit C of each candidate; above 0 exactly in the stretch band."""
        curves = self.appetite.curves
        return curve.zone_fit(
            self.x, self.pools.spread(curves.middle), self.pools.spread(curves.upper)
        )
