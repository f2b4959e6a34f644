"""Tables → Dataset: number the ids, merge repeats, filter, order and split."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import arrays
from ..arrays import Array
from ..errors import WundtError
from .dataset import Dataset, Facts
from .hindsight import later_share, suggested_cutoff
from .histories import Histories
from .inference import Labelled, infer_labels, with_themes
from .label_filter import only_labelled
from .labels import label_matrix
from .ordering import stable_order
from .shuffling import item_order, renumbered, visits_shuffled
from .split import Split, hold_out, random_keys
from .tables import Tables
from .tags import cleaned


@dataclass(frozen=True)
class _Pairs:
    """Distinct (user, item) pairs, with the earliest and the latest source row of each.

    `repeats` are the other source rows that count towards a pair, in order of time, and
    `repeated` has the earliest row of the pair of each.
    """

    users: Array
    items: Array
    earliest: Array
    latest: Array
    repeats: Array
    repeated: Array

    def __len__(self) -> int:
        return len(self.users)

    def take(self, rows: Array) -> "_Pairs":
        return replace(
            self,
            users=self.users[rows],
            items=self.items[rows],
            earliest=self.earliest[rows],
            latest=self.latest[rows],
        )

    def latest_rating(self, ratings: Array | None) -> Array | None:
        """A later row without a rating leaves an earlier rating standing."""
        if ratings is None or not len(self.repeats):
            return _take(ratings, self.earliest)
        return ratings[self.last_row(~np.isnan(ratings))]

    def last_row(self, eligible: Array) -> Array:
        """Each pair's last repeat among the `eligible` source rows, else its earliest row."""
        backwards = np.flatnonzero(eligible[self.repeats])[::-1]
        earliest, last = np.unique(self.repeated[backwards], return_index=True)
        rows = np.arange(len(eligible))
        rows[earliest] = self.repeats[backwards[last]]
        return rows[self.earliest]

    def total(self, values: Array) -> Array:
        """The sum over each pair's rows, in float32."""
        sums = values.astype(np.float32)
        np.add.at(sums, self.repeated, sums[self.repeats])
        return sums[self.earliest]


