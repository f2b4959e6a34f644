"""Choosing which rows are held out."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time

from streamlit.delta_generator import DeltaGenerator

from core.data.split import Split
from core.errors import validated

from .draft import Form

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
    form: Form,
    columns: Sequence[DeltaGenerator],
    start: Split,
    has_test_rows: bool,
    period: Period | None,
    labels: Sequence[str],
) -> Split:
    """Five widgets, one to a column, that show `start` where the analyst has chosen nothing."""
    labels_column, kind_column, size_column, *minimum_columns = columns
    offered = _offered_kinds(has_test_rows, period)
    first: str = "date" if start.cutoff else start.kind
    if first not in offered:
        first = offered[0]
    kind = form.get("kind", first)
    if kind not in offered:
        kind = first
    form.show(
        kind_column.selectbox,
        "kind",
        kind,
        "Hold out",
        offered,
        format_func=KINDS.__getitem__,
        help="Rows that no model sees, on which accuracy is measured.",
    )

    values = start.model_dump() | {"cutoff": None}
    if kind != first:  # Otherwise "auto" stays "auto", and so suits later files too.
        values["kind"] = kind
    if kind == "date" and period:
        values["cutoff"] = _cutoff(form, size_column, start, period)
    else:
        values["share"] = _share(form, size_column, start, unused=kind in ("file", "none"))
    only_labels = form.get("only_labels", list(start.only_labels))
    values["only_labels"] = form.show(
        labels_column.multiselect,
        "only_labels",
        only_labels,
        "Only labels",
        list(dict.fromkeys([*only_labels, *labels])),
        placeholder="All items",
        help=Split.model_fields["only_labels"].description,
    )
    for column, (field, label) in zip(minimum_columns, MINIMUMS.items(), strict=True):
        hint = Split.model_fields[field].description
        values[field] = form.ask(
            column.number_input, field, values[field], label, min_value=1, help=hint
        )
    return validated(Split, values)


def _offered_kinds(has_test_rows: bool, period: Period | None) -> list[str]:
    if has_test_rows:
        return ["file"]
    if period:
        return ["last", "date", "random", "none"]
    return ["random", "none"]


def _cutoff(form: Form, column: DeltaGenerator, start: Split, period: Period) -> datetime:
    first, last = period
    suggested = first + (last - first) * 4 / 5
    if start.cutoff:
        suggested = start.cutoff.date()
    day = form.show(
        column.date_input,
        "cutoff",
        min(max(form.get("cutoff", suggested), first), last),
        "From",
        min_value=first,
        max_value=last,
        format="YYYY-MM-DD",
        help="After 00:00 UTC on this day.",
    )
    return datetime.combine(day, time(), UTC)


def _share(form: Form, column: DeltaGenerator, start: Split, unused: bool) -> float:
    suggested = min(max(round(100 * start.share), 1), 99)
    percent = form.ask(
        column.number_input, "share", suggested, "Share, %", 1, 99, step=5, disabled=unused
    )
    return percent / 100
