"""Columns that describe items or users → one clean row for each."""

from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ... import arrays
from ...arrays import Array
from . import options as limits
from .known import SCRAPED
from .label_cells import label_pairs, lists, one_spelling, without_markup
from .options import ReadOptions, Role
from .raw import Cells
from .roles import ALLOWED, Roles, having
from .values import (
    MISSING,
    availability,
    composed,
    each_distinct,
    ends_in_total,
    ids,
    mask,
    numbers,
    present,
    shown,
    strings,
    trimmed,
    without_point,
)
from .vocabulary import GROUPS, plain

_MAX_NUMERIC_SEGMENTS = 25
_STAND_IN_TITLE_LENGTH = 60
_LARGE_BYTES = 1 << 30  # Arrow's plain string type ends at 2 GB
_FRIENDS_BATCH = 50_000


@dataclass(frozen=True)
class Described:
    """Rows about items or users, of which one id may have several.

    `keys` has the distinct ids, and `owners` each row's index among them.
    """

    keys: pa.Array
    owners: Array
    cells: dict[str, Cells]
    roles: Roles

    @classmethod
    def of(
        cls, keys: pa.DictionaryArray, rows: Array, cells: dict[str, Cells], roles: Roles
    ) -> "Described":
        encoded = keys.take(rows).cast(pa.string()).dictionary_encode()
        taken = {name: column.take(rows) for name, column in cells.items()}
        return cls(encoded.dictionary, encoded.indices.to_numpy(), taken, roles)

    def columns(self, role: Role) -> list[Cells]:
        return [self.cells[name] for name in having(self.roles, role) if name in self.cells]

    def first(self, values: pa.Array | pa.ChunkedArray) -> pa.Array:
        """For each key, the first value among its rows; null where it has none."""
        rows = np.flatnonzero(mask(values.is_valid()))
        owners, firsts = np.unique(self.owners[rows], return_index=True)
        chosen = np.full(len(self.keys), -1)
        chosen[owners] = rows[firsts]
        return values.take(pa.array(chosen, mask=chosen < 0))

    def united(self, rows: Array, values: pa.Array, by_support: bool = False) -> pa.Array:
        """For each key, a list of its distinct values. `values[k]` stands in the row `rows[k]`.

        They come in file order or, `by_support`, those that more rows give first.
        """
        encoded = values.dictionary_encode()
        owners = self.owners[rows].astype(np.int64)
        pairs = owners * len(encoded.dictionary) + encoded.indices.to_numpy()
        _, firsts, support = np.unique(pairs, return_index=True, return_counts=True)
        firsts = firsts[np.lexsort((firsts, -support * by_support, owners[firsts]))]
        lengths = np.bincount(owners[firsts], minlength=len(self.keys))
        return pa.ListArray.from_arrays(arrays.offsets(lengths), values.take(firsts))


def describe(cells: dict[str, Cells], roles: Roles, key: Role, notes: list[str]) -> Described:
    """The rows of an items or users file."""
    column = cells[having(roles, key)[0]]
    keys = ids(column)
    rows = np.flatnonzero(mask(keys.is_valid()) & ~ends_in_total(keys))
    if not len(rows):
        raise column.raw.file.error(f"no row has an id in the column {column.name!r}.")
    attributes = {name: cells[name] for name in cells if name != column.name}
    described = Described.of(keys, rows, attributes, roles)
    repeats = len(rows) - len(described.keys)
    # A table of labels or of friends has a row for each, and nothing in it is lost.
    if repeats and not set(roles.values()) <= {key, "labels", "friends", "ignore"}:
        notes.append(
            f"{column.raw.file.name}: merged {repeats:,} further rows "
            f"of {key}s that are listed more than once."
        )
    return described


def item_table(
    items: Described,
    options: ReadOptions,
    media: Path | None,
    notes: list[str],
    by_support: bool = False,
) -> pa.Table:
    """The `items` of `Tables`."""
    scraped = any(SCRAPED & set(cells.raw.columns) for cells in items.cells.values())
    table = {"item": items.keys}
    for cells in items.columns("title"):
        table["title"] = items.first(_prose(cells, scraped))
    for cells in items.columns("year"):
        table["year"] = items.first(_years(cells))
    for cells in items.columns("available"):
        table["available"] = items.first(availability(cells))
    if items.columns("labels"):
        table["labels"] = _labels(items, options.label_separator, scraped, by_support)
    if columns := items.columns("text"):
        table["text"] = items.first(_joined_text(columns, scraped))
    if scraped and "title" in table and "text" in table:
        table["title"] = _title_or_opening(table["title"], table["text"], notes)
    for role in ("image", "audio"):
        for cells in items.columns(role):
            if media is None:
                notes.append(
                    f"The column {cells.name!r} is not used: "
                    "files are read only from a media folder, and none was given."
                )
            else:
                table[role] = items.first(_media_paths(cells, media, notes))
    if columns := items.columns("vector"):
        table["vector"] = items.first(vectors(columns, options.decimal))
    table |= _groups(items)
    filled = {name: column for name, column in table.items() if column.null_count < len(column)}
    return pa.table(filled)