def prepare(
    tables: Tables, split: Split, clean_tags: bool = True, themes: pa.Table | None = None
) -> Dataset:
    """`themes` has a row for each `item` and `theme`."""
    tables = only_labelled(tables, split.only_labels)
    source = tables.interactions
    notes = list(tables.notes)
    if not len(source):
        raise WundtError("There are no interactions.")
    users, user_ids = _number(source["user"])
    items, item_ids = _number(source["item"])
    ratings = _column(source, "rating")
    times = _column(source, "timestamp")
    in_test_file = _column(source, "held_out")
    kind = split.resolved_kind(times is not None, in_test_file is not None)
    if split.version > 1 and kind in ("last", "date"):
        in_test_file = None  # Time alone decides, whichever file a row came from.

    pairs = _merge_repeats(users, items, times, in_test_file)
    if n_merged := len(source) - len(pairs):
        notes.append(_merge_note(n_merged, source.column_names))
    pairs = _drop_sparse(pairs, split, notes)
    pairs = pairs.take(_history_order(pairs, times, split.seed))

    lengths = np.bincount(pairs.users, minlength=len(user_ids))
    histories = Histories(
        indptr=arrays.offsets(lengths[lengths > 0]),
        items=pairs.items,
        ratings=pairs.latest_rating(ratings),
        times=_take(times, pairs.earliest),
    )
    held_out = hold_out(histories, split, _take(in_test_file, pairs.earliest))
    if held_out.mask.all():
        raise WundtError(f"Nothing is left to train on with this split ({held_out.words}).")
    if n_merged and split.version == 1 and kind == "date":
        notes.append(
            "This dataset keeps the split of an earlier release, in which a rating changed after "
            "the cut-off enters training. Give `build --cutoff` again to prevent that."
        )
    if n_merged and split.version > 1 and held_out.horizons is not None and times is not None:
        horizons = np.zeros(len(user_ids), np.int64)
        horizons[lengths > 0] = held_out.horizons
        pairs = _as_they_stood(pairs, users, times, horizons)
        histories = replace(histories, ratings=pairs.latest_rating(ratings))
    histories = _with_strength(histories, pairs, source)

    train = histories.where(~held_out.mask)
    test = histories.where(held_out.mask)

    # Items with a training row are numbered first, so that a backbone scores one unbroken run.
    # Every later tie goes by this number, so it owes nothing to the id or to a held-out row.
    trained = item_order(train)
    tested = item_order(test)
    catalogue = np.concatenate([trained, tested[~np.isin(tested, trained)]])
    train = renumbered(train, catalogue)
    test = renumbered(test, catalogue)
    # The end of a history must be a fair sample of its last visit.
    train_order = visits_shuffled(train, split.seed + 1)
    train = train.reordered(train_order)
    test = test.reordered(visits_shuffled(test, split.seed + 1))

    item_table = _item_table(tables.items, item_ids.take(catalogue))
    cleaning_notes: tuple[str, ...] = ()
    if clean_tags:
        item_table, cleaning_notes = cleaned(item_table)
    given = Labelled(
        *label_matrix(item_table), notes=cleaning_notes, tags_cleaned=bool(cleaning_notes)
    )
    if themes is not None:
        given = with_themes(given, item_table, themes)
    labelled = infer_labels(given, item_table, train, len(catalogue))
    reviews = None
    if "text" in source.column_names:
        source_rows = pairs.latest[~held_out.mask][train_order]
        reviews = source["text"].cast(pa.large_string()).take(source_rows)

    return Dataset(
        users=_align(tables.users, "user", user_ids.filter(lengths > 0)),
        items=item_table.select([name for name in item_table.column_names if name != "labels"]),
        labels=labelled.labels,
        train=train,
        test=test,
        reviews=reviews,
        facts=Facts(
            n_trained=len(trained),
            n_catalogue=len(catalogue),
            label_names=labelled.names,
            inferred_labels=labelled.inferred,
            behaviour_labels=labelled.from_behaviour,
            tags_cleaned=labelled.tags_cleaned,
            label_notes=labelled.notes,
            rating_range=_range(ratings),
            time_range=_range(times),
            split=held_out.words,
            later_share=later_share(train, test),
            # A test file is the analyst's own choice of rows.
            suggested_cutoff=None if kind == "file" else suggested_cutoff(histories),
            notes=(*notes, *held_out.notes, *labelled.notes),
        ),
    )


def _with_strength(histories: Histories, pairs: _Pairs, source: pa.Table) -> Histories:
    """Whether any of a pair's events was a liked one, and what its counts or repeats add up to."""
    liked = _column(source, "liked")
    if liked is not None:
        histories = replace(histories, liked=pairs.total(liked) > 0)
    counts = _column(source, "count")
    if counts is not None:
        return replace(histories, counts=pairs.total(counts))
    if len(pairs.repeats):
        return replace(histories, counts=pairs.total(np.ones(len(source), bool)))
    return histories


def _column(table: pa.Table, name: str) -> Array | None:
    return table[name].to_numpy() if name in table.column_names else None


def _take(column: Array | None, rows: Array) -> Array | None:
    return None if column is None else column[rows]


def _range(column: Array | None) -> tuple[Any, Any] | None:
    return None if column is None else (np.nanmin(column), np.nanmax(column))


