"""Cells → int64 µs since 1970, UTC. A time without a zone is taken as UTC."""

import warnings
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from .options import AmbiguousDates, ReadOptions
from .raw import Cells
from .values import mask, numbers, present, strings

ABSENT = np.iinfo(np.int64).min
_DAY = 86_400 * 10**6
_EARLIEST, _LATEST = -62_091 * _DAY, 84_006 * _DAY  # 1800 and 2200
_UNITS = ("s", "ms", "us", "ns")
_NUMBER = r"^-?([\d, \xa0]+|\d{1,3}(\.\d{3})+)([.,]\d*)?([eE]\+?\d+)?$"
_DAY_AND_MONTH = (
    r"^(?P<a>\d\d?)[-/. ]+(?P<b>\d\d?)[-/., ]+(?P<year>\d{4}|\d\d)(?:[, T]+(?P<rest>.*))?$"
)
_HAS_DATE = r"\d{4}\D+\d|\d\D+\d{4}|\d{8}T|\d[- ][A-Za-z]{3}[- ]\d\d|[A-Za-z]{3} \d{4}"


def times(columns: list[Cells], options: ReadOptions) -> Array:
    """From one column, or from a date and a time of day. ABSENT where missing."""
    cells = columns[0]
    if len(columns) > 1:
        clock_last = sorted(
            map(strings, columns),
            key=lambda text: bool(pc.any(pc.match_substring(text[:99], ":")).as_py()),
        )
        date, *clock = clock_last
        cells = replace(
            cells,
            values=pc.binary_join_element_wise(date, *(part.fill_null("") for part in clock), " "),
        )
    found = _convert(cells, options)
    if (bad := (found != ABSENT) & ((found < _EARLIEST) | (found > _LATEST))).any():
        raise cells.error(bad, "is not a time between the years 1800 and 2200.")
    return found


def _convert(cells: Cells, options: ReadOptions) -> Array:
    if pa.types.is_timestamp(cells.values.type) or pa.types.is_date(cells.values.type):
        return _microseconds(cells.values)
    with suppress(pa.ArrowException):
        if not cells.values.null_count:
            return _from_numbers(cells.values.cast(pa.int64()).to_numpy(), options.time_unit)
    text = present(cells)
    sample = text.drop_null()[:1000]
    if not len(sample) or pc.mean(pc.match_substring_regex(sample, _NUMBER)).as_py() > 0.5:
        with suppress(pa.ArrowException):
            values = text.cast(pa.int64())
            return _spread(
                _from_numbers(values.drop_null().to_numpy(), options.time_unit),
                mask(values.is_valid()),
            )
        if not mask(pc.match_substring_regex(sample, _DAY_AND_MONTH)).all():
            found = numbers(cells, options.decimal, whole=True)
            return _spread(
                _from_numbers(found[~np.isnan(found)], options.time_unit), ~np.isnan(found)
            )
    if (direct := _iso(text)) is not None:
        return direct
    known = mask(text.is_valid())
    if mask(pc.match_substring_regex(sample, r"^\d+[-/.]\d+[-/.]\d+ \d")).all():
        # Dates and times of day repeat far more often apart than together.
        halves = pc.split_pattern(pc.binary_join_element_wise(text, "", " "), " ", max_splits=1)
        days = _each_time(pc.list_element(halves, 0), cells, options.day_first)
        clocks = _each_time(pc.list_element(halves, 1), cells, options.day_first, day="1970-01-01 ")
        if not (((days == ABSENT) | (clocks == ABSENT)) & known).any():
            return np.where(known, days + clocks, ABSENT)
    found = _each_time(text, cells, options.day_first)
    if (bad := (found == ABSENT) & known).any():
        raise cells.error(bad, "is not a date or time.")
    return found


def _each_time(text: pa.ChunkedArray, cells: Cells, day_first: bool | None, day: str = "") -> Array:
    """Parse each distinct value once. `day` completes times of day."""
    encoded = text.dictionary_encode().combine_chunks()
    if day:
        written = pc.binary_join_element_wise(day, _two_digit_hours(encoded.dictionary), "")
    else:
        written = _year_first(encoded, cells, day_first)
    written = pc.utf8_rtrim_whitespace(written)
    distinct = _iso(written)
    distinct = _spelled(written) if distinct is None else distinct
    return pa.array(distinct).take(encoded.indices).fill_null(ABSENT).to_numpy()


