"""The bubble for all users."""

from ...evidence.bubble import Bubble, Gap
from ...palette import AWAY, BACKBONE, LIKED
from ..theme import View
from .bars import Bar, bars

FINDINGS = {"bubble": "a clear gap", "none": "no gap to speak of", "cannot tell": "cannot tell"}
MILD = 0.5
"""A bubble is mild if the lists hold at least this much of the share that people like."""


def headline(bubble: Bubble) -> str:
    gap = bubble.main
    if gap.finding == "bubble" and gap.shown >= MILD * gap.liked:
        return "Today's lists keep people in a mild bubble"
    if gap.finding == "bubble":
        return "Today's lists keep people in a bubble"
    if gap.finding == "cannot tell":
        return "This data cannot tell if there is a bubble"
    if bubble.gaps["long_tail"].finding == "bubble":
        return "No bubble of taste, but today's lists lean on the hits"
    return "Today's lists make no bubble"


def bubble_view(bubble: Bubble) -> View:
    """By each yardstick: what people went on to like, what they are shown, and the proposal."""
    gaps = [gap for gap in bubble.gaps.values() if gap.difference.users]
    if not gaps:
        return View(bubble.words())
    longest = max(max(gap.liked, gap.shown, gap.proposed) for gap in gaps)
    main, *others = (_yardstick(gap, longest) for gap in gaps)
    html = f'<div class="w-bubble">{main}<div class="w-tiles">{"".join(others)}</div></div>'
    note = (
        f"Mean shares over the {bubble.main.difference.users:,} users with a history and a liked "
        f"held-out item. {bubble.lists_all_home:.0%} of {bubble.backbone}'s lists hold nothing "
        f"that is {bubble.main.words}."
    )
    return View(bubble.words(), html=html, note=note)


def _yardstick(gap: Gap, longest: float) -> str:
    series = (
        ("Went on to like", LIKED, gap.liked),
        ("Shown today", BACKBONE, gap.shown),
        ("The proposal", AWAY, gap.proposed),
    )
    rows = [Bar(label, colour, share, f"{share:.0%}") for label, colour, share in series]
    heading = f"<b>{gap.title}:</b> {FINDINGS[gap.finding]}"
    return f"<div><p>{heading}</p>{bars(rows, longest)}</div>"
