"""What a rule sees: each person's history, and their pool of scored candidates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import arrays
from ..arrays import Array
from ..caching import memoized
from ..curiosity import curve
from ..curiosity.curve import Curves
from ..curiosity.familiarity import SurpriseAndFamiliarity
from ..curiosity.model import CurveFitter
from ..data.histories import Histories
from .catalogue import Catalogue

MIN_HISTORY = 5
"""Below this, a person keeps the backbone's list (Li & Tuzhilin, §5.7)."""
CACHED_STIMULI = 2_000_000
"""Candidates × values of λ that one object remembers."""


@dataclass(frozen=True)
class Stimuli:
    """Where candidates fall on their person's curve at one λ."""

    curves: Curves
    """One for each person."""
    x: Array
    """Each candidate's stimulus; NaN where it has no surprise."""
    zone_fit: Array
    """Each candidate's C, which is above 0 exactly in the stretch band."""


def _stimuli_room(candidates: "Candidates") -> int:
    return int(np.clip(CACHED_STIMULI // max(len(candidates.items), 1), 3, 32))


@dataclass(frozen=True, eq=False)
class Candidates:
    """Ragged pools, one for each person, in the backbone's order.

    A *position* is an index into the flat arrays `items`, `scores` and `distance`.
    """

    catalogue: Catalogue
    curve_fitter: CurveFitter
    """Holds the people's histories."""
    users: Array
    """Each person's user index, or −1. It only seeds the controls' random order."""
    indptr: Array
    items: Array
    scores: Array
    """NaN where the backbone has none."""
    vectors: Array | None = None
    """(catalogue, dimensions), of unit length. None without an embedder."""
    distance: Array | None = None
    """Each candidate's signed distance d to its person's closure. None without an embedder."""
    scores_are_ratings: bool = False

    @property
    def histories(self) -> Histories:
        return self.curve_fitter.histories

    @cached_property
    def pool_sizes(self) -> Array:
        return np.diff(self.indptr)

    def spread(self, per_person: Array) -> Array:
        """One value per person → one per candidate."""
        return np.repeat(per_person, self.pool_sizes)

    def standardise(self, values: Array) -> Array:
        """z within each pool (ddof 0); zeros where all are equal; NaN stays NaN."""
        known = ~np.isnan(values)
        counts = np.maximum(arrays.row_sums(self.indptr, known), 1)
        means = arrays.row_sums(self.indptr, np.where(known, values, 0)) / counts
        centred = values - self.spread(means)
        squares = arrays.row_sums(self.indptr, np.where(known, centred, 0) ** 2)
        deviations = np.sqrt(squares / counts)
        # Equal values differ from their mean by rounding, which must not be blown up.
        varies = deviations > 1e-12 * np.abs(means)
        return centred / self.spread(np.where(varies, deviations, np.inf))

    @cached_property
    def z_score(self) -> Array:
        """−∞ for candidates without a score, which so rank last."""
        return np.nan_to_num(self.standardise(self.scores), nan=-np.inf)

    @cached_property
    def z_distance(self) -> Array:
        if self.distance is None:
            return np.zeros(len(self.items))
        return self.standardise(self.distance)

    @cached_property
    def scaled_score(self) -> Array:
        """Scores scaled to [0, 1] within each pool; 0 where there is none."""
        filled = self.pool_sizes > 0
        starts = self.indptr[:-1][filled]
        lowest = np.repeat(np.fmin.reduceat(self.scores, starts), self.pool_sizes[filled])
        highest = np.repeat(np.fmax.reduceat(self.scores, starts), self.pool_sizes[filled])
        return np.nan_to_num(arrays.ratio(self.scores - lowest, highest - lowest, 0.0))

    @cached_property
    def surprise_and_familiarity(self) -> SurpriseAndFamiliarity:
        return self.curve_fitter.other_items(self.indptr, self.items)

    @memoized(_stimuli_room)
    def stimuli(self, decay: float) -> Stimuli:
        curves = self.curve_fitter.curves(decay)
        x = self.catalogue.curiosity.stimulus(self.surprise_and_familiarity, decay)
        zone_fit = curve.zone_fit(x, self.spread(curves.middle), self.spread(curves.upper))
        return Stimuli(curves, x, zone_fit)

    @cached_property
    def newcomers(self) -> Array:
        """A mask of the people whose history is too short to re-rank for."""
        return self.histories.lengths < MIN_HISTORY

    @cached_property
    def pinned(self) -> Array:
        """A mask of the candidates that rules leave alone: newcomers', and unscored ones."""
        return self.spread(self.newcomers) | np.isnan(self.scores)

    @cached_property
    def noise(self) -> Array:
        """Uniform on [0, 1). It is hashed from user and item, so it is the same in any batch."""
        users = self.spread(self.users + 1).astype(np.uint64)
        return _hash_to_unit((users << 32) + self.items.astype(np.uint64))

    @cached_property
    def shuffled_positions(self) -> Array:
        """The positions, in a random order within each pool."""
        return np.argsort(arrays.owners(self.indptr) + self.noise)


def _hash_to_unit(keys: Array) -> Array:
    """SplitMix64's mixing of each uint64, as a number on [0, 1)."""
    bits = keys * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return (bits >> 32) / 2**32
