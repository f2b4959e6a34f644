"""Columns that describe items or users → one clean row for each."""

from collections.abc import Callable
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
from .roles import Roles, having
from .values import (
    MISSING,
    composed,
    each_distinct,
    ends_in_total,
    flags,
    ids,
    mask,
    numbers,
    present,
    shown,
    strings,
    trimmed,
    without_point,
)

_MAX_NUMERIC_SEGMENTS = 25
_STAND_IN_TITLE = 60
_LARGE_BYTES = 1 << 30
_FRIENDS_BATCH = 50_000


@dataclass(frozen=True)
class Described:
    """Rows about things. A thing may have several rows: its lists are united, and its first other values kept."""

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
        rows = np.flatnonzero(mask(values.is_valid()))
        owners, firsts = np.unique(self.owners[rows], return_index=True)
        chosen = np.full(len(self.keys), -1)
        chosen[owners] = rows[firsts]
        return values.take(pa.array(chosen, mask=chosen < 0))

    def united(self, rows: Array, values: pa.Array) -> pa.Array:
        encoded = values.dictionary_encode()
        pairs = self.owners[rows].astype(np.int64) << 32 | encoded.indices.to_numpy()
        firsts = np.sort(np.unique(pairs, return_index=True)[1])
        firsts = firsts[np.argsort(pairs[firsts] >> 32, kind="stable")]
        lengths = np.bincount(pairs[firsts] >> 32, minlength=len(self.keys))
        return pa.ListArray.from_arrays(arrays.offsets(lengths), values.take(firsts))


def describe(cells: dict[str, Cells], roles: Roles, key: Role, notes: list[str]) -> Described:
    """The rows of an items or users file."""
    column = cells[having(roles, key)[0]]
    keys = ids(column)
    rows = np.flatnonzero(mask(keys.is_valid()) & ~ends_in_total(keys))
    if not len(rows):
        raise column.raw.file.error(f"no row has an id in the column {column.name!r}.")
    described = Described.of(
        keys, rows, {name: cells[name] for name in cells if name != column.name}, roles
    )
    if repeats := len(rows) - len(described.keys):
        notes.append(
            f"{column.raw.file.name}: merged {repeats:,} further rows of {key}s that are listed more than once."
        )
    return described


def item_table(
    items: Described, options: ReadOptions, media: Path | None, notes: list[str]
) -> pa.Table:
    scraped = any(SCRAPED & set(cells.raw.columns) for cells in items.cells.values())

    def prose(cells: Cells) -> pa.Array:
        chunks = strings(cells).chunks
        return pa.chunked_array(
            [each_distinct(part, without_markup) if scraped else composed(part) for part in chunks],
            "str",
        )

    table = {"item": items.keys}
    converters: dict[Role, Callable[[Cells], pa.Array]] = {
        "title": prose,
        "year": _years,
        "available": flags,
    }
    for role, convert in converters.items():
        for cells in items.columns(role):
            table[role] = items.first(convert(cells))
    if columns := items.columns("labels"):
        pairs = [
            label_pairs(cells, options.label_separator, scraped, len(columns) == 1)
            for cells in columns
        ]
        names = one_spelling(pa.concat_arrays([names for _, names in pairs]))
        table["labels"] = items.united(np.concatenate([rows for rows, _ in pairs]), names)
        if (
            crowded := pc.list_value_length(table["labels"]).to_numpy() > limits.MAX_LABELS_PER_ITEM
        ).any():
            item = items.keys[int(crowded.argmax())].as_py()
            raise columns[0].raw.file.error(
                f"{item!r} has more labels than the limit of {limits.MAX_LABELS_PER_ITEM:,}."
            )
    if columns := items.columns("text"):
        joined = pc.binary_join_element_wise(
            *(prose(cells).fill_null("") for cells in columns), " "
        )
        text = trimmed(joined)
        table["text"] = items.first(
            text.cast(pa.large_string()) if text.nbytes > _LARGE_BYTES else text
        )
    if scraped and {"title", "text"} <= table.keys():
        opening = pc.binary_join_element_wise(
            pc.utf8_slice_codeunits(table["text"], 0, _STAND_IN_TITLE).cast("str"), "…", ""
        )
        titles = pc.coalesce(table["title"], opening)
        if replaced := table["title"].null_count - titles.null_count:
            notes.append(
                f"{replaced:,} rows of the items file have only HTML for a title; their description stands in."
            )
        table["title"] = titles
    for role in ("image", "audio"):
        for cells in items.columns(role):
            if media is None:
                notes.append(
                    f"The column {cells.name!r} is not used: files are read only from a media folder (--media)."
                )
            else:
                table[role] = items.first(_media_paths(cells, media, notes))
    if columns := items.columns("vector"):
        table["vector"] = items.first(vectors(columns, options.decimal))
    return pa.table(
        {name: column for name, column in table.items() if column.null_count < len(column)}
    )


