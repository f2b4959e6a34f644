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
from .inference import Labelled, infer_labels
from .labels import label_matrix
from .ordering import stable_order
from .split import Split, hold_out, shuffling
from .tables import Tables


def prepare(tables: Tables, split: Split) -> Dataset:
    source = tables.interactions
    notes = list(tables.notes)
    if not len(source):
        raise WundtError("There are no interactions.")
    users, user_ids = _number(source["user"])
    items, item_ids = _number(source["item"])
    ratings, times, supplied = (
        source[name].to_numpy() if name in source.column_names else None
        for name in ("rating", "timestamp", "held_out")
    )

    first, last = _merge_repeats(users, items, times, supplied)
    if merged := len(source) - len(first):
        values = {"earliest time": times, "latest rating": ratings}
        kept = " and ".join(words for words, column in values.items() if column is not None)
        notes.append(
            f"Merged {merged:,} repeats of a user and item{f', keeping the {kept}' if kept else ''}."
        )
    users, items = users[first], items[first]
    dense = _dense_core(users, items, split)
    if dropped := len(dense) - np.count_nonzero(dense):
        notes.append(
            f"Dropped {dropped:,} interactions of users or items below the minimum history."
        )
        first, last, users, items = first[dense], last[dense], users[dense], items[dense]
    if not len(first):
        raise WundtError("No interactions are left after the minimum history. Lower it.")

    # Without times, a history is in a seeded random order, so that its end is a fair sample of it.
    order = stable_order(
        users, shuffling(len(users), split.seed + 1) if times is None else _coarse(times[first])
    )
    first, last, items = first[order], last[order], items[order]
    lengths = np.bincount(users, minlength=len(user_ids))
    rows = Histories(
        arrays.offsets(lengths[lengths > 0]),
        items,
        None if ratings is None else ratings[last],
        None if times is None else times[first],
    )
    held, split_words = hold_out(rows, split, None if supplied is None else supplied[first])
    if held.all():
        raise WundtError(f"Nothing is left to train on with this split ({split_words}).")

    train, test = rows.where(~held), rows.where(held)
    trained, tested = (
        np.bincount(part.items, minlength=len(item_ids)) > 0 for part in (train, test)
    )
    catalogue = np.concatenate([np.flatnonzero(trained), np.flatnonzero(tested & ~trained)])
    renumber = np.zeros(len(item_ids), np.int32)
    renumber[catalogue] = np.arange(len(catalogue))
    train, test = (replace(part, items=renumber[part.items]) for part in (train, test))
    item_table = _item_table(tables.items, item_ids.take(catalogue))
    labelled = infer_labels(Labelled(*label_matrix(item_table)), item_table, train, len(catalogue))

    return Dataset(
        users=_align(tables.users, "user", user_ids.filter(lengths > 0)),
        items=item_table.select([name for name in item_table.column_names if name != "labels"]),
        labels=labelled.labels,
        train=train,
        test=test,
        reviews=source["text"].cast(pa.large_string()).take(last[~held])
        if "text" in source.column_names
        else None,
        facts=Facts(
            n_trained=int(trained.sum()),
            n_catalogue=len(catalogue),
            label_names=labelled.names,
            inferred_labels=labelled.inferred,
            rating_range=None if ratings is None else (ratings.min(), ratings.max()),
            time_range=None if times is None else (times.min(), times.max()),
            split=split_words,
            notes=(*notes, *labelled.notes),
        ),
    )


def _number(column: pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """Each row's index among the distinct ids, and those ids in text order."""
    encoded = column.dictionary_encode()
    encoded = encoded.chunk(0) if encoded.num_chunks == 1 else encoded.combine_chunks()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    return rank[encoded.indices.to_numpy()], encoded.dictionary.take(order).cast(pa.string())


def _merge_repeats(
    users: Array, items: Array, times: Array | None, supplied: Array | None
) -> tuple[Array, Array]:
    """The earliest and the latest source row of each (user, item), ordered by user, then item.

    A pair that is in both a training and a test file counts as training.
    """
    pairs = users * np.int64(items.max() + 1) + items
    order = stable_order(pairs)
    pairs = pairs[order]
    opens = np.concatenate([[True], pairs[1:] != pairs[:-1], [True]])
    if opens.all():
        return order, order
    repeated = np.flatnonzero(~(opens[:-1] & opens[1:]))
    rows = order[repeated]
    order[repeated] = rows[
        stable_order(pairs[repeated], *(key[rows] for key in (supplied, times) if key is not None))
    ]
    starts, ends = np.flatnonzero(opens[:-1]), np.flatnonzero(opens[1:])
    if supplied is not None:
        in_training = np.add.reduceat(~supplied[order], starts, dtype=np.int64)
        ends = np.where(in_training > 0, starts + in_training - 1, ends)
    return order[starts], order[ends]


def _coarse(times: Array) -> Array:
    """Times in seconds if that loses nothing: fewer bits to sort."""
    seconds = times // 10**6
    return seconds if np.array_equal(seconds * 10**6, times) else times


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
