"""Methods against their backbone, and backbones against each other."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from ...evidence.assessment import Assessment
from ...evidence.compare import Row
from ...pipeline.stages import Run
from ...ranking import RULES
from ...settings import Settings
from .. import theme
from ..theme import BACKBONE, View, faded, literal
from .marks import Panel, intervals, marker, size
from .tables import COLUMNS


def methods_view(
    rows: Sequence[Row], settings: Settings, assessment: Assessment, metric: str
) -> View:
    """One backbone's methods: the change in accuracy, in discoveries and in one more metric."""
    others = {RULES[row.method].title: row for row in rows if row.differences}
    panels = [
        Panel(
            "Accuracy (NDCG)" if name == "ndcg" else COLUMNS[name].title,
            {title: row.differences[name] for title, row in others.items()},
        )
        for name in dict.fromkeys(["ndcg", "discoveries", metric])
    ]
    methods = {title: row.method for title, row in others.items()}
    return View(
        _answer(settings, assessment),
        intervals(panels, methods, 80 + 25 * len(methods), RULES[settings.rule].title),
        note="Change from the backbone's own list, with 95% intervals. Stretch share and unexpectedness show only "
        "that a dial acted. The benefit is discoveries (liked, less popular items) beyond a placebo's.",
    )


def _answer(settings: Settings, assessment: Assessment) -> str:
    rule, cost, found = RULES[settings.rule], assessment.verdict.cost, assessment.against_placebo
    if rule.kind == "base":
        return "This is the backbone's own list. Choose a rule to see what it would gain and cost."
    if np.isnan(cost.low):
        return f"There is no telling whether {rule.title} is better: too little here can be used to measure accuracy."
    accuracy = {1: "a clear rise", 0: "could be chance", -1: "a clear fall"}[cost.direction]
    changed = (
        f"changes accuracy by {size(cost)} ({accuracy})"
        if cost.low or cost.high
        else "leaves accuracy as it is"
    )
    if rule.kind == "control":
        return f"{rule.title} is a control: it {changed} with no theory behind it."
    benefit = {
        1: f"finds more discoveries than a placebo ({size(found)})",
        0: "shows no more discoveries than a placebo",
        -1: f"finds fewer discoveries than a placebo ({size(found)})",
    }[found.direction]
    return f"At these dials, {rule.title} {benefit}, and {changed}."


def backbones_view(rows: Sequence[Row], metric: str, caveats: Mapping[str, str], k: int) -> View:
    """A bar for each backbone's own list, and a mark for each method on it. † marks a caveat."""
    column = COLUMNS[metric]
    known = [row for row in rows if not np.isnan(row.values[metric])]
    bases = sorted(
        (row for row in known if row.method == "base"), key=lambda row: row.values[metric]
    )
    bases = bases if column.lower_is_better else bases[::-1]
    if not bases:
        return View(f"{column.title} cannot be measured here.")
    places = {row.backbone: place for place, row in enumerate(bases)}
    traces = []
    for method, rule in RULES.items():
        own = [
            row
            for row in known
            if row.method == method and (method == "base" or metric in row.differences)
        ]
        look: dict[str, Any] = {"type": "scatter", "mode": "markers", "marker": marker(method)}
        if method == "base":
            look = {
                "type": "bar",
                "orientation": "h",
                "width": 0.62,
                "marker": {"color": faded(BACKBONE, 0.35)},
            }
        if own:
            traces.append(
                look
                | {
                    "name": literal(rule.title),
                    "visible": "legendonly" if rule.kind == "baseline" else True,
                }
                | {
                    "x": [row.values[metric] for row in own],
                    "y": [places[row.backbone] for row in own],
                }
                | {
                    "hovertext": [_hover(row, metric) for row in own],
                    "hoverinfo": "text",
                    "textposition": "none",
                }
            )
    names = [literal(Run(name).title, 30) + " †" * (name in caveats) for name in places]
    figure = theme.figure(
        traces,
        130 + 29 * max(len(bases), 4),
        xaxis={"title": {"text": column.title}, "tickformat": column.style},
        yaxis={
            "tickvals": list(places.values()),
            "ticktext": names,
            "range": [len(bases) - 0.5, -0.5],
            "showgrid": False,
        },
        uirevision=metric,
    )
    comparable = [row for row in bases if not (column.judged and row.backbone in caveats)] or bases
    leaders = [
        f"{Run(row.backbone).title} ({row.values[metric]:{column.style}})" for row in comparable[:2]
    ]
    superlative = "lowest" if column.lower_is_better else "highest"
    at = "" if metric in ("rmse", "mae") else f" at K = {k}"
    takeaway = f"{leaders[0]} has the {superlative} {column.title}{at}" + "".join(
        f", then {x}" for x in leaders[1:]
    )
    return View(
        f"{takeaway}.",
        figure,
        note=" ".join([column.summary, *(f"† {text}" for text in caveats.values())]),
    )


def _hover(row: Row, metric: str) -> str:
    change = f"<br>{row.differences[metric].words()}" if metric in row.differences else ""
    title = f"{literal(Run(row.backbone).title)}, {escape(RULES[row.method].title)}"
    return f"<b>{title}</b><br>{row.values[metric]:{COLUMNS[metric].style}}{change}"
