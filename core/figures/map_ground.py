"""What every map is drawn on: the catalogue, shaded for one person, with its regions named.

The catalogue's dots are one picture, so a browser has few points to draw and needs no WebGL.
"""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import numpy as np

from ..arrays import Array
from ..breadth.regions import best_known
from ..caching import memoized
from ..closures import MAX_HISTORY, distances
from ..cohort import Cohort
from ..engine import Engine
from ..errors import Unavailable
from ..palette import BACKBONE, BASELINE, HISTORY
from ..settings import Settings
from . import theme
from .theme import INK, PAPER, Trace, literal, numbers

MAX_POINTS = 10_000
LIVE_HISTORY = 200
"""So many of the latest items are points. The rest of a history is only in the picture."""
BANDS = (0.03, 0.10, 0.25)
"""The shares of the unseen items, nearest first, that get a shade of their own."""
BAND_OPACITIES = (0.8, 0.5, 0.25)
GRID = 4000
"""The picture's dots lie on a grid of this many steps each way."""
ISLAND_CELLS = 36
"""Islands are looked for in a grid of this many cells each way."""
NAME_PIXELS = np.array([130, 34])
"""The room that a region's name takes."""
NAME_SPACING = np.array([175, 66])
"""Two names are at least this far apart one way or the other, so that the map shows between."""
NAME_REACH = 36
"""A name stays within this many pixels of the middle of its region."""
HALO = ", ".join([f"0 0 3px {PAPER}"] * 4)


@dataclass(frozen=True, eq=False)
class Window:
    """A part of the map, by its lower left and upper right corners."""

    low: Array
    high: Array
    aspect: float = 1.7
    """Its usual width over its height on screen. Only the browser knows the real one."""

    @classmethod
    def around(cls, points: Array) -> "Window":
        padding = np.maximum(0.04 * np.ptp(points, axis=0), 1e-3)
        return cls(points.min(0) - padding, points.max(0) + padding)

    @classmethod
    def bulk(cls, xy: Array, items: Array) -> "Window":
        """The catalogue with these items, but without the far specks that would shrink the rest."""
        return cls.around(np.vstack([np.quantile(xy, [0.01, 0.99], axis=0), xy[items]]))

    def shares(self, points: Array) -> Array:
        """How far across and up each point is, from 0 to 1 within the window."""
        return (points - self.low) / (self.high - self.low)


@dataclass(frozen=True, eq=False)
class Shading:
    """The drawn items that a person has not seen, by their true distance to the closure."""

    seen: Array
    """The history."""
    items: Array
    distance: Array
    edges: Array
    """The distance at which each of `BANDS` ends."""

    @property
    def bands(self) -> Array:
        """For each item an index into `BANDS`, or their number if it is beyond them."""
        return np.searchsorted(self.edges, self.distance)


@memoized(4)
def shading_of(person: Cohort, engine: Engine, embedder: str, closure: str) -> Shading | None:
    """None for someone who has seen nothing, or everything."""
    items = np.setdiff1d(_drawn_items(engine), person.histories.items)
    if not len(items) or not len(person.histories.items):
        return None
    pool = (np.array([0, len(items)]), items)
    distance = distances(closure, engine.vectors(embedder), person.histories, *pool)
    return Shading(person.histories.items, items, distance, np.quantile(distance, BANDS))


def coordinates(engine: Engine, settings: Settings) -> Array:
    """(items, 2), or an error that says how to get a map."""
    if not settings.embedder:
        raise Unavailable(
            "The map needs item embeddings, and this dataset has no embedder. "
            "Add one on the Data page."
        )
    if not engine.manifest.plan.map:
        raise Unavailable("This dataset was built without a map. Add it on the Data page.")
    return engine.coordinates(settings.embedder)


def ground(
    engine: Engine,
    settings: Settings,
    shading: Shading | None,
    height: int,
    window: Window,
    marked: Array,
    label: int | None = None,
) -> theme.Figure:
    """The catalogue, with the items of `label` picked out. Names keep clear of `marked` items."""
    xy = coordinates(engine, settings)
    drawn = _drawn_items(engine)
    whole = Window.around(xy)
    titles = _titles(engine, settings.embedder)
    return theme.figure(
        [titles, _region_names(engine, xy, window, height, xy[marked])],
        height,
        xaxis={"visible": False, "range": [float(window.low[0]), float(window.high[0])]},
        yaxis={"visible": False, "range": [float(window.low[1]), float(window.high[1])]},
        images=[_picture(_layers(engine, whole.shares(xy), drawn, shading, label), whole)],
        legend={"itemsizing": "constant", "itemclick": False, "itemdoubleclick": False},
        uirevision=f"{engine.name} {settings.embedder}",  # The zoom is kept until the map changes.
    )


def placed(xy: Array, items: Array) -> Trace:
    """These items as points. Each one's `customdata` is its index, which a click hands back."""
    return {
        "type": "scatter",
        "mode": "markers",
        "hoverinfo": "text",
        "x": numbers(xy[items, 0], 2),
        "y": numbers(xy[items, 1], 2),
        "customdata": items.tolist(),
    }


def history_trace(engine: Engine, xy: Array, history: Array) -> Trace:
    latest = history[-LIVE_HISTORY:]
    size = 9 if len(history) <= LIVE_HISTORY else 5
    titles = engine.dataset.titles(latest)
    return {
        **placed(xy, latest),
        "name": "History",
        "hovertext": [f"<b>{literal(title)}</b><br>In the history" for title in titles],
        "marker": {"color": HISTORY, "size": size, "line": {"color": INK, "width": size / 9}},
    }


