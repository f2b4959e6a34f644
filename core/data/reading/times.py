"""Cells → int64 µs since 1970, UTC. A time without a zone is taken as UTC."""

import warnings
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from .options import ReadOptions
from .questions import Ambiguous, Choice
from .raw import Cells
from .values import mask, numbers, present, strings
from .vocabulary import date_part

ABSENT = np.iinfo(np.int64).min
_DAY = 86_400 * 10**6
_EARLIEST = -62_091 * _DAY  # 1800
_LATEST = 84_006 * _DAY  # 2200
_SPREADSHEET_1970 = 25_569  # spreadsheets count days from 1900
_UNITS = ("s", "ms", "us", "ns")
_UNIT_LIMITS = (1e11, 1e14, 1e17)  # about the year 5000 in s, ms and µs
_SECONDS_IN = {"min": 60, "h": 3600, "day": 86_400}
_RECENT = (8e8, 2.2e9)  # 1995 to 2039, in seconds
_NUMBER = r"^-?([\d, \xa0]+|\d{1,3}(\.\d{3})+)([.,]\d*)?([eE]\+?\d+)?$"
_DAY_AND_MONTH = (
    r"^(?P<first>\d\d?)[-/. ]+(?P<second>\d\d?)[-/., ]+(?P<year>\d{4}|\d\d)"
    r"(?:[, T]+(?P<clock>.*))?$"
)
_HAS_DATE = r"\d{4}\D+\d|\d\D+\d{4}|\d{8}T|\d[- ][A-Za-z]{3}[- ]\d\d|[A-Za-z]{3} \d{4}"


def times(columns: list[Cells], options: ReadOptions) -> Array:
    """From one column, a date and a time of day, or the parts of a date. ABSENT where missing."""
    cells = columns[0]
    parts = {date_part(column.name): column for column in columns}
    if {"year", "month", "day"} <= set(parts):
        cells = replace(cells, values=_from_parts(parts))
    elif len(columns) > 1:
        date, *clocks = sorted(map(strings, columns), key=_has_clock)
        clocks = [clock.fill_null("") for clock in clocks]
        cells = replace(cells, values=pc.binary_join_element_wise(date, *clocks, " "))
    found = _convert(cells, options)
    out_of_range = (found != ABSENT) & ((found < _EARLIEST) | (found > _LATEST))
    if out_of_range.any():
        raise cells.error(out_of_range, "is not a time between the years 1800 and 2200.")
    return found


def _from_parts(parts: dict[str | None, Cells]) -> pa.ChunkedArray:
    """A year, a month, a day and any smaller parts, as ISO text."""
    padded = {part: pc.utf8_lpad(present(cells), 2, "0") for part, cells in parts.items()}
    date = pc.binary_join_element_wise(padded["year"], padded["month"], padded["day"], "-")
    clock = [padded.get(part, "00") for part in ("hour", "minute", "second")]
    return pc.binary_join_element_wise(date, pc.binary_join_element_wise(*clock, ":"), " ")


def _has_clock(text: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.match_substring(text[:99], ":")).as_py())


def _convert(cells: Cells, options: ReadOptions) -> Array:
    """Try each way to write a time, the quickest to read first."""
    if pa.types.is_timestamp(cells.values.type) or pa.types.is_date(cells.values.type):
        return _microseconds(cells.values)
    if not cells.values.null_count:
        with suppress(pa.ArrowException):
            return _from_numbers(cells.values.cast(pa.int64()).to_numpy(), options.time_unit)

    text = present(cells)
    sample = text.drop_null()[:1000]
    if not len(sample) or pc.mean(pc.match_substring_regex(sample, _NUMBER)).as_py() > 0.5:
        with suppress(pa.ArrowException):
            integers = text.cast(pa.int64())
            found = _from_numbers(integers.drop_null().to_numpy(), options.time_unit)
            return _with_gaps(found, mask(integers.is_valid()))
        # 31 01 2024 looks like a number with spaces in it, and is a date.
        if not mask(pc.match_substring_regex(sample, _DAY_AND_MONTH)).all():
            floats = numbers(cells, options.decimal, whole=True)
            known = ~np.isnan(floats)
            return _with_gaps(_from_numbers(floats[known], options.time_unit), known)
    return _from_text(text, sample, cells, options.day_first)


