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
    """`row` counts from 1, and is 0 where the names are made up. `start` rows precede the data."""

    names: list[str]
    row: int
    start: int

    def table(self, rows: Rows, columns: list[str] | None = None) -> pa.Table:
        places = {name: place for place, name in enumerate(self.names)}
        return pa.table(
            {
                name: pa.array(
                    [row[places[name]] if places[name] < len(row) else "" for row in rows],
                    pa.string(),
                )
                for name in columns or self.names
            }
        )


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
    """The most column names that any early row has from our vocabulary, an id among them, and that row's index."""
    best = 0, 0
    for index, row in enumerate(rows[:_SEARCHED_ROWS]):
        names = {plain(cell) for cell in row}
        if (
            len(row) > 1
            and names & ID_NAMES
            and len(names & NAMES) > best[0]
            and not re.search(r"\d", row[0])
        ):
            best = len(names & NAMES), index
    return best


def find_header(rows: Rows, file: File, header_row: int | None) -> Header:
    if header_row:
        if header_row > len(rows):
            raise file.error(f"it has no row {header_row} to take the column names from.")
        return Header(column_names(rows[header_row - 1], file), header_row, header_row)
    filled = {
        index: sum(bool(cell.strip()) for cell in row)
        for index, row in enumerate(rows)
        if not is_remark(row)
    }
    if not filled:
        raise file.error("the file is empty.")
    width = usual_width(rows)[0]
    enough = min(2, max(filled.values()))
    full = (
        index for index, cells in filled.items() if cells >= enough and len(rows[index]) >= width
    )
    first = next(full, min(filled))
    for layout in HEADERLESS:
        start = next(iter(filled)) if layout.separator else first
        if named(layout.name, file.name) and re.fullmatch(layout.row, "\t".join(rows[start])):
            return Header(layout.columns.split(), start, start)
    if header_row is None:
        familiar, index = familiar_header(rows)
        if familiar > 1 or (familiar and index <= first + ("" in rows[first])):
            return Header(column_names(rows[index], file), index + 1, index + 1)
        if _stands_out(
            rows[first],
            [row for row in rows[first + 1 : first + 200] if len(row) == len(rows[first])],
        ):
            return Header(column_names(rows[first], file), first + 1, first + 1)
    return Header(column_names([""] * len(rows[first]), file), 0, first)


def _stands_out(row: list[str], below: Rows) -> bool:
    """Whether a row of unfamiliar words is a header. In doubt it is, for then no role is guessed by position."""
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
