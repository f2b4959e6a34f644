"""Base scores: what a rule starts from, before its signals are added."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import palette
from ..arrays import Array
from .candidates import Candidates
from .dials import TRADEOFF, Dial, DialValues
from .forecast import log_odds


@dataclass(frozen=True)
class Base:
    name: str
    """Its word in legends."""
    values: Callable[[Candidates, DialValues], Array]
    reads: tuple[Dial, ...] = ()
    colour: str = palette.BACKBONE
    picks: str = "by relevance"
    """It completes "The rule picks items …"."""


def _z_score(candidates: Candidates, dials: DialValues) -> Array:
    return candidates.z_score


def _forecast(candidates: Candidates, dials: DialValues) -> Array:
    return log_odds(candidates)


def _rating(candidates: Candidates, dials: DialValues) -> Array:
    return np.nan_to_num(candidates.scores, nan=-np.inf)


def _traded_score(candidates: Candidates, dials: DialValues) -> Array:
    """(1 − t)·r, r being the score scaled to [0, 1] and t the trade-off."""
    return (1 - dials[TRADEOFF.name]) * candidates.scaled_score


def _nothing(candidates: Candidates, dials: DialValues) -> Array:
    return np.zeros(len(candidates.items))


def _noise(candidates: Candidates, dials: DialValues) -> Array:
    return candidates.noise


Z_SCORE = Base("relevance", _z_score)
FORECAST = Base(
    "forecast", _forecast, colour=palette.HISTORY, picks="by what they are likely to enjoy"
)
RATING = Base("estimated rating", _rating, picks="by estimated rating")
TRADED_SCORE = Base("relevance", _traded_score, reads=(TRADEOFF,))
NOTHING = Base("relevance", _nothing, picks="")
NOISE = Base("chance", _noise, picks="at random")
