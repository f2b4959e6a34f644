"""How recent each history row is. Rows with one time have no order, so they are treated alike."""

from dataclasses import dataclass

import numpy as np

from ... import arrays
from ...arrays import Array
from ...data.histories import Histories


@dataclass(frozen=True)
class Recency:
    """For each history row: how many of the person's rows are `later`, or `tied` with it."""

    later: Array
    tied: Array
    """Itself included."""

    @classmethod
    def of(cls, histories: Histories, timed: bool) -> "Recency":
        """Unless the data is `timed`, a whole history is one visit."""
        places = arrays.places(histories.indptr)
        opens_visit = places == 0
        if timed and histories.times is not None:
            opens_visit[1:] |= histories.times[1:] != histories.times[:-1]
        visits = opens_visit.cumsum() - 1
        tied = np.bincount(visits)[visits]
        earlier = places[opens_visit][visits]
        return cls(histories.lengths.repeat(histories.lengths) - earlier - tied, tied)

    def among_last(self, count: int) -> Array:
        """Each row's share in the last `count` rows. A visit across the limit counts in part."""
        return np.maximum(np.minimum((count - self.later) / self.tied, 1), 0)

    def fading(self, half_life: float) -> Array:
        """A weight that halves with every `half_life` later rows, from the middle of the visit."""
        age = self.later + (self.tied - 1) / 2
        # Without a floor, one long visit would fade to nothing.
        return 0.5 ** np.minimum(age / half_life, 40)
