"""Cells → text, ids, numbers and flags."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ..writing import unguard
from .questions import Ambiguous, Choice
from .raw import Cells, cell_text
from .vocabulary import GONE, plain

MISSING = ("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "?", "\\n")
TRUE = frozenset({"1", "1.0", "true", "t", "yes", "y", "x", "ja", "wahr", "oui"})
FALSE = frozenset({"0", "0.0", "false", "f", "no", "n", "nein", "falsch", "non"})
NO = FALSE | {"-1", "-1.0"}  # as an outcome
_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# A mark is surely the decimal one if it is not followed by three digits, if the other mark groups
# the thousands, or if what precedes it cannot be a group of thousands.
_DECIMAL_COMMA = r",(\d{1,2}|\d{4,})(e.*)?$|\.\d{3}[,.]|^-?(0|\d{4,}),"
_DECIMAL_POINT = r"\.(\d{1,2}|\d{4,})(e.*)?$|,\d{3}[.,]|^-?(0|\d{4,})\."
_TOTAL = re.compile(r"(grand )?totals?:?|summe?|gesamt", re.IGNORECASE)
_AVAILABLE = [*TRUE, "instock", "available", "listed", "active", "open", "published", "live"]
_UNAVAILABLE = [
    *FALSE, "outofstock", "soldout", "unavailable", "delisted", "inactive", "discontinued",
    "closed", "archived", "draft", "deleted",
]  # fmt: skip

_WRONG_TYPE = (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError)
"""Not every `ArrowException`: running out of memory is one too."""


def shown(values: pa.ChunkedArray) -> list[str]:
    """Any column as text to look at."""
    try:
        if not pa.types.is_nested(values.type):
            return values.cast(pa.string()).fill_null("").to_pylist()
        return [" | ".join(map(cell_text, value or ())) for value in values.to_pylist()]
    except (pa.ArrowException, ValueError, OverflowError):
        return [f"<{values.type}>"] * len(values)


def mask(flags: pa.Array | pa.ChunkedArray) -> Array:
    """Arrow's booleans as NumPy's, with false for null."""
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def strings(cells: Cells) -> pa.ChunkedArray:
    """The column as trimmed text, null where blank. A list's elements are joined by spaces."""
    values = cells.values
    try:
        if pa.types.is_list(values.type):
            values = pc.binary_join(values.cast(pa.list_(pa.string())), " ")
        return trimmed(values.cast(pa.string()))
    except _WRONG_TYPE as error:
        raise cells.raw.file.error(
            f"the column {cells.name!r} holds {values.type}, which is not text."
        ) from error


def trimmed(text: pa.Array) -> pa.Array:
    """Without padding, invisible characters included; null where nothing is left."""
    text = pc.utf8_trim(text, " \t\n\r\0\xa0\u200b\u3000\ufeff")
    blank = pc.equal(text, "")
    return pc.if_else(blank, None, text) if pc.any(blank).as_py() else text


def each_distinct(
    text: pa.Array | pa.ChunkedArray, change: Callable[[str], str | None]
) -> pa.Array:
    """`change` applied once to each distinct value."""
    distinct = pc.unique(text).drop_null()
    changed = pa.array(map(change, distinct.to_pylist()), pa.string())
    return changed.take(pc.index_in(text, distinct))


def composed(text: pa.Array) -> pa.Array:
    """Accents and spaces in one spelling, so that text from macOS or the web equals typed text."""
    if pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        return text
    return each_distinct(
        text, lambda value: unicodedata.normalize("NFC", value).replace("\xa0", " ")
    )


def without_point(text: pa.Array) -> pa.Array:
    """17850.0 → 17850 if all values are like that, as when pandas saves whole numbers with gaps."""
    if not pc.all(pc.ends_with(text, ".0")).as_py():  # far quicker than the pattern
        return text
    if not pc.all(pc.match_substring_regex(text, r"^\d+\.0$")).as_py():
        return text
    return pc.utf8_slice_codeunits(text, 0, -2)


def ends_in_total(keys: pa.DictionaryArray) -> Array:
    """A mask of the last row with an id, if that is a word like "Total" found nowhere else."""
    filled = mask(keys.is_valid())
    last = len(filled) - 1 - int(filled[::-1].argmax())
    total = np.zeros(len(filled), bool)
    if last and _TOTAL.fullmatch(keys[last].as_py() or ""):
        first_use = pc.index(keys.indices, keys.indices[last]).as_py()
        total[last] = first_use == last
    return total


def ids(cells: Cells) -> pa.DictionaryArray:
    """Ids as text, null where blank.

    Only padding, Wundt's own CSV guard and a float column's `.0` are removed.
    """
    values = cells.values
    if pa.types.is_nested(values.type):
        raise cells.raw.file.error(
            f"the column {cells.name!r} holds lists or objects, which cannot be ids."
        )
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values.cast(pa.float64()))
    try:
        encoded = values.dictionary_encode().combine_chunks()
        stored = encoded.dictionary
        if pa.types.is_floating(stored.type):
            text = pa.array(map(cell_text, stored.to_pylist()), pa.string())
        else:
            text = stored.cast(pa.string())
    except _WRONG_TYPE as error:
        raise cells.raw.file.error(
            f"the column {cells.name!r} holds {values.type}, which cannot be ids."
        ) from error
    clean = composed(trimmed(text))
    if cells.raw.header_row is not None:  # CSV or a workbook: JSON and Parquet are never guarded
        clean = unguard(clean)
    clean = without_point(clean)
    if clean.equals(text):
        return pa.DictionaryArray.from_arrays(encoded.indices, text, safe=False)
    merged = clean.dictionary_encode()  # cleaning may have made two ids one
    indices = merged.indices.take(encoded.indices)
    return pa.DictionaryArray.from_arrays(indices, merged.dictionary, safe=False)


