"""Leading a user, step by step, to an item that is still too alien.

It is a simulation: every step is taken and liked.
"""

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
from .appraisal import Appraisal, appraise, relevance
from .histories import edited, prefixes
from .planner import plan

LEAST_GAIN = 0.01
"""Distances are shown with two decimals, so a smaller gain would read as none."""


@dataclass(frozen=True, eq=False)
class Journey:
    """Each array has one value for each step. The last step is the target."""

    dataset: Dataset
    user: int
    before: Histories
    """Person s is the user just before step s, and is the one who judges that step."""
    items: Array
    appraisal: Appraisal
    """Of every step by every person of `before`, so its diagonal is each step when it is taken."""
    jumps: Array
    """The step's distance outside the closure."""
    target_distances: Array
    """The target's distance outside the closure."""
    relevance: Array

    @property
    def in_zone(self) -> Array:
        return self.appraisal.in_zone.diagonal()

    @property
    def has_zone(self) -> bool:
        """False where curiosity is off."""
        return not np.isnan(self.appraisal.curves.a[0])

    @property
    def beats_going_straight(self) -> bool:
        """Whether its largest jump is clearly shorter, or it brings the target into the zone."""
        is_gentler = self.jumps.max() < self.target_distances[0] - LEAST_GAIN
        target_in_zone = self.appraisal.in_zone[:, -1]
        return bool(is_gentler or (target_in_zone[-1] and not target_in_zone[0]))

    def steps(self) -> list[dict[str, Any]]:
        """As `wundt journey` prints them."""
        item_ids = self.dataset.item_ids(self.items)
        titles = self.dataset.titles(self.items)
        return [
            {
                "step": step + 1,
                "item": item_ids[step],
                "title": titles[step],
                "stimulus": float(self.appraisal.x[step, step]),
                "lower": float(self.appraisal.curves.lower[step]),
                "upper": float(self.appraisal.curves.upper[step]),
                "in_zone": bool(self.in_zone[step]) if self.has_zone else None,
                "jump": float(self.jumps[step]),
                "target_distance": float(self.target_distances[step]),
                "relevance": float(self.relevance[step]),
            }
            for step in range(len(self.items))
        ]


def find_journey(engine: Engine, user: int, target: int, settings: Settings) -> Journey:
    require_embedder(settings)
    if not engine.dataset.train.lengths[user]:
        raise Unavailable("This user has no training history, so a journey has nowhere to start.")
    require_unseen(engine.dataset, user, target)
    journey = travel(engine, user, plan(engine, user, target, settings), settings)
    # The plan rests on distances to the hull, so only the chosen closure can say if it is worth it.
    if journey.beats_going_straight:
        return journey
    return travel(engine, user, [target], settings)


def require_embedder(settings: Settings) -> None:
    if not settings.embedder:
        raise Unavailable(
            "A journey needs item embeddings, and this dataset has no embedder. "
            "Add one, such as hine."
        )


def require_unseen(dataset: Dataset, user: int, target: int) -> None:
    if target in dataset.train.row(user):
        (title,) = dataset.titles(np.array([target]))
        raise WundtError(f"“{title}” is already in this user's history.")


def travel(engine: Engine, user: int, steps: list[int], settings: Settings) -> Journey:
    """Measure any route of distinct unseen items, with the curve and closure updated after each."""
    items = np.array(steps)
    at_the_end = edited(engine.dataset, user, steps)
    before = prefixes(at_the_end, engine.dataset.train.lengths[user] + np.arange(len(items)))

    # Each person has two candidates: their next step, and the target.
    candidates = np.column_stack([items, np.full(len(items), items[-1])])
    indptr = 2 * np.arange(len(items) + 1)
    vectors = engine.vectors(settings.embedder)
    signed = distances(settings.closure, vectors, before, indptr, candidates.ravel())
    jumps, target_distances = np.maximum(signed, 0).reshape(candidates.shape).T

    scores = engine.fold_in(before, settings.backbone)
    relevances = [relevance(scores[step], items)[step] for step in range(len(items))]
    return Journey(
        dataset=engine.dataset,
        user=user,
        before=before,
        items=items,
        appraisal=appraise(engine, before, items, settings),
        jumps=jumps,
        target_distances=target_distances,
        relevance=np.array(relevances),
    )
