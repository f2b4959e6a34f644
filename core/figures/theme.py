"""What every figure shares. The colours that carry a meaning are in `core.palette`."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..palette import AWAY, BACKBONE, HISTORY, LIKED, LOSS, RARE, STRETCH, UNEXPECTED

# The pages swap these two for the colours of the viewer's theme.
INK = "#1f2430"
"""Text, and the re-ranked list."""
PAPER = "#fcfbf8"

GRID = "rgba(128,128,128,0.16)"
TRANSPARENT = "rgba(0,0,0,0)"
FONT = '"Source Sans", "Source Sans Pro", system-ui, sans-serif'

_MEANINGS = {
    "history": HISTORY,
    "stretch": STRETCH,
    "unexpected": UNEXPECTED,
    "liked": LIKED,
    "backbone": BACKBONE,
    "rare": RARE,
    "away": AWAY,
    "loss": LOSS,
}
_VARIABLES = "".join(f"--w-{name}:{colour};" for name, colour in _MEANINGS.items())
_RULES = Path(__file__).with_name("figures.css").read_text(encoding="utf-8")
STYLESHEET = f":root{{{_VARIABLES}}}{_RULES}"

Figure = dict[str, Any]
Trace = dict[str, Any]


@dataclass(frozen=True)
class View:
    """A one-sentence takeaway, then a figure or some HTML, then a note.

    The takeaway and the note are plain text, which whoever shows them escapes.
    """

    takeaway: str = ""
    figure: Figure | None = None
    html: str = ""
    note: str = ""


def figure(traces: list[Trace], height: int = 420, **layout: Any) -> Figure:
    """A figure in the house style. A dictionary in `layout` is merged into its default."""
    axis = {"gridcolor": GRID, "linecolor": GRID, "zeroline": False, "automargin": True}
    merged: dict[str, Any] = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 30, "b": 8},
        "font": {"family": FONT, "size": 13, "color": INK},
        "paper_bgcolor": TRANSPARENT,
        "plot_bgcolor": TRANSPARENT,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": PAPER,
            "bordercolor": BACKBONE,
            "font": {"color": INK},
            "align": "left",
        },
        "modebar": {"bgcolor": TRANSPARENT, "color": BACKBONE, "activecolor": INK},
        "uirevision": "kept",  # While this stays the same, a redrawn figure keeps its zoom.
        "xaxis": axis,
        "yaxis": axis,
    }
    for name, value in layout.items():
        if isinstance(merged.get(name), dict):
            value = {**merged[name], **value}
        merged[name] = value
    return {"data": traces, "layout": merged}


def faded(colour: str, opacity: float) -> str:
    """`colour` is of the form #rrggbb."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def literal(text: str, limit: int = 70) -> str:
    """The analyst's text for a hover, legend or tick, where Plotly would read tags."""
    return escape(shortened(text, limit), quote=False)


def shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[: limit - 1] + "…"


def numbers(values: Array, digits: int = 4) -> list[float]:
    """Rounded, which keeps the JSON of a figure short."""
    return np.round(np.asarray(values, np.float64), digits).tolist()


def count(number: int, noun: str) -> str:
    """Such as `1 item` or `1,200 items`."""
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"
