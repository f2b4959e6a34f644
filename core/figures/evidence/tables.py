"""The evidence as HTML tables."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import groupby

import numpy as np

from ...evaluation.metrics import METRICS, Metric
from ...evidence.compare import Row
from ...evidence.sweep import gain
from ...pipeline.stages import Run
from ...ranking import RULES
from .marks import size

COLUMNS = METRICS | {
    "rmse": Metric("RMSE", "Root mean squared error of predicted ratings.", lower_is_better=True),
    "mae": Metric("MAE", "Mean absolute error of predicted ratings.", lower_is_better=True),
}
KEY = "Bold changes are significant: paired test across users, p < 0.05 after Holm's correction over the table."


def table(head: str, body: Iterable[str], scrolls: bool = True) -> str:
    """From cells and rows that are already HTML."""
    inside = f"<thead><tr>{head}</tr></thead><tbody>{''.join(body)}</tbody>"
    return f'<div class="w-{"scroll" if scrolls else "whole"}"><table class="w-table">{inside}</table></div>'


def plain_table(rows: Sequence[Mapping[str, str]]) -> str:
    """From text. The first column names the row."""
    first, *rest = rows[0]
    body = (
        f"<tr><th>{escape(row[first])}</th>{''.join(f'<td>{escape(row[name])}</td>' for name in rest)}</tr>"
        for row in rows
    )
    return table("".join(f"<th>{escape(name)}</th>" for name in rows[0]), body)


def measured(rows: Sequence[Row]) -> list[str]:
    """The columns that have a value in some row."""
    return [name for name in COLUMNS if any(not np.isnan(row.values[name]) for row in rows)]


def metrics_table(rows: Sequence[Row], chosen: tuple[str, str], caveats: Mapping[str, str]) -> str:
    """Each value with its change from the backbone. `chosen` is the backbone and method to highlight."""
    names, body = measured(rows), []
    for backbone, own in groupby(rows, lambda row: row.backbone):
        if rows[0].backbone != rows[-1].backbone:
            caveat = f"<small>{escape(caveats[backbone])}</small>" if backbone in caveats else ""
            body.append(
                f'<tr class="w-group"><th colspan="{len(names) + 1}">{escape(Run(backbone).title)}{caveat}</th></tr>'
            )
        for row in own:
            rule, style = RULES[row.method], "w-chosen" * ((backbone, row.method) == chosen)
            cells = "".join(_cell(row, name) for name in names)
            body.append(
                f'<tr class="{style}"><th title="{escape(rule.summary)}">{escape(rule.title)}</th>{cells}</tr>'
            )
    head = "".join(
        f'<th title="{escape(COLUMNS[name].summary)}">{COLUMNS[name].title}</th>' for name in names
    )
    return table(f"<th>Method</th>{head}", body)


def _cell(row: Row, name: str) -> str:
    if np.isnan(row.values[name]):
        return "<td>–</td>"
    value, change = format(row.values[name], COLUMNS[name].style), row.differences.get(name)
    if change is None:
        return f"<td>{value}</td>"
    style = {1: "w-clear", 0: "", -1: "w-clear w-worse"}[change.direction * gain(name)]
    tested = "" if np.isnan(change.p) else f", p = {change.p:.2g}"
    return f'<td class="{style}" title="{change.words()}{tested}">{value}<small>{size(change)}</small></td>'