def present(cells: Cells) -> pa.ChunkedArray:
    """The column as text, null where it is blank or marked as missing."""
    text = strings(cells)
    return pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(MISSING)), None, text)


def numbers(cells: Cells, decimal: str | None, whole: bool = False) -> Array:
    """float64, NaN where missing. With `whole`, 1,234 is a thousand and more without asking."""
    found = None
    # In delimited text with decimal commas, Arrow would take 1.234 for a fraction.
    has_commas = decimal == "," and cells.values.type == pa.string() and cells.raw.separator
    if not has_commas:
        with suppress(pa.ArrowException):
            found = cells.values.cast(pa.float64(), safe=False).to_numpy()
    if found is None:
        found = _written_numbers(cells, decimal, whole)
    if np.isinf(found).any():
        raise cells.error(np.isinf(found), "is not a finite number.")
    return found


def _written_numbers(cells: Cells, decimal: str | None, whole: bool) -> Array:
    """Numbers as people write them, such as 1 234,5. Each distinct value is read once."""
    encoded = present(cells).dictionary_encode().combine_chunks()
    text = pc.utf8_lower(pc.utf8_normalize(encoded.dictionary, "NFKC"))
    # A spreadsheet's leading apostrophe, and spaces or apostrophes between thousands.
    text = pc.replace_substring_regex(text, r"^'|[ '’](\d{3})", r"\1")
    text = pc.replace_substring(text, "−", "-")
    text = pc.replace_substring_regex(text, "^true$", "1")
    text = pc.replace_substring_regex(text, "^false$", "0")

    def rows_matching(distinct: pa.Array, pattern: str) -> Array:
        return mask(pc.match_substring_regex(distinct, pattern).take(encoded.indices))

    if decimal is None:
        has_comma = rows_matching(text, _DECIMAL_COMMA).any()
        has_point = rows_matching(text, _DECIMAL_POINT).any()
        if not (has_comma or has_point or whole):
            unclear = rows_matching(text, r"^-?\d+,\d{3}$")
            if unclear.any():
                finding = cells.error(unclear, "may have a decimal comma or a thousands comma.")
                choices = [
                    Choice("A decimal comma: 1,234 is a little over one", {"decimal": ","}),
                    Choice("A thousands comma: 1,234 is over a thousand", {"decimal": "."}),
                ]
                raise Ambiguous(str(finding), choices)
        decimal = "," if has_comma else "."

    thousands = "." if decimal == "," else ","
    grouped = rf"^[-+]?[1-9]\d{{0,2}}({re.escape(thousands)}\d{{3}})+(\D|$)"
    ungrouped = pc.replace_substring(text, thousands, "")
    text = pc.if_else(pc.match_substring_regex(text, grouped), ungrouped, text)
    text = pc.replace_substring(text, decimal, ".")
    unread = mask(encoded.is_valid()) & ~rows_matching(text, _PLAIN_NUMBER)
    if unread.any():
        raise cells.error(unread, "is not a number.")
    return text.cast(pa.float64()).take(encoded.indices).to_numpy(zero_copy_only=False)


def is_availability(name: str, values: list[str]) -> bool:
    """Whether all values say yes or no. A number does so only as a level of stock."""
    is_level = bool(re.search("stock|inventory", plain(name))) and not plain(name).endswith("code")
    spelled = {re.sub("[ _]", "", value.lower()) for value in values}
    if is_level:
        spelled = {value for value in spelled if not re.fullmatch(_PLAIN_NUMBER, value)}
    is_code = plain(name).endswith(("status", "state")) and spelled <= {"0", "1"}
    return spelled <= {*_AVAILABLE, *_UNAVAILABLE} and not is_code


def availability(cells: Cells) -> pa.ChunkedArray:
    """Yes or no, null where missing. A number is a stock level: yes when above zero."""
    text = pc.replace_substring_regex(pc.utf8_lower(present(cells)), "[ _]", "")
    yes = pc.is_in(text, pa.array(_AVAILABLE))
    no = pc.is_in(text, pa.array(_UNAVAILABLE))
    is_number = pc.match_substring_regex(text, _PLAIN_NUMBER)
    stock = pc.if_else(is_number, text, None).cast(pa.float64())
    found = pc.if_else(pc.or_(yes, no), yes, pc.greater(stock, 0))
    unread = mask(pc.and_(text.is_valid(), found.is_null()))
    if unread.any():
        raise cells.error(unread, "is neither yes nor no.")
    if re.fullmatch(GONE, plain(cells.name)):
        return pc.invert(found)
    return found
