"""Not being one of the hits."""

from dataclasses import replace

from ... import palette
from ...arrays import Array
from ..candidates import Candidates
from ..causes import Move
from ..dials import Dial, DialValues
from . import Signal

GAMMA = Dial(
    name="gamma",
    symbol="γ",
    title="γ · rarity",
    help="How much to favour items that are not among the most popular.",
    default=0.5,
    stops=tuple(step / 4 for step in range(13)),
    swept=(0, 0.25, 0.5, 0.75, 1, 1.5),
    colour=palette.RARE,
)


def _outside_head(candidates: Candidates, dials: DialValues) -> Array:
    """1 outside the popular head, 0 inside."""
    return ~candidates.catalogue.head[candidates.items]


def _tail_depth(candidates: Candidates, dials: DialValues) -> Array:
    """m, from near 0 for the greatest hit to 1 for the rarest item."""
    return candidates.catalogue.tail_depth[candidates.items]


def _reason(move: Move) -> str:
    catalogue = move.candidates.catalogue
    fame = "less of a hit" if catalogue.head[move.item] else "not one of the hits"
    return f"{fame} (chosen by {catalogue.popularity[move.item]:,})"


def _objection(move: Move) -> str:
    catalogue = move.candidates.catalogue
    fame = "already a hit" if catalogue.head[move.item] else "better known than others"
    return f"{fame} (chosen by {catalogue.popularity[move.item]:,})"


RARITY = Signal(
    "rarity",
    palette.RARE,
    GAMMA,
    _outside_head,
    _reason,
    objection=_objection,
    favours="less popular items",
)
GRADUAL_RARITY = replace(RARITY, values=_tail_depth)
"""A slope. The cliff at the head's end can put one item just past it into hundreds of lists."""
