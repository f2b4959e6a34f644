"""Every user as a point."""

import numpy as np

from ..engine import Engine
from ..settings import Settings
from . import theme
from .theme import BACKBONE, HISTORY, INK, View, count, faded, literal, numbers

WEBGL_FROM = 1500


def users_view(
    engine: Engine, settings: Settings, user: int | None = None, height: int = 470
) -> View:
    """Zone centre against width. Each point's `customdata` is its user's index."""
    engine.curiosity.require()
    panel, dataset = engine.panel, engine.dataset
    curves = panel.appetite(settings).curves
    kind = {"type": "scattergl" if len(panel.users) > WEBGL_FROM else "scatter", "mode": "markers"}
    hover = "%{hovertext}<br>Zone centre %{x:.2f}, width %{y:.2f}<br><i>Click to open</i><extra></extra>"
    traces: list[theme.Figure] = []
    for name, colour, mask in (
        ("A user", HISTORY, curves.borrowed == 0),
        ("Too few items to be sure", BACKBONE, curves.borrowed > 0),
    ):
        if mask.any():
            users = panel.users[mask]
            people = zip(
                dataset.user_ids(users), panel.histories.lengths[mask].tolist(), strict=True
            )
            traces.insert(
                0,
                {
                    **kind,
                    "name": name,
                    "x": numbers(curves.middle[mask]),
                    "y": numbers(curves.width[mask]),
                    "customdata": users.tolist(),
                    "hovertext": [
                        f"<b>User {literal(id_)}</b><br>{count(n, 'item')}" for id_, n in people
                    ],
                    "hovertemplate": hover,
                    "marker": {
                        "color": faded(colour, 0.55),
                        "size": 8 if len(panel.users) <= WEBGL_FROM else 6,
                    },
                },
            )
    if user is not None:
        own = engine.user(user).appetite(settings).curves
        ring = {"symbol": "circle-open", "size": 17, "color": INK, "line": {"width": 2.5}}
        name = f"User {literal(dataset.user_ids([user])[0], 24)}"
        at = {"x": numbers(own.middle), "y": numbers(own.width)}
        traces.append({**kind, **at, "name": name, "marker": ring, "hoverinfo": "skip"})
    low, high = np.quantile(curves.middle, [0.05, 0.95])
    figure = theme.figure(
        traces,
        height,
        xaxis={
            "title": {
                "text": "← conservative          Centre of the Comfort Zone          curious →"
            }
        },
        yaxis={"title": {"text": "← set in their ways     Width     open to anything →"}},
        uirevision=engine.name,
    )
    return View(
        f"Nine in ten users are most at home at a surprise of {low:.2f} to {high:.2f}. Click one to see their curve.",
        figure,
        note=f"Showing {engine.panel_words}. Surprise runs from 0 (wholly familiar) to 1 (the oddest item there is).",
    )
