"""CSV, TSV and their kin. Arrow parses regular blocks; the `csv` module takes the rest, and names bad rows."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.csv as arrow_csv

from . import options as limits
from .files import File
from .header import Header, Rows, familiar_header, find_header, is_remark, usual_width
from .known import HEADERLESS, named
from .options import Kind, TableOptions
from .raw import HEAD_ROWS, Raw

SEPARATORS = ("<SEP>", "::", "\t", ";", ",", "|", " ")
_SLOW_BYTES = 1 << 19
_STAND_IN = "\x1f"  # for a separator of several bytes

csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.MAX_ROW_BYTES))


def open_delimited(file: File, kind: Kind, options: TableOptions, start: bytes) -> Raw:
    lines = list(itertools.islice(io.StringIO(start.decode(), newline="\n"), HEAD_ROWS))
    separator = (options.separator or _guess_separator(lines[:200], file)).replace("\\t", "\t")
    if separator in ('"', "\n", "\r", "\0"):
        raise file.error(f"{separator!r} cannot be a separator.")
    records = list(_records(lines, separator))
    rows = [row for row, _ in records]
    header = find_header(rows, file, options.header_row)
    skipped = records[header.start - 1][1] if header.start else 0
    parser = _Parser(file, options.encoding, header, skipped, separator, kind in ("items", "users"))
    head = header.table([row for row in rows[header.start :] if not is_remark(row)])
    return Raw(file, head, parser.batches, header.start + 1, header.row, separator)


def _guess_separator(lines: list[str], file: File) -> str:
    for layout in HEADERLESS:
        if (
            layout.separator
            and named(layout.name, file.name)
            and layout.separator in "".join(lines)
        ):
            return layout.separator

    def merit(separator: str) -> tuple[int, bool, bool]:
        rows = [row for row, _ in _records(lines, separator)]
        (width, share), familiar = usual_width(rows), familiar_header(rows)[0]
        return (
            familiar if familiar > 1 and separator != " " else 0,
            width > 1 and share >= 0.9,
            width > 1,
        )

    merits = {separator: merit(separator) for separator in SEPARATORS}
    best = max(SEPARATORS[:-1], key=merits.__getitem__)
    return " " if not any(merits[best]) and merits[" "][2] else best


def _records(
    lines: list[str], separator: str, quoted: bool = True
) -> Iterator[tuple[list[str], int]]:
    """Each record, and the number of lines read up to its end."""
    if len(separator.encode()) > 1 or not quoted or _stray_quotes(lines, separator):
        for number, line in enumerate(lines, 1):
            yield line.rstrip("\n").split(separator), number
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        yield row, reader.line_num


def _stray_quotes(lines: list[str], separator: str) -> bool:
    """Whether tab- or pipe-separated lines use quotes as plain text: all are equally wide, and one is unbalanced."""
    return (
        separator in "\t|"
        and len({line.count(separator) for line in lines if line.strip()}) == 1
        and not all(_well_quoted([line], separator) for line in lines if '"' in line)
    )


def _well_quoted(lines: list[str], separator: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


@dataclass(frozen=True)
class _Parser:
    file: File
    encoding: str | None
    header: Header
    skipped_lines: int
    separator: str
    allows_short_rows: bool

    def batches(self, columns: list[str]) -> Iterator[pa.Table]:
        row, unfinished, before, skipping = self.header.start + 1, b"", b"", self.skipped_lines
        for block in self.file.blocks(self.encoding):
            *skipped, block = block.split(b"\n", skipping) if skipping else [block]
            if (skipping := skipping - len(skipped)) or not block:
                continue
            if not block.endswith(b"\n") and self._ends_in_part_of_a_time(before, block):
                raise self.file.error(
                    "it ends in the middle of a time. Is the file truncated?", row
                )
            pieces, before = [block], block[-4096:]
            while pieces:
                piece = pieces.pop()
                table = self._regular(unfinished + piece, columns)
                if (
                    table is None
                    and len(piece) > _SLOW_BYTES
                    and (cut := piece.rfind(b"\n", 0, len(piece) // 2) + 1)
                ):
                    pieces += [
                        piece[cut:],
                        piece[:cut],
                    ]  # so that one odd line does not slow all the others
                    continue
                rows, unfinished = (
                    self._irregular(unfinished + piece, row) if table is None else ([], b"")
                )
                table = self.header.table(rows, columns) if table is None else table
                row += len(table)
                yield table
                if len(unfinished) > limits.MAX_ROW_BYTES:
                    raise self.file.error(
                        "a quote opens here and is not closed within the limit of a row.", row
                    )
        if unfinished:
            raise self.file.error(
                "a quote opens here and never closes. Is the file truncated?", row
            )

    def _ends_in_part_of_a_time(self, before: bytes, last: bytes) -> bool:
        """Whether an unended last line has less in its last field than the lines before it, which all have a time."""
        separator = self.separator.encode()
        others = [line.rsplit(separator, 1)[-1] for line in before.split(b"\n")[1:-1]]
        timed = len(others) >= 5 and all(
            re.fullmatch(rb"\d{9,}|\d{4}-\d\d-\d\d.*", field) for field in others
        )
        whole_row = last.count(separator) >= len(self.header.names) - 1
        return (
            timed
            and whole_row
            and 0 < len(last.rsplit(separator, 1)[-1]) < min(9, *map(len, others))
        )

    def _regular(self, block: bytes, columns: list[str]) -> pa.Table | None:
        """The block's rows, if every line is one whole row."""
        separator = self.separator.encode()
        quoted = len(separator) == 1 and b'"' in block
        if len(separator) > 1:
            block, separator = block.replace(separator, _STAND_IN.encode()), _STAND_IN.encode()
        if separator == b" " or (quoted and separator + b' "' in block):
            return None
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(block),
                arrow_csv.ReadOptions(
                    column_names=self.header.names, use_threads=False, block_size=len(block) + 1
                ),
                arrow_csv.ParseOptions(
                    delimiter=separator.decode(),
                    quote_char='"' if quoted else False,
                    ignore_empty_lines=False,
                ),
                arrow_csv.ConvertOptions(
                    check_utf8=False,
                    include_columns=columns,
                    column_types=dict.fromkeys(columns, pa.string()),
                ),
            )
        except pa.ArrowInvalid:
            return None
        if not quoted:
            return table
        last_line = block[block.rfind(b"\n", 0, -1) + 1 :].decode()
        whole = len(table) == block.count(b"\n", 0, -1) + 1 and _well_quoted(
            [last_line], self.separator
        )
        return table if whole else None

    def _irregular(self, block: bytes, first_row: int) -> tuple[Rows, bytes]:
        """The block's rows, and the lines of a last row whose quote is still open."""
        lines = io.StringIO(block.decode(), newline="\n").readlines()
        width, done = len(self.header.names), 0
        rows: Rows = []
        for row, end in _records([*lines, "\n"], self.separator):
            if end > len(lines):
                break
            number = first_row + len(rows)
            if end > done + 1 and not _well_quoted(lines[done:end], self.separator):
                raise self.file.error("a quote opens here and is not closed in its field.", number)
            if is_remark(row):
                row = []
            elif (
                len(row) < width
                and not lines[end - 1].endswith("\n")
                and not self.allows_short_rows
            ):
                raise self.file.error(
                    f"it ends after {len(row)} of {width} fields. Is the file truncated?", number
                )
            elif (len(row) < width and not self.allows_short_rows) or "".join(row[width:]).strip():
                raise self.file.error(
                    f"it has {len(row)} fields, and the table has {width} columns.", number
                )
            rows.append(row)
            done = end
        return rows, "".join(lines[done:]).encode()
