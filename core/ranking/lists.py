"""From utilities to top-K lists."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from ..arrays import Array
from .scene import Scene


@dataclass(frozen=True, eq=False)
class Lists:
    """`positions` (people, K) index the scene's candidates, −1 past the end of a short pool."""

    scene: Scene
    utility: Array
    positions: Array

    @cached_property
    def filled(self) -> Array:
        return self.positions >= 0

    @cached_property
    def lengths(self) -> Array:
        return self.filled.sum(1)

    @cached_property
    def items(self) -> Array:
        """(people, K), 0 where not filled."""
        return self.pick(self.scene.pools.items)

    @cached_property
    def hits(self) -> Array:
        return self.pick(self.scene.pools.liked)

    def pick(self, values: Array) -> Array:
        """One value per candidate → (people, K), zero where not filled."""
        if not len(values):
            return np.zeros(self.positions.shape, values.dtype)
        picked = values[self.positions]
        picked[~self.filled] = 0
        return picked


@njit(cache=True, nogil=True)
def top_positions(indptr: Array, utility: Array, k: int) -> Array:
    """The flat positions of each row's k highest utilities, best first. Ties keep their order."""
    out = np.empty((len(indptr) - 1, k), np.int64)
    for person in range(len(out)):
        best, size = out[person], 0
        for position in range(indptr[person], indptr[person + 1]):
            if size == k and utility[position] <= utility[best[k - 1]]:
                continue
            size = min(size + 1, k)
            place = size - 1
            while place > 0 and utility[best[place - 1]] < utility[position]:
                best[place] = best[place - 1]
                place -= 1
            best[place] = position
        for place in range(size, k):
            best[place] = -1
    return out