def _from_text(
    text: pa.ChunkedArray, sample: pa.ChunkedArray, cells: Cells, day_first: bool | None
) -> Array:
    if (iso := _iso(text)) is not None:
        return iso
    known = mask(text.is_valid())
    if mask(pc.match_substring_regex(sample, r"^\d+[-/.]\d+[-/.]\d+ \d")).all():
        # Dates and times of day repeat far more often apart than together.
        padded = pc.binary_join_element_wise(text, "", " ")  # so that a bare date has two halves
        halves = pc.split_pattern(padded, " ", max_splits=1)
        days = _dates(pc.list_element(halves, 0), cells, day_first)
        clocks = _clocks(pc.list_element(halves, 1))
        unread = (days == ABSENT) | (clocks == ABSENT)
        if not (unread & known).any():
            return np.where(known, days + clocks, ABSENT)
    found = _dates(text, cells, day_first)
    unread = (found == ABSENT) & known
    if unread.any():
        raise cells.error(unread, "is not a date or time.")
    return found


def _dates(text: pa.ChunkedArray, cells: Cells, day_first: bool | None) -> Array:
    """Dates, with or without a time of day."""
    encoded = text.dictionary_encode().combine_chunks()
    return _parse_distinct(_year_first(encoded, cells, day_first), encoded.indices)


def _clocks(text: pa.ChunkedArray) -> Array:
    """Times of day, as µs since midnight."""
    encoded = text.dictionary_encode().combine_chunks()
    on_day_zero = pc.binary_join_element_wise(
        "1970-01-01", _two_digit_hours(encoded.dictionary), " "
    )
    return _parse_distinct(on_day_zero, encoded.indices)


def _parse_distinct(distinct: pa.Array, indices: pa.Array) -> Array:
    """The times of `distinct[indices]`, with each value parsed only once."""
    distinct = pc.utf8_rtrim_whitespace(distinct)
    parsed = _iso(distinct)
    if parsed is None:
        parsed = _spelled(distinct)
    return pa.array(parsed).take(indices).fill_null(ABSENT).to_numpy()


