"""One palette (after Okabe and Ito) in which a colour keeps its meaning, and what every figure shares."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array

HISTORY = "#2b87c8"
"""The user: their history, curve and closure."""
STRETCH = "#009e73"
"""The Comfort Zone and its stretch band."""
UNEXPECTED = "#e69f00"
"""Distance from the closure."""
LIKED = "#cc6fa8"
"""Held-out items, and those among them that were liked."""
BACKBONE = "#8892a3"
"""The backbone, its candidates and relevance."""
RARE = "#a8743c"
"""Lying outside the popular head."""
LOSS = "#d55e00"
INK = "#1f2430"
"""Text, and the re-ranked list. The pages swap this and `PAPER` for the colours of the viewer's theme."""
PAPER = "#fcfbf8"
GRID = "rgba(128,128,128,0.16)"
FONT = '"Source Sans", "Source Sans Pro", system-ui, sans-serif'

_MEANINGS = {
    "history": HISTORY,
    "stretch": STRETCH,
    "unexpected": UNEXPECTED,
    "liked": LIKED,
    "backbone": BACKBONE,
    "rare": RARE,
    "loss": LOSS,
}
_VARIABLES = "".join(f"--w-{name}:{colour};" for name, colour in _MEANINGS.items())
STYLESHEET = f":root{{{_VARIABLES}}}" + Path(__file__).with_name("figures.css").read_text(
    encoding="utf-8"
)

Figure = dict[str, Any]


@dataclass(frozen=True)
class View:
    """A one-sentence takeaway, then a figure or some HTML, then a note. Takeaway and note are plain text."""

    takeaway: str = ""
    figure: Figure | None = None
    html: str = ""
    note: str = ""


def figure(traces: list[dict[str, Any]], height: int = 420, **layout: Any) -> Figure:
    """A figure in the house style. A dictionary in `layout` is merged into the default of that name."""
    axis = {"gridcolor": GRID, "linecolor": GRID, "zeroline": False, "automargin": True}
    defaults: dict[str, Any] = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 30, "b": 8},
        "font": {"family": FONT, "size": 13, "color": INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": PAPER,
            "bordercolor": BACKBONE,
            "font": {"color": INK},
            "align": "left",
        },
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": BACKBONE, "activecolor": INK},
        "uirevision": "kept",
        "xaxis": axis,
        "yaxis": axis,
    }
    merged = {
        name: {**defaults[name], **value} if isinstance(defaults.get(name), dict) else value
        for name, value in layout.items()
    }
    return {"data": traces, "layout": defaults | merged}


def faded(colour: str, opacity: float) -> str:
    return f"rgba({','.join(str(int(colour[start : start + 2], 16)) for start in (1, 3, 5))},{opacity})"


def literal(text: str, limit: int = 70) -> str:
    """The analyst's text for a hover, legend or tick, where Plotly would read tags."""
    return escape(shortened(text, limit), quote=False)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def numbers(values: Array, digits: int = 4) -> list[float]:
    return np.round(np.asarray(values, np.float64), digits).tolist()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
