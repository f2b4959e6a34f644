"""Tables with many items to a row → a row for each user and item.

The items may stand as a list in one cell, side by side in columns, or as the columns of a matrix.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ... import arrays
from ...arrays import Array
from . import checks
from .files import File
from .options import Role, TableOptions
from .raw import HEAD_ROWS, Cells, Raw
from .sample import ANY_TIME, NUMBER, Sample
from .values import mask, present, strings, trimmed
from .vocabulary import BY_ROLE, ITEM_LISTS, LOOSE, plain

_LEAST_WIDTH = 5
_BRACKETED = re.compile(r"\[.*\]|\{.*\}", re.DOTALL)
_CODES = re.compile(r"[\w-]*\d[\w-]*([ ,;|]+[\w-]*\d[\w-]*)+")  # such as N71 N72, and 17,32
_NUMBERS = re.compile(r"[\[ ]*[-\d.e]+([ ,;|]+[-\d.e]+)+[\] ]*")
_NOT_RATED = ("0", "99", "-1", "0.0", "99.0", "99.00")

Unfold = Callable[[pa.Table, int], tuple[pa.Table, Array]]
"""From a batch and the number of rows before it: the long rows, and the row that each came from."""


def long_form(raw: Raw, options: TableOptions) -> Raw:
    """The table with one item to a row. Asks where it may be laid out in several ways."""
    if options.layout == "rows" or len(raw.columns) < 2:
        return raw
    sample = Sample(raw.head)
    if options.layout == "matrix":
        return _from_matrix(raw, sample)
    chosen = [name for name, role in _with_roles(raw, options).items() if role == "item"]
    if listed := _list_column(raw, sample, chosen):
        return _from_cells(raw, sample, listed, options)
    numbered = _numbered_columns(raw, ITEM_LISTS)
    if numbered and (options.layout == "lists" or not (chosen or _named(raw, "item"))):
        return _from_columns(raw, numbered, options)
    if options.layout == "lists":
        return _from_columns(raw, raw.columns[1:], options)
    if not chosen and _is_wide(raw, sample):
        meanings = {
            "lists": "A user, then that user's items",
            "matrix": "A matrix: a row for each user, and a column for each item",
            "rows": "One user and one item to a row",
        }
        raise raw.question(
            f"its {len(raw.columns):,} columns look alike, as if a row held many items. "
            "How is it laid out?",
            [raw.choice(meaning, layout=layout) for layout, meaning in meanings.items()],
        )
    return raw


def _with_roles(raw: Raw, options: TableOptions) -> dict[str, Role]:
    """The chosen roles, less those of columns that only the long form has."""
    roles = options.roles.items()
    return {raw.column(name): role for name, role in roles if raw.has_column(name)}


def _named(raw: Raw, role: Role) -> list[str]:
    return [
        name
        for name in raw.columns
        if plain(name) in BY_ROLE[role] or re.fullmatch(LOOSE[role], plain(name))
    ]


def _is_wide(raw: Raw, sample: Sample) -> bool:
    """Whether each row is a user's, and all columns after the first hold the same kind of value."""
    others = raw.columns[1:]
    if len(others) < _LEAST_WIDTH - 1 or len(sample) < 3 or _named(raw, "item"):
        return False
    shapes = set()
    for name in others[:50]:
        if sample.mostly(name, ANY_TIME):
            return False
        shapes |= {_shape(value) for value in sample.values(name)[:20]}
    has_own_rows = sample.n_distinct(raw.columns[0]) == len(sample)
    return len(shapes) == 1 and (has_own_rows or len(others) >= 2 * _LEAST_WIDTH)


def _shape(value: str) -> str:
    return "0" if NUMBER.fullmatch(value) else re.sub(r"\d+", "0", value)


