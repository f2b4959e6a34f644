"""The exhibits of a paper's experiments."""

import numpy as np

from ...evidence.papers.exhibits import STAR, Cell, Exhibit, Results, Series
from ...palette import BACKBONE, HISTORY, UNEXPECTED
from .. import theme
from ..theme import INK, Trace, View, literal
from .tables import plain_table

HEIGHT = 440
SUBPLOT_HEIGHT = 340
NAMED_COLUMNS = 3


def exhibit_view(results: Results, exhibit: Exhibit) -> View:
    cells = results.exhibits[exhibit]
    lines: dict[Series, list[Cell]] = {}
    for cell in cells:
        lines.setdefault(cell.series, []).append(cell)
    if exhibit.kind == "dial":
        return _dial_view(exhibit, lines, results.conditions)
    if exhibit.kind == "distributions":
        return _distributions_view(exhibit, lines, results.conditions)
    proposed = [series.title for series in lines if series.proposed]
    html = plain_table(results.wide(exhibit), highlighted=proposed)
    if exhibit.takeaway:
        return View(exhibit.takeaway, html=html, note=results.conditions)
    return View(_tally(cells), html=html, note=f"{STAR} {results.conditions}")


def _tally(cells: list[Cell]) -> str:
    sentences = []
    for subject, proposed in (("The paper's method is", True), ("The rest are", False)):
        tested = [
            cell
            for cell in cells
            if cell.series.proposed == proposed and not np.isnan(cell.difference.p)
        ]
        better = [cell for cell in tested if cell.gain > 0]
        worse = [cell for cell in tested if cell.gain < 0]
        if tested:
            sentences.append(
                f"{subject} clearly better in {len(better)} of {len(tested)} cells"
                f"{_where(better)}, and worse in {len(worse)}{_where(worse)}."
            )
    return " ".join(sentences)


def _where(cells: list[Cell]) -> str:
    """Their columns in brackets, if these are few enough to name."""
    headings = list(dict.fromkeys(cell.heading for cell in cells))
    if not 1 <= len(headings) <= NAMED_COLUMNS:
        return ""
    return f" ({', '.join(headings)})"


def _distributions_view(exhibit: Exhibit, lines: dict[Series, list[Cell]], conditions: str) -> View:
    """Side by side, on one scale."""
    subplots = list(dict.fromkeys(series.subplot for series in lines))
    # Plotly calls its axes x, x2, x3 and so on.
    suffixes = {
        title: str(number) if number > 1 else "" for number, title in enumerate(subplots, 1)
    }
    traces = [
        _distribution(series, cells) | {"xaxis": f"x{suffixes[series.subplot]}"}
        for series, cells in lines.items()
    ]
    figure = theme.figure(
        traces,
        SUBPLOT_HEIGHT,
        grid={"rows": 1, "columns": len(subplots), "xgap": 0.12},
        xaxis={"title": {"text": exhibit.x_title.capitalize()}, "showgrid": False},
        yaxis={"title": {"text": exhibit.y_title.capitalize()}},
        annotations=[_subplot_title(title, suffix) for title, suffix in suffixes.items()],
        showlegend=False,
        bargap=0.08,
        uirevision=exhibit.title,
    )
    layout = figure["layout"]
    layout |= {f"xaxis{suffix}": layout["xaxis"] for suffix in suffixes.values()}
    return View(exhibit.takeaway, figure, note=conditions)


def _distribution(series: Series, cells: list[Cell]) -> Trace:
    colour = HISTORY if series.proposed else BACKBONE
    trace = {
        "name": literal(series.title, 30),
        "x": [float(cell.column) for cell in cells],
        "y": [float(cell.value) for cell in cells],
        "hovertemplate": "%{y:.3g} at %{x:.2f}<extra></extra>",
    }
    if series.bars:
        return trace | {"type": "bar", "marker": {"color": theme.faded(colour, 0.6)}}
    return trace | {"type": "scatter", "mode": "lines", "line": {"color": colour, "width": 2.5}}


def _subplot_title(title: str, suffix: str) -> dict[str, object]:
    return {
        "text": literal(title, 32),
        "xref": f"x{suffix} domain",
        "x": 0.5,
        "yref": "paper",
        "y": 1,
        "yanchor": "bottom",
        "showarrow": False,
    }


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
