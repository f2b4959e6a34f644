"""How items look to a person: where they fall on the curve, and how the backbone rates them."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..curiosity.curve import Curves
from ..data.histories import Histories
from ..engine import Engine
from ..settings import Settings

MOST_COMPARED = 20_000
"""Relevance is a rank among at most this many evenly spaced trained items."""


@dataclass(frozen=True)
class Appraisal:
    """The same items, placed on each of some people's curves."""

    curves: Curves
    x: Array
    """(people, items): the stimulus; NaN where an item has no surprise."""

    @property
    def in_zone(self) -> Array:
        return (self.curves.lower[:, None] <= self.x) & (self.x <= self.curves.upper[:, None])

    @property
    def too_strange(self) -> Array:
        return self.x > self.curves.upper[:, None]


def appraise(engine: Engine, people: Histories, items: Array, settings: Settings) -> Appraisal:
    fitter = engine.imagine(people).curve_fitter(settings.familiarity)
    indptr = np.arange(len(people) + 1) * len(items)
    as_candidates = fitter.other_items(indptr, np.tile(items, len(people)))
    x = engine.curiosity.stimulus(as_candidates, settings.decay)
    return Appraisal(fitter.curves(settings.decay), x.reshape(len(people), len(items)))


def relevance(scores: Array, items: Array) -> Array:
    """For each of `items`, the share of trained items that score lower; 0 if it is untrained.

    `scores` are one person's, for every trained item. Untrained items have the higher indices.
    """
    stride = math.ceil(len(scores) / MOST_COMPARED)
    compared = np.sort(scores[::stride])
    trained = items < len(scores)
    shares = np.zeros(len(items))
    shares[trained] = np.searchsorted(compared, scores[items[trained]]) / len(compared)
    return shares
