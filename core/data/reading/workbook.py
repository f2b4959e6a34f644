"""Excel workbooks."""

import itertools
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from . import options as limits
from .files import BLOCK_BYTES, File, is_encrypted
from .header import Rows, find_header, is_remark
from .options import TableOptions
from .raw import HEAD_ROWS, Raw, cell_text

_BATCH_ROWS = 50_000
# r="B12", in a sheet's XML
_CELL_REFERENCE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{1,9})(\d{1,12})""")


def sheets_of(file: File, hidden_too: bool) -> list[str]:
    with _book(file, file.whole()) as book:
        return [
            sheet.name
            for sheet in book.sheets_metadata
            if hidden_too or sheet.visible == SheetVisibleEnum.Visible
        ]


def open_sheet(file: File, name: str | None, options: TableOptions) -> Raw:
    """The sheet of that name, or the first visible one."""
    name = name or next(iter(sheets_of(file, hidden_too=False)), None)
    if name is None:
        raise file.error("the workbook is empty.")
    source = file.whole()
    if zipfile.is_zipfile(source):
        _check_extent(file, source)
    with _book(file, source) as book:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        first_rows = list(itertools.islice(_rows(sheet), HEAD_ROWS))
    header = find_header(first_rows, file, options.header_row)

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        rows = itertools.islice(_rows(sheet), header.start, None)
        with _guarded(file):
            while batch := list(itertools.islice(rows, _BATCH_ROWS)):
                yield header.table(batch, columns)

    head: Rows = [row for row in first_rows[header.start :] if not is_remark(row)]
    return Raw(
        file,
        header.table(head),
        batches,
        first_row=header.start + 1,
        header_row=header.row,
        sheet=name,
        sheets=tuple(book.sheet_names),
        has_names=header.has_names,
    )


@contextmanager
def _book(file: File, source: IO[bytes] | Path) -> Iterator[CalamineWorkbook]:
    if zipfile.is_zipfile(source):
        _check_members(file, source)
    with _guarded(file), source.open("rb") if isinstance(source, Path) else source as stream:
        stream.seek(0)
        yield CalamineWorkbook.from_filelike(stream)


def _rows(sheet: Any) -> Iterator[list[str]]:
    if sheet.height:
        for row in sheet.iter_rows():
            yield [cell_text(value) for value in row]


@contextmanager
def _guarded(file: File) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in Calamine's Rust code has a class that cannot be imported, and is no Exception.
        is_panic = type(error).__name__ == "PanicException"
        if is_panic or isinstance(error, CalamineError | ValueError | OverflowError):
            cause = f"it is not a workbook, or is damaged or encrypted ({error})."
            raise file.error(cause) from error
        raise


def _check_members(file: File, source: IO[bytes] | Path) -> None:
    with file.guarded(), _guarded(file), zipfile.ZipFile(source) as archive:
        members = archive.infolist()
        if "xl/workbook.xml" not in archive.namelist() or any(map(is_encrypted, members)):
            raise file.error(
                "it is an archive or document of a kind that Wundt cannot read as a table."
            )
        file.check_size(sum(member.file_size for member in members), limits.MAX_WHOLE_BYTES)


def _check_extent(file: File, source: IO[bytes] | Path) -> None:
    """Calamine allocates a sheet's whole rectangle, so a single far cell could take all memory."""
    with file.guarded(), _guarded(file), zipfile.ZipFile(source) as archive:
        cells = 0
        for member in archive.infolist():
            with archive.open(member) as stream:
                cells += _spanned_cells(stream)
        if cells > limits.MAX_WORKBOOK_CELLS:
            raise file.error(
                f"its sheets span {cells:,} cells; the limit is {limits.MAX_WORKBOOK_CELLS:,}."
            )


def _spanned_cells(stream: IO[bytes]) -> int:
    """The size of the rectangle from A1 to the farthest cell that the XML names."""
    width = 1
    height = 0
    overlap = b""  # a reference may be cut in two by the end of a chunk
    while chunk := stream.read(BLOCK_BYTES):
        references = _CELL_REFERENCE.findall(overlap + chunk)
        columns = {letters for letters, _ in references}
        rows = {digits for _, digits in references}
        width = max([width, *map(_column_number, columns)])
        height = max([height, *map(int, rows)])
        overlap = chunk[-32:]
    return width * height


def _column_number(letters: bytes) -> int:
    """A → 1, Z → 26, AA → 27."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + letter - ord("A") + 1
    return number
