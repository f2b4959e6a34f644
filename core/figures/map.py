"""The catalogue on its 2-D map, with one person's history, closure and candidates."""

from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import Array
from ..closures import CLOSURES, MAX_HISTORY, distances
from ..cohort import Cohort
from ..engine import Engine
from ..errors import Unavailable
from ..settings import Settings
from . import theme
from .lists import valued_list
from .theme import BACKBONE, HISTORY, INK, PAPER, View, count, faded, literal, numbers

MAX_POINTS = 10_000
NEAREST = 6
LABEL_COLOURS = ("#9a8fd6", "#6fbfb0", "#e096a6", "#b5b867", "#8fc6e0", "#b787b0", "#b59c86")
"""Pale, after Paul Tol's muted scheme, so that they read as background and not as the palette's meanings."""
DISTANCE_SCALE = [[0, "#ffe9b3"], [0.5, theme.UNEXPECTED], [1, "#a63c00"]]
_POINTS = {"type": "scattergl", "mode": "markers", "hoverinfo": "text"}


def map_view(
    engine: Engine,
    person: Cohort,
    settings: Settings,
    label: int | None = None,
    item: int | None = None,
    height: int = 620,
) -> View:
    """`label` colours that label alone; `item` is ringed. Each point's `customdata` is its item's index."""
    dataset, xy = engine.dataset, coordinates(engine, settings)
    pools, history = person.pools(settings), person.histories.row(0)
    closure, d = CLOSURES[settings.closure], pools.distance
    assert d is not None
    figure = ground(engine, history, settings, label, height)
    traces = figure["data"]
    traces += [
        {
            **placed(xy, pools.items),
            "name": "Candidates",
            "legendrank": 2,
            "text": [
                f"<b>{literal(title)}</b><br>Candidate, {_placing(distance)}"
                for title, distance in zip(dataset.titles(pools.items), d, strict=True)
            ],
            "marker": {
                "symbol": "diamond",
                "size": 11,
                "color": numbers(d),
                "colorscale": DISTANCE_SCALE,
                "line": {"color": "#6b4a12", "width": 0.7},
                "colorbar": {
                    "title": {"text": "True distance", "side": "right"},
                    "thickness": 9,
                    "len": 0.45,
                },
            },
        },
    ]
    if item is not None:
        ring = {"symbol": "circle-open", "size": 22, "color": INK, "line": {"width": 3}}
        traces.append(
            {
                **placed(xy, np.array([item])),
                "marker": ring,
                "hoverinfo": "skip",
                "showlegend": False,
            }
        )
    shape = closure.title.lower()
    takeaway = "This backbone has no candidates for this user."
    if len(d):
        farthest = theme.shortened(dataset.titles(pools.items[[d.argmax()]])[0], 45)
        takeaway = f"By true distance, {(d > 0).mean():.0%} of candidates lie outside the {shape}; {farthest} is farthest."
    notes = [
        f"Items that appeal to the same people sit close together. The outline only illustrates the {shape}: every "
        f"distance is measured in all {engine.built.vectors(settings.embedder).shape[1]} dimensions, not on this map."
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
    figure = ground(engine, popular[:0], settings, None, height)
    titles = [
        f"<b>{literal(title)}</b><br><i>Click to pick it</i>"
        for title in engine.dataset.titles(popular)
    ]
    marker = {"color": INK, "size": 7, "opacity": 0.7}
    points = placed(coordinates(engine, settings), popular)
    figure["data"].append(
        {**points, "name": "Popular", "legendrank": 1, "text": titles, "marker": marker}
    )
    figure["layout"]["dragmode"] = "zoom"
    return View(
        "Or click an item on the map. Items that appeal to the same people sit close together.",
        figure,
    )


def coordinates(engine: Engine, settings: Settings) -> Array:
    if not settings.embedder:
        raise Unavailable(
            "The map needs item embeddings, and this dataset has no embedder. Add one on the Data page."
        )
    if not engine.built.manifest.plan.map:
        raise Unavailable("This dataset was built without a map. Add it on the Data page.")
    return engine.built.coordinates(settings.embedder)


def placed(xy: Array, items: Array) -> dict[str, Any]:
    return {
        **_POINTS,
        "x": numbers(xy[items, 0], 3),
        "y": numbers(xy[items, 1], 3),
        "customdata": items.tolist(),
    }


def ground(
    engine: Engine, history: Array, settings: Settings, label: int | None, height: int
) -> theme.Figure:
    """The catalogue, and on it a history with the outline of its closure."""
    dataset, xy, closure = engine.dataset, coordinates(engine, settings), CLOSURES[settings.closure]
    catalogue, names = _catalogue(engine, settings.embedder, label)
    traces = list(catalogue)
    if len(history):
        corners = closure.outline(xy[history[-MAX_HISTORY:]].astype(np.float64))
        x, y = (numbers(np.append(column, column[0]), 3) for column in corners.T)
        line = {
            "mode": "lines",
            "line": {"color": HISTORY, "width": 1.5},
            "hoverinfo": "skip",
            "showlegend": False,
        }
        traces.append(
            {
                "type": "scattergl",
                "x": x,
                "y": y,
                "fill": "toself",
                "fillcolor": faded(HISTORY, 0.06),
                **line,
            }
        )
    edge = {"color": PAPER, "width": 1}
    traces += [
        {
            **placed(xy, history),
            "name": "History",
            "legendrank": 1,
            "text": [
                f"<b>{literal(title)}</b><br>In the history" for title in dataset.titles(history)
            ],
            "marker": {"color": HISTORY, "size": 9 if len(history) < 400 else 6, "line": edge},
        },
    ]
    hidden = {"visible": False}
    return theme.figure(
        traces,
        height,
        xaxis=hidden,
        yaxis=hidden,
        annotations=names,
        legend={"itemsizing": "constant"},
        dragmode="lasso",
        uirevision=f"{engine.name} {settings.embedder}",
    )


def item_view(engine: Engine, person: Cohort, settings: Settings, item: int) -> View:
    """One item's distance, and the history items nearest to it."""
    dataset, vectors, history = (
        engine.dataset,
        engine.built.vectors(settings.embedder),
        person.histories.row(0),
    )
    d = distances(settings.closure, vectors, person.histories, np.array([0, 1]), np.array([item]))[
        0
    ]
    pool = person.pools(settings).distance
    apart = np.linalg.norm(vectors[history] - vectors[item], axis=1)
    nearest = np.argsort(apart, kind="stable")[:NEAREST]
    where = "is in this user's history" if item in history else f"is {_placing(d)}"
    if item not in history and pool is not None and len(pool):
        where += f", farther than {(pool < d).mean():.0%} of the candidates"
    rows = valued_list(
        "Nearest in the history",
        dataset.titles(history[nearest]),
        [f"{x:.2f}" for x in apart[nearest]],
    )
    labels = ", ".join(dataset.labels_of(item)[:12])
    return View(
        f"{dataset.titles([item])[0]} {where}.", html=rows, note=labels and f"Its labels: {labels}."
    )


def region_view(engine: Engine, person: Cohort, items: Array, limit: int = 12) -> View:
    """What is in a lassoed region."""
    dataset = engine.dataset
    counts = dataset.labels[items].sum(0)
    top = np.argsort(-counts, kind="stable")[:2]
    mix = " and ".join(
        f"{counts[at] / len(items):.0%} {dataset.facts.label_names[at]}" for at in top if counts[at]
    )
    seen = int(np.isin(items, person.histories.items).sum())
    shown = items[np.argsort(-dataset.popularity[items], kind="stable")[:limit]]
    users = [count(int(n), "user") for n in dataset.popularity[shown]]
    takeaway = f"This region holds {count(len(items), 'item')}{mix and f', {mix}'}; this user knows {seen:,}."
    return View(takeaway, html=valued_list("Most popular here", dataset.titles(shown), users))


def _placing(d: float) -> str:
    return (
        f"{d:.2f} outside the closure"
        if d > 0
        else f"{-d:.2f} inside the closure"
        if d
        else "inside the closure"
    )


@lru_cache(4)
def _catalogue(
    engine: Engine, embedder: str, label: int | None
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """A trace per coloured label, an item taking the rarest that it has; and each label's name where it is densest."""
    dataset, xy = engine.dataset, engine.built.coordinates(embedder)
    items = np.sort(
        np.random.default_rng(0).choice(len(xy), min(len(xy), MAX_POINTS), replace=False)
    )
    # Decades overlap every genre, so labels that start with a digit give way to the others.
    common = sorted(
        dataset.common_labels[:30], key=lambda each: dataset.facts.label_names[each][0].isdigit()
    )
    labels = common[: len(LABEL_COLOURS)] if label is None else [label]
    having = dataset.labels[items][:, labels].toarray() > 0
    group = (having * np.arange(1, len(labels) + 1)).max(1, initial=0)
    titles = np.array([literal(title) for title in dataset.titles(items)], object)
    traces: list[dict[str, Any]] = []
    names: list[dict[str, Any]] = []
    for number, colour in enumerate([BACKBONE, *LABEL_COLOURS[: len(labels)]]):
        own = group == number
        if not own.any():
            continue
        name = literal(dataset.facts.label_names[labels[number - 1]], 22) if number else "Other"
        x, y = xy[items[own]].T
        size = 4 if len(items) > 2000 else 7
        marker = {"color": colour, "size": size, "opacity": 0.6 if number else 0.25}
        points = {
            "x": numbers(x, 2),
            "y": numbers(y, 2),
            "customdata": items[own].tolist(),
            "marker": marker,
        }
        traces.append({**_POINTS, **points, "name": name, "text": titles[own].tolist()})
        if number:
            density, xs, ys = np.histogram2d(x, y, 10)
            i, j = np.unravel_index(density.argmax(), density.shape)
            at = {"x": float(xs[i : i + 2].mean()), "y": float(ys[j : j + 2].mean())}
            if all(
                np.hypot(at["x"] - other["x"], at["y"] - other["y"]) > np.ptp(xy) / 14
                for other in names
            ):
                names.append(
                    {**at, "text": name, "showarrow": False, "bgcolor": PAPER, "opacity": 0.8}
                )
    return traces, names