def _list_column(raw: Raw, sample: Sample, chosen: list[str]) -> str | None:
    """The column of items, if its cells are lists."""
    if chosen:
        candidates = chosen
    elif raw.has_names:
        plural = [name for name in raw.columns if re.fullmatch(ITEM_LISTS, plain(name))]
        candidates = _named(raw, "item") or plural
        if not all(_holds_lists(raw, sample, name) for name in candidates):
            return None
    else:
        ids = [name for name in raw.columns[1:] if not checks.not_an_id(sample, name)]
        candidates = [name for name in ids[:2] if not sample.mostly(name, ANY_TIME)]
    return next((name for name in candidates if _holds_lists(raw, sample, name)), None)


def _holds_lists(raw: Raw, sample: Sample, name: str) -> bool:
    if pa.types.is_list(raw.head[name].type) or sample.share(name, _BRACKETED) == 1:
        return True
    if sample.mostly(name, NUMBER) and not sample.mostly(name, re.compile(r".*,.*,.*")):
        return False  # 4,5 and 1 234
    is_plural = plain(name).endswith("s")
    return sample.mostly(name, _CODES) or (
        is_plural and sample.mostly(name, re.compile(".*[,;|].*"))
    )


def _from_cells(raw: Raw, sample: Sample, items: str, options: TableOptions) -> Raw:
    """Columns whose lists are as long as the items', such as scores, are unfolded with them."""

    def lists_in(table: pa.Table, name: str) -> pa.Array:
        column = table[name].combine_chunks()
        if pa.types.is_list(column.type):
            return column
        text = trimmed(pc.utf8_trim(strings(Cells(raw, name, table[name])), "[]{} "))
        # Spaces separate only codes: a title has spaces of its own.
        pattern = r"""['"]?\s*[,;|]\s*['"]?"""
        if not sample.mostly(name, re.compile(".*[,;|].*")):
            pattern = r"""['"]?[\s,;|]+['"]?"""
        return pc.split_pattern_regex(pc.utf8_trim(text, "'\""), pattern).combine_chunks()

    def lengths_of(lists: pa.Array) -> Array:
        return pc.list_value_length(lists).fill_null(0).to_numpy()

    lengths = lengths_of(lists_in(raw.head, items))
    beside = [
        name
        for name in raw.columns
        if name != items
        and (pa.types.is_list(raw.head[name].type) or sample.mostly(name, _NUMBERS))
        and np.array_equal(lengths_of(lists_in(raw.head, name)), lengths)
    ]
    is_ranked = raw.kind == "scores" and not any(
        re.fullmatch(f"{LOOSE['score']}|{'|'.join(BY_ROLE['score'])}", plain(name))
        for name in beside
    )
    keeps_name = items in _named(raw, "item") or items in _with_roles(raw, options)
    item = items if keeps_name or not raw.has_names else "item"

    def unfold(batch: pa.Table, rows_before: int) -> tuple[pa.Table, Array]:
        lengths = lengths_of(lists_in(batch, items))
        rows = np.repeat(np.arange(len(batch)), lengths)
        columns = {}
        for name in batch.column_names:
            if name != items and name not in beside:
                columns[name] = batch[name].take(rows)
                continue
            lists = lists_in(batch, name)
            if (uneven := lengths_of(lists) != lengths).any():
                cells = Cells(raw, name, batch[name], rows_before + np.arange(len(batch)))
                raise cells.error(uneven, f"is not as long as the list in {items!r}.")
            columns[item if name == items else name] = lists.flatten()
        if is_ranked:
            columns.setdefault("rank", arrays.places(arrays.offsets(lengths)) + 1)
        return pa.table(columns), rows

    return _unfolded(raw, unfold, needed=[items], has_names=raw.has_names)


def _numbered_columns(raw: Raw, stem: str) -> list[str]:
    """Such as item_1, item_2 and item_3."""
    found = [name for name in raw.columns if re.fullmatch(rf"({stem})\d+", plain(name))]
    return found if len(found) > 1 else []


