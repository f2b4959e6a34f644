"""Which candidates are ranked, and which count as found."""

from dataclasses import dataclass

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.histories import Histories
from ..scores.table import ScoreTable
from ..settings import Protocol

PROBES = 10
CANDIDATES: dict[Protocol, str] = {
    "full": "the backbone's top {pool} unseen items",
    "probe": "the backbone's top {pool} untouched items plus up to ten liked held-out ones",
    "rated": "each user's held-out items only",
}


@dataclass(frozen=True)
class Selection:
    """Ragged candidates, best score first. `sources` index a score table's items followed by its held-out rows."""

    indptr: Array
    sources: Array
    liked: Array
    relevant: Array


def select(
    protocol: Protocol, table: ScoreTable, held_out: Histories, liked: Array, pool: int
) -> Selection:
    """`liked` marks the rows of `held_out` that count as found."""
    owners = arrays.owners(table.indptr)
    keys, held_keys = owners << 32 | table.items, held_out.owners << 32 | held_out.items
    if protocol == "full":
        top = arrays.places(table.indptr) < pool
        found = _among(keys[top], held_keys[liked])
        relevant = arrays.row_sums(held_out.indptr, liked) * (np.diff(table.indptr) > 0)
        return Selection(arrays.keep_where(table.indptr, top), np.flatnonzero(top), found, relevant)

    if protocol == "probe":
        from_table = _first(table.indptr, ~_among(keys, held_keys), pool)
        from_held = _first(held_out.indptr, liked, PROBES)
    else:
        from_table, from_held = np.zeros(len(keys), bool), np.ones(len(held_keys), bool)
    sources = np.flatnonzero(np.concatenate([from_table, from_held]))
    people = np.concatenate([owners, held_out.owners])[sources]
    scores = np.concatenate([table.scores, table.held_out])[sources]
    # Ties break by item. Position would tell held-out rows from the rest, or early ones from late.
    sources = sources[
        np.lexsort((np.concatenate([table.items, held_out.items])[sources], -scores, people))
    ]
    return Selection(
        arrays.offsets(np.bincount(people, minlength=len(held_out))),
        sources,
        np.concatenate([np.zeros(len(keys), bool), liked])[sources],
        arrays.row_sums(held_out.indptr, liked & from_held),
    )


def _among(keys: Array, known: Array) -> Array:
    """`np.isin`, without sorting the many keys."""
    known = np.append(np.sort(known), -1)
    return known[np.searchsorted(known[:-1], keys)] == keys


def _first(indptr: Array, mask: Array, count: int) -> Array:
    """`mask`, keeping only the first `count` true values of each row."""
    running = arrays.offsets(mask)
    return mask & (running[1:] - np.repeat(running[indptr[:-1]], np.diff(indptr)) <= count)