def _two_digit_hours(clocks: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(clocks, r"^(\d:)", r"0\1")


def _with_gaps(found: Array, known: Array) -> Array:
    """`found` where `known` is true, and ABSENT between."""
    column = np.full(len(known), ABSENT)
    column[known] = found
    return column


def _microseconds(moments: pa.Array) -> Array:
    zone = getattr(moments.type, "tz", None)
    timestamps = moments.cast(pa.timestamp("us", zone), safe=False)
    return timestamps.cast(pa.int64()).fill_null(ABSENT).to_numpy()


def _iso(text: pa.Array) -> Array | None:
    for zone in (None, "UTC"):
        with suppress(pa.ArrowException):
            text[:100].cast(pa.timestamp("us", zone))  # failing on the whole column is slow
            return _microseconds(text.cast(pa.timestamp("us", zone)))
    return None


def _from_numbers(values: Array, unit: str | None) -> Array:
    """Epochs in `unit`. Without one: a date's digits, a spreadsheet's day numbers, or epochs."""
    if not len(values):
        return values.astype(np.int64)
    if unit:
        return _from_epochs(values, unit)
    low = values.min()
    high = values.max()
    for digits, layout in ((4, "%Y"), (8, "%Y%m%d"), (14, "%Y%m%d%H%M%S")):
        year = 10 ** (digits - 4)
        if low >= 1900 * year and high < 2100 * year:
            text = pa.array(values.astype(np.int64)).cast(pa.string())
            dates = pc.strptime(text, layout, "us", error_is_null=True)
            if not dates.null_count:
                return _microseconds(dates)
    if low >= 20_000 and high < 80_000:  # 1954 to 2119
        seconds = np.round((values - _SPREADSHEET_1970) * 86_400)
        return seconds.astype(np.int64) * 10**6
    # In seconds these would all fall in 1970.
    for unit, seconds in _SECONDS_IN.items():
        if _RECENT[0] / seconds <= low and high < _RECENT[1] / seconds:
            return _from_epochs(values, unit)
    if _unit_index(low) >= _unit_index(high):
        return _from_epochs(values, _UNITS[_unit_index(high)])

    # A log may change its unit on the way. That is believed if every time then falls after 1979.
    unit_indices = _unit_index(values)
    if (values / 1000.0**unit_indices).min() > 3e8:
        found = np.empty(len(values), np.int64)
        for index in np.unique(unit_indices):
            in_unit = unit_indices == index
            found[in_unit] = _from_epochs(values[in_unit], _UNITS[index])
        return found
    return _from_epochs(values, _UNITS[_unit_index(np.median(values))])


def _unit_index(epochs: Array) -> Array:
    """Which of `_UNITS` is the first to put an epoch before the year 5000."""
    return np.searchsorted(_UNIT_LIMITS, epochs, "right")


def _from_epochs(values: Array, unit: str) -> Array:
    """Values too large for int64 are clipped, so that they are refused and do not wrap around."""
    if unit in _SECONDS_IN:
        return _from_epochs(values * float(_SECONDS_IN[unit]), "s")
    power = _UNITS.index("us") - _UNITS.index(unit)
    if values.dtype.kind == "f":
        return np.round(np.clip(values * 1000.0**power, -9e18, 9e18)).astype(np.int64)
    if unit == "ns":
        return values // 1000
    factor = 1000**power
    largest = 2**62 // factor
    return np.clip(values, -largest, largest) * factor


def _year_first(encoded: pa.DictionaryArray, cells: Cells, day_first: bool | None) -> pa.Array:
    """The distinct values, with 31/01/2024 and 1/31/24 rewritten as 2024-01-31."""
    first, second, year, clock = pc.extract_regex(encoded.dictionary, _DAY_AND_MONTH).flatten()
    if day_first is None:
        day_first = _is_day_first(first, second, encoded.indices, cells)
    day = pc.utf8_lpad(first if day_first else second, 2, "0")
    month = pc.utf8_lpad(second if day_first else first, 2, "0")
    century = pc.if_else(pc.less(year, "69"), "20", "19")
    has_century = pc.greater(pc.utf8_length(year), 2)
    year = pc.if_else(has_century, year, pc.binary_join_element_wise(century, year, ""))
    date = pc.binary_join_element_wise(year, month, day, "-")
    moment = pc.binary_join_element_wise(date, _two_digit_hours(clock), " ")
    # An impossible month is blanked, or pandas would quietly swap it with the day.
    moment = pc.if_else(pc.greater(month, "12"), "", moment)
    return pc.coalesce(moment, encoded.dictionary)


def _is_day_first(first: pa.Array, second: pa.Array, indices: pa.Array, cells: Cells) -> bool:
    """A number above 12 is a day. `indices` gives each row's place in `first` and `second`."""
    first = first.cast(pa.int8())
    second = second.cast(pa.int8())
    n_day_first = mask(pc.greater(first, 12).take(indices)).sum()
    n_month_first = mask(pc.greater(second, 12).take(indices)).sum()
    if not n_day_first and not n_month_first:
        unclear = mask(pc.not_equal(first, second).take(indices))
        if unclear.any():
            finding = cells.error(unclear, "may have the day or the month first.")
            choices = [
                Choice("Day first: 01/02 is 1 February", {"day_first": True}),
                Choice("Month first: 01/02 is 2 January", {"day_first": False}),
            ]
            raise Ambiguous(str(finding), choices)
    return bool(n_day_first > n_month_first)


def _spelled(text: pa.Array) -> Array:
    """Any other spelling; ABSENT where none fits.

    Fixed formats and the first value's (None) are quick. "mixed" takes the rest one by one.
    """
    import pandas as pd

    # pandas would complete a mere time of day with today's date.
    has_date = pc.match_substring_regex(text, _HAS_DATE)
    series = pc.if_else(has_date, pc.utf8_slice_codeunits(text, 0, 60), None).to_pandas()
    found = np.full(len(series), ABSENT)
    with warnings.catch_warnings(action="ignore"):
        for layout in ("ISO8601", "%Y-%m-%d %I:%M:%S %p", None, "mixed"):
            left = found == ABSENT
            with suppress(ValueError, OverflowError):
                moments = pd.to_datetime(series[left], format=layout, errors="coerce", utc=True)
                found[left] = _microseconds(pa.array(moments))
    return found
