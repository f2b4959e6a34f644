"""Open a file as a table, by what it holds and whatever its name ends in."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ... import arrays
from . import options as limits
from .delimited import open_delimited
from .files import File
from .options import TableOptions
from .raw import HEAD_ROWS, Raw, column_names
from .records import open_records
from .text import UTF16_MARKS, Text
from .workbook import open_sheet, sheets_of

_PARQUET_START = b"PAR1"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx, which is a zip, and xls
_CONTROL_BYTES = bytes([*range(9), *range(14, 26)])
_ENCODING_BYTES = b"\0\xef\xbb\xbf\xfe\xff"  # byte-order marks, and UTF-16's zeros
_JSON_DOCUMENT = re.compile(rb"\s*(\[\s*[{\[\]]|\{\s*\n)")  # an array, or an indented object
_JSON_LINES = re.compile(rb"""((```|#|//).*\n)*\s*\{\s*["'}]""")  # an object, after any comments
_WRAPPED_ARRAY = re.compile(rb'\s*\{"\w+": ?\[\{.*\]\}\s*')  # {"data": [{...}]} on one line
_BATCH_ROWS = 1 << 18
_BATCH_BYTES = 64 << 20


def sheet_names(file: File, hidden_too: bool = False) -> list[str]:
    """A workbook's sheets; none for any other file."""
    if next(file.chunks(), b"").startswith(_WORKBOOK_STARTS):
        return sheets_of(file, hidden_too)
    return []


def open_table(file: File, sheet: str | None, options: TableOptions) -> Raw:
    start = next(file.chunks(), b"")
    if start.startswith(_PARQUET_START):
        return _open_parquet(file)
    if start.startswith(_WORKBOOK_STARTS):
        return open_sheet(file, sheet, options)
    if not options.encoding and _is_binary(start):
        raise file.error(
            "it is a binary file, not a table. "
            "Wundt reads CSV, JSON lines, Parquet, xlsx, gzip, zip and tar."
        )
    text = Text(file, options.encoding)
    if _JSON_DOCUMENT.match(start[:999].translate(None, _ENCODING_BYTES)):
        return open_records(text, one_document=True)
    blocks = text.blocks()
    lines = next(blocks, b"")
    if len(start) < 1 << 16:
        lines += next(blocks, b"")  # a small file's last line, if it has no line end
    if _JSON_LINES.match(lines):
        return open_records(text, one_document=bool(_WRAPPED_ARRAY.fullmatch(lines)))
    return open_delimited(text, options, lines)


def _is_binary(start: bytes) -> bool:
    if start.startswith(UTF16_MARKS):
        return False
    n_control = len(start) - len(start.translate(None, _CONTROL_BYTES))
    return n_control > max(2, len(start) // 50)


def _open_parquet(file: File) -> Raw:
    source = file.whole()
    with _parquet(file, source) as parquet:
        meta = parquet.metadata
        if meta.num_rows > limits.MAX_ROWS:
            raise file.error(f"it has {meta.num_rows:,} rows; the limit is {limits.MAX_ROWS:,}.")
        size = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
        file.check_size(size, limits.MAX_UNPACKED_BYTES)
        first_batch = next(parquet.iter_batches(HEAD_ROWS), None)
        head = pa.table(first_batch or parquet.schema_arrow.empty_table())
        head.validate(full=True)
        # The column `author.id` is read from the stored column `author`.
        stored_in = {
            column: stored
            for stored in head.column_names
            for column in _flat(head.select([stored]), file).column_names
        }
        flat_head = _flat(head, file)
    fitting_rows = _BATCH_BYTES * len(head) // max(1, head.nbytes)
    batch_rows = min(_BATCH_ROWS, max(1, fitting_rows))

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        with _parquet(file, source) as parquet:
            stored = list(dict.fromkeys(stored_in[name] for name in columns))
            for batch in parquet.iter_batches(batch_rows, columns=stored):
                batch.validate(full=True)
                yield _flat(pa.table(batch), file).select(columns)

    return Raw(file, flat_head, batches)


@contextmanager
def _parquet(file: File, source: IO[bytes] | Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(source) as parquet:
            yield parquet
    except MemoryError:  # Arrow's is also an `ArrowException`, but no fault of the file.
        raise
    except (pa.ArrowException, OSError, UnicodeError) as error:
        detail = str(error)[:200].strip()
        raise file.error(f"the Parquet file is truncated or damaged ({detail}).") from error


def _flat(table: pa.Table, file: File) -> pa.Table:
    """Nested fields as columns, and plain types in place of dictionary, large and view forms."""
    names = []
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        for inner_name, inner in _fields(name, column.combine_chunks()):
            names.append(inner_name)
            columns.append(inner)
    return pa.table(columns, names=column_names(names, file))


def _fields(name: str, column: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    """A list of records gives a column of lists for each of their fields."""
    kind = _plain_type(column.type)
    if pa.types.is_struct(kind):
        for inner, values in zip(kind, column.flatten(), strict=True):
            yield from _fields(f"{name}.{inner.name}", values)
    elif pa.types.is_list(kind) and pa.types.is_struct(kind.value_type):
        lengths = pc.list_value_length(column).fill_null(0).to_numpy()
        for inner_name, values in _fields(name, column.flatten()):
            yield inner_name, pa.ListArray.from_arrays(arrays.offsets(lengths), values)
    elif kind in (pa.uuid(), pa.binary(16)):
        encoded = column.cast(pa.binary(16)).dictionary_encode()
        spelled = [str(uuid.UUID(bytes=value)) for value in encoded.dictionary.to_pylist()]
        yield name, pa.array(spelled, pa.string()).take(encoded.indices)
    else:
        yield name, column.cast(kind)


def _plain_type(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return _plain_type(kind.value_type)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(_plain_type(kind.value_type))
    if kind in (pa.large_string(), pa.string_view(), pa.null()):
        return pa.string()
    return kind
