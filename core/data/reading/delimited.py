"""CSV, TSV and their kin.

Arrow parses regular blocks. The slower `csv` module takes the rest, and names bad rows.
"""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from . import options as limits
from .files import File
from .header import Header, Rows, familiar_header, find_header, is_remark, usual_width
from .known import HEADERLESS, named
from .options import TableOptions
from .raw import HEAD_ROWS, Raw
from .text import Text

SEPARATORS = ("<SEP>", "::", "\t", ";", ",", "|", " ")
_SLOW_BYTES = 1 << 19  # an irregular block is halved until it is this small
_TIME = re.compile(rb"\d{9,}|\d{4}-\d\d-\d\d.*")
_CODE = re.compile(r"[\w-]*\d[\w-]*")
_STAND_IN = "\x1f"  # for a separator of several bytes

csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.MAX_ROW_BYTES))


def open_delimited(text: Text, options: TableOptions, start: bytes) -> Raw:
    file = text.file
    lines = list(itertools.islice(io.StringIO(start.decode(), newline="\n"), HEAD_ROWS))
    separator = options.separator or _guess_separator(lines[:200], file)
    separator = separator.replace("\\t", "\t")  # as a tab is typed in a form or a shell
    if separator in ('"', "\n", "\r", "\0"):
        raise file.error(f"{separator!r} cannot be a separator.")
    records = list(_records(lines, separator))
    rows = [row for row, _ in records]
    if len(rows) > 1 and re.fullmatch(r"\d+:", "".join(rows[0])):
        raise file.error(
            f"lines like {rows[0][0]!r} head blocks of rows, as in the Netflix Prize. "
            "Repeat that id as a column in every row of its block."
        )
    if options.layout != "rows" and not options.header_row and _is_ragged(rows):
        return _open_lists(text, separator, start)
    header = find_header(rows, file, options.header_row)
    skipped_lines = 0
    if header.start:
        _, skipped_lines = records[header.start - 1]
    parser = _Parser(
        text=text,
        header=header,
        skipped_lines=skipped_lines,
        separator=separator,
    )
    head = header.table([row for row in rows[header.start :] if not is_remark(row)])
    return Raw(
        file,
        head,
        parser.batches,
        first_row=header.start + 1,
        header_row=header.row,
        separator=separator,
        has_names=header.has_names,
        text=text,
        lenient_batches=replace(parser, allows_short_rows=True).batches,
    )


def _is_ragged(rows: Rows) -> bool:
    """Whether rows of many lengths hold nothing but codes: a user, then that user's items."""
    filled = [[cell for cell in row if cell] for row in rows if not is_remark(row)]
    widths = {len(row) for row in rows if not is_remark(row)}
    are_codes = all(_CODE.fullmatch(cell) for row in filled for cell in row)
    return len(widths) > 2 and are_codes and len({row[0] for row in filled}) > 0.9 * len(filled)


def _open_lists(text: Text, separator: str, start: bytes) -> Raw:
    def table(block: bytes) -> pa.Table:
        lines = pa.array(block.decode().removesuffix("\n").split("\n"))
        fields = pc.split_pattern(pc.utf8_trim(lines, f" {separator}"), separator)
        return pa.table({"user": pc.list_element(fields, 0), "items": pc.list_slice(fields, 1)})

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        return (table(block).select(columns) for block in text.blocks())

    head = table(start).slice(0, HEAD_ROWS)
    return Raw(text.file, head, batches, header_row=0, separator=separator, text=text)


class _Fit(NamedTuple):
    """How well a separator suits a file. The first field that differs decides."""

    familiar_names: int
    splits_evenly: bool
    splits: bool


def _guess_separator(lines: list[str], file: File) -> str:
    text = "".join(lines)
    for layout in HEADERLESS:
        if layout.separator and named(layout.name, file.name) and layout.separator in text:
            return layout.separator
    fits = {separator: _fit(lines, separator) for separator in SEPARATORS}
    # Spaces stand in any text, so they separate only where nothing else does.
    space = fits.pop(" ")
    best = max(fits, key=fits.__getitem__)
    if space.splits and not any(fits[best]):
        return " "
    return best


def _fit(lines: list[str], separator: str) -> _Fit:
    rows = [row for row, _ in _records(lines, separator)]
    width, share = usual_width(rows)
    familiar_names, _ = familiar_header(rows)
    if familiar_names < 2 or width < 2:
        familiar_names = 0  # One may be chance, and names that fit no row stand in a comment.
    return _Fit(familiar_names, splits_evenly=width > 1 and share >= 0.9, splits=width > 1)


