"""Fit to the stretch band, the upper half of the Comfort Zone (Fu & Niu)."""

from dataclasses import replace

from ... import palette
from ...arrays import Array
from .. import needs
from ..candidates import Candidates
from ..causes import Move
from ..dials import DECAY, Dial, DialValues
from . import Signal

THETA = Dial(
    name="theta",
    symbol="θ",
    title="θ · stretch",
    help="How much to favour items in the stretch band: more surprising than usual, "
    "yet still comfortable.",
    default=1.0,
    stops=(0, 0.1, *(step / 4 for step in range(1, 17))),
    swept=(0, 0.5, 1, 2),
    colour=palette.STRETCH,
)


def _zone_fit(candidates: Candidates, dials: DialValues) -> Array:
    """C, which rises from ½ at the middle of the zone to 1 at its upper bound, and is 0 outside."""
    return candidates.stimuli(dials[DECAY.name]).zone_fit


def _reason(move: Move) -> str:
    first, second = move.candidates.catalogue.peak_pair(move.item)
    return f"a little bolder than their habit, in mixing “{first}” and “{second}”"


def _objection(move: Move) -> str:
    return "others stretch them more, within their comfort"


def _columns(candidates: Candidates, dials: DialValues) -> dict[str, Array]:
    stimuli = candidates.stimuli(dials[DECAY.name])
    return {
        "surprise": candidates.surprise_and_familiarity.surprise,
        "familiarity": candidates.surprise_and_familiarity.familiarity,
        "stimulus": stimuli.x,
        "in_stretch_band": stimuli.zone_fit > 0,
    }


STRETCH = Signal(
    name="stretch",
    colour=palette.STRETCH,
    dial=THETA,
    values=_zone_fit,
    reason=_reason,
    reads=(DECAY,),
    needs=(needs.curve,),
    columns=_columns,
    objection=_objection,
    favours="surprises that are within their comfort",
)
PUBLISHED_STRETCH = replace(STRETCH, dial=None)
"""The paper ranks by C alone, so it has nothing to weigh C against."""
