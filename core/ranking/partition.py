"""A division of the catalogue into parts, and which of them a person is at home in."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..data.histories import Histories

HOME_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Partition:
    """Regions or main labels."""

    parts: Array
    """For each item, an index into `names`, or −1 if it is in no part."""
    names: tuple[str, ...]

    def counts(self, people: Array, items: Array, n_people: int) -> Array:
        """(people, parts): how many of each person's items lie in each part."""
        parts = self.parts[items]
        cells = (people * len(self.names) + parts)[parts >= 0]
        shape = (n_people, len(self.names))
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


@dataclass(frozen=True, eq=False)
class Homes:
    """A person's *home* is their largest parts, as few as hold 80% of their history, ties included.

    Every other part is *away*. Someone with no history has no home, so nothing is away for them.
    """

    partition: Partition
    counts: Array
    """(people, parts): history items."""
    is_away: Array
    """(people, parts)."""

    @classmethod
    def of(cls, partition: Partition, histories: Histories) -> "Homes":
        counts = partition.counts(histories.owners, histories.items, len(histories))
        largest_first = -np.sort(-counts, axis=1)
        held_before = largest_first.cumsum(axis=1) - largest_first
        needed = held_before < HOME_SHARE * counts.sum(axis=1, keepdims=True) - 1e-9
        smallest_home = np.min(largest_first, axis=1, where=needed, initial=len(histories.items))
        has_home = needed.any(axis=1)
        return cls(partition, counts, (counts < smallest_home[:, None]) & has_home[:, None])

    def away(self, people: Array, items: Array) -> Array:
        """Whether each item is away for its person. An item in no part never is."""
        return self._look_up(self.is_away, people, items)

    def met(self, people: Array, items: Array) -> Array:
        """How many of its person's history items share each item's part."""
        return self._look_up(self.counts, people, items)

    def _look_up(self, table: Array, people: Array, items: Array) -> Array:
        # The column of zeros at the end is where the part −1 lands.
        padded = np.column_stack([table, np.zeros(len(table), table.dtype)])
        return padded[people, self.partition.parts[items]]
