"""What the evidence figures share: how each method is drawn, and panels of intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...evidence.significance import Difference
from ...ranking import RULES
from .. import theme
from ..theme import BACKBONE, GRID, INK, LOSS, STRETCH, UNEXPECTED, Figure, literal

BASELINE = "#8b6fd6"
"""Other people's methods."""
_COLOURS = {
    "base": BACKBONE,
    "control": BACKBONE,
    "baseline": BASELINE,
    "fu-niu": STRETCH,
    "li-tuzhilin": UNEXPECTED,
}
_SYMBOLS = {
    "base": "square",
    "blend": "circle-open",
    "fu-niu": "diamond",
    "li-tuzhilin": "diamond",
    "placebo": "cross",
    "shuffle": "x",
    "dpp": "triangle-up",
    "mmr": "triangle-down",
    "hom-lin": "pentagon",
    "pcm": "hourglass",
    "spr": "star",
    "auralist": "bowtie",
}


def marker(method: str, size: int = 9) -> dict[str, Any]:
    """For a rule, or for a baseline that is a backbone."""
    kind = RULES[method].kind if method in RULES else "baseline"
    colour = _COLOURS.get(method) or _COLOURS.get(kind, INK)
    return {"color": colour, "symbol": _SYMBOLS.get(method, "circle"), "size": size}


def signed(value: float, style: str = ".1%") -> str:
    return format(value, f"+{style}").replace("-", "−")


def listed(words: Sequence[str]) -> str:
    """a, b and c."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def size(difference: Difference) -> str:
    """The change alone: relative, unless the baseline is zero."""
    return (
        signed(difference.change, ".3f")
        if np.isnan(difference.relative)
        else signed(difference.relative)
    )


@dataclass(frozen=True)
class Panel:
    """Differences by row name. `limit` draws a dashed line at that relative change."""

    title: str
    differences: Mapping[str, Difference]
    limit: float | None = None


def intervals(
    panels: Sequence[Panel], rows: Mapping[str, str], height: int, chosen: str = ""
) -> Figure:
    """Panels side by side, with a point and a 95% interval on each row. `rows` maps names to methods or ''.

    A panel is in percent of the baseline, unless some baseline may be zero.
    """
    traces, shapes, axes, width = [], [], {}, 1 / len(panels)
    for number, panel in enumerate(panels, 1):
        suffix = str(number) if number > 1 else ""
        known = {
            name: found for name, found in panel.differences.items() if not np.isnan(found.change)
        }
        relative = not any(np.isnan(found.relative_low) for found in known.values())
        for place, (name, method) in enumerate(rows.items()):
            if name in known:
                traces.append(
                    _interval(
                        name, known[name], relative, marker(method or "shortlist"), place, suffix
                    )
                )
        upright = {
            "type": "line",
            "xref": f"x{suffix}",
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "layer": "below",
        }
        shapes.append({**upright, "x0": 0, "x1": 0, "line": {"color": BACKBONE, "width": 1.5}})
        if panel.limit is not None and relative:
            line = {"color": LOSS, "width": 1.5, "dash": "dash"}
            shapes.append({**upright, "x0": panel.limit, "x1": panel.limit, "line": line})
        axes[f"xaxis{suffix}"] = {
            "domain": [(number - 1) * width + 0.02, number * width - 0.02],
            "title": {"text": panel.title + ("" if known else ": not measurable"), "standoff": 6},
            "tickformat": ".1~%" if relative else ".3~f",
            "showticklabels": bool(known),
            "nticks": 6,
            "gridcolor": GRID,
            "zeroline": False,
            "automargin": True,
        }
    labels = [
        f"<b>{literal(name, 32)}</b>" if name == chosen else literal(name, 32) for name in rows
    ]
    ticks = {
        "tickvals": list(range(len(rows))),
        "ticktext": labels,
        "range": [len(rows) - 0.5, -0.5],
    }
    return theme.figure(
        traces,
        height,
        yaxis=ticks,
        shapes=shapes,
        showlegend=False,
        margin={"t": 10},
        uirevision=None,
        **axes,
    )


def _interval(
    name: str, found: Difference, relative: bool, mark: dict[str, Any], place: int, axis: str
) -> Figure:
    at, low, high = (
        (found.relative, found.relative_low, found.relative_high)
        if relative
        else (found.change, found.low, found.high)
    )
    bar = {
        "array": [high - at],
        "arrayminus": [at - low],
        "symmetric": False,
        "width": 0,
        "color": mark["color"],
    }
    return {
        "type": "scatter",
        "mode": "markers",
        "name": literal(name),
        "x": [at],
        "y": [place],
        "xaxis": f"x{axis}",
        "marker": mark,
        "error_x": bar,
        "hovertext": [
            f"<b>{literal(name)}</b><br>{found.words()}<br>{theme.count(found.users, 'user')}"
        ],
        "hoverinfo": "text",
    }
