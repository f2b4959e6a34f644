"""The bubble for all users."""

from ...evidence.bubble import Bubble
from ...palette import AWAY, BACKBONE, LIKED
from .. import theme
from ..theme import INK, View, literal


def bubble_view(bubble: Bubble) -> View:
    """By each yardstick: what people went on to like, what they are shown, and the proposal."""
    gaps = [gap for gap in bubble.gaps.values() if gap.difference.users]
    if not gaps:
        return View(bubble.words())
    series = (
        ("What they went on to like", LIKED, [gap.liked for gap in gaps]),
        (f"Shown by {literal(bubble.backbone, 30)}", BACKBONE, [gap.shown for gap in gaps]),
        ("The proposal", AWAY, [gap.proposed for gap in gaps]),
    )
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": [gap.title for gap in gaps],
            "y": shares,
            "marker": {"color": colour, "cornerradius": 3},
            "texttemplate": "%{y:.0%}",
            "textposition": "outside",
            "textfont": {"color": INK, "size": 15},
            "cliponaxis": False,
            "hovertemplate": "%{y:.1%}",
        }
        for name, colour, shares in series
    ]
    tallest = max(max(shares) for _, _, shares in series)
    yaxis = {"visible": False, "range": [0, 1.12 * tallest]}
    figure = theme.figure(traces, 300, yaxis=yaxis, bargap=0.25, bargroupgap=0.06)
    note = (
        f"Mean shares over the {bubble.main.difference.users:,} users with a history and a liked "
        f"held-out item. {bubble.lists_all_home:.0%} of {bubble.backbone}'s lists hold nothing "
        f"that is {bubble.main.words}."
    )
    return View(bubble.words(), figure, note=note)
