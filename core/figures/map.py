"""The catalogue on its 2-D map, with one person's history, closure and candidates."""

import numpy as np

from ..arrays import Array
from ..caching import memoized
from ..closures import CLOSURES, MAX_HISTORY, distances
from ..cohort import Cohort
from ..data.dataset import Dataset
from ..engine import Engine
from ..errors import Unavailable
from ..palette import BACKBONE, HISTORY, UNEXPECTED
from ..settings import Settings
from . import theme
from .lists import valued_list
from .theme import INK, PAPER, Trace, View, count, faded, literal, numbers, shortened

MAX_POINTS = 10_000
NEAREST = 6
LABEL_COLOURS = ("#9a8fd6", "#6fbfb0", "#e096a6", "#b5b867", "#8fc6e0", "#b787b0", "#b59c86")
"""Pale, after Paul Tol's muted scheme, so that they read as background and carry no meaning."""
DISTANCE_SCALE = [[0, "#ffe9b3"], [0.5, UNEXPECTED], [1, "#a63c00"]]


def map_view(
    engine: Engine,
    person: Cohort,
    settings: Settings,
    label: int | None = None,
    item: int | None = None,
    height: int = 620,
) -> View:
    """`label` colours that label alone, and `item` is ringed."""
    xy = coordinates(engine, settings)
    history = person.histories.row(0)
    candidates = person.candidates(settings)
    distance = candidates.distance
    assert distance is not None  # There are no coordinates without an embedder.
    titles = engine.dataset.titles(candidates.items)

    figure = ground(engine, history, settings, label, height)
    figure["data"].append(placed(xy, candidates.items) | _as_candidates(titles, distance))
    if item is not None:
        ring = {"symbol": "circle-open", "size": 22, "color": INK, "line": {"width": 3}}
        style = {"marker": ring, "hoverinfo": "skip", "showlegend": False}
        figure["data"].append(placed(xy, np.array([item])) | style)

    shape = CLOSURES[settings.closure].title.lower()
    takeaway = "This backbone has no candidates for this user."
    if len(distance):
        outside = (distance > 0).mean()
        farthest = shortened(titles[distance.argmax()], 45)
        takeaway = (
            f"By true distance, {outside:.0%} of candidates lie outside the {shape}; "
            f"{farthest} is farthest."
        )

    dimensions = engine.vectors(settings.embedder).shape[1]
    notes = [
        "Items that appeal to the same people sit close together.",
        f"The outline only illustrates the {shape}: "
        f"every distance is measured in all {dimensions} dimensions, not on this map.",
    ]
    if len(xy) > MAX_POINTS:
        notes.append(f"The background is a random {MAX_POINTS:,} of {len(xy):,} items.")
    if len(history) > MAX_HISTORY:
        notes.append(
            f"The closure spans the latest {MAX_HISTORY:,} of this user's {len(history):,} items."
        )
    return View(takeaway, figure, note=" ".join(notes))


def catalogue_view(engine: Engine, settings: Settings, popular: Array, height: int = 500) -> View:
    """The map before there is a history, with the `popular` items brought forward."""
    figure = ground(engine, np.empty(0, int), settings, None, height)
    titles = engine.dataset.titles(popular)
    figure["data"].append(
        {
            **placed(coordinates(engine, settings), popular),
            "name": "Popular",
            "legendrank": 1,
            "text": [f"<b>{literal(title)}</b><br><i>Click to pick it</i>" for title in titles],
            "marker": {"color": INK, "size": 7, "opacity": 0.7},
        }
    )
    figure["layout"]["dragmode"] = "zoom"
    takeaway = (
        "Or click an item on the map. Items that appeal to the same people sit close together."
    )
    return View(takeaway, figure)


def item_view(engine: Engine, person: Cohort, settings: Settings, item: int) -> View:
    """One item's distance, and the history items nearest to it."""
    dataset = engine.dataset
    vectors = engine.vectors(settings.embedder)
    history = person.histories.row(0)

    if item in history:
        where = "in this user's history"
    else:
        pool_of_one = (np.array([0, 1]), np.array([item]))
        distance = distances(settings.closure, vectors, person.histories, *pool_of_one)[0]
        where = _placing(distance)
        others = person.candidates(settings).distance
        if others is not None and len(others):
            where += f", farther than {(others < distance).mean():.0%} of the candidates"

    apart = np.linalg.norm(vectors[history] - vectors[item], axis=1)
    nearest = np.argsort(apart, kind="stable")[:NEAREST]
    gaps = [f"{gap:.2f}" for gap in apart[nearest]]
    html = valued_list("Nearest in the history", dataset.titles(history[nearest]), gaps)

    note = ""
    if labels := dataset.labels_of(item)[:12]:
        note = f"Its labels: {', '.join(labels)}."
    return View(f"{dataset.titles([item])[0]} is {where}.", html=html, note=note)


def region_view(engine: Engine, person: Cohort, items: Array, limit: int = 12) -> View:
    """What is in a lassoed region."""
    dataset = engine.dataset
    label_counts = dataset.labels[items].sum(0)
    shares = [
        f"{label_counts[label] / len(items):.0%} {dataset.facts.label_names[label]}"
        for label in np.argsort(-label_counts, kind="stable")[:2]
        if label_counts[label]
    ]
    contents = count(len(items), "item")
    if shares:
        contents += ", " + " and ".join(shares)
    known = int(np.isin(items, person.histories.items).sum())

    popular = items[np.argsort(-dataset.popularity[items], kind="stable")[:limit]]
    audiences = [count(int(users), "user") for users in dataset.popularity[popular]]
    html = valued_list("Most popular here", dataset.titles(popular), audiences)
    return View(f"This region holds {contents}; this user knows {known:,}.", html=html)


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


