"""The exhibits of a paper's experiments."""

from itertools import cycle, groupby
from typing import Any

from ...evidence.compare import STAR
from ...evidence.papers import Results
from ...evidence.significance import LEVEL
from .. import theme
from ..theme import BACKBONE, HISTORY, INK, UNEXPECTED, View, literal
from .tables import plain_table


def exhibit_view(results: Results, exhibit: str) -> View:
    cells = results.cells(exhibit)
    if exhibit.startswith("Table"):
        return View(
            _tally(cells),
            html=plain_table(results.wide(exhibit)),
            note=f"{STAR} {results.conditions}",
        )
    lines = {name: list(own) for name, own in groupby(sorted(cells, key=_series), _series)}
    if exhibit.endswith("by α"):
        return _alpha_view(lines, results.conditions)
    traces, peaks = [], []
    for (name, own), dash in zip(
        lines.items(), cycle(("solid", "dash", "dot", "dashdot", "longdash"))
    ):
        x, y = [float(cell["column"]) for cell in own], [cell["value"] for cell in own]
        line = {
            "color": BACKBONE if name == "Objective" else HISTORY,
            "dash": dash if len(lines) > 2 else "solid",
        }
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": literal(name, 24),
                "x": x,
                "y": y,
                "line": line,
            }
        )
        peaks.append(x[y.index(max(y))])
    up, _, across = exhibit.partition(": ")[2].rpartition(" by ")
    figure = theme.figure(
        traces,
        440,
        xaxis={"title": {"text": across.capitalize()}},
        yaxis={"title": {"text": up.capitalize()}},
        uirevision=exhibit,
    )
    return View(
        f"The peaks lie from {min(peaks):.3g} to {max(peaks):.3g} in {across}.",
        figure,
        note=results.conditions,
    )


def _tally(cells: list[dict[str, Any]]) -> str:
    """The paper's own method has a + in its name."""
    told = []
    for subject, own in (("The paper's method is", True), ("The rest are", False)):
        tested = [
            cell for cell in cells if cell["p"] is not None and ("+" in cell["series"]) == own
        ]
        clear = [cell["change"] > 0 for cell in tested if cell["p"] < LEVEL]
        if tested:
            higher, lower = sum(clear), len(clear) - sum(clear)
            told.append(
                f"{subject} clearly higher in {higher} of {len(tested)} cells, and lower in {lower}."
            )
    return " ".join(told)


def _series(cell: dict[str, Any]) -> str:
    return str(cell["series"])


def _alpha_view(lines: dict[str, list[dict[str, Any]]], conditions: str) -> View:
    """Unexpectedness can start at zero, so each metric has its own axis."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "yaxis": axis,
            "line": {"color": colour},
        }
        | {"x": [cell["column"] for cell in own], "y": [cell["value"] for cell in own]}
        for (name, own), axis, colour in zip(
            lines.items(), ("y", "y2"), (INK, UNEXPECTED), strict=True
        )
    ]
    first, second = lines
    figure = theme.figure(
        traces,
        440,
        xaxis={"title": {"text": "α"}, "type": "category"},
        yaxis={"title": {"text": first}, "rangemode": "tozero"},
        yaxis2={
            "title": {"text": second},
            "overlaying": "y",
            "side": "right",
            "rangemode": "tozero",
        }
        | {"showgrid": False, "zeroline": False, "automargin": True, "tickmode": "auto"},
        uirevision="alpha",
    )
    ends = (f"{name} from {own[0]['shown']} to {own[-1]['shown']}" for name, own in lines.items())
    return View(
        f"Raising α to {lines[first][-1]['column']} takes {' and '.join(ends)}.",
        figure,
        note=conditions,
    )
