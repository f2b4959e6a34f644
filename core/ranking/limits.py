"""Business rules as item tables, and the one step that holds every list to them.

The *backbone's list* is its pool from the top, less what is blocked or over a cap. Any other list
begins with the first `keep_top` items of that one. Then it takes candidates in order of utility,
passing over those that are blocked, over a cap, or new to the list once `max_changes` are used up.
No rule is ever broken: when the pool runs out, the list is short.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..caching import memoized
from ..compiling import compiled
from .candidates import Candidates


@dataclass(frozen=True, eq=False)
class Limits:
    blocked: Array
    """A mask of the catalogue's items."""
    groups: Array
    """(caps, items) int32: a code for each item's value in a capped column; −1 if it has none."""
    most: Array
    """(caps,) int64: how many items of a list may share a code."""
    keep_top: int = 0
    max_changes: int | None = None

    def backbone_positions(self, candidates: Candidates, k: int) -> Array:
        """(people, k) positions, then −1."""
        return _backbone_positions(candidates, self, k)

    def positions(
        self, candidates: Candidates, utility: Array, k: int, priority: Array | None = None
    ) -> Array:
        """(people, k) positions, then −1. Ties keep the backbone's order.

        With `priority`, that decides which candidates are taken, and `utility` only their order.
        """
        before = self.backbone_positions(candidates, k)
        max_changes = k if self.max_changes is None else self.max_changes
        taken_by = utility if priority is None else priority
        after = self._fill(candidates, taken_by, before, self.keep_top, max_changes)
        if priority is not None and len(utility):
            free = after[:, self.keep_top :]
            order = np.lexsort((free, -utility[free], free < 0), axis=1)
            free[:] = np.take_along_axis(free, order, axis=1)
        # Under two caps, early picks can shut out more than the backbone's did.
        is_shorter = (after >= 0).sum(1) < (before >= 0).sum(1)
        after[is_shorter] = before[is_shorter]
        return after

    def _fill(
        self, candidates: Candidates, utility: Array, before: Array, keep_top: int, max_changes: int
    ) -> Array:
        blocked, groups = _of_candidates(candidates, self)
        return _fill(
            candidates.indptr, utility, blocked, groups, self.most, before, keep_top, max_changes
        )


@memoized(2)
def _of_candidates(candidates: Candidates, limits: Limits) -> tuple[Array, Array]:
    return limits.blocked[candidates.items], limits.groups.take(candidates.items, axis=1)


@memoized(2)
def _backbone_positions(candidates: Candidates, limits: Limits, k: int) -> Array:
    no_lists = np.full((len(candidates.indptr) - 1, k), -1, np.int64)
    all_tied = np.zeros(len(candidates.items))
    return limits._fill(candidates, all_tied, no_lists, keep_top=0, max_changes=k)


@compiled()
def _fill(
    indptr: Array,
    utility: Array,
    blocked: Array,
    groups: Array,
    most: Array,
    before: Array,
    keep_top: int,
    max_changes: int,
) -> Array:
    """Lists of the shape of `before`. `utility`, `blocked` and `groups` are by candidate."""
    out = np.full(before.shape, -1, np.int64)
    shut = blocked.copy()
    is_new = np.ones(len(blocked), np.bool_)
    for person in range(len(out)):
        pool = range(indptr[person], indptr[person + 1])
        for position in before[person]:
            if position >= 0:
                is_new[position] = False

        changes = 0
        for place in range(len(out[person])):
            best = before[person, place] if place < keep_top else -1
            if best < 0:
                for position in pool:
                    if shut[position] or (changes == max_changes and is_new[position]):
                        continue
                    if best < 0 or utility[position] > utility[best]:
                        best = position
            if best < 0:
                break
            out[person, place] = best
            shut[best] = True
            changes += is_new[best]

            for cap in range(len(most)):
                group = groups[cap, best]
                members = 0
                for position in out[person, : place + 1]:
                    members += groups[cap, position] == group
                if group >= 0 and members == most[cap]:
                    for position in pool:
                        shut[position] |= groups[cap, position] == group
    return out
