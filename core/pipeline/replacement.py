"""What new files would do to a dataset's data: what stays, and what is lost."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array
from ..data.tables import Tables
from ..errors import Damaged
from .store import TABLES, Store

_ID_COLUMNS = {"items": "item", "users": "user"}
_COLUMN_WORDS = {"held_out": "test rows", "liked": "event types"}


@dataclass(frozen=True)
class Replacement:
    tables: Tables
    """The new tables, with those of the old that stay."""
    kept: tuple[str, ...] = ()
    """The names of the tables that stay."""
    losses: tuple[str, ...] = ()
    """A sentence on each. With any, the analyst must be asked first."""


def compare(store: Store, new: Tables, keep_tables: bool = True) -> Replacement:
    """A table of items or users stays if the new files have none, and use some of its ids."""
    try:
        old = store.tables(store.manifest())
    except Damaged:
        return Replacement(new, losses=("Its stored data is damaged, so none of it is kept.",))

    kept = []
    for name, id_column in _ID_COLUMNS.items():
        table = getattr(old, name)
        fits = (_positions(new.interactions[id_column], table[id_column]) >= 0).any()
        if keep_tables and fits and not len(getattr(new, name)):
            kept.append(name)
            note = f"The table of {name} is kept from an earlier import."
            new = replace(new, **{name: table}, notes=(*new.notes, note))

    losses = []
    still_there, pairs = _shared_pairs(old.interactions, new.interactions)
    if 2 * still_there <= pairs:
        losses.append(f"The new rows hold {still_there:,} of its {pairs:,} user-item pairs.")
    for name in TABLES:
        columns = getattr(new, name).column_names
        lost = [column for column in getattr(old, name).column_names if column not in columns]
        if lost:
            words = ", ".join(_COLUMN_WORDS.get(column, column) for column in lost)
            losses.append(f"Its {name} would lose: {words}.")
    return Replacement(new, tuple(kept), tuple(losses))


def _shared_pairs(old: pa.Table, new: pa.Table) -> tuple[int, int]:
    """How many of the old distinct (user, item) pairs are among the new, and of how many."""
    users = pc.unique(old["user"])
    items = pc.unique(old["item"])

    def pairs(rows: pa.Table) -> pa.Array:
        user = _positions(rows["user"], users)
        item = _positions(rows["item"], items)
        known = (user >= 0) & (item >= 0)
        return pc.unique(pa.array(user[known] * len(items) + item[known]))

    old_pairs = pairs(old)
    return pc.is_in(old_pairs, pairs(new)).true_count, len(old_pairs)


def _positions(ids: pa.ChunkedArray, among: pa.Array | pa.ChunkedArray) -> Array:
    """−1 for an id that is not `among` those."""
    found = pc.index_in(ids.cast(pa.string()), among.cast(pa.string()))
    return found.fill_null(-1).to_numpy().astype(np.int64)
