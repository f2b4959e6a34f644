"""The curiosity model: curves for any histories, real or imagined, at any λ."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import arrays
from ..arrays import Array
from ..caching import memoized
from ..data.histories import Histories
from ..errors import Unavailable
from . import curve
from .curve import Curves
from .familiarity import Familiarity, FamiliarityMode, SurpriseAndFamiliarity
from .surprise import Surprise


@dataclass(frozen=True, eq=False)
class Curiosity:
    """`population(mode, λ)` gives the (2, 1) log means that short histories borrow from."""

    familiarity: Familiarity
    population: Callable[[FamiliarityMode, float], Array]

    @property
    def surprise(self) -> Surprise:
        return self.familiarity.surprise

    def require(self) -> None:
        """Raise `Unavailable` if these labels give no curve."""
        if self.surprise.fault:
            raise Unavailable(self.surprise.fault)

    def stimulus(self, items: SurpriseAndFamiliarity, decay: float) -> Array:
        highest = self.surprise.highest or 1
        return curve.stimulus(items.surprise, items.familiarity, decay, highest)

    def population_curve(self, mode: FamiliarityMode, decay: float) -> Curves:
        """The curve of someone with no history: all of it is borrowed."""
        return curve.fit_curves(np.zeros((2, 1)), np.zeros(1, int), self.population(mode, decay))


@dataclass(frozen=True, eq=False)
class CurveFitter:
    """Fits the curves of some people. What does not depend on λ is computed once."""

    curiosity: Curiosity
    histories: Histories
    mode: FamiliarityMode

    @cached_property
    def history_items(self) -> SurpriseAndFamiliarity:
        """S and F of the history items that have a surprise."""
        return self.curiosity.familiarity.of_history(self.histories, self.mode)

    def other_items(self, indptr: Array, items: Array) -> SurpriseAndFamiliarity:
        """S and F of each person's ragged `items`, seen as candidates."""
        return self.curiosity.familiarity.of_candidates(self.histories, indptr, items, self.mode)

    @memoized(64)
    def curves(self, decay: float) -> Curves:
        """All NaN where curiosity is off."""
        indptr = self.history_items.indptr
        own = arrays.lengths(indptr)
        if self.curiosity.surprise.fault:
            unknown = np.full(len(own), np.nan)
            return Curves(unknown, unknown, unknown, unknown, own, np.zeros_like(own))
        means = curve.log_means(indptr, self.curiosity.stimulus(self.history_items, decay))
        population = np.zeros((2, 1))
        if curve.borrowing(means, own).any():  # An unusual λ costs a pass over all users.
            population = self.curiosity.population(self.mode, decay)
        return curve.fit_curves(means, own, population)

    @memoized(64)
    def histograms(self, decay: float) -> Array:
        """(people, 20): the stimuli that the curves were fitted to."""
        x = self.curiosity.stimulus(self.history_items, decay)
        return curve.histograms(self.history_items.indptr, x)
