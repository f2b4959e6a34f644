"""PCM's goal (Zhao & Lee, 2016), on Wundt's stimulus rather than its own: the curve's peak."""

import numpy as np
from scipy import special

from ... import palette
from ...arrays import Array
from ...curiosity.curve import CEILING, FLOOR, Curves
from .. import needs
from ..candidates import Candidates
from ..causes import Move
from ..dials import DECAY, TRADEOFF, DialValues
from . import Signal


def past_peak(candidates: Candidates, dials: DialValues) -> Array:
    """A mask of the candidates that are more surprising than their curve's mode."""
    stimuli = candidates.stimuli(dials[DECAY.name])
    return stimuli.x > candidates.spread(_modes(stimuli.curves))


def _exponents(curves: Curves) -> tuple[Array, Array]:
    """p and q of the density x^p·(1 − x)^q. A curve that is infinite at an end is flat there."""
    return np.maximum(curves.a - 1, 0), np.maximum(curves.b - 1, 0)


def _modes(curves: Curves) -> Array:
    p, q = _exponents(curves)
    modes = np.where(q > 0, p / np.maximum(p + q, FLOOR), 1)
    return np.clip(modes, FLOOR, CEILING)


def _height(candidates: Candidates, dials: DialValues) -> Array:
    """The density at x ÷ the density at the mode; 0 without a surprise."""
    stimuli = candidates.stimuli(dials[DECAY.name])
    p, q = _exponents(stimuli.curves)
    mode = candidates.spread(_modes(stimuli.curves))
    rising = special.xlogy(candidates.spread(p), stimuli.x / mode)
    falling = special.xlogy(candidates.spread(q), (1 - stimuli.x) / (1 - mode))
    return np.nan_to_num(np.exp(rising + falling))


def _reason(move: Move) -> str:
    return "near their most usual level of surprise"


CURVE_HEIGHT = Signal(
    name="curve height",
    colour=palette.BASELINE,
    dial=TRADEOFF,
    values=_height,
    reason=_reason,
    reads=(DECAY,),
    needs=(needs.curve,),
    favours="items about as surprising as their usual choices",
)