def user_table(users: Described, active: pa.Array) -> pa.Table:
    """Of a user's friends, only those are kept who are `active` (have an interaction)."""
    table = {"user": users.keys}
    for cells in users.columns("friends"):
        sample = "".join(shown(cells.values[:1000]))
        separator = (
            None
            if sample.startswith("[")
            else next((mark for mark in "|;," if mark in sample), " ")
        )
        owners, friends = [], []
        for start in range(0, len(users.owners), _FRIENDS_BATCH):
            rows, names = lists(
                replace(cells, values=cells.values[start : start + _FRIENDS_BATCH]), separator
            )
            names = pc.utf8_trim(names, "'\"")
            known = mask(pc.is_in(names, active))
            owners.append(start + rows[known])
            friends.append(names.filter(known))
        table["friends"] = users.united(np.concatenate(owners), pa.concat_arrays(friends))
    for cells in users.columns("segment"):
        name = cells.name.removesuffix(":token").removesuffix(":float").removesuffix(":token_seq")
        table[f"{name} (segment)" if name in ("user", "friends") else name] = _banded(
            users.first(composed(strings(cells)))
        )
    return pa.table(table)


def vectors(columns: list[Cells], decimal: str | None) -> pa.Array:
    """Lists of float32 of one length, from one column of lists or from a column per dimension. Null where blank."""
    cells, n = columns[0], len(columns[0].values)
    if len(columns) > 1:
        matrix = np.column_stack([numbers(column, decimal) for column in columns])
        filled = ~np.isnan(matrix).all(axis=1)
        flat, lengths = matrix[filled].ravel(), filled * len(columns)
    else:
        values = cells.values.combine_chunks()
        if not pa.types.is_list(values.type):
            text = pc.utf8_trim(strings(cells).combine_chunks(), "[](){} \n")
            values = pc.split_pattern_regex(pc.if_else(pc.equal(text, ""), None, text), r"[\s,;|]+")
        lengths = pc.list_value_length(values).fill_null(0).to_numpy()
        rows = np.repeat(np.arange(n) if cells.rows is None else cells.rows, lengths)
        flat = numbers(
            Cells(cells.raw, cells.name, pa.chunked_array([values.flatten()]), rows), "."
        )
    usual = lengths[np.argmax(lengths > 0)]
    if (bad := (lengths > 0) & (lengths != usual)).any():
        raise cells.error(bad, f"does not have {usual} numbers, as the first vector does.")
    if (bad := ~(np.abs(flat) < np.finfo(np.float32).max)).any():
        owner = np.repeat(np.arange(n), lengths)[bad.argmax()]
        raise cells.error(
            np.arange(n) == owner, "starts a vector in which a number is missing or too large."
        )
    return pa.ListArray.from_arrays(
        arrays.offsets(lengths), flat.astype(np.float32), mask=pa.array(lengths == 0)
    )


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
    """Absolute paths of the files that exist. One that leads outside the folder, by link or otherwise, is refused."""
    root = media.resolve()
    if not root.is_dir():
        raise cells.raw.file.error(f"there is no media folder at {media}.")
    text = present(cells)

    def resolve(name: str) -> str | None:
        try:
            path = (root / name.replace("\\", "/")).resolve()
            inside = path.is_relative_to(root) and (
                Path(name).is_absolute() or not PureWindowsPath(name).drive
            )
            if inside:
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