def loop(corners: Array, name: str, colour: str) -> Trace:
    """A closed, dashed line."""
    closed = np.vstack([corners, corners[0]])
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": numbers(closed[:, 0], 3),
        "y": numbers(closed[:, 1], 3),
        "line": {"color": colour, "width": 1.5, "dash": "dash"},
        "hoverinfo": "skip",
    }


@memoized(1)
def _drawn_items(engine: Engine) -> Array:
    n_items = len(engine.dataset.items)
    return np.sort(np.random.default_rng(0).choice(n_items, min(n_items, MAX_POINTS), False))


@memoized(2)
def _titles(engine: Engine, embedder: str) -> Trace:
    """This trace draws nothing. It lets the picture's dots answer a hover or a click."""
    items = _drawn_items(engine)
    return {
        **placed(engine.coordinates(embedder), items),
        "name": "Catalogue",
        "mode": "none",
        "hovertext": [literal(title) for title in engine.dataset.titles(items)],
        "showlegend": False,
    }


# The picture.


def _layers(
    engine: Engine, shares: Array, drawn: Array, shading: Shading | None, label: int | None
) -> list[str]:
    """SVG paths, the lowest first."""
    size = 3 if len(drawn) > 2000 else 6
    if shading is None:
        layers = [_dots(shares[drawn], BACKBONE, 0.4, size)]
    else:
        points = shares[shading.items]
        bands = shading.bands
        layers = [_dots(points[bands == len(BANDS)], BACKBONE, 0.3, size)]
        for band in reversed(range(len(BANDS))):
            layers.append(_dots(_island(points, bands <= band), HISTORY, 0.13, 20))
            layers.append(_dots(points[bands == band], HISTORY, BAND_OPACITIES[band], size))
        layers.append(_dots(shares[shading.seen[-MAX_HISTORY:]], HISTORY, 1, 5))
    if label is not None:
        has_label = engine.dataset.labels[drawn][:, [label]].toarray()[:, 0] > 0
        layers.append(_dots(shares[drawn[has_label]], BASELINE, 0.9, size + 2))
    return layers


def _island(points: Array, is_near: Array) -> Array:
    """The near points in whose cell most points are near. A stray one makes no island."""
    columns, rows = (points * ISLAND_CELLS).astype(int).T
    cells = columns * ISLAND_CELLS + rows
    near = np.bincount(cells, is_near)
    everything = np.bincount(cells)
    return points[is_near & (2 * near >= everything)[cells]]


def _dots(shares: Array, colour: str, opacity: float, pixels: int) -> str:
    """One path of lines without length. Their round ends are dots, which no zoom enlarges."""
    on_grid = (shares * GRID).round().astype(int).tolist()
    moves = "".join(f"M{x},{GRID - y}h0" for x, y in on_grid)
    return (
        f"<path d='{moves}' stroke='{colour}' stroke-opacity='{opacity}' stroke-width='{pixels}' "
        "stroke-linecap='round' vector-effect='non-scaling-stroke'/>"
    )


def _picture(layers: list[str], window: Window) -> dict[str, Any]:
    svg = (
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {GRID} {GRID}' "
        f"preserveAspectRatio='none' fill='none'>{''.join(layers)}</svg>"
    )
    width, height = (window.high - window.low).tolist()
    return {
        "source": "data:image/svg+xml," + quote(svg, safe=",'=/:"),
        "xref": "x",
        "yref": "y",
        "x": float(window.low[0]),
        "y": float(window.high[1]),
        "sizex": width,
        "sizey": height,
        "sizing": "stretch",
        "layer": "below",
    }


# Names.


def _region_names(engine: Engine, xy: Array, window: Window, height: int, covered: Array) -> Trace:
    """As many as have room, those with the most training rows first."""
    pixels = np.array([window.aspect * height, height])
    half_name = NAME_PIXELS / 2
    covered = window.shares(covered) * pixels
    taken = np.empty((0, 2))
    texts = []
    for text, members in _regions(engine):
        points = window.shares(xy[members]) * pixels
        # A name stands on an item of its own region, as near to the middle as there is room.
        gaps = np.linalg.norm(points - np.median(points, axis=0), axis=1)
        spots = points[np.argsort(gaps, kind="stable")[: np.count_nonzero(gaps < NAME_REACH)]]
        is_free = ((spots > half_name) & (spots < pixels - half_name)).all(1)
        is_free &= (np.abs(spots[:, None] - taken) > NAME_SPACING).any(2).all(1)
        is_free &= (np.abs(spots[:, None] - covered) > half_name + 8).any(2).all(1)
        if is_free.any():
            taken = np.vstack([taken, spots[is_free.argmax()]])
            texts.append(text)
    places = window.low + taken / pixels * (window.high - window.low)
    return {
        "type": "scatter",
        "mode": "text",
        "name": "Regions",
        "x": numbers(places[:, 0], 2),
        "y": numbers(places[:, 1], 2),
        "text": texts,
        "textfont": {"size": 12, "color": INK, "shadow": HALO},
        "opacity": 0.8,
        "hoverinfo": "skip",
        "showlegend": False,
    }


@memoized(1)
def _regions(engine: Engine) -> list[tuple[str, Array]]:
    """Each region's name in two short lines, with some of its items."""
    regions = engine.regions
    named = []
    for part, name in enumerate(regions.names):
        members = best_known(engine.dataset, regions.parts, part, 200)
        (title,) = engine.dataset.titles(members[:1])
        labels = name.removesuffix(f"like {title}").removesuffix(": ")
        lines = [f"<b>{literal(labels, 24)}</b>"] if labels else []
        lines.append(f"like {literal(title.partition(' (')[0], 20)}")
        named.append(("<br>".join(lines), members))
    return named
