"""What the evidence figures share: how each method is drawn, and facets of intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...evidence.significance import Difference
from ...palette import BACKBONE, BASELINE, LOSS
from ...ranking.rules import RULES
from .. import theme
from ..theme import GRID, INK, Figure, Trace, literal

_SYMBOLS = {
    "base": "square",
    "blend": "circle-open",
    "shortlist": "square-open",
    "fu-niu": "diamond",
    "li-tuzhilin": "diamond",
    "placebo": "cross",
    "shuffle": "x",
    "dpp": "triangle-up",
    "mmr": "triangle-down",
    "calibrated": "triangle-left",
    "reserved-slot": "triangle-right",
    "hom-lin": "pentagon",
    "pcm": "hourglass",
    "spr": "star",
    "auralist": "bowtie",
}
"""Any other method is a circle."""
FACET_GAP = 0.02


def marker(method: str, size: int = 9) -> dict[str, Any]:
    """For a rule, for a baseline that is a backbone, or with '' for no method in particular."""
    return {"color": _colour(method), "symbol": _SYMBOLS.get(method, "circle"), "size": size}


def _colour(method: str) -> str:
    if not method:
        return INK
    rule = RULES.get(method)
    if rule is None or rule.kind == "baseline":
        return BASELINE
    if rule.kind != "rule":
        return BACKBONE
    if len(rule.signals) == 1:
        return rule.signals[0].colour
    return INK


def signed(value: float, style: str = ".1%") -> str:
    return format(value, f"+{style}").replace("-", "−")


def listed(words: Sequence[str]) -> str:
    """a, b and c."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def size(difference: Difference) -> str:
    """The change alone: relative, unless the baseline is zero."""
    if np.isnan(difference.relative):
        return signed(difference.change, ".3f")
    return signed(difference.relative)


@dataclass(frozen=True)
class Facet:
    """One of the charts that `intervals` puts side by side."""

    title: str
    differences: Mapping[str, Difference]
    """By the name of the row."""
    limit: float | None = None
    """Draws a dashed line at this relative change."""


def intervals(
    facets: Sequence[Facet], rows: Mapping[str, str], height: int, chosen: str = ""
) -> Figure:
    """A point and a 95% interval on each row of each facet. `rows` maps names to methods or ''.

    A facet is in percent of the baseline, unless some baseline may be zero.
    """
    traces = []
    shapes = []
    axes: dict[str, Any] = {}
    width = 1 / len(facets)
    for index, facet in enumerate(facets):
        number = str(index + 1) if index else ""  # Plotly's axes are x, x2, x3.
        axis = f"x{number}"
        known = {
            name: found for name, found in facet.differences.items() if not np.isnan(found.change)
        }
        relative = not any(np.isnan(found.relative_low) for found in known.values())
        for place, (name, method) in enumerate(rows.items()):
            if name in known:
                trace = _interval(name, known[name], relative, marker(method))
                traces.append(trace | {"y": [place], "xaxis": axis})
        shapes.append(_upright(axis, 0, color=BACKBONE))
        if facet.limit is not None and relative:
            shapes.append(_upright(axis, facet.limit, color=LOSS, dash="dash"))
        title = facet.title if known else f"{facet.title}: not measurable"
        axes[f"xaxis{number}"] = {
            "domain": [index * width + FACET_GAP, (index + 1) * width - FACET_GAP],
            "title": {"text": title, "standoff": 6},
            "tickformat": ".1~%" if relative else ".3~f",
            "showticklabels": bool(known),
            "nticks": 6 if len(facets) < 4 else 4,
            "gridcolor": GRID,
            "zeroline": False,
            "automargin": True,
        }
    labels = {name: literal(name, 32) for name in rows}
    if chosen in labels:
        labels[chosen] = f"<b>{labels[chosen]}</b>"
    return theme.figure(
        traces,
        height,
        yaxis=row_axis(list(labels.values())),
        shapes=shapes,
        showlegend=False,
        margin={"t": 10},
        uirevision=None,
        **axes,
    )


def row_axis(labels: Sequence[str]) -> dict[str, Any]:
    """A y axis with these labels at 0, 1, 2 and so on, from the top."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": list(labels),
        "range": [len(labels) - 0.5, -0.5],
    }


def _upright(axis: str, x: float, **line: str) -> dict[str, Any]:
    return {
        "type": "line",
        "xref": axis,
        "x0": x,
        "x1": x,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "line": {"width": 1.5, **line},
    }


def _interval(name: str, found: Difference, relative: bool, mark: dict[str, Any]) -> Trace:
    x = found.change
    low = found.low
    high = found.high
    if relative:
        x = found.relative
        low = found.relative_low
        high = found.relative_high
    hover = f"<b>{literal(name)}</b><br>{found.words()}<br>{theme.count(found.users, 'user')}"
    return {
        "type": "scatter",
        "mode": "markers",
        "name": literal(name),
        "x": [x],
        "marker": mark,
        "error_x": {
            "array": [high - x],
            "arrayminus": [x - low],
            "symmetric": False,
            "width": 0,
            "color": mark["color"],
        },
        "hovertext": [hover],
        "hoverinfo": "text",
    }
