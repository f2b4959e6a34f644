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

_TAG = re.compile(r"</?[a-zA-Z!][^<>]*(>|$)|^[^<>]*\" ?/>")  # also a tag cut off at either end
_BRACKETED = r"(?s)^(\[.*\]|\{.*\})$"


def without_markup(text: str) -> str | None:
    """Scraped text without tags and entities; None if it was nothing else, or a page's script."""
    if "<script" in text or text.startswith("var "):
        return None
    return " ".join(html.unescape(html.unescape(_TAG.sub(" ", text))).split()) or None


def lists(cells: Cells, separator: str | None) -> tuple[Array, pa.Array]:
    """The row and the text of each element, from lists, written lists, or delimited cells."""
    values = _as_lists(cells, separator)
    rows = np.arange(len(values))
    while pa.types.is_list(values.type):
        rows = rows[pc.list_parent_indices(values).to_numpy()]
        values = values.flatten()
    flat = strings(Cells(cells.raw, cells.name, pa.chunked_array([values]))).combine_chunks()
    return rows[mask(flat.is_valid())], flat.drop_null()


def label_pairs(
    cells: Cells, separator: str | None, scraped: bool, alone: bool
) -> tuple[Array, pa.Array]:
    """The row and the name of each label.

    Unless the column is `alone`, a bare 1 or 3 would not say what it means. A yes-or-no column
    then gives its own name, and numbers get the column's name in front.
    """
    rows, names = lists(cells, separator)
    crowded = np.bincount(rows) > limits.MAX_LABELS_PER_ITEM
    if crowded.any():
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


def _as_lists(cells: Cells, separator: str | None) -> pa.Array:
    if pa.types.is_list(cells.values.type):
        return cells.values.combine_chunks()
    text = strings(cells).combine_chunks()
    if separator is None:
        if pc.all(pc.match_substring_regex(text, _BRACKETED)).as_py():
            written = [_written_list(cell) for cell in text.to_pylist()]
            return pa.array(written, pa.list_(pa.string()))
        separator = _guess_separator(text, cells.name)
    # An empty separator leaves cells whole: no text has a NUL to split at.
    return pc.split_pattern(text, separator or "\0")


def _label(name: str, scraped: bool) -> str | None:
    if scraped:
        name = without_markup(name) or ""
        is_sentence = name.endswith((".", "!")) and name.count(" ") > 3
        if is_sentence or len(name) > 60:
            return None
    if len(name) > 2 and name[0] == name[-1] and name[0] in "'\"":
        name = name[1:-1]
    name = " ".join(name.split())
    return None if name.lower().strip("()[]<>_") in NOT_LABELS else name


def _written_list(cell: str | None) -> list[str]:
    if cell is None:
        return []
    # NumPy writes ['a' 'b'], which Python would read as ['ab'].
    if "," in cell or " " not in cell:
        with suppress(ValueError, RecursionError):
            found = parse(cell.encode())
            return leaves(
                [value.get("name") if isinstance(value, dict) else value for value in found]
            )
    inner = cell[1:-1].strip()
    if "," in inner:
        return inner.split(",")
    return re.findall(r"'[^']*'|\"[^\"]*\"", inner) or [inner]


def _guess_separator(text: pa.Array, column: str) -> str:
    """What stands between the labels in a cell; empty if each cell is one label."""
    if pc.any(pc.match_substring(text, "|")).as_py():
        return "|"
    # A facet, such as a brand or an author, has one value whatever marks stand in it.
    if plain(column) not in FACETS:
        for mark in (";", " > "):
            if _is_common(mark, text):
                return mark
        is_plural = plain(column).endswith("s")
        if _is_common(",", text) and (is_plural or _parts_recur(",", text)):
            return ","
    if column.endswith(":token_seq"):  # RecBole's lists
        return " "
    return ""


def _is_common(mark: str, text: pa.Array) -> bool:
    share = pc.mean(pc.match_substring(text, mark)).as_py() or 0
    return share >= 0.05


def _parts_recur(mark: str, text: pa.Array) -> bool:
    """Whether different cells share a part, as lists of labels do and names with a comma do not."""
    distinct = pc.unique(text).drop_null()
    parts = trimmed(pc.split_pattern(distinct, mark).flatten())
    return len(pc.unique(parts)) < len(parts)