def _groups(items: Described) -> dict[str, pa.Array]:
    """Columns such as a brand, under their own names, with each cell as one value."""
    also_labels = [cells for cells in items.columns("labels") if plain(cells.name) in GROUPS]
    groups = {}
    for cells in (*items.columns("group"), *also_labels):
        name = cells.name.removesuffix(":token").removesuffix(":token_seq")
        if name in ALLOWED["items"]:
            name += " (group)"
        groups[name] = items.first(composed(present(cells)))
    return groups


def user_table(users: Described, active: pa.Array) -> pa.Table:
    """The `users` of `Tables`. Only friends who are `active` (have an interaction) are kept."""
    table = {"user": users.keys}
    for cells in users.columns("friends"):
        table["friends"] = users.united(*_friends(cells, active))
    for cells in users.columns("segment"):
        # RecBole writes a column's type after its name.
        name = cells.name.removesuffix(":token").removesuffix(":float").removesuffix(":token_seq")
        if name in ("user", "friends"):
            name += " (segment)"
        table[name] = _banded(users.first(composed(strings(cells))))
    return pa.table(table)


def vectors(columns: list[Cells], decimal: str | None) -> pa.Array:
    """Lists of float32 of one length, null where blank.

    They come from one column of lists, or from a column for each dimension.
    """
    cells = columns[0]
    if len(columns) > 1:
        matrix = np.column_stack([numbers(column, decimal) for column in columns])
        filled = ~np.isnan(matrix).all(axis=1)
        flat = matrix[filled].ravel()
        lengths = filled * len(columns)
    else:
        flat, lengths = _listed_numbers(cells)

    dimensions = lengths[np.argmax(lengths > 0)]
    misfits = (lengths > 0) & (lengths != dimensions)
    if misfits.any():
        raise cells.error(misfits, f"does not have {dimensions} numbers, as the first vector does.")
    indptr = arrays.offsets(lengths)
    is_sound = np.abs(flat) < np.finfo(np.float32).max  # false for NaN too
    if not is_sound.all():
        row = arrays.owners(indptr)[is_sound.argmin()]
        bad = np.arange(len(lengths)) == row
        raise cells.error(bad, "starts a vector in which a number is missing or too large.")
    return pa.ListArray.from_arrays(indptr, flat.astype(np.float32), mask=pa.array(lengths == 0))


def _listed_numbers(cells: Cells) -> tuple[Array, Array]:
    """All numbers in a column of lists, or of text like `[1, 2]`, and how many each row has."""
    values = cells.values.combine_chunks()
    if not pa.types.is_list(values.type):
        text = pc.utf8_trim(strings(cells).combine_chunks(), "[](){} \n")
        text = pc.if_else(pc.equal(text, ""), None, text)
        values = pc.split_pattern_regex(text, r"[\s,;|]+")
    lengths = pc.list_value_length(values).fill_null(0).to_numpy()
    rows = np.arange(len(values)) if cells.rows is None else cells.rows
    elements = replace(
        cells, values=pa.chunked_array([values.flatten()]), rows=np.repeat(rows, lengths)
    )
    return numbers(elements, decimal="."), lengths


def _prose(cells: Cells, scraped: bool) -> pa.ChunkedArray:
    """Titles or descriptions, cleaned chunk by chunk because together they may pass 2 GB."""
    chunks = strings(cells).chunks
    if scraped:
        return pa.chunked_array([each_distinct(chunk, without_markup) for chunk in chunks], "str")
    return pa.chunked_array([composed(chunk) for chunk in chunks], "str")


def _joined_text(columns: list[Cells], scraped: bool) -> pa.ChunkedArray:
    parts = [_prose(cells, scraped).fill_null("") for cells in columns]
    text = trimmed(pc.binary_join_element_wise(*parts, " "))
    if text.nbytes > _LARGE_BYTES:
        return text.cast(pa.large_string())
    return text


