"""A division of the catalogue into parts, and which of them a person is at home in."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..compiling import compiled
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
        return cls(partition, counts, _is_away(counts))

    def away(self, people: Array, items: Array) -> Array:
        """Whether each item is away for its person. An item in no part never is."""
        return self._look_up(self.is_away, people, items)

    def met(self, people: Array, items: Array) -> Array:
        """How many of its person's history items share each item's part."""
        return self._look_up(self.counts, people, items)

    def _look_up(self, table: Array, people: Array, items: Array) -> Array:
        parts = self.partition.parts[items]
        if not table.size:
            return np.zeros(len(items), table.dtype)
        return table[people, parts] * (parts >= 0)


@compiled()
def _is_away(counts: Array) -> Array:
    """(people, parts): whether the larger parts hold enough of the history without this one."""
    is_away = np.zeros(counts.shape, np.bool_)
    for person, own in enumerate(counts):
        total = own.sum()
        missing = HOME_SHARE * total - 1e-9
        smallest_home = total + 1
        while missing > 0:  # Take in the largest parts that are not yet home.
            largest = 0
            ties = 0
            for count in own:
                if largest < count < smallest_home:
                    largest = count
                    ties = 0
                ties += count == largest
            smallest_home = largest
            missing -= largest * ties
        for part, count in enumerate(own):
            is_away[person, part] = count < smallest_home and total > 0
    return is_away
