"""Leading a user, step by step, to an item that is still too alien. A simulation: every step is taken and liked."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..closures import distances
from ..data.dataset import Dataset
from ..data.histories import Histories
from ..engine import Engine
from ..errors import Unavailable, WundtError
from ..settings import Settings
from .editing import edited, prefixes
from .moments import Stimuli, relevance, scores
from .planner import plan


@dataclass(frozen=True, eq=False)
class Journey:
    """Step s is judged by person s of `before`: the user once they have taken the steps before it.

    Per step: `items`, `jumps` (distance outside the closure), `remaining` (the target's) and `relevance`.
    """

    dataset: Dataset
    before: Histories
    items: Array
    stimuli: Stimuli
    jumps: Array
    remaining: Array
    relevance: Array

    @property
    def in_zone(self) -> Array:
        return self.stimuli.in_zone.diagonal()

    @property
    def has_zone(self) -> bool:
        return not np.isnan(self.stimuli.appetite.curves.a[0])

    def steps(self) -> list[dict[str, Any]]:
        curves = self.stimuli.appetite.curves
        columns = {
            "step": range(1, len(self.items) + 1),
            "item": self.dataset.item_ids(self.items),
            "title": self.dataset.titles(self.items),
            "stimulus": self.stimuli.x.diagonal().tolist(),
            "lower": curves.lower.tolist(),
            "upper": curves.upper.tolist(),
            "in_zone": [inside if self.has_zone else None for inside in self.in_zone.tolist()],
            "jump": self.jumps.tolist(),
            "target_distance": self.remaining.tolist(),
            "relevance": self.relevance.tolist(),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def find_journey(engine: Engine, user: int, target: int, settings: Settings) -> Journey:
    history = engine.dataset.train.row(user)
    require_embedder(settings)
    if not len(history):
        raise Unavailable("This user has no training history, so a journey has nowhere to start.")
    if target in history:
        raise WundtError(
            f"{engine.dataset.titles(np.array([target]))[0]!r} is already in this user's history."
        )
    return travel(engine, user, plan(engine, user, target, settings), settings)


def require_embedder(settings: Settings) -> None:
    if not settings.embedder:
        raise Unavailable(
            "A journey needs item embeddings, and this dataset has no embedder. Add one, such as hine."
        )


def travel(engine: Engine, user: int, steps: list[int], settings: Settings) -> Journey:
    """Measure any sequence of distinct unseen items, exactly, with the curve and closure updated after each."""
    items, whole = np.array(steps), edited(engine.dataset, user, steps)
    before = prefixes(whole, np.arange(len(whole.items) - len(steps), len(whole.items)))
    pairs = np.column_stack([items, np.full(len(items), items[-1])]).ravel()
    vectors = engine.built.vectors(settings.embedder)
    d = np.maximum(
        distances(settings.closure, vectors, before, np.arange(len(items) + 1) * 2, pairs), 0
    )
    ranks = [
        relevance(row, items)[step]
        for step, row in enumerate(scores(engine, before, settings.backbone))
    ]
    stimuli = Stimuli.of(engine, before, items, settings)
    return Journey(engine.dataset, before, items, stimuli, d[::2], d[1::2], np.array(ranks))
