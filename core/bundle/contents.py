"""What a bundle holds. Everything is about items, or about all users together."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array
from ..ranking.catalogue import Catalogue
from ..ranking.limits import Limits
from ..ranking.partition import Partition
from ..settings import Settings


@dataclass(frozen=True, eq=False)
class Bundle:
    dataset: str
    settings: Settings
    pool: int
    """How many of a request's best candidates are re-ranked."""
    scores_are_ratings: bool
    time_unit: int | None
    """The µs in a unit of a numeric timestamp. None where a timestamp's size tells its unit."""
    item_ids: tuple[str, ...]
    titles: tuple[str, ...]
    available: Array
    """A mask of the items that may be shown."""
    rankable: Array
    """A mask of the available items with enough rows to enter a pool."""
    catalogue: Catalogue
    vectors: Array | None
    """None, as are `regions`, if the rule reads none."""
    regions: Partition | None
    forecast_weights: Array | None
    """(inputs,), or None if the rule has no forecast."""
    limits: Limits | None
    """The setting's business rules, if it has any."""

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {item_id: index for index, item_id in enumerate(self.item_ids)}

    def indices(self, ids: Sequence[Any], unknown: dict[str, int]) -> Array:
        """Each id's item index. Other ids are numbered on from the last item, in `unknown`."""
        known = self._indices
        found = np.array([known.get(str(given), -1) for given in ids], np.int64)
        for place in np.flatnonzero(found < 0).tolist():
            item_id = _as_read(ids[place])
            if item_id in known:
                found[place] = known[item_id]
            else:
                found[place] = unknown.setdefault(item_id, len(known) + len(unknown))
        return found


def _as_read(given: Any) -> str:
    """An id as it would be had it come from a file, where 7.0 is 7 and padding is dropped."""
    if isinstance(given, float) and given.is_integer():
        return str(int(given))
    return unicodedata.normalize("NFC", str(given)).strip()
