"""What a rule sees: each person's history, and their pool of scored candidates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import arrays
from ..arrays import Array
from ..caching import memoized
from ..compiling import compiled
from ..curiosity import curve
from ..curiosity.curve import Curves
from ..curiosity.familiarity import SurpriseAndFamiliarity
from ..curiosity.model import CurveFitter
from ..data.histories import Histories
from .catalogue import Catalogue
from .partition import Homes, Partition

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
    return min(max(CACHED_STIMULI // max(len(candidates.items), 1), 3), 32)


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
    regions: Partition | None = None
    """None without an embedder."""
    forecast_weights: Callable[[], Array] | None = None
    """Gives them, (inputs,) or (people, inputs), to a rule that asks. None if none were learned."""
    scores_are_ratings: bool = False

    @property
    def histories(self) -> Histories:
        return self.curve_fitter.histories

    @cached_property
    def pool_sizes(self) -> Array:
        return arrays.lengths(self.indptr)

    @cached_property
    def owners(self) -> Array:
        """Each candidate's person."""
        return arrays.owners(self.indptr)

    def spread(self, per_person: Array) -> Array:
        """One value per person → one per candidate."""
        return np.asarray(per_person).repeat(self.pool_sizes)

    def standardise(self, values: Array) -> Array:
        """z within each pool (ddof 0); zeros where all are equal; NaN stays NaN."""
        return _standardise(self.indptr, np.ascontiguousarray(values, np.float64))

    @cached_property
    def z_score(self) -> Array:
        """−∞ for candidates without a score, which so rank last."""
        z = self.standardise(self.scores)
        return np.where(np.isnan(z), -np.inf, z)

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
    def region_homes(self) -> Homes | None:
        if self.regions is None:
            return None
        return Homes.of(self.regions, self.histories)

    @cached_property
    def label_homes(self) -> Homes:
        return Homes.of(self.catalogue.main_labels, self.histories)

    @cached_property
    def away_by_region(self) -> Array:
        """A mask of the candidates outside their person's home regions."""
        if self.region_homes is None:
            return np.zeros(len(self.items), bool)
        return self.region_homes.away(self.owners, self.items)

    @cached_property
    def away_by_label(self) -> Array:
        """A mask of the candidates outside their person's home labels."""
        return self.label_homes.away(self.owners, self.items)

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
        return np.argsort(self.owners + self.noise)


@compiled(error_model="numpy")
def _standardise(indptr: Array, values: Array) -> Array:
    out = np.empty(len(values))
    for person in range(len(indptr) - 1):
        own = values[indptr[person] : indptr[person + 1]]
        total = 0.0
        count = 0
        for value in own:
            if not np.isnan(value):
                total += value
                count += 1
        mean = total / max(count, 1)
        squares = 0.0
        for value in own:
            if not np.isnan(value):
                squares += (value - mean) ** 2
        deviation = np.sqrt(squares / max(count, 1))
        if deviation <= 1e-12 * abs(mean):  # Equal values differ by rounding, which is no spread.
            deviation = np.inf
        for place, value in enumerate(own):
            out[indptr[person] + place] = (value - mean) / deviation
    return out


def _hash_to_unit(keys: Array) -> Array:
    """SplitMix64's mixing of each uint64, as a number on [0, 1)."""
    bits = keys * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return (bits >> 32) / 2**32
