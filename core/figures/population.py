"""Every user as a point."""

import numpy as np

from ..arrays import Array
from ..curiosity.curve import Curves
from ..engine import Engine
from ..palette import BACKBONE, HISTORY
from ..settings import Settings
from . import theme
from .theme import INK, Trace, View, count, faded, literal, numbers

WEBGL_FROM = 1500
HOVER = (
    "%{hovertext}<br>Zone centre %{x:.2f}, width %{y:.2f}<br><i>Click to open</i><extra></extra>"
)
X_TITLE = "← conservative          Centre of the Comfort Zone          curious →"
Y_TITLE = "← set in their ways     Width     open to anything →"


def users_view(
    engine: Engine, settings: Settings, user: int | None = None, height: int = 470
) -> View:
    """Zone centre against width, with `user` ringed. A point's `customdata` is its user's index."""
    engine.curiosity.require()
    curves = engine.panel.curves(settings)
    crowded = len(engine.panel.users) > WEBGL_FROM
    points = {"type": "scattergl" if crowded else "scatter", "mode": "markers"}
    size = 6 if crowded else 8

    traces = []
    for name, colour, members in (
        ("Too few items to be sure", BACKBONE, curves.borrowed > 0),
        ("A user", HISTORY, curves.borrowed == 0),
    ):
        if members.any():
            style = {"name": name, "marker": {"color": faded(colour, 0.55), "size": size}}
            traces.append({**points, **style, **_users(engine, curves, members)})
    if user is not None:
        traces.append({**points, **_ring(engine, settings, user)})

    figure = theme.figure(
        traces,
        height,
        xaxis={"title": {"text": X_TITLE}},
        yaxis={"title": {"text": Y_TITLE}},
        uirevision=engine.name,
    )
    low, high = np.quantile(curves.middle, [0.05, 0.95])
    takeaway = "People differ in how much surprise they welcome. Click one to see their curve."
    note = (
        f"Showing {engine.panel_words}. "
        "Surprise runs from 0 (wholly familiar) to 1 (the oddest item there is). "
        f"Nine in ten users have their centre between {low:.2f} and {high:.2f}."
    )
    return View(takeaway, figure, note=note)


def _users(engine: Engine, curves: Curves, members: Array) -> Trace:
    """`members` is a mask of the panel."""
    users = engine.panel.users[members]
    lengths = engine.panel.histories.lengths[members].tolist()
    return {
        "x": numbers(curves.middle[members]),
        "y": numbers(curves.width[members]),
        "customdata": users.tolist(),
        "hovertext": [
            f"<b>User {literal(user_id)}</b><br>{count(length, 'item')}"
            for user_id, length in zip(engine.dataset.user_ids(users), lengths, strict=True)
        ],
        "hovertemplate": HOVER,
    }


def _ring(engine: Engine, settings: Settings, user: int) -> Trace:
    curves = engine.user(user).curves(settings)
    user_id = engine.dataset.user_ids([user])[0]
    return {
        "name": f"User {literal(user_id, 24)}",
        "x": numbers(curves.middle),
        "y": numbers(curves.width),
        "marker": {"symbol": "circle-open", "size": 17, "color": INK, "line": {"width": 2.5}},
        "hoverinfo": "skip",
    }