def _number(column: pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """Each row's index among the distinct ids, and those ids in text order."""
    encoded = column.dictionary_encode()
    encoded = encoded.chunk(0) if encoded.num_chunks == 1 else encoded.combine_chunks()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    return rank[encoded.indices.to_numpy()], encoded.dictionary.take(order).cast(pa.string())


def _merge_repeats(
    users: Array, items: Array, times: Array | None, in_test_file: Array | None
) -> _Pairs:
    """The distinct pairs, ordered by user, then item.

    A pair that is in both a training and a test file counts as training.
    """
    keys = users * np.int64(items.max() + 1) + items
    order = stable_order(keys)
    keys = keys[order]
    is_boundary = np.concatenate([[True], keys[1:] != keys[:-1], [True]])
    if is_boundary.all():
        return _Pairs(users[order], items[order], order, order, order[:0], order[:0])
    starts_run = is_boundary[:-1]
    ends_run = is_boundary[1:]

    # Only the repeated rows are sorted again: training before test, then by time.
    repeated = np.flatnonzero(~(starts_run & ends_run))
    rows = order[repeated]
    tie_breaks = [column[rows] for column in (in_test_file, times) if column is not None]
    order[repeated] = rows[stable_order(keys[repeated], *tie_breaks)]

    starts = np.flatnonzero(starts_run)
    ends = np.flatnonzero(ends_run)
    if in_test_file is not None:
        # End at the last training row, or a rating from the test file would leak into training.
        n_training = np.add.reduceat(~in_test_file[order], starts, dtype=np.int64)
        ends = np.where(n_training > 0, starts + n_training - 1, ends)
    earliest = order[starts]
    later = np.flatnonzero(~starts_run)
    runs = np.searchsorted(starts, later) - 1
    counted = later <= ends[runs]
    return _Pairs(
        users[earliest],
        items[earliest],
        earliest,
        latest=order[ends],
        repeats=order[later[counted]],
        repeated=earliest[runs[counted]],
    )


def _as_they_stood(pairs: _Pairs, users: Array, times: Array, horizons: Array) -> _Pairs:
    """Each training pair ends at its last row before the split, so that nothing later leaks."""
    horizon = horizons[users[pairs.repeats]]
    on_one_side = (times[pairs.repeats] > horizon) == (times[pairs.repeated] > horizon)
    pairs = replace(pairs, repeats=pairs.repeats[on_one_side], repeated=pairs.repeated[on_one_side])
    return replace(pairs, latest=pairs.last_row(np.ones(len(times), bool)))


def _merge_note(n_merged: int, columns: list[str]) -> str:
    note = f"Merged {n_merged:,} repeats of a user and item"
    kept = []
    if "timestamp" in columns:
        kept.append("earliest time")
    if "rating" in columns:
        kept.append("latest rating")
    if kept:
        note += f", keeping the {' and '.join(kept)}"
    return f"{note}."


def _history_order(pairs: _Pairs, times: Array | None, seed: int) -> Array:
    """The pairs' order by user, then time. Version 1 of the split depends on its ties."""
    if times is None:
        return stable_order(pairs.users, random_keys(len(pairs), seed + 1))
    times = times[pairs.earliest]
    seconds = times // 10**6
    if np.array_equal(seconds * 10**6, times):
        times = seconds  # fewer bits to sort, and nothing lost
    return stable_order(pairs.users, times)


def _drop_sparse(pairs: _Pairs, split: Split, notes: list[str]) -> _Pairs:
    """The k-core: the pairs left once every user and every item meets its minimum."""
    if split.min_history == 1 and split.min_item_users == 1:
        return pairs
    kept = np.ones(len(pairs), bool)
    # Dropping a user can take an item below its minimum, and the other way round.
    while True:
        history_lengths = np.bincount(pairs.users, kept)[pairs.users]
        item_users = np.bincount(pairs.items, kept)[pairs.items]
        enough = (history_lengths >= split.min_history) & (item_users >= split.min_item_users)
        if enough[kept].all():
            break
        kept &= enough
    if not kept.any():
        raise WundtError("No interactions are left after the minimum history. Lower it.")
    if n_dropped := np.count_nonzero(~kept):
        notes.append(
            f"Dropped {n_dropped:,} interactions of users or items below the minimum history."
        )
    return pairs.take(kept)


def _align(table: pa.Table, key: str, ids: pa.Array) -> pa.Table:
    """One row of `table` for each id, with nulls where it has none."""
    aligned = table.take(pc.index_in(ids, table[key].cast(pa.string())))
    return aligned.set_column(table.column_names.index(key), key, ids).combine_chunks()


def _item_table(listed: pa.Table, catalogue: pa.Array) -> pa.Table:
    """The catalogue's items, then those that are only listed. The id stands in for a title."""
    listed_ids = listed["item"].cast(pa.string()).combine_chunks()
    others = listed_ids.filter(pc.invert(pc.is_in(listed_ids, catalogue))).sort()
    table = _align(listed, "item", pa.concat_arrays([catalogue, others]))
    if "title" not in table.column_names:
        return table.append_column("title", table["item"])
    titles = pc.coalesce(table["title"].cast(pa.string()), table["item"])
    return table.set_column(table.column_names.index("title"), "title", titles)
