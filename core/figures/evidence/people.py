"""Who gains and who loses."""

from collections.abc import Mapping

import numpy as np

from ...arrays import Array
from ...engine import Engine
from ...evaluation.metrics import METRICS
from ...evidence.groups import Effects
from ...evidence.significance import Difference
from ...palette import BACKBONE, HISTORY, LOSS
from .. import theme
from ..population import WEBGL_FROM
from ..theme import GRID, Trace, View, count, faded, literal, numbers
from .marks import Facet, intervals, size

HEIGHT = 470
BINS = 24


def changes_view(engine: Engine, effects: Effects, metric: str) -> View:
    """Each user's change against their history's length, beside the distribution of changes.

    A point's `customdata` is its user's index.
    """
    title = METRICS[metric].title
    changes = effects.changes
    up, same, down = effects.counts()
    if not up + same + down:
        return View(f"{title} cannot be measured here. Choose another metric.")
    reach = float(np.nanmax(np.abs(changes))) or 1
    edges = np.linspace(-reach, reach, BINS + 1)
    traces = [_points(engine, changes, changes == 0, title, BACKBONE) | {"name": "No change"}]
    for name, colour, mask in (("Up", HISTORY, changes > 0), ("Down", LOSS, changes < 0)):
        traces.append(_points(engine, changes, mask, title, colour) | {"name": name})
        traces.append(_histogram(changes[mask], edges, colour))
    figure = theme.figure(
        traces,
        HEIGHT,
        xaxis={
            "title": {"text": "Items in the user's history"},
            "type": "log",
            "dtick": "D2",
            "tickformat": ",d",
            "domain": [0, 0.8],
        },
        xaxis2={
            "title": {"text": "Users"},
            "domain": [0.83, 1],
            "gridcolor": GRID,
            "zeroline": False,
            "nticks": 3,
        },
        yaxis={"title": {"text": f"Change in {title}"}},
        barmode="overlay",
        uirevision=f"{engine.name} {metric}",
    )
    extremes = engine.panel.users[[np.nanargmax(changes), np.nanargmin(changes)]]
    highest, lowest = engine.dataset.user_ids(extremes)
    notes = []
    if up:
        notes.append(f"It rises most for user {highest}.")
    if down:
        notes.append(f"It falls most for user {lowest}.")
    takeaway = f"{title}: up for {count(up, 'user')}, down for {down:,}, and the same for {same:,}."
    return View(takeaway, figure, note=" ".join(notes))


def _points(engine: Engine, changes: Array, mask: Array, title: str, colour: str) -> Trace:
    users = engine.panel.users[mask]
    lengths = engine.panel.histories.lengths[mask]
    hovers = [
        f"<b>User {literal(user_id)}</b><br>{count(length, 'item')}"
        for user_id, length in zip(engine.dataset.user_ids(users), lengths.tolist(), strict=True)
    ]
    template = f"%{{hovertext}}<br>{title} %{{y:+.3f}}<br><i>Click to open</i><extra></extra>"
    return {
        "type": "scattergl" if len(changes) > WEBGL_FROM else "scatter",
        "mode": "markers",
        "x": np.maximum(lengths, 1).tolist(),  # The axis is logarithmic.
        "y": numbers(changes[mask]),
        "customdata": users.tolist(),
        "hovertext": hovers,
        "hovertemplate": template,
        "marker": {"color": faded(colour, 0.6), "size": 7},
    }


def _histogram(changes: Array, edges: Array, colour: str) -> Trace:
    counts, _ = np.histogram(changes, edges)
    return {
        "type": "bar",
        "orientation": "h",
        "xaxis": "x2",
        "showlegend": False,
        "marker": {"color": colour},
        "x": counts.tolist(),
        "y": numbers((edges[1:] + edges[:-1]) / 2),
        "hovertemplate": "%{x} users<extra></extra>",
    }


def groups_view(groups: Mapping[str, Difference], metric: str) -> View:
    if not groups:
        return View()
    clear = {name: found for name, found in groups.items() if found.direction}
    takeaway = "No group changes by more than chance."
    if clear:
        name = max(clear, key=lambda name: abs(clear[name].change))
        takeaway = f"Largest clear change: {theme.shortened(name, 32)}, {size(clear[name])}."
    facet = Facet(f"Change in {METRICS[metric].title}", groups)
    figure = intervals([facet], dict.fromkeys(groups, ""), 90 + 45 * len(groups))
    note = "With 95% intervals. A change is clear if it survives Holm's correction over the groups."
    return View(takeaway, figure, note=note)
