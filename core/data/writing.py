"""Tables → files. A CSV never holds a cell that a spreadsheet would run."""

import codecs
import io
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv
import pyarrow.parquet as pq

from ..errors import WundtError

# Leading apostrophes count as part of a formula, so that guarding can be undone exactly.
_FORMULA = r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])"
_NEGATIVE_NUMBER = r"^-\d+(\.\d+)?$"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft path, which takes the place of `path` once it is whole and on the disk."""
    _remove_abandoned_drafts(path.parent)
    draft = path.with_name(f".wundt-{os.getpid()}-{uuid.uuid4().hex}.part")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of processes that were killed while they wrote."""
    for draft in folder.glob(".wundt-*-*.part"):
        with suppress(OSError, ValueError):
            if not psutil.pid_exists(int(draft.name.split("-")[1])):
                draft.unlink()


def write_table(table: pa.Table, path: Path | str) -> None:
    """Write CSV or Parquet, by the path's ending. The file appears whole or not at all."""
    path = Path(path)
    write = {".csv": _write_csv, ".parquet": pq.write_table}.get(path.suffix.lower())
    if write is None:
        raise WundtError(
            f"Cannot tell what to write to {path.name}: end its name with .csv or .parquet."
        )
    try:
        with replacing(path) as draft, draft.open("wb") as file:
            write(table, file)
    except OSError as error:
        raise WundtError(f"Cannot write {path}: {error.strerror or error}.") from error


def csv_bytes(table: pa.Table) -> bytes:
    """What `write_table` puts in a CSV file."""
    buffer = io.BytesIO()
    _write_csv(table, buffer)
    return buffer.getvalue()


def guard(text: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    like_formula = pc.match_substring_regex(text, f"^{_FORMULA}")
    is_number = pc.match_substring_regex(text, _NEGATIVE_NUMBER)
    risky = pc.and_not(like_formula, is_number)
    if not pc.any(risky).as_py():
        return text
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text)


def unguard(text: pa.Array) -> pa.Array:
    """Undo `guard`."""
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    return pc.replace_substring_regex(text, f"^'({_FORMULA})", r"\1")


def _write_csv(table: pa.Table, file: BinaryIO) -> None:
    names = guard(pa.array(table.column_names, pa.string()))
    columns = [_cells(column) for column in table.columns]
    texts = [names, *(column for column in columns if column.type == pa.string())]
    if not all(pc.all(pc.string_is_ascii(text), min_count=0).as_py() for text in texts):
        file.write(codecs.BOM_UTF8)  # Excel reads UTF-8 only after a byte-order mark
    csv.write_csv(pa.table(columns, names=names.to_pylist()), file)


def _cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_floating(kind):
        # A spreadsheet reads -inf as a formula.
        return pc.if_else(pc.is_finite(column), column, None)
    if pa.types.is_integer(kind) or pa.types.is_temporal(kind) or pa.types.is_boolean(kind):
        return column
    if pa.types.is_nested(kind):
        column = pc.binary_join(column.cast(pa.list_(pa.string())), "|")
    return guard(column.cast(pa.string()))
