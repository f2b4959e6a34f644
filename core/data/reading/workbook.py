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
from .files import BLOCK_BYTES, File
from .header import Rows, find_header, is_remark
from .options import Kind, TableOptions
from .raw import HEAD_ROWS, Raw, cell_text
from .vocabulary import BY_ROLE, NAMES, plain

_BATCH_ROWS = 50_000


def open_workbook(file: File, kind: Kind, options: TableOptions) -> Raw:
    source = file.whole()
    if zipfile.is_zipfile(source):
        _check_extent(file, source)
    with _guarded(file), source.open("rb") if isinstance(source, Path) else source as stream:
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise file.error(
                f"it has no sheet {options.sheet!r}. Its sheets are: {', '.join(book.sheet_names)}."
            )
        visible = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
        wanted = [options.sheet] if options.sheet else visible
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted}
        heads = {
            name: list(itertools.islice(_rows(sheet), HEAD_ROWS)) for name, sheet in sheets.items()
        }
    headers = {
        name: find_header(rows, file, options.header_row)
        for name, rows in heads.items()
        if not all(map(is_remark, rows))
    }
    if not headers:
        raise file.error("the workbook is empty.")
    chosen = max(headers, key=lambda name: _merit(headers[name].names, kind))
    header = headers[chosen]
    twins = [name for name in headers if headers[name].names == header.names]

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        if len(twins) > 1:
            raise file.error(
                f"the sheets {', '.join(map(repr, twins))} have the same columns. Choose one (--sheet)."
            )
        rows = itertools.islice(_rows(sheets[chosen]), header.start, None)
        with _guarded(file):
            while batch := list(itertools.islice(rows, _BATCH_ROWS)):
                yield header.table(batch, columns)

    head: Rows = [row for row in heads[chosen][header.start :] if not is_remark(row)]
    return Raw(
        file,
        header.table(head),
        batches,
        header.start + 1,
        header.row,
        None,
        chosen,
        tuple(book.sheet_names),
    )


def _rows(sheet: Any) -> Iterator[list[str]]:
    return (
        [cell_text(value) for value in row] for row in (sheet.iter_rows() if sheet.height else ())
    )


def _merit(names: list[str], kind: Kind) -> tuple[bool, int]:
    """Whether a sheet has just the ids that this kind of table has, and how many familiar columns."""
    found = {plain(name) for name in names}
    ids = (not found.isdisjoint(BY_ROLE["user"]), not found.isdisjoint(BY_ROLE["item"]))
    return ids == (kind not in ("items", "vectors"), kind != "users"), len(found & NAMES)


@contextmanager
def _guarded(file: File) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if (
            isinstance(error, CalamineError | ValueError | OverflowError)
            or type(error).__name__ == "PanicException"
        ):
            raise file.error(
                f"it is not a workbook, or is damaged or encrypted ({error})."
            ) from error
        raise


def _check_extent(file: File, source: IO[bytes] | Path) -> None:
    """Calamine allocates a sheet's whole rectangle, so a single far cell could take all memory."""
    with file.guarded(), _guarded(file), zipfile.ZipFile(source) as archive:
        if "xl/workbook.xml" not in archive.namelist() or any(
            member.flag_bits & 1 for member in archive.infolist()
        ):
            raise file.error(
                "it is an archive or document of a kind that Wundt cannot read as a table."
            )
        file.check_size(
            sum(member.file_size for member in archive.infolist()), limits.MAX_WHOLE_BYTES
        )
        cells = 0
        for member in archive.infolist():
            width, height, tail = 1, 0, b""
            with archive.open(member) as stream:
                while chunk := stream.read(BLOCK_BYTES):
                    found = re.findall(rb"""r=["']([A-Za-z]{1,9})(\d{1,12})""", tail + chunk)
                    width = max([width, *map(_column_number, {letters for letters, _ in found})])
                    height, tail = (
                        max([height, *map(int, {digits for _, digits in found})]),
                        chunk[-32:],
                    )
            cells += width * height
        if cells > limits.MAX_WORKBOOK_CELLS:
            raise file.error(
                f"its sheets span {cells:,} cells; the limit is {limits.MAX_WORKBOOK_CELLS:,}."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
