"""Open a file as a table, by what it holds and whatever its name ends in."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from . import options as limits
from .delimited import open_delimited
from .files import UTF16_MARKS, File
from .options import Kind, TableOptions
from .raw import HEAD_ROWS, Raw, column_names
from .records import open_records
from .workbook import open_workbook

_PARQUET_START = b"PAR1"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx, which is a zip, and xls
_CONTROL_BYTES = bytes([*range(9), *range(14, 26)])
_ENCODING_BYTES = b"\0\xef\xbb\xbf\xfe\xff"  # byte-order marks, and UTF-16's zeros
_JSON_DOCUMENT = re.compile(rb"\s*(\[\s*[{\[\]]|\{\s*\n)")  # an array, or an indented object
_JSON_LINES = re.compile(rb"""((```|#|//).*\n)*\s*\{\s*["'}]""")  # an object, after any comments
_WRAPPED_ARRAY = re.compile(rb'\s*\{"\w+": ?\[\{.*\]\}\s*')  # {"data": [{...}]} on one line
_BATCH_ROWS = 1 << 18
_BATCH_BYTES = 64 << 20


def open_table(file: File, kind: Kind, options: TableOptions) -> Raw:
    start = next(file.chunks(), b"")
    if start.startswith(_PARQUET_START):
        return _open_parquet(file)
    if start.startswith(_WORKBOOK_STARTS):
        return open_workbook(file, kind, options)
    if not options.encoding and _is_binary(start):
        raise file.error(
            "it is a binary file, not a table. "
            "Wundt reads CSV, JSON lines, Parquet, xlsx, gzip and zip."
        )
    if _JSON_DOCUMENT.match(start[:999].translate(None, _ENCODING_BYTES)):
        return open_records(file, options.encoding, one_document=True)
    blocks = file.blocks(options.encoding)
    text = next(blocks, b"")
    if len(start) < 1 << 16:
        text += next(blocks, b"")  # a small file's last line, if it has no line end
    if _JSON_LINES.match(text):
        wrapped = bool(_WRAPPED_ARRAY.fullmatch(text))
        return open_records(file, options.encoding, one_document=wrapped)
    return open_delimited(file, kind, options, text)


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
        first_batch = next(parquet.iter_batches(HEAD_ROWS // 10), None)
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
    except (pa.ArrowException, OSError, UnicodeError) as error:
        detail = str(error)[:200].strip()
        raise file.error(f"the Parquet file is truncated or damaged ({detail}).") from error


def _flat(table: pa.Table, file: File) -> pa.Table:
    """Nested fields as columns, and plain types in place of dictionary, large and view forms."""
    table = table.flatten()
    return pa.table(
        [column.cast(_plain_type(column.type)) for column in table.columns],
        names=column_names(table.column_names, file),
    )


def _plain_type(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return _plain_type(kind.value_type)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(_plain_type(kind.value_type))
    if kind in (pa.large_string(), pa.string_view(), pa.null()):
        return pa.string()
    return kind
