"""Every setting of a sweep as a point."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Array
from ...engine import Engine
from ...evaluation.metrics import METRICS
from ...evidence.sweep import Sweep, better_sign
from ...palette import AWAY, BACKBONE
from ...ranking.rules import RULES
from ...settings import Settings
from .. import theme
from ..theme import INK, Trace, View, literal, numbers
from .marks import marker, signed

HEIGHT = 450
BEYOND_BUDGET = 0.08
"""The chart opens on settings that lose at most this share of accuracy more than the budget."""


@dataclass(frozen=True)
class _Method:
    """A rule on the swept backbone, or a baseline that is a backbone of its own."""

    name: str
    title: str
    kind: str = "baseline"
    n_dials: int = 1


def trade_off_view(
    engine: Engine, swept: Sweep, across: str, up: str, here: tuple[float, float], budget: float
) -> View:
    """`here` is the present setting's (across, up). A point's `customdata` is its sweep index."""
    for name in (up, across):
        if np.isnan(swept.values[name][0]):
            return View(f"{METRICS[name].title} cannot be measured here. Choose another metric.")
    x = swept.values[across]
    y = swept.values[up]
    plain = swept.settings[0]
    methods = [_method(engine, settings, plain) for settings in swept.settings]
    hovers = [literal(_words(engine, settings, plain)) for settings in swept.settings]
    template = (
        f"<b>%{{hovertext}}</b><br>{METRICS[up].title} %{{y:{METRICS[up].style}}}, "
        f"{METRICS[across].title} %{{x:{METRICS[across].style}}}"
        "<br><i>Click to use it</i><extra></extra>"
    )

    def points(name: str, indices: Array, **look: Any) -> Trace:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": literal(name),
            "x": numbers(x[indices], 6),
            "y": numbers(y[indices], 6),
            "customdata": indices.tolist(),
            "hovertext": [hovers[index] for index in indices],
            "hovertemplate": template,
            **look,
        }

    traces = []
    for method in dict.fromkeys(methods[1:]):
        indices = np.flatnonzero([each == method for each in methods])
        # A baseline rule's line follows its dial. Any other runs from the most accurate down.
        if not (method.kind == "baseline" and method.name in RULES):
            indices = indices[np.argsort(-y[indices], kind="stable")]
        traces.append(points(method.title, indices, **_look(method)))
    front = swept.front(up, across)
    traces.append(points("Pareto front", front, mode="lines", line={"color": INK, "width": 2}))
    traces.append(points("Today", np.array([0]), marker=marker("base", 13)))
    traces.append(_ring(*here))
    floor = (1 - budget) * y[0]
    in_sight = y >= floor - BEYOND_BUDGET * y[0]
    figure = theme.figure(
        traces,
        HEIGHT,
        xaxis=_axis(across, np.append(x[in_sight], here[0])),
        yaxis=_axis(up, np.append(y[in_sight], here[1])),
        shapes=[_level(y[0]), _over_budget(floor)],
        legend={"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top"},
        margin={"t": 10},
        uirevision=f"{plain.backbone} {across} {up} {plain.k} {swept.protocol} {budget}",
    )
    note = (
        "Click a point to use it. Double-click to see those that lose much more than the budget. "
        f"{len(x):,} settings, all judged against the zones at λ = {plain.decay:.3g}. "
        "The best of so many looks better than it is: "
        "“Tune for me” reports on users who took no part in the choice."
    )
    return View(_best_buy(swept, across, up, methods, budget), figure, note=note)


def _axis(metric: str, in_sight: Array) -> dict[str, Any]:
    low = float(np.nanmin(in_sight))
    high = float(np.nanmax(in_sight))
    axis: dict[str, Any] = {"title": {"text": METRICS[metric].title}}
    if margin := 0.06 * (high - low):
        axis["range"] = [low - margin, high + margin]
    return axis | {"tickformat": METRICS[metric].style}


def _over_budget(floor: float) -> dict[str, Any]:
    return _level(floor) | {
        "type": "rect",
        "y0": 0,
        "fillcolor": theme.faded(BACKBONE, 0.12),
        "line": {"width": 0},
        "name": "Over budget",
        "showlegend": True,
    }


def _method(engine: Engine, settings: Settings, plain: Settings) -> _Method:
    if settings.backbone == plain.backbone:
        rule = RULES[settings.rule]
        return _Method(settings.rule, rule.title, rule.kind, len(rule.dials))
    run = engine.runs[settings.backbone]
    return _Method(run.backbone, run.model.title)


def _words(engine: Engine, settings: Settings, plain: Settings) -> str:
    if settings.backbone == plain.backbone:
        return settings.words()
    return engine.runs[settings.backbone].title


def _look(method: _Method) -> dict[str, Any]:
    """Settings along one dial make a line; those of several dials, a faint cloud."""
    if method.kind != "baseline" and method.n_dials > 1:
        return {"marker": marker(method.name, 6) | {"opacity": 0.35}}
    mark = marker(method.name, 8) | {"opacity": 0.95}
    return {"marker": mark, "mode": "lines+markers", "line": {"color": mark["color"], "width": 1}}


def _ring(x: float, y: float) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "The proposal",
        "marker": {"symbol": "circle-open", "size": 19, "color": AWAY, "line": {"width": 2.5}},
        "hoverinfo": "skip",
        "x": [x],
        "y": [y],
    }


def _level(y: float) -> dict[str, Any]:
    return {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": y,
        "y1": y,
        "layer": "below",
        "line": {"color": BACKBONE, "width": 1, "dash": "dot"},
    }


def _best_buy(swept: Sweep, across: str, up: str, methods: list[_Method], budget: float) -> str:
    x = swept.values[across]
    y = swept.values[up]
    affordable = y >= (1 - budget) * y[0]
    kinds = np.array([method.kind for method in methods])
    gains = []
    for kind in ("rule", "baseline"):
        front = swept.front(across, up, affordable & (kinds == kind))
        if not len(front):
            continue
        best = front[0]
        if better_sign(across) * (x[best] - x[0]) > 0:
            change = signed(x[best] / x[0] - 1, ".0%") if x[0] else signed(x[best], ".3f")
            gains.append(f"{change} with the best {kind}, {methods[best].title}")
    within = f"Within {100 * budget:g}% of the backbone's {METRICS[up].title}"
    if not gains:
        return f"{within}, no setting improves {METRICS[across].title}."
    return f"{within}, {METRICS[across].title} can change by {', and by '.join(gains)}."
