"""JSON lines, lines of Python literals, and a JSON array of objects.

Nested fields are named `outer.inner`. A list of objects gives a list for each of their fields.
"""

import ast
import itertools
import json
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from . import options as limits
from .files import File
from .raw import HEAD_ROWS, Raw, cell_text, column_names, valid_unicode
from .text import Text
from .vocabulary import NAMES, plain

Record = dict[str, Any]
_BATCH_ROWS = 20_000
_DEPTH = 3
_MOST_LATE_COLUMNS = 300
_SEARCHED_BYTES = 256 << 20
_MAX_LITERAL_BYTES = 1 << 20  # Python's parser takes a hundred times the size of its input


def open_records(text: Text, one_document: bool) -> Raw:
    file = text.file
    document = _document(file, text.encoding) if one_document else None

    def records() -> Iterator[Record]:
        if document is None:
            return _lines(text)
        return iter(document)

    first_records = list(itertools.islice(filter(None, records()), HEAD_ROWS))
    if len(first_records) == 1 and (by_user := _by_user(first_records[0])):
        document = by_user
        first_records = by_user[:HEAD_ROWS]
    paths = dict.fromkeys(path for record in first_records for path in _paths(record))
    if len(first_records) == HEAD_ROWS:
        # A log may hold only views at first, and ratings or purchases much later.
        for record in document or _unusual_records(text):
            new_paths = [path for path in _paths(record) if path not in paths]
            if new_paths and len(paths) + len(new_paths) <= _MOST_LATE_COLUMNS:
                paths.update(dict.fromkeys(new_paths))
                first_records.append(record)
    # An empty or null object is no column beside the fields that it has elsewhere.
    parents = {path[:depth] for path in paths for depth in range(1, len(path))}
    paths = {path: None for path in paths if path not in parents}
    if not paths:
        raise file.error("it has no data rows.")
    names = column_names([".".join(map(str, path)) for path in paths], file)
    path_of = dict(zip(names, paths, strict=True))
    head = {
        name: _column([_field(record, path) for record in first_records], file)
        for name, path in path_of.items()
    }

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        wanted = [path_of[name] for name in columns]
        rows = ([_field(record, path) for path in wanted] for record in records())
        while batch := list(itertools.islice(rows, _BATCH_ROWS)):
            by_column = zip(*batch, strict=True)
            yield pa.table([_column(values, file) for values in by_column], names=columns)

    return Raw(file, pa.table(head), batches, text=text)


def parse(text: bytes) -> Any:
    """JSON, else JSON with NaN, else a Python literal. Nothing is run. Raises ValueError."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if len(text) <= _MAX_LITERAL_BYTES:
            for load in (json.loads, ast.literal_eval):
                try:
                    with warnings.catch_warnings(action="ignore"):
                        return load(text.decode().strip())
                except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                    continue
        raise ValueError(error.msg) from error


def leaves(value: Any, depth: int = 0) -> list[str]:
    """The scalars in nested lists, as text."""
    if depth > limits.MAX_NESTING:
        raise RecursionError
    if isinstance(value, list | tuple | set | dict):
        return [leaf for inner in value for leaf in leaves(inner, depth + 1)]
    if value is None:
        return []
    return [valid_unicode(cell_text(value))]


def _unusual_records(text: Text) -> Iterator[Record]:
    """Lines with a number of fields not met before, and a few of the rest, which are quick."""
    met = set()
    size = 0
    for block in text.blocks():
        for number, line in enumerate(block.split(b"\n")):
            n_fields = line.count(b'":')
            if n_fields not in met or number % 97 == 0:
                met.add(n_fields)
                with suppress(ValueError):  # reported with its row when all are read
                    if isinstance(record := parse(line), dict):
                        yield record
        size += len(block)
        if size > _SEARCHED_BYTES:
            return


def _lines(text: Text) -> Iterator[Record]:
    """A record for every line. Blanks and comments give an empty one, so that row numbers hold."""
    file = text.file
    lines = (line for block in text.blocks() for line in block.removesuffix(b"\n").split(b"\n"))
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith((b"```", b"#", b"//")):
            yield {}
            continue
        try:
            record = parse(line)
        except ValueError as error:
            raise file.error(
                f"it is not valid JSON, or is truncated or nested too deep ({error}).", number
            ) from error
        if not isinstance(record, dict):
            raise file.error("it is not a JSON object.", number)
        yield record


def _document(file: File, encoding: str | None) -> list[Record]:
    content = b"".join(file.chunks(limits.MAX_WHOLE_BYTES // 4))
    try:
        document = parse(content.decode(encoding or json.detect_encoding(content)).encode())
    except (ValueError, LookupError) as error:
        raise file.error(
            f"it is not valid JSON, or is truncated or nested too deep ({error})."
        ) from error
    if isinstance(document, dict):  # such as {"count": 2, "data": [...]}
        lists = [value for value in document.values() if isinstance(value, list)]
        document = lists[0] if len(lists) == 1 else _by_user(document)
    if not isinstance(document, list) or not all(isinstance(record, dict) for record in document):
        raise file.error("it is JSON, but neither an array of objects nor one object to a line.")
    return document


def _by_user(document: Record) -> list[Record] | None:
    """From one object whose keys are users, and whose values are their items, or items' scores."""
    # A table by columns looks the same, but has familiar names.
    if len(document) < 3 or any(plain(str(key)) in NAMES for key in document):
        return None
    if all(isinstance(value, list) for value in document.values()):
        return [{"user": user, "items": items} for user, items in document.items()]
    if all(isinstance(value, dict) for value in document.values()):
        return [
            {"user": user, "items": list(scores), "score": list(scores.values())}
            for user, scores in document.items()
        ]
    return None


def _paths(record: Record, depth: int = _DEPTH) -> Iterator[tuple[str, ...]]:
    for key, value in record.items():
        inner_records = value[:20] if isinstance(value, list) else [value]
        if depth > 1 and inner_records and all(isinstance(each, dict) for each in inner_records):
            for inner in inner_records:
                yield from ((key, *path) for path in _paths(inner, depth - 1))
        else:
            yield (key,)


def _field(value: Any, path: tuple[str, ...]) -> Any:
    for depth, key in enumerate(path):
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list):
            # A blank keeps the place of a missing field, so that the lists stay in step.
            fields = [_field(each, path[depth:]) for each in value if isinstance(each, dict)]
            return ["" if each is None or each == [] else each for each in fields]
        else:
            return None
    return value


def _column(values: Iterable[Any], file: File) -> pa.Array:
    """Text, or lists of text if any value is a list."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str} or kinds == {int} or kinds == {float}:
        # Arrow converts values of one type at speed. What it cannot hold goes one by one, below.
        with suppress(OverflowError, UnicodeError, pa.ArrowInvalid):
            array = pa.array(values)
            if kinds == {float} and pc.all(pc.equal(pc.floor(array), array)).as_py():
                array = array.cast(pa.int64())
            return array.cast(pa.string())
    try:
        lists = [leaves(value) for value in values]
    except RecursionError:
        raise file.error(
            f"its values are nested deeper than the limit of {limits.MAX_NESTING} levels."
        ) from None
    if kinds & {list, tuple, set, dict}:
        return pa.array(lists, pa.list_(pa.string()))
    return pa.array(["".join(found) for found in lists], pa.string())
