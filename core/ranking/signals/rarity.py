"""Not being one of the hits."""

from ... import palette
from ...arrays import Array
from ..candidates import Candidates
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


def _reason(candidates: Candidates, position: int) -> str:
    return "relevant, and not one of the hits"


RARITY = Signal("rarity", palette.RARE, GAMMA, _outside_head, _reason)
