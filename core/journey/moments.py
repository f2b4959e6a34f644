"""How an item looks to a person at one moment: on their curve, and to the backbone."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..curiosity.model import Appetite
from ..data.histories import Histories
from ..engine import Engine
from ..pipeline.processes import elsewhere
from ..pipeline.scoring import fold_in
from ..settings import Settings

YARDSTICK = 20_000
"""Relevance is a rank among at most this many evenly spaced trained items."""


@dataclass(frozen=True)
class Stimuli:
    """Each person's curve, and x (people, items) of the same items; NaN where an item has no surprise."""

    appetite: Appetite
    x: Array

    @classmethod
    def of(cls, engine: Engine, people: Histories, items: Array, settings: Settings) -> "Stimuli":
        curiosity, indptr = engine.curiosity, np.arange(len(people) + 1) * len(items)
        met = curiosity.familiarity.of_candidates(
            people, indptr, np.tile(items, len(people)), settings.familiarity
        )
        x = curiosity.stimulus(met, settings.decay).reshape(len(people), len(items))
        return cls(engine.imagine(people).appetite(settings), x)

    @property
    def in_zone(self) -> Array:
        curves = self.appetite.curves
        return (curves.lower[:, None] <= self.x) & (self.x <= curves.upper[:, None])

    @property
    def too_strange(self) -> Array:
        return self.x > self.appetite.curves.upper[:, None]


def scores(engine: Engine, people: Histories, run: str) -> Array:
    """(people, trained items), by fold-in or by the stand-in."""
    model = engine.built.model(run)
    if engine.serving and model.folds_in and model.scores_with_torch:
        return elsewhere(fold_in, people, engine.built, run)
    return fold_in(people, engine.built, run)


def relevance(row: Array, items: Array) -> Array:
    """The share of trained items that score lower than each of `items`; 0 for an item without a training row."""
    ladder = np.sort(row[:: -(-len(row) // YARDSTICK)])
    return (
        np.searchsorted(ladder, row[np.minimum(items, len(row) - 1)])
        / len(ladder)
        * (items < len(row))
    )
