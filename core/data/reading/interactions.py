"""A table of interactions → clean rows, with a note for whatever is left out."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from .attributes import Described
from .options import ReadOptions, Role
from .raw import Cells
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
        """What the rows say about their items or users: each distinct statement once, the commonest first."""
        names = having(self.roles, *roles)
        if not names:
            return None
        keys, rows = self.table[key].combine_chunks(), np.flatnonzero(self.kept)
        columns = [self.cells[name].values.filter(self.kept) for name in names]
        codes = [
            strings(self.cells[name].take(rows)) if pa.types.is_nested(column.type) else column
            for name, column in zip(names, columns, strict=True)
        ]
        codes = [
            keys.indices,
            *(column.dictionary_encode().combine_chunks().indices for column in codes),
        ]
        by = [str(number) for number in range(len(codes))]
        grouped = pa.table([*codes, np.arange(len(rows))], names=[*by, "row"]).group_by(
            by, use_threads=False
        )
        counted = grouped.aggregate([("row", "min"), ("row", "count")])
        firsts = counted.sort_by([("row_count", "descending"), ("row_min", "ascending")])[
            "row_min"
        ].to_numpy()
        cells = {name: self.cells[name].take(rows[firsts]) for name in names}
        return Described.of(keys.take(firsts), np.arange(len(firsts)), cells, self.roles)


def clean(
    cells: dict[str, Cells], roles: Roles, options: ReadOptions, notes: list[str]
) -> Interactions:
    def of(role: Role) -> list[Cells]:
        return [cells[name] for name in having(roles, role)]

    def drop(bad: Array, reason: str) -> None:
        if count := np.count_nonzero(bad := bad & kept):
            rows = f"{count:,} rows" if count > 1 else "1 row"
            notes.append(
                f"{raw.file.name}: dropped {rows} {reason} (first: row {raw.first_row + bad.argmax()})."
            )
            kept[bad] = False
            if not kept.any():
                raise raw.file.error(f"no usable rows are left after dropping {rows} {reason}.")

    raw = of("user")[0].raw
    columns = {"user": ids(of("user")[0]), "item": ids(of("item")[0])}
    has_user, has_item = (mask(column.is_valid()) for column in columns.values())
    kept = has_user | has_item
    if not kept.all():
        for column in cells.values():
            kept[~kept] = mask(strings(column.take(np.flatnonzero(~kept))).is_valid())
    if not kept.any():
        raise raw.file.error("it has no data rows.")
    drop(ends_in_total(columns["user"]) | ends_in_total(columns["item"]), "of totals")
    drop(~has_user, "without a user")
    drop(~has_item, "without an item")

    rows = None if kept.all() else np.flatnonzero(kept)
    role: Role
    for role in ("count", "rating", "timestamp"):
        if not (found := [column if rows is None else column.take(rows) for column in of(role)]):
            continue
        values = (
            times(found, options)
            if role == "timestamp"
            else numbers(found[0], options.decimal, role == "count")
        )
        if rows is not None:
            values, parsed = np.zeros(len(kept), values.dtype), values
            values[rows] = parsed
        missing = values == ABSENT if role == "timestamp" else np.isnan(values)
        if 2 * np.count_nonzero(missing & kept) > np.count_nonzero(kept):
            notes.append(
                f"{raw.file.name}: the column {found[0].name!r} is mostly empty, and is not used."
            )
            continue
        if role == "count":
            values = np.where(missing, 1.0, values)
            drop(values < 0, "with a negative count, as returns have")
            drop(values == 0, "with a count of zero")
        else:
            drop(missing, f"without a {role}")
        columns[role] = values
    for column in of("review"):
        columns["text"] = strings(column)
    order = ("user", "item", "rating", "timestamp", "count", "text")
    table = pa.table({name: columns[name] for name in order if name in columns})
    return Interactions(table if kept.all() else table.filter(kept), kept, cells, roles)


def with_test(train: pa.Table, test: pa.Table, notes: list[str]) -> pa.Table:
    """Both files' rows, in the training file's columns."""
    columns = {}
    for name in train.column_names:
        if name in test.column_names:
            columns[name] = test[name]
        elif name in ("rating", "timestamp"):
            columns[name] = pa.repeat(pc.max(train[name]), len(test))
            fate = (
                "count as liked" if name == "rating" else "take the last time of the training rows"
            )
            notes.append(f"The test file has no {name}s, so its rows {fate}.")
        else:
            columns[name] = pa.repeat(
                pa.scalar(1.0 if name == "count" else None, train[name].type), len(test)
            )
    both = pa.concat_tables([train, pa.table(columns)]).unify_dictionaries()
    return both.append_column("held_out", pa.array(np.arange(len(both)) >= len(train)))
