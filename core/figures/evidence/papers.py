"""The exhibits of a paper's experiments."""

from itertools import cycle

import numpy as np

from ...evidence.compare import STAR
from ...evidence.papers.exhibits import Cell, Exhibit, Results, Series
from ...palette import BACKBONE, HISTORY, UNEXPECTED
from .. import theme
from ..theme import INK, Trace, View, literal
from .tables import plain_table

DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
HEIGHT = 440


def exhibit_view(results: Results, exhibit: Exhibit) -> View:
    cells = results.exhibits[exhibit]
    if exhibit.kind == "table":
        html = plain_table(results.wide(exhibit))
        return View(_tally(cells), html=html, note=f"{STAR} {results.conditions}")
    lines: dict[Series, list[Cell]] = {}
    for cell in cells:
        lines.setdefault(cell.series, []).append(cell)
    draw = _dial_view if exhibit.kind == "dial" else _distributions_view
    return draw(exhibit, lines, results.conditions)


def _tally(cells: list[Cell]) -> str:
    sentences = []
    for subject, proposed in (("The paper's method is", True), ("The rest are", False)):
        directions = [
            cell.difference.direction
            for cell in cells
            if cell.series.proposed == proposed and not np.isnan(cell.difference.p)
        ]
        if directions:
            sentences.append(
                f"{subject} clearly higher in {directions.count(1)} of {len(directions)} cells, "
                f"and lower in {directions.count(-1)}."
            )
    return " ".join(sentences)


def _distributions_view(exhibit: Exhibit, lines: dict[Series, list[Cell]], conditions: str) -> View:
    traces = []
    peaks = []
    dashes = cycle(DASHES)  # Lines of one colour differ by their dashes.
    for series, cells in lines.items():
        x = [float(cell.column) for cell in cells]
        y = [float(cell.value) for cell in cells]
        line = {"color": BACKBONE, "dash": "solid"}
        if series.proposed:
            line = {"color": HISTORY, "dash": next(dashes)}
        name = literal(series.title, 24)
        traces.append(
            {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": line}
        )
        peaks.append(x[np.argmax(y)])
    figure = theme.figure(
        traces,
        HEIGHT,
        xaxis={"title": {"text": exhibit.x_title.capitalize()}},
        yaxis={"title": {"text": exhibit.y_title.capitalize()}},
        uirevision=exhibit.title,
    )
    takeaway = f"The peaks lie from {min(peaks):.3g} to {max(peaks):.3g} in {exhibit.x_title}."
    return View(takeaway, figure, note=conditions)


def _dial_view(exhibit: Exhibit, lines: dict[Series, list[Cell]], conditions: str) -> View:
    """Two metrics. The second can start at zero, so each has its own axis."""
    first, second = lines

    def trace(series: Series, axis: str, colour: str) -> Trace:
        return {
            "type": "scatter",
            "mode": "lines+markers",
            "name": series.title,
            "yaxis": axis,
            "line": {"color": colour},
            "x": [cell.heading for cell in lines[series]],
            "y": [cell.value for cell in lines[series]],
        }

    figure = theme.figure(
        [trace(first, "y", INK), trace(second, "y2", UNEXPECTED)],
        HEIGHT,
        xaxis={"title": {"text": exhibit.x_title}, "type": "category"},
        yaxis={"title": {"text": first.title}, "rangemode": "tozero"},
        yaxis2={
            "title": {"text": second.title},
            "overlaying": "y",
            "side": "right",
            "rangemode": "tozero",
            "showgrid": False,
            "zeroline": False,
            "automargin": True,
            "tickmode": "auto",
        },
        uirevision=exhibit.title,
    )
    moves = " and ".join(
        f"{series.title} from {cells[0].shown} to {cells[-1].shown}"
        for series, cells in lines.items()
    )
    highest = lines[first][-1].heading
    return View(f"Raising {exhibit.x_title} to {highest} takes {moves}.", figure, note=conditions)
