"""The evidence as HTML tables."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from html import escape
from itertools import groupby

import numpy as np

from ...engine import Engine
from ...evaluation.metrics import METRICS, Metric
from ...evidence.compare import Row
from ...evidence.sweep import better_sign
from ...ranking.rules import RULES
from ...settings import Settings
from .marks import size

RATING_ERRORS = {
    "rmse": Metric("RMSE", "Root mean squared error of predicted ratings.", lower_is_better=True),
    "mae": Metric("MAE", "Mean absolute error of predicted ratings.", lower_is_better=True),
}
KEY = (
    "Bold changes are significant: paired test across users, "
    "p < 0.05 after Holm's correction over the table."
)
_CHANGE_STYLES = {1: "w-clear", 0: "", -1: "w-clear w-worse"}


def columns() -> dict[str, Metric]:
    """Everything that a `Row` has a value for."""
    return METRICS | RATING_ERRORS


def table(head: str, body: Iterable[str], scrolls: bool = True) -> str:
    """From cells and rows that are already HTML."""
    frame = "w-scroll" if scrolls else "w-whole"
    inside = f"<thead><tr>{head}</tr></thead><tbody>{''.join(body)}</tbody>"
    return f'<div class="{frame}"><table class="w-table">{inside}</table></div>'


def group_row(html: str, width: int) -> str:
    return f'<tr class="w-group"><th colspan="{width}">{html}</th></tr>'


def plain_table(rows: Sequence[Mapping[str, str]], highlighted: Collection[str] = ()) -> str:
    """From text. The first column names the row."""
    first, *rest = rows[0]
    body = []
    for row in rows:
        cells = "".join(f"<td>{escape(row[name])}</td>" for name in rest)
        style = "w-chosen" if row[first] in highlighted else ""
        body.append(f'<tr class="{style}"><th>{escape(row[first])}</th>{cells}</tr>')
    return table("".join(f"<th>{escape(name)}</th>" for name in rows[0]), body)


def metrics_table(
    engine: Engine, rows: Sequence[Row], chosen: Settings, caveats: Mapping[str, str]
) -> str:
    """Each value with its change from the backbone. The row of `chosen` is highlighted."""
    shown = {
        name: metric
        for name, metric in columns().items()
        if any(not np.isnan(row.values[name]) for row in rows)
    }
    several_backbones = len({row.backbone for row in rows}) > 1
    own_lists_only = all(row.method == "base" for row in rows)
    body = []
    for backbone, own_rows in groupby(rows, lambda row: row.backbone):
        if several_backbones and not own_lists_only:
            heading = escape(engine.runs[backbone].title)
            if backbone in caveats:
                heading += f"<small>{escape(caveats[backbone])}</small>"
            body.append(group_row(heading, len(shown) + 1))
        for row in own_rows:
            rule = RULES[row.method]
            title = engine.runs[backbone].title if own_lists_only else rule.title
            is_chosen = backbone == chosen.backbone and (
                own_lists_only or row.method == chosen.rule
            )
            style = "w-chosen" if is_chosen else ""
            cells = "".join(_cell(row, name, metric) for name, metric in shown.items())
            body.append(f'<tr class="{style}">{_heading(title, rule.summary)}{cells}</tr>')
    head = "".join(_heading(metric.title, metric.summary) for metric in shown.values())
    return table(f"<th>Lists</th>{head}", body)


def _heading(title: str, summary: str) -> str:
    return f'<th title="{escape(summary)}">{escape(title)}</th>'


def _cell(row: Row, name: str, metric: Metric) -> str:
    if np.isnan(row.values[name]):
        return "<td>–</td>"
    value = format(row.values[name], metric.style)
    change = row.differences.get(name)
    if change is None:
        return f"<td>{value}</td>"
    style = _CHANGE_STYLES[change.direction * better_sign(name)]
    hover = change.words()
    if not np.isnan(change.p):
        hover += f", p = {change.p:.2g}"
    return f'<td class="{style}" title="{hover}">{value}<small>{size(change)}</small></td>'