def _stacked(raw: Raw, batch: pa.Table, columns: list[str]) -> tuple[pa.Array, Array, Array]:
    """The columns' cells, row by row, with each one's row and column."""
    by_column = pa.concat_arrays(
        [present(Cells(raw, name, batch[name])).combine_chunks() for name in columns]
    )
    rows, places = np.divmod(np.arange(len(by_column)), len(columns))
    return by_column.take(places * len(batch) + rows), rows, places


def _from_columns(raw: Raw, items: list[str], options: TableOptions) -> Raw:
    scores = _numbered_columns(raw, "|".join(BY_ROLE["score"]))
    others = [name for name in raw.columns if name not in items + scores]
    # Where nothing says which column is the user's, it is the first.
    is_said = _named(raw, "user") or "user" in _with_roles(raw, options).values()
    user = None if is_said or not others else others[0]

    def unfold(batch: pa.Table, rows_before: int) -> tuple[pa.Table, Array]:
        cells, rows, places = _stacked(raw, batch, items)
        columns = {"user" if name == user else name: batch[name].take(rows) for name in others}
        columns["item"] = cells
        if len(scores) == len(items):
            columns["score"] = _stacked(raw, batch, scores)[0]
        elif raw.kind == "scores":
            columns["rank"] = places + 1
        filled = mask(cells.is_valid())
        return pa.table(columns).filter(filled), rows[filled]

    return _unfolded(raw, unfold, needed=raw.columns)


def _from_matrix(raw: Raw, sample: Sample) -> Raw:
    """A blank cell is no interaction, and nor is a commonest value of 0, −1 or 99."""
    first, *items = raw.columns
    counts = Counter(cell for name in items for cell in sample.cells(name))
    commonest = max(counts, key=counts.__getitem__, default="")
    empty = commonest if commonest in _NOT_RATED and raw.kind != "scores" else ""
    has_ids = sample.n_distinct(first) == len(sample) and not checks.not_an_id(sample, first)
    # Without ids, the first column is an item's, unless it counts the row's ratings.
    rated = np.sum([[cell not in ("", empty) for cell in sample.cells(name)] for name in items], 0)
    if not has_ids and sample.numbers(first) != rated.tolist():
        items = raw.columns
    item_ids = pa.array(items if raw.has_names else map(str, range(1, len(items) + 1)), pa.string())
    value = "score" if raw.kind == "scores" else "rating"
    if value == "rating" and checks.is_count(
        [n for name in items for n in sample.numbers(name) if n]
    ):
        value = "count"

    def unfold(batch: pa.Table, rows_before: int) -> tuple[pa.Table, Array]:
        cells, rows, places = _stacked(raw, batch, items)
        users = batch[first].take(rows) if has_ids else rows_before + rows + 1
        table = pa.table({"user": users, "item": item_ids.take(places), value: cells})
        filled = mask(pc.not_equal(cells, empty))
        return table.filter(filled), rows[filled]

    return _unfolded(raw, unfold, needed=raw.columns)


def _unfolded(raw: Raw, unfold: Unfold, needed: list[str], has_names: bool = True) -> Raw:
    """`needed` are the columns that `unfold` reads, whichever are asked for."""
    source_rows: list[Array] = []

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        source_rows.clear()
        rows_before = 0
        wanted = [name for name in raw.columns if name in needed or name in columns]
        for batch in raw.batches(wanted):
            table, rows = unfold(batch, rows_before)
            source_rows.append(rows_before + rows)
            rows_before += len(batch)
            yield table.select(columns)

    def origin(index: int) -> tuple[File, int]:
        return raw.place(int(np.concatenate(source_rows)[index]))

    head, _ = unfold(raw.head, 0)
    return replace(
        raw,
        head=head.slice(0, 5 * HEAD_ROWS),
        folded_head=raw.head,
        batches=batches,
        origin=origin,
        has_names=has_names,
    )
