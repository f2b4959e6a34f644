"""Open a file as a table, by what it holds and whatever its name ends in."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from . import options as limits
from .delimited import open_delimited
from .files import File
from .options import Kind, TableOptions
from .raw import HEAD_ROWS, Raw, column_names
from .records import open_records
from .workbook import open_workbook

_CONTROL = bytes([*range(9), *range(14, 26)])


def open_table(file: File, kind: Kind, options: TableOptions) -> Raw:
    start = next(file.chunks(), b"")
    if start.startswith(b"PAR1"):
        return _open_parquet(file)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return open_workbook(file, kind, options)
    wide = options.encoding or start.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not wide and len(start) - len(start.translate(None, _CONTROL)) > max(2, len(start) // 50):
        raise file.error(
            "it is a binary file, not a table. Wundt reads CSV, JSON lines, Parquet, xlsx, gzip and zip."
        )
    if re.match(
        rb"\s*(\[\s*[{\[\]]|\{\s*\n)", start[:999].translate(None, b"\0\xef\xbb\xbf\xfe\xff")
    ):
        return open_records(file, options.encoding, one_document=True)
    blocks = file.blocks(options.encoding)
    text = next(blocks, b"")
    text += next(blocks, b"") if len(start) < 1 << 16 else b""
    if re.match(rb"""((```|#|//).*\n)*\s*\{\s*["'}]""", text):
        wrapped = re.fullmatch(rb'\s*\{"\w+": ?\[\{.*\]\}\s*', text) is not None
        return open_records(file, options.encoding, one_document=wrapped)
    return open_delimited(file, kind, options, text)


def _open_parquet(file: File) -> Raw:
    @contextmanager
    def opened() -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(source) as parquet:
                yield parquet
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise file.error(
                f"the Parquet file is truncated or damaged ({str(error)[:200].strip()})."
            ) from error

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        with opened() as parquet:
            stored = list(dict.fromkeys(outer[name] for name in columns))
            for batch in parquet.iter_batches(batch_rows, columns=stored):
                batch.validate(full=True)
                yield _flat(pa.table(batch), file).select(columns)

    source = file.whole()
    with opened() as parquet:
        meta = parquet.metadata
        if meta.num_rows > limits.MAX_ROWS:
            raise file.error(f"it has {meta.num_rows:,} rows; the limit is {limits.MAX_ROWS:,}.")
        size = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
        file.check_size(size, limits.MAX_UNPACKED_BYTES)
        head = pa.table(
            next(parquet.iter_batches(HEAD_ROWS // 10), None) or parquet.schema_arrow.empty_table()
        )
        head.validate(full=True)
        batch_rows = min(1 << 18, max(1, (64 << 20) * len(head) // max(1, head.nbytes)))
        outer = {
            inner: name
            for name in head.column_names
            for inner in _flat(head.select([name]), file).column_names
        }
        return Raw(file, _flat(head, file), batches)


def _flat(table: pa.Table, file: File) -> pa.Table:
    """Nested fields as columns, and plain types in place of their dictionary, large and view forms."""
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
    return pa.string() if kind in (pa.large_string(), pa.string_view(), pa.null()) else kind
