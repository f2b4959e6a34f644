"""Who gains and who loses."""

from collections.abc import Mapping

import numpy as np

from ...engine import Engine
from ...evaluation.metrics import METRICS
from ...evidence.groups import Effects
from ...evidence.significance import Difference
from .. import theme
from ..population import WEBGL_FROM
from ..theme import BACKBONE, GRID, HISTORY, LOSS, View, count, faded, literal, numbers
from .marks import Panel, intervals, size

HEIGHT = 470


def changes_view(engine: Engine, effects: Effects, metric: str) -> View:
    """Each user's change against history length, beside their distribution. `customdata` is the user's index."""
    title, changes, lengths = METRICS[metric].title, effects.changes, engine.panel.histories.lengths
    up, same, down = effects.counts()
    if not up + same + down:
        return View(f"{title} cannot be measured here. Choose another metric.")
    hover = f"%{{hovertext}}<br>{title} %{{y:+.3f}}<br><i>Click to open</i><extra></extra>"
    reach = float(np.nanmax(np.abs(changes))) or 1
    edges, traces = np.linspace(-reach, reach, 25), []
    kinds = (
        ("No change", BACKBONE, changes == 0),
        ("Up", HISTORY, changes > 0),
        ("Down", LOSS, changes < 0),
    )
    for name, colour, mask in kinds:
        users = engine.built.panel[mask]
        people = zip(engine.dataset.user_ids(users), lengths[mask].tolist(), strict=True)
        traces.append(
            {
                "type": "scattergl" if len(changes) > WEBGL_FROM else "scatter",
                "mode": "markers",
                "name": name,
            }
            | {
                "x": np.maximum(lengths[mask], 1).tolist(),
                "y": numbers(changes[mask]),
                "customdata": users.tolist(),
            }
            | {
                "hovertext": [
                    f"<b>User {literal(id_)}</b><br>{count(n, 'item')}" for id_, n in people
                ]
            }
            | {"hovertemplate": hover, "marker": {"color": faded(colour, 0.6), "size": 7}}
        )
        if name != "No change":
            traces.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "xaxis": "x2",
                    "showlegend": False,
                    "marker": {"color": colour},
                }
                | {
                    "x": np.histogram(changes[mask], edges)[0].tolist(),
                    "y": numbers((edges[1:] + edges[:-1]) / 2),
                }
                | {"hovertemplate": "%{x} users<extra></extra>"}
            )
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
    extremes = engine.dataset.user_ids(
        engine.built.panel[[np.nanargmax(changes), np.nanargmin(changes)]]
    )
    ends = zip(("rises", "falls"), extremes, (up, down), strict=True)
    return View(
        f"{title}: up for {count(up, 'user')}, down for {down:,}, and the same for {same:,}.",
        figure,
        note=" ".join(f"It {verb} most for user {user}." for verb, user, some in ends if some),
    )


def groups_view(groups: Mapping[str, Difference], metric: str) -> View:
    if not groups:
        return View()
    clear = {name: found for name, found in groups.items() if found.direction}
    takeaway = "No group changes by more than chance."
    if clear:
        name = max(clear, key=lambda name: abs(clear[name].change))
        takeaway = f"Largest clear change: {theme.shortened(name, 32)}, {size(clear[name])}."
    panel = Panel(f"Change in {METRICS[metric].title}", groups)
    note = "With 95% intervals. A change is clear if it survives Holm's correction over the groups."
    return View(
        takeaway, intervals([panel], dict.fromkeys(groups, ""), 90 + 45 * len(groups)), note=note
    )
