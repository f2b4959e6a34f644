"""Where a grid of text cells has its column names, and where its data starts."""

import re
from collections import Counter
from dataclasses import dataclass

import pyarrow as pa

from .files import File
from .known import HEADERLESS, named
from .raw import column_names
from .vocabulary import ID_NAMES, NAMES, plain

Rows = list[list[str]]
_NUMERIC = re.compile(r"[-+]?\d[\d.,:/ T-]*([eE][-+]?\d+)?")
_SEARCHED_ROWS = 30


@dataclass(frozen=True)
class Header:
    """`row` counts from 1, and is 0 where no row has the names. `start` rows precede the data.

    `has_names` is false where the columns are merely numbered.
    """

    names: list[str]
    row: int
    start: int
    has_names: bool = True

    def table(self, rows: Rows, columns: list[str] | None = None) -> pa.Table:
        """The rows as text columns. A short row is filled up with blanks."""
        places = {name: place for place, name in enumerate(self.names)}
        table = {}
        for name in columns or self.names:
            place = places[name]
            cells = [row[place] if place < len(row) else "" for row in rows]
            table[name] = pa.array(cells, pa.string())
        return pa.table(table)


def is_remark(row: list[str]) -> bool:
    """Whether a row is blank, a comment or a code fence."""
    filled = [cell for cell in row if cell.strip(" \t\xa0\x1a")]
    return not filled or (len(row) == 1 and row[0].startswith(("#", "```")))


def usual_width(rows: Rows) -> tuple[int, float]:
    """The commonest number of fields, and the share of the rows that have it."""
    widths = Counter(len(row) for row in rows if not is_remark(row))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return width, widths[width] / max(1, widths.total())


def familiar_header(rows: Rows) -> tuple[int, int]:
    """The most familiar column names in any early row that names an id, and that row's index."""
    most_familiar = 0
    best_index = 0
    for index, row in enumerate(rows[:_SEARCHED_ROWS]):
        names = {plain(cell) for cell in row}
        could_be_header = len(row) > 1 and names & ID_NAMES and not re.search(r"\d", row[0])
        n_familiar = len(names & NAMES)
        if could_be_header and n_familiar > most_familiar:
            most_familiar = n_familiar
            best_index = index
    return most_familiar, best_index


def find_header(rows: Rows, file: File, header_row: int | None) -> Header:
    """`header_row` is the analyst's choice: from 1, 0 for no header, or None to look for one."""

    def header_at(index: int) -> Header:
        return Header(column_names(rows[index], file), row=index + 1, start=index + 1)

    if header_row:
        if header_row > len(rows):
            raise file.error(f"it has no row {header_row} to take the column names from.")
        return header_at(header_row - 1)
    filled = [index for index, row in enumerate(rows) if not is_remark(row)]
    if not filled:
        raise file.error("the file is empty.")
    first = _first_full_row(rows, filled)
    for layout in HEADERLESS:
        start = filled[0] if layout.separator else first
        if named(layout.name, file.name) and re.fullmatch(layout.row, "\t".join(rows[start])):
            return Header(layout.columns.split(), row=start, start=start)
    width = len(rows[first])
    if header_row is None:
        n_familiar, index = familiar_header(rows)
        # One familiar word counts only at the top: a row with gaps may be a caption above it.
        top = first + 1 if "" in rows[first] else first
        if n_familiar > 1 or (n_familiar and index <= top):
            return header_at(index)
        below = [row for row in rows[first + 1 : first + 200] if len(row) == width]
        if _stands_out(rows[first], below):
            return header_at(first)
    return Header(column_names([""] * width, file), row=0, start=first, has_names=False)


def _first_full_row(rows: Rows, filled: list[int]) -> int:
    """The first of the `filled` rows that belongs to the table, and not to a title above it."""
    n_values = {index: sum(bool(cell.strip()) for cell in rows[index]) for index in filled}
    enough = min(2, max(n_values.values()))
    width, _ = usual_width(rows)
    for index in filled:
        if n_values[index] >= enough and len(rows[index]) >= width:
            return index
    return filled[0]


def _stands_out(row: list[str], below: Rows) -> bool:
    """Whether a row of unfamiliar words is a header.

    In doubt it is, for then no role is guessed by position.
    """
    cells = [cell.strip() for cell in row]
    numeric = [bool(_NUMERIC.fullmatch(cell)) for cell in cells]
    if len(cells) > 2 and cells[1:] == [str(number) for number in range(len(cells) - 1)]:
        return not numeric[0]  # a data frame of vectors
    if any(numeric):
        return False
    columns = [[cell.strip() for cell in column] for column in zip(*below, strict=True)]
    if not columns or any(all(_NUMERIC.fullmatch(cell) for cell in column) for column in columns):
        return True
    recurs = any(cell and cell in column for cell, column in zip(cells, columns, strict=True))
    return not recurs and not re.search(r"\d", cells[0])
