"""A caller's history and scores, checked and turned into arrays."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from numbers import Real
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import WundtError
from .contents import Bundle

History = Iterable[Any]
"""Item ids, oldest first; or records with `item` and any of `rating`, `timestamp`, `liked`."""
Scores = Mapping[Any, Any]
"""The production model's score for each candidate's id. Higher is better."""

_YES = ("True", "true", "TRUE", "1", "1.0")
"""As a value, and as a CSV file has it."""
_NUMBERS = (int, float, Real)
"""The first two are quicker to recognise."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_SIZE_LIMITS = np.array([1e11, 1e14, 1e17])
"""About the year 5000 in s, ms and µs. A timestamp is in the first unit that keeps it before."""
_UNITS = np.array([1e6, 1e3, 1, 1e-3])
"""The µs in each of those, and in a ns."""
_LATEST = 2.0**61


@dataclass(frozen=True)
class Requests:
    """The rows of some people's histories and scores, in any order, and with any repeats.

    People are numbered from 0. An item past the catalogue's last is one that the bundle lacks.
    """

    n_people: int
    choosers: Array
    chosen: Array
    ratings: Array
    """NaN where unknown."""
    times: Array
    """float64 µs, which is exact until the year 2255; NaN where unknown."""
    liked: Array
    """A mask of the rows that had an event of a liked type."""
    scored_people: Array
    scored: Array
    scores: Array


def one_request(bundle: Bundle, history: History, scores: Scores) -> Requests:
    """Its scored items are in the order of `scores`."""
    if isinstance(history, str | bytes | Mapping) or not isinstance(history, Iterable):
        raise WundtError(
            f"A history is a list of item ids or of records, not {type(history).__name__}."
        )
    if hasattr(history, "columns"):  # Going through a table would yield the names of its columns.
        raise WundtError("Give a DataFrame's rows as records: history.to_dict('records').")
    if not hasattr(scores, "items"):
        raise WundtError(f"Scores are a mapping of item ids, not {type(scores).__name__}.")
    records = [entry if isinstance(entry, dict) else _record(entry) for entry in history]
    try:
        chosen_ids = [record["item"] for record in records]
    except KeyError:
        raise WundtError("Every record of a history needs the key 'item'.") from None
    pairs = list(scores.items())
    unknown: dict[str, int] = {}
    return Requests(
        n_people=1,
        choosers=np.zeros(len(records), np.int64),
        chosen=bundle.indices(chosen_ids, unknown),
        ratings=_numbers([record.get("rating") for record in records], "rating"),
        times=_times([record.get("timestamp") for record in records], bundle.time_unit),
        liked=np.array(
            ["liked" in record and str(record["liked"]) in _YES for record in records], bool
        ),
        scored_people=np.zeros(len(pairs), np.int64),
        scored=bundle.indices([item_id for item_id, _ in pairs], unknown),
        scores=_numbers([score for _, score in pairs], "score"),
    )


def _record(entry: Any) -> Mapping[str, Any]:
    if isinstance(entry, str | int):
        return {"item": entry}
    if isinstance(entry, Mapping):
        return entry
    if isinstance(entry, tuple | list):
        raise WundtError(f"{entry!r} is neither an item id nor a record with the key 'item'.")
    return {"item": entry}


def _numbers(values: list[Any], what: str) -> Array:
    """NaN for None, and for the empty cell of a CSV file."""
    try:
        found = np.array([math.nan if value in (None, "") else float(value) for value in values])
    except (TypeError, ValueError, OverflowError) as error:
        raise WundtError(f"A {what} is not a number: {error}.") from None
    if (found == math.inf).any():
        raise WundtError(f"A {what} is infinite. Give a finite number.")
    return found


def _times(values: list[Any], unit: int | None) -> Array:
    moments = [math.nan] * len(values)
    numbers: list[Any] = [math.nan] * len(values)
    for row, value in enumerate(values):
        if isinstance(value, _NUMBERS):
            numbers[row] = value
        elif isinstance(value, str) and value.replace(".", "", 1).removeprefix("-").isdecimal():
            numbers[row] = float(value)
        elif value is not None:
            moments[row] = _moment(value)
    counts = np.array(numbers, np.float64)
    units = unit or _UNITS[_SIZE_LIMITS.searchsorted(np.abs(counts), side="right")]
    times = np.where(np.isnan(counts), moments, np.rint(counts * units))
    if (is_absurd := np.abs(times) > _LATEST).any():
        raise WundtError(f"The timestamp {values[is_absurd.argmax()]!r} is out of range.")
    return times


def _moment(value: Any) -> float:
    """µs since 1970, from a date, a time or ISO text. One without a zone is in UTC."""
    text = str(value)
    if text in ("", "NaT", "<NA>"):
        return math.nan
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise WundtError(
            f"The timestamp {value!r} is neither a number, a datetime nor ISO 8601 text."
        ) from None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / _MICROSECOND
