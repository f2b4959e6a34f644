"""Tables → Dataset: number the ids, merge repeats, filter, order and split."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import arrays
from ..arrays import Array
from ..errors import WundtError
from .dataset import Dataset, Facts
from .histories import Histories
from .labels import label_matrix
from .split import Split, hold_out
from .tables import Tables


def prepare(tables: Tables, split: Split) -> Dataset:
    source = tables.interactions
    notes = list(tables.notes)
    users, user_ids = _number(source["user"])
    items, item_ids = _number(source["item"])
    ratings, times, supplied = (
        source[name].to_numpy() if name in source.column_names else None for name in ("rating", "timestamp", "held_out")
    )

    first, last = _merge_repeats(users, items, times, supplied)
    if merged := len(source) - len(first):
        notes.append(f"Merged {merged:,} repeats of a user and item, keeping the earliest time and latest rating.")
    dense = _dense_core(users[first], items[first], split)
    if dropped := int((~dense).sum()):
        notes.append(f"Dropped {dropped:,} interactions of users or items below the minimum history.")
    first, last = first[dense], last[dense]
    if not len(first):
        raise WundtError("No interactions are left after the minimum history. Lower it.")
    if times is not None:
        order = np.lexsort((times[first], users[first]))
        first, last = first[order], last[order]

    lengths = np.bincount(users[first], minlength=len(user_ids))
    rows = Histories(
        arrays.offsets(lengths[lengths > 0]),
        items[first],
        None if ratings is None else ratings[last],
        None if times is None else times[first],
    )
    held, split_words = hold_out(rows, split, None if supplied is None else supplied[first])
    if held.all():
        raise WundtError(f"Nothing is left to train on with this split ({split_words}).")

    trained, seen = (np.bincount(part, minlength=len(item_ids)) > 0 for part in (rows.items[~held], rows.items))
    catalogue = np.concatenate([np.flatnonzero(trained), np.flatnonzero(seen & ~trained)])
    renumber = np.zeros(len(item_ids), np.int32)
    renumber[catalogue] = np.arange(len(catalogue))
    rows = replace(rows, items=renumber[rows.items])
    item_table = _item_table(tables.items, item_ids.take(catalogue))
    labels, label_names = label_matrix(item_table)

    return Dataset(
        users=_align(tables.users, "user", user_ids.filter(lengths > 0)),
        items=item_table.select([name for name in item_table.column_names if name != "labels"]),
        labels=labels,
        train=rows.where(~held),
        test=rows.where(held),
        reviews=source["text"].take(last[~held]) if "text" in source.column_names else None,
        facts=Facts(
            n_trained=int(trained.sum()),
            n_catalogue=len(catalogue),
            label_names=label_names,
            rating_range=None if ratings is None else (ratings.min(), ratings.max()),
            time_range=None if times is None else (times.min(), times.max()),
            split=split_words,
            notes=tuple(notes),
        ),
    )


def _number(column: pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """Each row's index among the distinct ids, and those ids in text order."""
    encoded = column.dictionary_encode().combine_chunks()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    return rank[encoded.indices.to_numpy()], encoded.dictionary.take(order).cast(pa.string())


def _merge_repeats(users: Array, items: Array, times: Array | None, supplied: Array | None) -> tuple[Array, Array]:
    """The earliest and the latest source row of each (user, item), ordered by user, then item.

    A pair that is in both a training and a test file counts as training.
    """
    pairs = users.astype(np.int64) << 32 | items
    order = np.lexsort([key for key in (times, supplied, pairs) if key is not None])
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    sizes = np.diff(starts, append=len(order))
    if supplied is not None:
        in_training = np.add.reduceat(~supplied[order], starts, dtype=np.int64)
        sizes = np.where(in_training > 0, in_training, sizes)
    return order[starts], order[starts + sizes - 1]


def _dense_core(users: Array, items: Array, split: Split) -> Array:
    """A mask of the pairs left once every user and every item meets its minimum."""
    kept = np.ones(len(users), bool)
    while split.min_history > 1 or split.min_item_users > 1:
        enough = (np.bincount(users, kept)[users] >= split.min_history) & (
            np.bincount(items, kept)[items] >= split.min_item_users
        )
        if enough[kept].all():
            break
        kept &= enough
    return kept


def _align(table: pa.Table, key: str, ids: pa.Array) -> pa.Table:
    """One row of `table` for each id, with nulls where it has none."""
    aligned = table.take(pc.index_in(ids, table[key].cast(pa.string())))
    return aligned.set_column(table.column_names.index(key), key, ids).combine_chunks()


def _item_table(listed: pa.Table, catalogue: pa.Array) -> pa.Table:
    listed_ids = listed["item"].cast(pa.string()).combine_chunks()
    others = listed_ids.filter(pc.invert(pc.is_in(listed_ids, catalogue))).sort()
    table = _align(listed, "item", pa.concat_arrays([catalogue, others]))
    if "title" not in table.column_names:
        return table.append_column("title", table["item"])
    titles = pc.coalesce(table["title"].cast(pa.string()), table["item"])
    return table.set_column(table.column_names.index("title"), "title", titles)
