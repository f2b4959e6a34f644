"""Uncertainty for IUS and coverage, which belong to all lists together and are no means over users.

The interval comes from leaving out one user at a time (the jackknife). That errs on the wide side, so the test
instead swaps each user's two lists at random. Both are summed in closed form, with no draws.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ..arrays import Array
from ..evaluation.metrics import METRICS
from ..ranking.lists import Lists
from .significance import Difference, paired

_ONE_SIDED = np.array([0, *0.5 ** np.arange(60)])


@dataclass(frozen=True)
class Holdings:
    """Lists, with the number of lists that hold each item."""

    lists: Lists
    counts: Array

    @classmethod
    def of(cls, lists: Lists) -> "Holdings":
        return cls(
            lists,
            np.bincount(lists.items[lists.filled], minlength=len(lists.scene.pools.dataset.items)),
        )

    def total(self, per_item: Array) -> Array:
        """For each user, the sum over their list."""
        return np.einsum("uk,uk->u", per_item[self.lists.items], self.lists.filled, dtype=float)


def _ius_left_out(own: Holdings, users: int) -> Array:
    """IUS without each user, whose overlaps Σ(c − 1) leave the sum twice."""
    overlaps = own.total(own.counts - 1)
    return (overlaps.sum() - 2 * overlaps) / (
        own.lists.positions.shape[1] * (users - 1) * (users - 2)
    )


def _ius_swapped(a: Holdings, b: Holdings, users: int) -> float:
    """The difference is Σ ±t_u, where t_u sums c_a + c_b − 1 over one of u's lists, less the same for the other."""
    both = a.counts + b.counts - 1
    t = (a.total(both) - b.total(both)) / (a.lists.positions.shape[1] * users * (users - 1))
    return float(t @ t)


def _coverage_left_out(own: Holdings, users: int) -> Array:
    return (
        np.count_nonzero(own.counts) - own.total(own.counts == 1)
    ) / own.lists.scene.pools.dataset.facts.n_catalogue


def _coverage_swapped(a: Holdings, b: Holdings, users: int) -> float:
    """An item in n lists, never in both of one user's, falls wholly to one side with chance w = 2^(1 − n).

    Each holder's swap moves it by w, together with that user's other items; the rest of its variance is w − n·w².
    """
    n = a.counts + b.counts
    first, second = (np.where(own.lists.filled, own.lists.items, -1) for own in (a, b))
    twice = np.sort(np.hstack([first, second]), axis=1)
    w = _ONE_SIDED[np.minimum(n, len(_ONE_SIDED) - 1)]
    w[twice[:, 1:][(twice[:, 1:] == twice[:, :-1]) & (twice[:, 1:] >= 0)]] = 0
    t = a.total(w) - b.total(w)
    return float(t @ t + w.sum() - n @ w**2) / a.lists.scene.pools.dataset.facts.n_catalogue**2


RESAMPLED: dict[
    str, tuple[Callable[[Holdings, int], Array], Callable[[Holdings, Holdings, int], float]]
] = {
    "ius": (_ius_left_out, _ius_swapped),
    "coverage": (_coverage_left_out, _coverage_swapped),
}
"""For each such metric: its value without each user, and the variance of its difference under swaps."""


def resampled(name: str, a: Holdings, b: Holdings) -> Difference:
    listed = (a.lists.lengths > 0) & (b.lists.lengths > 0)
    users, overall = int(listed.sum()), METRICS[name].overall
    assert overall
    value, baseline = overall(a.lists, a.counts), overall(b.lists, b.counts)
    if users < 3:
        return Difference(users, value, baseline, value - baseline)
    left_out, swapped = RESAMPLED[name]

    def pseudo_values(own: Holdings, whole: float) -> Array:
        without = left_out(own, users)[listed]
        return whole + (users - 1) * (without.mean() - without)

    found = paired(pseudo_values(a, value), pseudo_values(b, baseline))
    spread = swapped(a, b, users) ** 0.5
    p = 2 * float(special.ndtr(-abs(value - baseline) / spread)) if spread else 1.0
    return replace(found, value=value, baseline=baseline, p=p, users_needed=None)
