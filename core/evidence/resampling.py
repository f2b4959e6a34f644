"""Uncertainty for a metric of the whole population, which is no mean over users.

The interval comes from leaving out one group of users at a time (the jackknife). That errs on the
wide side, so the test instead swaps each user's two lists at random. Either way a draw is a set of
item counts, so all draws together are one sparse matrix product, whatever the metric.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from .. import arrays
from ..arrays import Array
from ..evaluation.judging import JudgedLists
from ..evaluation.metrics import Exposure, Metric
from .significance import NEGLIGIBLE, Difference, paired, student_p

SWAPS = 100
GROUPS = 40
FEWEST_USERS = 3


class Resampler:
    """Draws from two sets of lists for the same people. All metrics share the draws."""

    def __init__(self, own: JudgedLists, other: JudgedLists, seed: int = 0) -> None:
        self.own = own
        self.other = other
        self.seed = seed
        self._listed = (own.lists.lengths > 0) & (other.lists.lengths > 0)
        self.users = int(self._listed.sum())

    def difference(self, metric: Metric) -> Difference:
        assert metric.overall
        value = metric.value(self.own)
        baseline = metric.value(self.other)
        if self.users < FEWEST_USERS:
            return Difference(self.users, value, baseline, value - baseline)

        own_left_out, other_left_out = map(metric.overall, self.left_out)
        interval = paired(
            _pseudo_values(value, own_left_out), _pseudo_values(baseline, other_left_out)
        )
        # If neither set of lists is better, the difference is as likely as any after a swap.
        # Those have mean zero. Their spread is itself an estimate, which Student's t allows for.
        own_swapped, other_swapped = map(metric.overall, self.swapped)
        spread = float(np.sqrt(np.mean((own_swapped - other_swapped) ** 2)))
        p = student_p(value - baseline, spread, SWAPS) if spread > NEGLIGIBLE else 1.0
        return replace(
            interval, users=self.users, value=value, baseline=baseline, p=p, users_needed=None
        )

    @cached_property
    def groups(self) -> Array:
        """Each user's group, dealt at random and evenly."""
        return np.random.default_rng(self.seed).permutation(self.users) % GROUPS

    @cached_property
    def swaps(self) -> Array:
        """(users, draws): 1 where a user's two lists change sides."""
        rng = np.random.default_rng(self.seed)
        return rng.integers(2, size=(self.users, SWAPS), dtype=bool).astype(np.int32)

    @cached_property
    def left_out(self) -> list[Exposure]:
        """For each side, one draw without each group."""
        members = sparse.csr_array(
            (np.ones(self.users, np.int32), self.groups, np.arange(self.users + 1))
        )
        remaining = self.users - np.bincount(self.groups)
        exposures = []
        for holders in self._holders:
            by_group = (holders @ members).T.toarray()
            exposures.append(self._exposure(by_group.sum(0) - by_group, remaining))
        return exposures

    @cached_property
    def swapped(self) -> list[Exposure]:
        """For each side, the draws after the swaps."""
        own, other = self._holders
        moved = ((own - other) @ self.swaps).T
        users = np.full(SWAPS, self.users)
        return [
            self._exposure(own.sum(1) - moved, users),
            self._exposure(other.sum(1) + moved, users),
        ]

    @cached_property
    def _holders(self) -> list[sparse.csc_array]:
        """For each side, (items in any list, users): 1 where the user's list holds the item."""
        shown = (self.own.item_counts + self.other.item_counts) > 0
        row_of_item = np.cumsum(shown) - 1
        matrices = []
        for lists in (self.own.lists, self.other.lists):
            items = lists.items[lists.filled & self._listed[:, None]]
            indptr = arrays.offsets(lists.lengths[self._listed])
            ones = np.ones(len(items), np.int32)
            shape = (np.count_nonzero(shown), self.users)
            matrices.append(sparse.csc_array((ones, row_of_item[items], indptr), shape=shape))
        return matrices

    def _exposure(self, counts: Array, users: Array) -> Exposure:
        return Exposure(counts, users, self.own.k, self.own.dataset)


def _pseudo_values(whole: float, left_out: Array) -> Array:
    """One value per group, with the mean `whole` and the jackknife's standard error."""
    return whole + (len(left_out) - 1) * (left_out.mean() - left_out)
