"""Backbones against each other."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...engine import Engine
from ...evidence.compare import Row
from ...palette import BACKBONE
from ...ranking.rules import RULES
from .. import theme
from ..theme import Trace, View, faded, literal
from .marks import marker, row_axis
from .tables import RATING_ERRORS, columns


def backbones_view(
    engine: Engine, rows: Sequence[Row], metric: str, caveats: Mapping[str, str], k: int
) -> View:
    """A bar for each backbone's own list, and a mark for each method on it. † marks a caveat."""
    column = columns()[metric]
    known = [row for row in rows if not np.isnan(row.values[metric])]
    best_first = [row for row in known if row.method == "base"]
    best_first.sort(key=lambda row: row.values[metric], reverse=not column.lower_is_better)
    if not best_first:
        return View(f"{column.title} cannot be measured here.")

    places = {row.backbone: place for place, row in enumerate(best_first)}
    # Rating errors belong to the backbone, whatever the method.
    methods = ["base"] if metric in RATING_ERRORS else RULES
    traces = []
    for method in methods:
        if own := [row for row in known if row.method == method]:
            points = {
                "x": [row.values[metric] for row in own],
                "y": [places[row.backbone] for row in own],
                "hovertext": [_hover(engine, row, metric) for row in own],
            }
            traces.append(_look(method) | points)
    labels = []
    for backbone in places:
        dagger = " †" if backbone in caveats else ""
        labels.append(literal(engine.runs[backbone].title, 30) + dagger)
    figure = theme.figure(
        traces,
        130 + 29 * max(len(places), 4),
        xaxis={"title": {"text": column.title}, "tickformat": column.style},
        yaxis=row_axis(labels) | {"showgrid": False},
        uirevision=metric,
    )
    note = " ".join([column.summary, *(f"† {text}" for text in caveats.values())])
    return View(_takeaway(engine, best_first, metric, caveats, k), figure, note=note)


def _look(method: str) -> Trace:
    rule = RULES[method]
    look: Trace = {"name": literal(rule.title), "hoverinfo": "text", "visible": True}
    if rule.kind == "base":
        bar = {"type": "bar", "orientation": "h", "width": 0.62, "textposition": "none"}
        return look | bar | {"marker": {"color": faded(BACKBONE, 0.35)}}
    if rule.kind == "baseline":
        look["visible"] = "legendonly"
    return look | {"type": "scatter", "mode": "markers", "marker": marker(method)}


def _takeaway(
    engine: Engine, best_first: list[Row], metric: str, caveats: Mapping[str, str], k: int
) -> str:
    column = columns()[metric]
    comparable = best_first
    if column.uses_held_out:
        comparable = [row for row in best_first if row.backbone not in caveats] or best_first
    leaders = [
        f"{engine.runs[row.backbone].title} ({row.values[metric]:{column.style}})"
        for row in comparable[:2]
    ]
    superlative = "lowest" if column.lower_is_better else "highest"
    text = f"{leaders[0]} has the {superlative} {column.title}"
    if metric not in RATING_ERRORS:
        text += f" at K = {k}"
    if len(leaders) > 1:
        text += f", then {leaders[1]}"
    return f"{text}."


def _hover(engine: Engine, row: Row, metric: str) -> str:
    title = f"{literal(engine.runs[row.backbone].title)}, {literal(RULES[row.method].title)}"
    lines = [f"<b>{title}</b>", format(row.values[metric], columns()[metric].style)]
    if metric in row.differences:
        lines.append(row.differences[metric].words())
    return "<br>".join(lines)
