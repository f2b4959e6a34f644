"""Cells → text, ids, numbers and flags."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ..writing import unguard
from .raw import Cells, cell_text

MISSING = ("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "?", "\\n")
TRUE = frozenset({"1", "1.0", "true", "t", "yes", "y", "x", "ja", "wahr", "oui"})
FALSE = frozenset({"0", "0.0", "false", "f", "no", "n", "nein", "falsch", "non"})
_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def shown(values: pa.ChunkedArray) -> list[str]:
    """Any column as text to look at."""
    try:
        if not pa.types.is_nested(values.type):
            return values.cast(pa.string()).fill_null("").to_pylist()
        return [" | ".join(map(cell_text, value or ())) for value in values.to_pylist()]
    except (pa.ArrowException, ValueError, OverflowError):
        return [f"<{values.type}>"] * len(values)


def mask(flags: pa.Array | pa.ChunkedArray) -> Array:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def strings(cells: Cells) -> pa.ChunkedArray:
    """The column as trimmed text, null where blank. A list becomes its elements, joined by spaces."""
    values = cells.values
    try:
        if pa.types.is_list(values.type):
            values = pc.binary_join(values.cast(pa.list_(pa.string())), " ")
        return trimmed(values.cast(pa.string()))
    except pa.ArrowException as error:
        raise cells.raw.file.error(
            f"the column {cells.name!r} holds {values.type}, which is not text."
        ) from error


def trimmed(text: pa.Array) -> pa.Array:
    text = pc.utf8_trim(text, " \t\n\r\0\xa0\u200b\u3000\ufeff")
    blank = pc.equal(text, "")
    return pc.if_else(blank, None, text) if pc.any(blank).as_py() else text


def each_distinct(
    text: pa.Array | pa.ChunkedArray, change: Callable[[str], str | None]
) -> pa.Array:
    """`change` applied once to each distinct value."""
    distinct = pc.unique(text).drop_null()
    return pa.array(map(change, distinct.to_pylist()), pa.string()).take(
        pc.index_in(text, distinct)
    )


def composed(text: pa.Array) -> pa.Array:
    """Accents and spaces in one spelling, so that text from macOS or a web page equals typed text."""
    if pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        return text
    return each_distinct(
        text, lambda value: unicodedata.normalize("NFC", value).replace("\xa0", " ")
    )


def without_point(text: pa.Array) -> pa.Array:
    """17850.0 → 17850 if all values are like that, as when pandas saves whole numbers with gaps among them."""
    floats = (
        pc.all(pc.ends_with(text, ".0")).as_py()
        and pc.all(pc.match_substring_regex(text, r"^\d+\.0$")).as_py()
    )
    return pc.utf8_slice_codeunits(text, 0, -2) if floats else text


def ends_in_total(keys: pa.DictionaryArray) -> Array:
    """A mask of the last row with an id, if that id is a word like "Total" that stands nowhere else."""
    filled = mask(keys.is_valid())
    last = len(filled) - 1 - int(filled[::-1].argmax())
    total = np.zeros(len(filled), bool)
    if last and re.fullmatch(
        r"(grand )?totals?:?|summe?|gesamt", keys[last].as_py() or "", re.IGNORECASE
    ):
        total[last] = pc.index(keys.indices, keys.indices[last]).as_py() == last
    return total


def ids(cells: Cells) -> pa.DictionaryArray:
    """Ids as text, null where blank. Only padding, Wundt's own CSV guard and a float column's `.0` are removed."""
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
        floats = pa.types.is_floating(stored.type)
        text = (
            pa.array(map(cell_text, stored.to_pylist()), pa.string())
            if floats
            else stored.cast(pa.string())
        )
    except pa.ArrowException as error:
        raise cells.raw.file.error(
            f"the column {cells.name!r} holds {values.type}, which cannot be ids."
        ) from error
    clean = composed(trimmed(text))
    if cells.raw.header_row is not None:
        clean = unguard(clean)
    clean = without_point(clean)
    if clean.equals(text):
        return pa.DictionaryArray.from_arrays(encoded.indices, text, safe=False)
    merged = clean.dictionary_encode()
    return pa.DictionaryArray.from_arrays(
        merged.indices.take(encoded.indices), merged.dictionary, safe=False
    )


def present(cells: Cells) -> pa.ChunkedArray:
    """The column as text, null where it is blank or marked as missing."""
    text = strings(cells)
    return pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(MISSING)), None, text)


def numbers(cells: Cells, decimal: str | None, whole: bool = False) -> Array:
    """float64, NaN where missing. With `whole`, 1,234 is a thousand and more without asking."""
    try:
        if decimal == "," and cells.values.type == pa.string() and cells.raw.separator:
            raise pa.ArrowInvalid
        found = cells.values.cast(pa.float64(), safe=False).to_numpy()
    except pa.ArrowException:
        found = _written_numbers(cells, decimal, whole)
    if np.isinf(found).any():
        raise cells.error(np.isinf(found), "is not a finite number.")
    return found


def _written_numbers(cells: Cells, decimal: str | None, whole: bool) -> Array:
    encoded = present(cells).dictionary_encode().combine_chunks()
    text = pc.utf8_lower(pc.utf8_normalize(encoded.dictionary, "NFKC"))
    text = pc.replace_substring(
        pc.replace_substring_regex(text, r"^'|[ '’](\d{3})", r"\1"), "−", "-"
    )
    text = pc.replace_substring_regex(
        pc.replace_substring_regex(text, "^true$", "1"), "^false$", "0"
    )

    def rows(pattern: str) -> Array:
        return mask(pc.match_substring_regex(text, pattern).take(encoded.indices))

    if decimal is None:
        comma = rows(r",(\d{1,2}|\d{4,})(e.*)?$|\.\d{3}[,.]|^-?(0|\d{4,}),").any()
        point = rows(r"\.(\d{1,2}|\d{4,})(e.*)?$|,\d{3}[.,]|^-?(0|\d{4,})\.").any()
        if not (comma or point or whole) and (unclear := rows(r"^-?\d+,\d{3}$")).any():
            raise cells.error(
                unclear, "may have a decimal comma or a thousands comma. Say which (--decimal)."
            )
        decimal = "," if comma else "."
    thousands = "." if decimal == "," else ","
    grouped = pc.match_substring_regex(
        text, rf"^[-+]?[1-9]\d{{0,2}}({re.escape(thousands)}\d{{3}})+(\D|$)"
    )
    text = pc.replace_substring(
        pc.if_else(grouped, pc.replace_substring(text, thousands, ""), text), decimal, "."
    )
    if (bad := ~rows(_PLAIN_NUMBER) & mask(encoded.is_valid())).any():
        raise cells.error(bad, "is not a number.")
    return text.cast(pa.float64()).take(encoded.indices).to_numpy(zero_copy_only=False)


def flags(cells: Cells) -> pa.ChunkedArray:
    """Yes or no, null where missing. A number is a stock level: yes when above zero."""
    text = pc.replace_substring_regex(pc.utf8_lower(present(cells)), "[ _]", "")
    yes = pc.is_in(text, pa.array([*TRUE, "instock", "available", "listed", "active"]))
    no = pc.is_in(
        text,
        pa.array(
            [*FALSE, "outofstock", "soldout", "unavailable", "delisted", "inactive", "discontinued"]
        ),
    )
    level = pc.if_else(pc.match_substring_regex(text, _PLAIN_NUMBER), text, None).cast(pa.float64())
    found = pc.if_else(pc.or_(yes, no), yes, pc.greater(level, 0))
    if (bad := mask(pc.and_(text.is_valid(), found.is_null()))).any():
        raise cells.error(bad, "is neither yes nor no.")
    return found
