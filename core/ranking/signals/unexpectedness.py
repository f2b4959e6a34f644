"""Distance from the closure of the history (Li & Tuzhilin)."""

from dataclasses import replace

import numpy as np

from ... import palette
from ...arrays import Array
from .. import needs
from ..candidates import Candidates
from ..causes import Move
from ..dials import Dial, DialValues
from . import Signal

ALPHA = Dial(
    name="alpha",
    symbol="α",
    title="α · unexpectedness",
    help="How much to favour items that lie far from everything in the user's history.",
    default=0.25,
    stops=(0, 0.01, 0.03, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.75, 1, 1.25, 1.5, 2, 3),
    swept=(0, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 1, 1.25, 1.5),
    colour=palette.UNEXPECTED,
)
RATING_ALPHA = replace(ALPHA, name="rating_alpha", alias="alpha", default=0.03)
"""The paper's α. It is in rating points, so a value of `ALPHA` does not carry over to it."""


def _standardised(candidates: Candidates, dials: DialValues) -> Array:
    """z(d). d is signed, since most candidates can lie inside a sphere."""
    return candidates.z_distance


def _outside(candidates: Candidates, dials: DialValues) -> Array:
    """max(0, d)."""
    if candidates.distance is None:
        return np.zeros(len(candidates.items))
    return np.maximum(candidates.distance, 0)


def _reason(move: Move) -> str:
    nearer = _nearer_share(move)
    return f"farther from their history than {nearer:.0%} of the candidates"


def _objection(move: Move) -> str:
    nearer = _nearer_share(move)
    if nearer > 0.5:
        return "others are even farther from their history"
    return f"among the {max(nearer, 0.01):.0%} of candidates nearest to their history"


def _nearer_share(move: Move) -> float:
    candidates = move.candidates
    pool = candidates.z_distance[
        candidates.indptr[move.person] : candidates.indptr[move.person + 1]
    ]
    return float((pool < candidates.z_distance[move.position]).mean())


def _columns(candidates: Candidates, dials: DialValues) -> dict[str, Array]:
    distance = candidates.distance
    if distance is None:
        distance = np.full(len(candidates.items), np.nan)
    return {"distance": distance, "unexpectedness": np.maximum(distance, 0)}


UNEXPECTEDNESS = Signal(
    name="unexpectedness",
    colour=palette.UNEXPECTED,
    dial=ALPHA,
    values=_standardised,
    reason=_reason,
    needs=(needs.vectors,),
    columns=_columns,
    objection=_objection,
    favours="items unlike all that they have chosen",
)
PUBLISHED_UNEXPECTEDNESS = replace(UNEXPECTEDNESS, dial=RATING_ALPHA, values=_outside)
