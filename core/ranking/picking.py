"""Ways of picking K candidates. Each gives utilities whose descending order is the list."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..compiling import compiled
from ..palette import BASELINE
from .candidates import Candidates
from .causes import Cause, Move
from .dials import LIST_LENGTH, Dial, DialValues
from .limits import Limits
from .signals import Signal
from .signals.curve_height import past_peak


@dataclass(frozen=True, eq=False)
class Terms:
    """A rule's base score and weighted signals, each with one value per candidate."""

    candidates: Candidates
    dials: DialValues
    base: Array
    signals: tuple[Signal, ...]
    placebo: bool = False
    limits: Limits | None = None
    """The business rules. A placebo obeys the real ones."""

    def dealt(self, values: Array) -> Array:
        """Something known about each candidate, other than its base score, as the rule sees it.

        This is the whole placebo: it deals such values to other candidates of the same pool, so
        lists are disturbed as much, but for no reason. A picker must pass what it reads through it.
        """
        return values[self.candidates.shuffled_positions] if self.placebo else values

    @cached_property
    def bonuses(self) -> list[Array]:
        """Each signal's values times its dial."""
        return [self.dealt(signal.weighted(self.candidates, self.dials)) for signal in self.signals]

    @cached_property
    def total(self) -> Array:
        return self.base + sum(self.bonuses)

    @property
    def k(self) -> int:
        return int(self.dials[LIST_LENGTH.name])

    def width(self, length: int | None = None) -> int:
        """The places that lists of `length` or K can fill: no more than the longest pool has."""
        return min(length or self.k, int(self.candidates.pool_sizes.max(initial=1)))

    def positions(
        self, utility: Array, length: int | None = None, priority: Array | None = None
    ) -> Array:
        """(people, `width(length)`): the lists that follow from these utilities.

        Business rules are about a list of K, so under them there are no more than K places.
        `priority` is as in `Limits.positions`.
        """
        if self.limits is None:
            return top_positions(self.candidates.indptr, utility, self.width(length))
        return self.limits.positions(self.candidates, utility, self.width(), priority)[:, :length]


@dataclass(frozen=True)
class Picker:
    utility: Callable[[Terms], Array]
    reads: tuple[Dial, ...] = ()
    cause: Cause | None = None
    """What it seeks beyond the highest totals, for reasons."""
    plain: "Picker | None" = None
    """The same picker, if it did not seek that."""
    orders_by_base: bool = False
    """Whether its order is the base score's, and so does not say which picks it wants most."""


@compiled()
def top_positions(indptr: Array, utility: Array, k: int) -> Array:
    """(rows, k): the positions of each row's highest utilities, best first, then −1.

    Ties keep their order. An insertion sort, since most candidates fail against the k-th at once.
    """
    out = np.full((len(indptr) - 1, k), -1, np.int64)
    for person in range(len(out)):
        best = out[person]
        size = 0
        for position in range(indptr[person], indptr[person + 1]):
            if size == k and utility[position] <= utility[best[k - 1]]:
                continue
            size = min(size + 1, k)
            place = size - 1
            while place > 0 and utility[best[place - 1]] < utility[position]:
                best[place] = best[place - 1]
                place -= 1
            best[place] = position
    return out


def lead_with(chosen: Array, terms: Terms, by_total: bool = False) -> Array:
    """Utilities that put the `chosen` (people, K) positions first, in the order of the base score.

    Accuracy depends on the order, while the other metrics depend only on who is in the list.
    The chosen are lifted above their pool's highest total: by 1 for the last, up to K.
    With `by_total`, they come in the order of their totals.
    """
    key = terms.total if by_total else terms.base
    return _lifted(chosen, terms.candidates.indptr, key, terms.total)


@compiled()
def _lifted(chosen: Array, indptr: Array, key: Array, total: Array) -> Array:
    utility = total.copy()
    for person, own in enumerate(chosen):
        highest = -np.inf
        for value in total[indptr[person] : indptr[person + 1]]:
            highest = max(highest, value)
        for position in own:
            if position < 0:
                continue
            lift = 1
            for other in own:
                # Of two with equal keys, the one that the backbone put first leads.
                is_tied_and_later = key[other] == key[position] and other > position
                lift += other >= 0 and (key[other] < key[position] or is_tied_and_later)
            utility[position] = highest + lift
    return utility


def _highest(terms: Terms) -> Array:
    return terms.total


def _shortlist(terms: Terms) -> Array:
    """The K highest totals, in the order of the base score."""
    return lead_with(top_positions(terms.candidates.indptr, terms.total, terms.width()), terms)


def _capped_at_peak(terms: Terms) -> Array:
    """The highest totals, but candidates past the curve's peak follow all others."""
    too_surprising = terms.dealt(past_peak(terms.candidates, terms.dials))
    return np.where(too_surprising, terms.candidates.scaled_score - 2, terms.total)


def _cap_words(move: Move) -> str:
    return "others are too surprising" if move.rose else "more surprising than they usually choose"


HIGHEST = Picker(_highest)
SHORTLIST = Picker(_shortlist, orders_by_base=True)
_CAP = Cause("cap", BASELINE, _cap_words, favours="items that are not too surprising")
CAPPED_AT_PEAK = Picker(_capped_at_peak, cause=_CAP, plain=HIGHEST)
