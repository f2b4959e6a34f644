"""The bubble for all users."""

from ...evidence.bubble import Bubble, Gap
from ...palette import AWAY, BACKBONE, LIKED
from ..theme import View
from .bars import Bar, bars

FINDINGS = {"bubble": "a clear gap", "none": "no gap to speak of", "cannot tell": "cannot tell"}


def bubble_view(bubble: Bubble) -> View:
    """By each yardstick: what people went on to like, what they are shown, and the proposal."""
    gaps = [gap for gap in bubble.gaps.values() if gap.difference.users]
    if not gaps:
        return View(bubble.words())
    main, *others = gaps
    beneath = "".join(_yardstick(gap) for gap in others)
    html = f'<div class="w-bubble">{_yardstick(main)}<div class="w-tiles">{beneath}</div></div>'
    note = (
        f"Mean shares over the {bubble.main.difference.users:,} users with a history and a liked "
        f"held-out item. {bubble.lists_all_home:.0%} of {bubble.backbone}'s lists hold nothing "
        f"that is {bubble.main.words}."
    )
    return View(bubble.words(), html=html, note=note)


def _yardstick(gap: Gap) -> str:
    series = (
        ("Went on to like", LIKED, gap.liked),
        ("Shown today", BACKBONE, gap.shown),
        ("The proposal", AWAY, gap.proposed),
    )
    rows = [Bar(label, colour, share, f"{share:.0%}") for label, colour, share in series]
    # Half the track is the least that is drawn, so that a gap of two points looks small.
    longest = max(0.5, gap.liked, gap.shown, gap.proposed)
    heading = f"<b>{gap.title}:</b> {FINDINGS[gap.finding]}"
    return f"<div><p>{heading}</p>{bars(rows, longest)}</div>"
