"""How well a history pins down its Comfort Zone. The error is measured on the dataset's own users."""

from functools import cache

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.histories import Histories
from .curve import MIN_ITEMS, Curves
from .familiarity import Reading
from .model import Curiosity

LEVEL = 0.9
WITNESSES, MOST_ITEMS = 400, 60
HEAD_START = 2
"""Borrowing from the population steadies a short history about as much as this many items would."""


class ZoneNoise:
    """Fits two random halves of the longer histories, of m items each. If a bound from n items is off by A/√n, the
    halves' bounds differ by A·√(2/m). A is taken at the 90th percentile.
    """

    def __init__(self, curiosity: Curiosity, people: Histories, reading: Reading) -> None:
        rng = np.random.default_rng(0)
        long = np.flatnonzero(
            people.lengths >= min(2 * MIN_ITEMS, np.quantile(people.lengths, 0.95))
        )
        people = people.take(rng.permutation(long)[:WITNESSES])
        drawn = arrays.places(people.indptr)[
            np.argsort(people.owners + rng.random(len(people.items)))
        ]
        halves = (people.where((drawn % 2 == half) & (drawn < MOST_ITEMS)) for half in (0, 1))
        self._halves = [curiosity.familiarity.of_history(half, reading) for half in halves]
        self._curiosity, self._reading = curiosity, reading
        self._scale = cache(self._measure)

    def margins(self, curves: Curves, decay: float) -> Array:
        """How far each person's LB and UB may be off: A / √(n + HEAD_START), for n usable items."""
        return self._scale(decay) / np.sqrt(curves.own + HEAD_START)

    def _measure(self, decay: float) -> float:
        one, other = (
            self._curiosity.appetite(half, self._reading, decay).curves for half in self._halves
        )
        # A half with under ten items is partly borrowed, which shrinks its error by own / 10.
        own = np.maximum((one.own + other.own) / 2, 1)
        gaps = np.abs([one.lower - other.lower, one.upper - other.upper]) * np.maximum(
            MIN_ITEMS / own, 1
        )
        return float(np.quantile(gaps * np.sqrt(own / 2), LEVEL))
