"""Choosing which rows are held out.

The widgets have no keys, so that they start afresh whenever the files change what they offer.
"""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time

from streamlit.delta_generator import DeltaGenerator

from core.data.split import Split
from core.errors import validated

Period = tuple[date, date]
"""The first and last day of the data."""

KINDS = {
    "file": "The test rows",
    "last": "The end of each history",
    "date": "Everything after a date",
    "random": "A random part of each history",
    "none": "Nothing",
}
MINIMUMS = {"min_history": "Minimum history", "min_item_users": "Minimum audience"}


def choose(
    columns: Sequence[DeltaGenerator],
    start: Split,
    has_test_rows: bool,
    period: Period | None,
    labels: Sequence[str],
) -> Split:
    """Five widgets, one to a column, that show `start` at first."""
    labels_column, kind_column, size_column, *minimum_columns = columns
    offered = _offered_kinds(has_test_rows, period)
    first: str = "date" if start.cutoff else start.kind
    if first not in offered:
        first = offered[0]
    kind = kind_column.selectbox(
        "Hold out",
        offered,
        index=offered.index(first),
        format_func=KINDS.__getitem__,
        help="Rows that no model sees, on which accuracy is measured.",
    )

    values = start.model_dump() | {"cutoff": None}
    if kind != first:  # Otherwise "auto" stays "auto", and so suits later files too.
        values["kind"] = kind
    if kind == "date" and period:
        values["cutoff"] = _cutoff(size_column, start, period)
    else:
        values["share"] = _share(size_column, start, unused=kind in ("file", "none"))
    values["only_labels"] = labels_column.multiselect(
        "Only labels",
        list(dict.fromkeys([*start.only_labels, *labels])),
        default=start.only_labels,
        placeholder="All items",
        help=Split.model_fields["only_labels"].description,
    )
    for column, (field, label) in zip(minimum_columns, MINIMUMS.items(), strict=True):
        hint = Split.model_fields[field].description
        values[field] = column.number_input(label, min_value=1, value=values[field], help=hint)
    return validated(Split, values)


def _offered_kinds(has_test_rows: bool, period: Period | None) -> list[str]:
    if has_test_rows:
        return ["file"]
    if period:
        return ["last", "date", "random", "none"]
    return ["random", "none"]


def _cutoff(column: DeltaGenerator, start: Split, period: Period) -> datetime:
    first, last = period
    suggested = first + (last - first) * 4 / 5
    if start.cutoff:
        suggested = min(max(start.cutoff.date(), first), last)
    day = column.date_input(
        "From",
        suggested,
        min_value=first,
        max_value=last,
        format="YYYY-MM-DD",
        help="After 00:00 UTC on this day.",
    )
    return datetime.combine(day, time(), UTC)


def _share(column: DeltaGenerator, start: Split, unused: bool) -> float:
    suggested = min(max(round(100 * start.share), 1), 99)
    percent = column.number_input(
        "Share, %", min_value=1, max_value=99, value=suggested, step=5, disabled=unused
    )
    return percent / 100