def _two_digit_hours(clocks: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(clocks, r"^(\d:)", r"0\1")


def _spread(found: Array, known: Array) -> Array:
    spread = np.full(len(known), ABSENT)
    spread[known] = found
    return spread


def _microseconds(moments: pa.Array) -> Array:
    zone = getattr(moments.type, "tz", None)
    return (
        moments.cast(pa.timestamp("us", zone), safe=False)
        .cast(pa.int64())
        .fill_null(ABSENT)
        .to_numpy()
    )


def _iso(text: pa.Array) -> Array | None:
    for zone in (None, "UTC"):
        with suppress(pa.ArrowException):
            text[:100].cast(pa.timestamp("us", zone))  # failing on the whole column is slow
            return _microseconds(text.cast(pa.timestamp("us", zone)))
    return None


def _from_numbers(values: Array, unit: str | None) -> Array:
    """Digits of a date, a spreadsheet's day numbers, or an epoch in the unit that puts it before the year 5000."""
    if not len(values):
        return values.astype(np.int64)
    low, high = values.min(), values.max()
    if unit is None:
        for digits, layout in ((4, "%Y"), (8, "%Y%m%d"), (14, "%Y%m%d%H%M%S")):
            if low >= 1900 * 10 ** (digits - 4) and high < 2100 * 10 ** (digits - 4):
                dates = pc.strptime(
                    pa.array(values.astype(np.int64)).cast(pa.string()),
                    layout,
                    "us",
                    error_is_null=True,
                )
                if not dates.null_count:
                    return _microseconds(dates)
        if low >= 20_000 and high < 80_000:
            return np.round((values - 25_569) * 86_400).astype(np.int64) * 10**6
    steps = [1e11, 1e14, 1e17]
    first, last = np.searchsorted(steps, [low, high], "right")
    if unit is None and first < last:
        own = np.searchsorted(steps, values, "right")
        if (values / 1000.0**own).min() > 3e8:  # logs that changed their unit on the way
            found = np.empty(len(values), np.int64)
            for step in np.unique(own):
                found[own == step] = _from_numbers(values[own == step], _UNITS[step])
            return found
        last = np.searchsorted(steps, np.median(values), "right")
    power = 2 - (_UNITS.index(unit) if unit else int(last))
    if values.dtype.kind == "f":
        return np.round(np.clip(values * 1000.0**power, -9e18, 9e18)).astype(np.int64)
    return (
        values // 1000
        if power < 0
        else np.clip(values, -(2**62 // 1000**power), 2**62 // 1000**power) * 1000**power
    )


def _year_first(encoded: pa.DictionaryArray, cells: Cells, day_first: bool | None) -> pa.Array:
    """The distinct values, with 31/01/2024 and 1/31/24 rewritten as 2024-01-31."""
    parts = pc.extract_regex(encoded.dictionary, _DAY_AND_MONTH)
    a, b, year, rest = parts.flatten()

    def rows(flags: pa.Array) -> Array:
        return mask(flags.take(encoded.indices))

    a_value, b_value = a.cast(pa.int8()), b.cast(pa.int8())
    if day_first is None:
        days, months = rows(pc.greater(a_value, 12)), rows(pc.greater(b_value, 12))
        if (
            not days.any()
            and not months.any()
            and (unclear := rows(pc.not_equal(a_value, b_value))).any()
        ):
            ask = "may have the day or the month first. Say which (--day-first or --month-first)."
            raise AmbiguousDates(str(cells.error(unclear, ask)))
        day_first = bool(days.sum() > months.sum())
    day, month = (pc.utf8_lpad(part, 2, "0") for part in ((a, b) if day_first else (b, a)))
    century = pc.if_else(
        pc.greater(pc.utf8_length(year), 2), "", pc.if_else(pc.less(year, "69"), "20", "19")
    )
    date = pc.binary_join_element_wise(
        pc.binary_join_element_wise(century, year, ""), month, day, "-"
    )
    moment = pc.binary_join_element_wise(date, _two_digit_hours(rest), " ")
    moment = pc.if_else(pc.greater(month, "12"), "", moment)
    return pc.coalesce(moment, encoded.dictionary)


def _spelled(text: pa.Array) -> Array:
    """Any other spelling: at speed in the first value's format, then one by one. ABSENT where none fits."""
    import pandas as pd

    series = pc.if_else(
        pc.match_substring_regex(text, _HAS_DATE), pc.utf8_slice_codeunits(text, 0, 60), None
    ).to_pandas()
    found = np.full(len(series), ABSENT)
    with warnings.catch_warnings(action="ignore"):
        for layout in ("ISO8601", "%Y-%m-%d %I:%M:%S %p", None, "mixed"):
            left = found == ABSENT
            with suppress(ValueError, OverflowError):
                moments = pd.to_datetime(series[left], format=layout, errors="coerce", utc=True)
                found[left] = _microseconds(pa.array(moments))
    return found
