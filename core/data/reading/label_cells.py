"""Labels in any shape → (row, label) pairs, and scraped text → plain text."""

import html
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from . import options as limits
from .known import NOT_LABELS
from .raw import Cells
from .records import leaves, parse
from .values import FALSE, TRUE, composed, each_distinct, mask, strings, trimmed
from .vocabulary import FACETS, plain

_TAG = re.compile(r"</?[a-zA-Z!][^<>]*(>|$)|^[^<>]*\" ?/>")


def without_markup(text: str) -> str | None:
    """Scraped text without tags and entities; None if it was nothing else, or a page's script."""
    if "<script" in text or text.startswith("var "):
        return None
    return " ".join(html.unescape(html.unescape(_TAG.sub(" ", text))).split()) or None


def lists(cells: Cells, separator: str | None) -> tuple[Array, pa.Array]:
    """The row and the text of each element, from lists, from written lists, or from delimited cells."""
    if pa.types.is_list(cells.values.type):
        values = cells.values.combine_chunks()
    else:
        text = strings(cells).combine_chunks()
        if (
            separator is None
            and pc.all(pc.match_substring_regex(text, r"(?s)^(\[.*\]|\{.*\})$")).as_py()
        ):
            values = pa.array(
                [_written_list(cell) for cell in text.to_pylist()], pa.list_(pa.string())
            )
        else:
            separator = _separator(text, cells.name) if separator is None else separator
            values = pc.split_pattern(text, separator or "\0", max_splits=None)
    rows = np.arange(len(values))
    while pa.types.is_list(values.type):
        rows, values = rows[pc.list_parent_indices(values).to_numpy()], values.flatten()
    flat = strings(Cells(cells.raw, cells.name, pa.chunked_array([values]))).combine_chunks()
    return rows[mask(flat.is_valid())], flat.drop_null()


def label_pairs(
    cells: Cells, separator: str | None, scraped: bool, alone: bool
) -> tuple[Array, pa.Array]:
    """The row and the name of each label. A 0/1 column gives its own name; with other columns, numbers get it too."""
    rows, names = lists(cells, separator)
    if len(rows) and np.bincount(rows).max() > limits.MAX_LABELS_PER_ITEM:
        crowded = np.bincount(rows) > limits.MAX_LABELS_PER_ITEM
        raise cells.error(
            crowded, f"has more labels than the limit of {limits.MAX_LABELS_PER_ITEM:,}."
        )
    lower = pc.utf8_lower(names)
    if not alone and pc.all(pc.is_in(lower, pa.array(TRUE | FALSE))).as_py():
        rows = rows[mask(pc.is_in(lower, pa.array(TRUE)))]
        names = pa.repeat(cells.name, len(rows))
    elif not alone and pc.all(pc.utf8_is_digit(names)).as_py():
        names = pc.binary_join_element_wise(cells.name, names, " ")
    names = each_distinct(composed(names), lambda name: _label(name, scraped))
    return rows[mask(names.is_valid())], names.drop_null()


def one_spelling(names: pa.Array) -> pa.Array:
    """Labels that differ only in case take their commonest spelling."""
    counted = pc.value_counts(names)
    order = pc.sort_indices(counted, [("counts", "descending"), ("values", "ascending")])
    spellings = counted.field("values").take(order)
    return spellings.take(pc.index_in(pc.utf8_lower(names), pc.utf8_lower(spellings)))


def _label(name: str, scraped: bool) -> str | None:
    if scraped:
        name = without_markup(name) or ""
        if len(name) > 60 or (
            name.endswith((".", "!")) and name.count(" ") > 3
        ):  # a stray sentence
            return None
    if len(name) > 2 and name[0] == name[-1] and name[0] in "'\"":
        name = name[1:-1]
    name = " ".join(name.split())
    return None if name.lower() in NOT_LABELS else name


def _written_list(cell: str | None) -> list[str]:
    if cell is None:
        return []
    with suppress(ValueError, RecursionError):
        if (
            "," in cell or " " not in cell
        ):  # NumPy writes ['a' 'b'], which Python would read as ['ab']
            found = parse(cell.encode())
            return leaves(
                [value.get("name") if isinstance(value, dict) else value for value in found]
            )
    inner = cell[1:-1].strip()
    if "," in inner:
        return inner.split(",")
    return re.findall(r"'[^']*'|\"[^\"]*\"", inner) or [inner]


def _separator(text: pa.Array, column: str) -> str:
    """A bar always separates. Other marks do where they are common, and a comma only if its parts recur."""
    distinct = pc.unique(text).drop_null()
    for mark in ("|", ";", " > ", ","):
        share = pc.mean(pc.match_substring(text, mark)).as_py() or 0
        if share > 0 if mark == "|" else share >= 0.05 and plain(column) not in FACETS:
            parts = trimmed(pc.split_pattern(distinct, mark).flatten())
            if mark != "," or plain(column).endswith("s") or len(pc.unique(parts)) < len(parts):
                return mark
    return " " if column.endswith(":token_seq") else ""
