"""A table of interactions → clean rows, with a note for whatever is left out."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from .attributes import Described
from .options import ReadOptions, Role
from .raw import Cells, Raw
from .roles import Roles, having
from .times import ABSENT, times
from .values import ends_in_total, ids, mask, numbers, strings


@dataclass(frozen=True)
class Interactions:
    """`table` has the usable rows; `kept` marks them among the file's."""

    table: pa.Table
    kept: Array
    cells: dict[str, Cells]
    roles: Roles

    def describe(self, key: Role, *roles: Role) -> Described | None:
        """What the rows say about their items or users: each statement once, commonest first."""
        names = having(self.roles, *roles)
        if not names:
            return None
        keys = self.table[key].combine_chunks()
        rows = np.flatnonzero(self.kept)
        codes = {"key": keys.indices}
        for number, name in enumerate(names):
            column = self.cells[name].values.filter(self.kept)
            if pa.types.is_nested(column.type):
                column = strings(self.cells[name].take(rows))  # Arrow cannot group by lists
            codes[f"value {number}"] = column.dictionary_encode().combine_chunks().indices

        numbered = pa.table({**codes, "row": np.arange(len(rows))})
        statements = numbered.group_by(list(codes), use_threads=False)
        counted = statements.aggregate([("row", "min"), ("row", "count")])
        ranked = counted.sort_by([("row_count", "descending"), ("row_min", "ascending")])
        firsts = ranked["row_min"].to_numpy()
        cells = {name: self.cells[name].take(rows[firsts]) for name in names}
        return Described.of(keys.take(firsts), np.arange(len(firsts)), cells, self.roles)


@dataclass
class _Sieve:
    """A mask of the file's rows that are still kept, and a note for those that are dropped."""

    raw: Raw
    kept: Array
    notes: list[str]

    def drop(self, bad: Array, reason: str) -> None:
        bad = bad & self.kept
        count = np.count_nonzero(bad)
        if not count:
            return
        file = self.raw.file
        rows = f"{count:,} rows" if count > 1 else "1 row"
        first = self.raw.first_row + bad.argmax()
        self.notes.append(f"{file.name}: dropped {rows} {reason} (first: row {first}).")
        self.kept[bad] = False
        if not self.kept.any():
            raise file.error(f"no usable rows are left after dropping {rows} {reason}.")


def clean(
    cells: dict[str, Cells], roles: Roles, options: ReadOptions, notes: list[str]
) -> Interactions:
    def with_role(role: Role) -> list[Cells]:
        return [cells[name] for name in having(roles, role)]

    raw = with_role("user")[0].raw
    users = ids(with_role("user")[0])
    items = ids(with_role("item")[0])
    has_user = mask(users.is_valid())
    has_item = mask(items.is_valid())
    # Blank rows go without a note.
    sieve = _Sieve(raw, _not_blank(cells, has_user | has_item), notes)
    if not sieve.kept.any():
        raise raw.file.error("it has no data rows.")
    sieve.drop(ends_in_total(users) | ends_in_total(items), "of totals")
    sieve.drop(~has_user, "without a user")
    sieve.drop(~has_item, "without an item")

    columns = {"user": users, "item": items}
    identified = sieve.kept.copy()
    role: Role
    for role in ("count", "rating", "timestamp"):
        found = with_role(role)
        if not found:
            continue
        values = _parsed(found, role, identified, options)
        missing = values == ABSENT if role == "timestamp" else np.isnan(values)
        if np.count_nonzero(missing & sieve.kept) > np.count_nonzero(sieve.kept) / 2:
            notes.append(
                f"{raw.file.name}: the column {found[0].name!r} is mostly empty, and is not used."
            )
            continue
        if role == "count":
            values = np.where(missing, 1.0, values)
            sieve.drop(values < 0, "with a negative count, as returns have")
            sieve.drop(values == 0, "with a count of zero")
        else:
            sieve.drop(missing, f"without a {role}")
        columns[role] = values
    for column in with_role("review"):
        columns["text"] = strings(column)

    order = ("user", "item", "rating", "timestamp", "count", "text")
    table = pa.table({name: columns[name] for name in order if name in columns})
    if not sieve.kept.all():
        table = table.filter(sieve.kept)
    return Interactions(table, sieve.kept, cells, roles)


def _not_blank(cells: dict[str, Cells], has_id: Array) -> Array:
    """A mask of the rows that have any value. Only those without an id need a look."""
    filled = has_id.copy()
    if not filled.all():
        for column in cells.values():
            undecided = np.flatnonzero(~filled)
            filled[undecided] = mask(strings(column.take(undecided)).is_valid())
    return filled


def _parsed(columns: list[Cells], role: Role, wanted: Array, options: ReadOptions) -> Array:
    """Times or numbers in the `wanted` rows, and 0 in the rest, which may hold any text."""

    def parse(columns: list[Cells]) -> Array:
        if role == "timestamp":
            return times(columns, options)
        return numbers(columns[0], options.decimal, whole=role == "count")

    if wanted.all():
        return parse(columns)
    rows = np.flatnonzero(wanted)
    parsed = parse([column.take(rows) for column in columns])
    values = np.zeros(len(wanted), parsed.dtype)
    values[rows] = parsed
    return values


def with_test(train: pa.Table, test: pa.Table, notes: list[str]) -> pa.Table:
    """Both files' rows, in the training file's columns."""
    columns = {}
    for name in train.column_names:
        if name in test.column_names:
            columns[name] = test[name]
        else:
            columns[name] = pa.repeat(_stand_in(train, name, notes), len(test))
    both = pa.concat_tables([train, pa.table(columns)]).unify_dictionaries()
    return both.append_column("held_out", pa.array(np.arange(len(both)) >= len(train)))


def _stand_in(train: pa.Table, name: str, notes: list[str]) -> pa.Scalar:
    """The value that test rows take in a column which their file lacks."""
    if name == "rating":
        notes.append("The test file has no ratings, so its rows count as liked.")
        return pc.max(train[name])
    if name == "timestamp":
        notes.append(
            "The test file has no timestamps, so its rows take the last time of the training rows."
        )
        return pc.max(train[name])
    if name == "count":
        return pa.scalar(1.0)
    return pa.scalar(None, train[name].type)
