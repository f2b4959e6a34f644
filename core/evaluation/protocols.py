"""Which candidates are ranked when lists are judged.

Only `full` ranks what a person would really be shown. The others put held-out items among the
candidates, so their lists exist for evaluation alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, cast, get_args

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.histories import Histories
from ..errors import WundtError
from ..scores.table import ScoreTable

Protocol = Literal["full", "probe", "rated"]
PROTOCOLS: tuple[Protocol, ...] = get_args(Protocol)
PROTOCOL_HELP = (
    "What is ranked: the backbone's pool (full), untouched items plus up to ten liked ones "
    "(probe), or only the user's held-out items (rated)."
)
CANDIDATE_WORDS: dict[Protocol, str] = {
    "full": "the backbone's top {pool} unseen items",
    "probe": "the backbone's top {pool} untouched items plus up to ten liked held-out ones",
    "rated": "each user's held-out items only",
}
PROBES = 10


@dataclass(frozen=True)
class Pools:
    """Ragged items with their scores, best first."""

    indptr: Array
    items: Array
    scores: Array


def parse_protocol(given: object) -> Protocol:
    if given not in PROTOCOLS:
        offered = ", ".join(PROTOCOLS)
        raise WundtError(f"There is no protocol called {given!r}. Choose from: {offered}.")
    return cast(Protocol, given)


def top_of(table: ScoreTable, pool: int) -> Pools:
    """The backbone's own pools, which owe nothing to held-out rows."""
    top = arrays.places(table.indptr) < pool
    return Pools(arrays.keep_where(table.indptr, top), table.items[top], table.scores[top])


def sought_rows(protocol: Protocol, held_out: Histories, liked: Array) -> Array:
    """Of the `liked` held-out rows, a mask of those that a list is to find."""
    if protocol == "probe":
        return _first(held_out.indptr, liked, PROBES)
    return liked


def with_held_out(
    protocol: Protocol, table: ScoreTable, held_out: Histories, sought: Array, pool: int
) -> Pools:
    """The pools of `probe` or `rated`."""
    if protocol == "probe":
        untouched = ~is_among(table.indptr, table.items, held_out)
        from_table = _first(table.indptr, untouched, pool)
        from_held_out = sought
    else:
        from_table = np.zeros(len(table.items), bool)
        from_held_out = np.ones(len(held_out.items), bool)
    chosen = np.concatenate([from_table, from_held_out])
    people = np.concatenate([arrays.owners(table.indptr), held_out.owners])[chosen]
    items = np.concatenate([table.items, held_out.items])[chosen]
    scores = np.concatenate([table.scores, table.held_out])[chosen]
    # Ties break by item. Position would tell held-out rows from the rest, or early from late.
    order = np.lexsort((items, -scores, people))
    indptr = arrays.offsets(np.bincount(people, minlength=len(held_out)))
    return Pools(indptr, items[order], scores[order])


def is_among(indptr: Array, items: Array, rows: Histories) -> Array:
    """For each person's ragged `items`, whether it is one of their `rows`."""
    # A (person, item) pair as one number. Searching the few rows spares sorting the many items.
    pairs = arrays.owners(indptr) << 32 | items
    known = np.sort(rows.owners << 32 | rows.items)
    return np.append(known, -1)[np.searchsorted(known, pairs)] == pairs


def _first(indptr: Array, mask: Array, count: int) -> Array:
    """`mask`, keeping only the first `count` true values of each row."""
    running = arrays.offsets(mask)
    before_row = np.repeat(running[indptr[:-1]], np.diff(indptr))
    return mask & (running[1:] - before_row <= count)


def refuse_protocol(given: Mapping[str, Any]) -> None:
    """For whatever hands out lists, if the analyst gives it a protocol among the dials."""
    if "protocol" in given:
        raise WundtError(
            "A protocol goes only with evaluation, such as `compare`. It can put held-out items "
            "among the candidates, so its lists are not recommendations. Leave it out."
        )