def placed(xy: Array, items: Array, digits: int = 3) -> Trace:
    """These items as points. Each one's `customdata` is its index, which a click hands back."""
    return {
        "type": "scattergl",
        "mode": "markers",
        "hoverinfo": "text",
        "x": numbers(xy[items, 0], digits),
        "y": numbers(xy[items, 1], digits),
        "customdata": items.tolist(),
    }


def ground(
    engine: Engine, history: Array, settings: Settings, label: int | None, height: int
) -> theme.Figure:
    """The catalogue, and on it a history with the outline of its closure."""
    xy = coordinates(engine, settings)
    background, annotations = _background(engine, settings.embedder, label)
    traces = list(background)  # A copy, since the background is remembered.
    if len(history):
        spanned = xy[history[-MAX_HISTORY:]].astype(np.float64)
        traces.append(_outline(CLOSURES[settings.closure].outline(spanned)))
    traces.append(placed(xy, history) | _as_history(engine.dataset.titles(history)))
    return theme.figure(
        traces,
        height,
        xaxis={"visible": False},
        yaxis={"visible": False},
        annotations=annotations,
        legend={"itemsizing": "constant"},
        dragmode="lasso",
        uirevision=f"{engine.name} {settings.embedder}",  # The zoom is kept until the map changes.
    )


def _outline(corners: Array) -> Trace:
    closed = np.vstack([corners, corners[0]])
    return {
        "type": "scattergl",
        "mode": "lines",
        "x": numbers(closed[:, 0], 3),
        "y": numbers(closed[:, 1], 3),
        "fill": "toself",
        "fillcolor": faded(HISTORY, 0.06),
        "line": {"color": HISTORY, "width": 1.5},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _as_history(titles: list[str]) -> Trace:
    size = 9 if len(titles) < 400 else 6
    return {
        "name": "History",
        "legendrank": 1,
        "text": [f"<b>{literal(title)}</b><br>In the history" for title in titles],
        "marker": {"color": HISTORY, "size": size, "line": {"color": PAPER, "width": 1}},
    }


def _as_candidates(titles: list[str], distance: Array) -> Trace:
    legend = {"title": {"text": "True distance", "side": "right"}, "thickness": 9, "len": 0.45}
    return {
        "name": "Candidates",
        "legendrank": 2,
        "text": [
            f"<b>{literal(title)}</b><br>Candidate, {_placing(own)}"
            for title, own in zip(titles, distance, strict=True)
        ],
        "marker": {
            "symbol": "diamond",
            "size": 11,
            "color": numbers(distance),
            "colorscale": DISTANCE_SCALE,
            "line": {"color": "#6b4a12", "width": 0.7},
            "colorbar": legend,
        },
    }


def _placing(distance: float) -> str:
    if distance > 0:
        return f"{distance:.2f} outside the closure"
    if distance < 0:
        return f"{-distance:.2f} inside the closure"
    return "inside the closure"


@memoized(4)
def _background(
    engine: Engine, embedder: str, label: int | None
) -> tuple[list[Trace], list[Trace]]:
    """A trace for each coloured label, and annotations that name the labels on the map."""
    dataset = engine.dataset
    xy = engine.coordinates(embedder)
    drawn = np.random.default_rng(0).choice(len(xy), min(len(xy), MAX_POINTS), replace=False)
    items = np.sort(drawn)
    size = 4 if len(items) > 2000 else 7

    # An item takes the last of these labels that it has, which is the rarest. Group 0 has none.
    labels = _telling_labels(dataset) if label is None else [label]
    has_label = dataset.labels[items][:, labels].toarray() > 0
    groups = (has_label * np.arange(1, len(labels) + 1)).max(1, initial=0)

    def trace(members: Array, name: str, colour: str, opacity: float) -> Trace:
        return {
            **placed(xy, members, digits=2),
            "name": name,
            "text": [literal(title) for title in dataset.titles(members)],
            "marker": {"color": colour, "size": size, "opacity": opacity},
        }

    traces = []
    if (groups == 0).any():
        traces.append(trace(items[groups == 0], "Other", BACKBONE, 0.25))
    annotations: list[Trace] = []
    room_for_a_name = np.ptp(xy) / 14
    for place, coloured in enumerate(labels):
        members = items[groups == place + 1]
        if not len(members):
            continue
        name = literal(dataset.facts.label_names[coloured], 22)
        traces.append(trace(members, name, LABEL_COLOURS[place], 0.6))
        x, y = _densest(xy[members])
        if all(np.hypot(x - near["x"], y - near["y"]) > room_for_a_name for near in annotations):
            style = {"showarrow": False, "bgcolor": PAPER, "opacity": 0.8}
            annotations.append({"x": x, "y": y, "text": name, **style})
    return traces, annotations


def _telling_labels(dataset: Dataset) -> list[int]:
    """The commonest. Decades overlap every genre, so labels that start with a digit come last."""
    names = dataset.facts.label_names
    common = sorted(dataset.common_labels[:30], key=lambda label: names[label][0].isdigit())
    return common[: len(LABEL_COLOURS)]


def _densest(points: Array) -> tuple[float, float]:
    """The middle of the fullest cell of a 10 × 10 grid."""
    counts, x_edges, y_edges = np.histogram2d(points[:, 0], points[:, 1], 10)
    column, row = np.unravel_index(counts.argmax(), counts.shape)
    return float(x_edges[column : column + 2].mean()), float(y_edges[row : row + 2].mean())