def _title_or_opening(titles: pa.Array, texts: pa.Array, notes: list[str]) -> pa.Array:
    openings = pc.utf8_slice_codeunits(texts, 0, _STAND_IN_TITLE_LENGTH).cast("str")
    filled = pc.coalesce(titles, pc.binary_join_element_wise(openings, "…", ""))
    if replaced := titles.null_count - filled.null_count:
        notes.append(
            f"{replaced:,} rows of the items file have only HTML for a title; "
            "their description stands in."
        )
    return filled


def _labels(items: Described, separator: str | None, scraped: bool, by_support: bool) -> pa.Array:
    """Each item's labels, from all its rows and all columns of labels."""
    columns = items.columns("labels")
    pairs = [label_pairs(cells, separator, scraped, alone=len(columns) == 1) for cells in columns]
    all_rows = np.concatenate([rows for rows, _ in pairs])
    all_names = pa.concat_arrays([names for _, names in pairs])
    labels = items.united(all_rows, one_spelling(all_names), by_support)
    crowded = pc.list_value_length(labels).to_numpy() > limits.MAX_LABELS_PER_ITEM
    if crowded.any():
        item_id = items.keys[int(crowded.argmax())].as_py()
        raise columns[0].raw.file.error(
            f"{item_id!r} has more labels than the limit of {limits.MAX_LABELS_PER_ITEM:,}."
        )
    return labels


def _friends(cells: Cells, active: pa.Array) -> tuple[Array, pa.Array]:
    """The row and the id of each friend who is active."""
    sample = "".join(shown(cells.values[:1000]))
    separator = None
    if not sample.startswith("["):
        separator = next((mark for mark in "|;," if mark in sample), " ")
    all_rows = []
    all_friends = []
    # In batches, so that the many friends who are not active never stand in memory together.
    for start in range(0, len(cells.values), _FRIENDS_BATCH):
        batch = replace(cells, values=cells.values[start : start + _FRIENDS_BATCH])
        rows, friends = lists(batch, separator)
        friends = pc.utf8_trim(friends, "'\"")
        is_active = mask(pc.is_in(friends, active))
        all_rows.append(start + rows[is_active])
        all_friends.append(friends.filter(is_active))
    return np.concatenate(all_rows), pa.concat_arrays(all_friends)


def _years(cells: Cells) -> pa.Array:
    found = pc.extract_regex(strings(cells), r"(?:^|\D)(?P<year>1[5-9]\d\d|20\d\d)(?:\D|$)")
    return pc.struct_field(found, "year").cast(pa.int32())


def _banded(values: pa.Array) -> pa.Array:
    """A segment with many numeric values, such as an age, becomes its quartiles."""
    filled = pc.if_else(pc.is_in(pc.utf8_lower(values), pa.array(MISSING)), None, values)
    if not pc.all(pc.match_substring_regex(filled, r"^-?\d{1,15}(\.\d+)?$")).as_py():
        return values
    values = without_point(filled)
    if pc.count_distinct(values).as_py() <= _MAX_NUMERIC_SEGMENTS:
        return values
    found = values.cast(pa.float64()).to_numpy(zero_copy_only=False)
    known = ~np.isnan(found)
    bands = np.searchsorted(np.quantile(found[known], [0.25, 0.5, 0.75]), found)
    members = [found[known & (bands == band)] for band in range(4)]
    names = [f"{part.min():g} to {part.max():g}" if len(part) else "" for part in members]
    return pa.array(names).take(pa.array(bands, mask=~known))


def _media_paths(cells: Cells, media: Path, notes: list[str]) -> pa.Array:
    """Absolute paths of the files that exist.

    One that leads outside the folder, by link or otherwise, is refused.
    """
    root = media.resolve()
    if not root.is_dir():
        raise cells.raw.file.error(f"there is no media folder at {media}.")
    text = present(cells)

    def resolve(name: str) -> str | None:
        try:
            path = (root / name.replace("\\", "/")).resolve()
            # On other systems, C:\x would pass for a path below the folder.
            foreign_drive = PureWindowsPath(name).drive and not Path(name).is_absolute()
            if path.is_relative_to(root) and not foreign_drive:
                return str(path) if path.is_file() else None
        except (OSError, ValueError, RuntimeError):
            return None
        raise cells.error(mask(pc.equal(text, name)), "lies outside the media folder.")

    paths = each_distinct(text, resolve)
    if missing := paths.null_count - text.null_count:
        notes.append(
            f"{missing:,} files named in the column {cells.name!r} are not in the media folder."
        )
    return paths