def _records(lines: list[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each record, and the number of lines read up to its end."""
    if len(separator.encode()) > 1 or _stray_quotes(lines, separator):
        for number, line in enumerate(lines, 1):
            yield line.rstrip("\n").split(separator), number
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        yield row, reader.line_num


def _stray_quotes(lines: list[str], separator: str) -> bool:
    """Whether tab- or pipe-separated lines use quotes as plain text.

    They do if all are equally wide, and the quotes of one are unbalanced.
    """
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


def _has_text_after_a_quote(block: bytes, separator: bytes) -> bool:
    """Whether a field is like `"Tiny" Marlow`, whose quotes Arrow would drop."""
    ends = b"\\n" + re.escape(separator)
    pattern = b'(^|[%s])"[^"%s]+" *[^" %s]' % (ends, ends, ends)
    return pc.match_substring_regex(pa.scalar(block), pattern.decode()).as_py()


def _middle_line_start(block: bytes) -> int:
    """Where the line in the middle of a block starts."""
    return block.rfind(b"\n", 0, len(block) // 2) + 1


@dataclass(frozen=True)
class _Parser:
    text: Text
    header: Header
    skipped_lines: int
    separator: str
    allows_short_rows: bool = False

    @property
    def file(self) -> File:
        return self.text.file

    def batches(self, columns: list[str]) -> Iterator[pa.Table]:
        row = self.header.start + 1
        unfinished = b""  # the lines of a row whose quote is still open
        previous_end = b""
        for block in self._data_blocks():
            if not block.endswith(b"\n") and self._ends_in_part_of_a_time(previous_end, block):
                raise self.file.error(
                    "it ends in the middle of a time. Is the file truncated?", row
                )
            previous_end = block[-4096:]
            pieces = [block]  # a stack, with the next piece last
            while pieces:
                piece = pieces.pop()
                table = self._regular(unfinished + piece, columns)
                if table is not None:
                    unfinished = b""
                elif len(piece) > _SLOW_BYTES and (middle := _middle_line_start(piece)):
                    # Try each half again, so that one odd line does not slow all the others.
                    pieces += [piece[middle:], piece[:middle]]
                    continue
                else:
                    rows, unfinished = self._irregular(unfinished + piece, row)
                    table = self.header.table(rows, columns)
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

    def _data_blocks(self) -> Iterator[bytes]:
        """The file's blocks, less the lines that precede the data."""
        to_skip = self.skipped_lines
        for block in self.text.blocks():
            *skipped, rest = block.split(b"\n", to_skip)
            to_skip -= len(skipped)
            if rest and not to_skip:
                yield rest

    def _ends_in_part_of_a_time(self, before: bytes, last_line: bytes) -> bool:
        """Whether the lines before all end in a time, and the last one in something shorter."""
        separator = self.separator.encode()
        whole_lines = before.split(b"\n")[1:-1]
        endings = [line.rsplit(separator, 1)[-1] for line in whole_lines]
        if len(endings) < 5 or not all(map(_TIME.fullmatch, endings)):
            return False
        has_every_field = last_line.count(separator) >= len(self.header.names) - 1
        last_ending = last_line.rsplit(separator, 1)[-1]
        return has_every_field and 0 < len(last_ending) < 9  # no time is that short

    def _regular(self, block: bytes, columns: list[str]) -> pa.Table | None:
        """The block's rows, if every line is one whole row."""
        separator = self.separator.encode()
        quoted = len(separator) == 1 and b'"' in block
        if len(separator) > 1:
            block = block.replace(separator, _STAND_IN.encode())
            separator = _STAND_IN.encode()
        if separator == b" " or (quoted and separator + b' "' in block):
            return None  # Arrow cannot skip the spaces before a field
        if quoted and separator in b"\t|" and _has_text_after_a_quote(block, separator):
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
        # A quoted field may span lines, or still be open where the block ends.
        n_lines = block.count(b"\n", 0, -1) + 1
        last_line = block[block.rfind(b"\n", 0, -1) + 1 :].decode()
        if len(table) == n_lines and _well_quoted([last_line], self.separator):
            return table
        return None

    def _irregular(self, block: bytes, first_row: int) -> tuple[Rows, bytes]:
        """The block's rows, and the lines of a last row whose quote is still open."""
        lines = io.StringIO(block.decode(), newline="\n").readlines()
        rows: Rows = []
        start = 0
        # A row whose quote is still open swallows the added line, and so gives itself away.
        for row, end in _records([*lines, "\n"], self.separator):
            if end > len(lines):
                break
            number = first_row + len(rows)
            if end > start + 1 and not _well_quoted(lines[start:end], self.separator):
                raise self.file.error("a quote opens here and is not closed in its field.", number)
            if is_remark(row):
                rows.append([])  # kept as a blank, so that row numbers hold
            else:
                self._check_width(row, number, has_line_end=lines[end - 1].endswith("\n"))
                rows.append(row)
            start = end
        return rows, "".join(lines[start:]).encode()

    def _check_width(self, row: list[str], number: int, has_line_end: bool) -> None:
        width = len(self.header.names)
        too_short = len(row) < width and not self.allows_short_rows
        too_long = bool("".join(row[width:]).strip())
        if too_short and not has_line_end:
            raise self.file.error(
                f"it ends after {len(row)} of {width} fields. Is the file truncated?", number
            )
        if too_short or too_long:
            raise self.file.error(
                f"it has {len(row)} fields, and the table has {width} columns.", number
            )
