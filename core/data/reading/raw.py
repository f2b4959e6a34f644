"""A table in any format, before its columns have a meaning."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ...arrays import Array
from ...errors import WundtError
from . import options as limits
from .files import File
from .options import Kind, ReadOptions, Role
from .questions import Ambiguous, Choice, Unmatched
from .text import Text
from .vocabulary import plain

HEAD_ROWS = 1000
_START_ROWS = 50_000
_RUN_BYTES = 256 << 20


@dataclass(frozen=True)
class Cells:
    """One column, able to say where in its file a bad value stands.

    `rows` has each value's data row, from 0; it is None while the column is whole.
    """

    raw: "Raw"
    name: str
    values: pa.ChunkedArray
    rows: Array | None = None

    def take(self, rows: Array) -> "Cells":
        ascending = (np.diff(rows) > 0).all()
        if ascending:
            # Unlike `take`, `filter` does not join the chunks, which may hold over 2 GB.
            wanted = np.zeros(len(self.values), bool)
            wanted[rows] = True
            values = self.values.filter(wanted)
        else:
            values = self.values.take(rows)
        if self.rows is not None:
            rows = self.rows[rows]
        return replace(self, values=values, rows=rows)

    def error(self, bad: Array, cause: str) -> WundtError:
        """An error about the first value where the mask `bad` is true."""
        index = int(np.argmax(bad))
        file, row = self.raw.place(index if self.rows is None else int(self.rows[index]))
        value = self.values[index].as_py()
        shown = "" if value is None else str(value)
        return file.error(f"{shown[:60]!r} in the column {self.name!r} {cause}", row)


@dataclass(frozen=True)
class Raw:
    """An opened table.

    `head` has the first rows. `batches(columns)` yields every row, blank ones too, so that row
    numbers hold. `header_row` is 0 where no row has the column names, and None where the format
    has no such row. `has_names` is false where the columns are merely numbered.

    Where the rows are not simply those of `file`, `origin` gives the file and the row of each.
    `folded_head` has the first rows as they were, if they held several items each.
    `lenient_batches` lets rows end early, as those of items and users may.
    """

    file: File
    head: pa.Table
    batches: Callable[[list[str]], Iterator[pa.Table]]
    first_row: int = 1
    header_row: int | None = None
    separator: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    has_names: bool = True
    text: Text | None = None
    lenient_batches: Callable[[list[str]], Iterator[pa.Table]] | None = None
    kind: Kind = "interactions"
    label: str | None = None
    origin: Callable[[int], tuple[File, int]] | None = None
    folded_head: pa.Table | None = None

    @property
    def name(self) -> str:
        return self.label or self.file.name

    @property
    def columns(self) -> list[str]:
        return self.head.column_names

    def has_column(self, name: str) -> bool:
        return self._find(name) is not None

    def column(self, name: str) -> str:
        """The column that the analyst means: by its name, a like spelling, or its number."""
        if found := self._find(name):
            return found
        listed = ", ".join(map(repr, self.columns[:30]))
        error = self.error(f"it has no column {name!r}. Its columns are: {listed}.")
        raise Unmatched(str(error), [ReadOptions.field_of(self.kind), "roles"], [name])

    def _find(self, name: str) -> str | None:
        if name in self.columns:
            return name
        for number, column in enumerate(self.columns, 1):
            if plain(name) in (plain(column), str(number)):
                return column
        return None

    def place(self, index: int) -> tuple[File, int]:
        """The file and the row in which a data row stands."""
        if self.origin:
            return self.origin(index)
        return self.file, self.first_row + index

    def error(self, cause: str) -> WundtError:
        return WundtError(f"{self.name}: {cause}")

    def question(self, finding: str, choices: list[Choice]) -> Ambiguous:
        return Ambiguous(f"{self.name}: {finding}", choices)

    def choice(self, label: str, **table_options: Any) -> Choice:
        return Choice(label, {ReadOptions.field_of(self.kind): table_options})

    def role_choice(self, label: str, column: str, role: Role) -> Choice:
        return self.choice(label, roles={column: role})

    def start(self, columns: list[str]) -> pa.Table:
        """More rows than `head` has. A bad row ends them, and is reported when all are read."""
        parts = [self.head.select(columns)]
        batches = []
        with suppress(WundtError):
            for batch in self.batches(columns):
                batches.append(batch)
                if sum(map(len, batches)) >= _START_ROWS:
                    break
        parts = [batch for batch in batches if batch.schema == batches[0].schema] or parts
        return pa.concat_tables(parts).slice(0, _START_ROWS)

    def load(self, columns: Sequence[str], repetitive: Collection[str] = ()) -> dict[str, Cells]:
        """Whole columns. `repetitive` ones are dictionary-encoded on the way, to save memory."""
        chunks: dict[str, list[pa.Array]] = {name: [] for name in columns}
        n_rows = 0
        size = 0
        size_when_encoded = 0
        for batch in self.batches(list(columns)):
            for name in columns:
                chunks[name] += batch[name].chunks
            n_rows += len(batch)
            size += batch.nbytes
            if size - size_when_encoded > _RUN_BYTES:
                for name in columns:
                    if name in repetitive:
                        chunks[name] = _encoded(chunks[name])
                size = sum(part.nbytes for parts in chunks.values() for part in parts)
                size_when_encoded = size
            self._check_limits(n_rows, size)
        if not n_rows:
            raise self.error("it has no data rows.")
        return {name: Cells(self, name, _joined(parts)) for name, parts in chunks.items()}

    def _check_limits(self, n_rows: int, size: int) -> None:
        if n_rows > limits.MAX_ROWS:
            raise self.error(f"it has more rows than the limit of {limits.MAX_ROWS:,}.")
        if size > limits.MAX_MEMORY_BYTES:
            gigabytes = limits.MAX_MEMORY_BYTES >> 30
            raise self.error(
                f"its columns need more than the limit of {gigabytes} GB of memory. "
                "Give long text, such as reviews, the role 'ignore'."
            )


def column_names(cells: Sequence[str], file: File) -> list[str]:
    """Distinct, non-empty names."""
    if len(cells) > limits.MAX_COLUMNS:
        raise file.error(f"it has {len(cells):,} columns; the limit is {limits.MAX_COLUMNS:,}.")
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(valid_unicode(cell).split()) or numbered_name(number)
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)


def numbered_name(number: int) -> str:
    """What a column without a name is called. `number` counts from 1."""
    return f"column {number}"


def valid_unicode(text: str) -> str:
    """The text without lone surrogates, which JSON can hold and Arrow cannot."""
    return text.encode(errors="replace").decode()


def cell_text(value: object) -> str:
    """A workbook's or a record's value as text. A whole number, maybe an id, has no decimals."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return "" if value is None else str(value)


def _encoded(parts: list[pa.Array]) -> list[pa.Array]:
    """The parts, with the text that came since the last call as one dictionary-encoded part."""
    done = [part for part in parts if pa.types.is_dictionary(part.type)]
    fresh = parts[len(done) :]
    if not fresh or any(part.type != pa.string() for part in fresh):
        return parts
    return [*done, pa.chunked_array(fresh).dictionary_encode().combine_chunks()]


def _joined(parts: list[pa.Array]) -> pa.ChunkedArray:
    """The parts as one column of one type."""
    # JSON may give single values in one batch and lists in the next.
    if any(pa.types.is_list(part.type) for part in parts):
        parts = [_as_lists(part) for part in parts]
    if pa.types.is_dictionary(parts[0].type):
        parts = _encoded(parts)
    if len({part.type for part in parts}) > 1:  # The parts of a table may differ in type.
        parts = [part.cast(pa.string()) for part in parts]
    return pa.chunked_array(parts)


def _as_lists(part: pa.Array) -> pa.Array:
    if pa.types.is_list(part.type):
        return part
    return pa.ListArray.from_arrays(np.arange(len(part) + 1), part.cast("str"))
