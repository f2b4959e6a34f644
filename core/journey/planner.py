"""Finding the steps: plan the cheapest route to the target, take its first step, update the person, and plan again.

A step costs (jump / D)^STEEPNESS + STEP + OFF_ZONE·[outside the zone] + IMPLAUSIBLE·(1 − relevance)², where D is the
target's distance at the outset. So going there at once costs 1, and one long jump costs more than several short ones.
A step with less relevance than both one half and the target pays OFF_ZONE too.
While the target lies above the zone and learning its peak pair would bring it in, steps without those labels cost
UNRELATED more, and the route is kept long enough.
"""

import numpy as np

from ..arrays import Array
from ..engine import Engine
from ..settings import Settings
from . import geometry
from .editing import edited, prefixes
from .moments import Stimuli, relevance, scores

MAX_STEPS = 8
STEEPNESS = 12
STEP, OFF_ZONE, IMPLAUSIBLE, UNRELATED = 0.001, 0.5, 0.2, 0.05
WAYPOINTS = (0.2, 0.35, 0.5, 0.7, 1)
SIGHTED, KEPT = 400, 80
"""Per waypoint: how many nearby items are checked against the zone, and how many of them stay candidates."""
PLAUSIBILITY = 0.5
"""What relevance counts for, beside the cosine to a waypoint, in choosing candidates."""


def plan(engine: Engine, user: int, target: int, settings: Settings) -> list[int]:
    """At most MAX_STEPS distinct unseen items, the last being `target`."""
    dataset, vectors = engine.dataset, engine.built.vectors(settings.embedder)
    start = edited(dataset, user)
    row = scores(engine, start, settings.backbone)[0]
    items = np.append(_corridor(engine, user, target, row, settings), target)
    q = vectors[items]
    known = geometry.anchors(vectors[start.items], q)
    p = geometry.footholds(known, q)
    whole_way = max(float(np.linalg.norm(q[-1] - p[-1])), 0.05)
    r = relevance(row, items)
    plain = STEP + IMPLAUSIBLE * (1 - r) ** 2 + OFF_ZONE * (r < min(0.5, r[-1]))
    pair = engine.curiosity.surprise.pairs[target]
    shared = dataset.labels[items][:, pair[pair >= 0]].sum(1) / 2

    steps: list[int] = []
    while (left := MAX_STEPS - 1 - len(steps)) and len(steps) < len(items) - 1:
        now = Stimuli.of(engine, edited(dataset, user, steps), items, settings)
        tolls = plain + OFF_ZONE * (~now.in_zone[0] & (not engine.curiosity.surprise.fault))
        tolls[np.isin(items, [*steps, target])] = np.inf
        least = 0
        if now.too_strange[0, -1]:
            teachers = np.lexsort((tolls, -shared, tolls >= OFF_ZONE))[
                : min(left, len(items) - 1 - len(steps))
            ]
            least = _lessons(engine, user, steps, items[teachers].tolist(), target, settings)
            tolls += UNRELATED * (1 - shared) * (least > 0)
        jumps = (np.linalg.norm(q - p, axis=1) / whole_way) ** STEEPNESS
        chosen = first_step(
            jumps, (geometry.hops(q, p) / whole_way) ** STEEPNESS, tolls, least, left
        )
        if chosen == len(items) - 1:
            break
        steps.append(int(items[chosen]))
        known = np.vstack([known, q[chosen]])
        p = geometry.footholds(known, q, p, rounds=4)
    return [*steps, target]


def first_step(jumps: Array, hops: Array, tolls: Array, least: int, most: int) -> int:
    """Where the cheapest route to the last candidate begins, with `least` to `most` stops on the way (Bellman).

    Reaching j costs jumps[j] from here and hops[i, j] from i; stopping at j costs tolls[j].
    """
    hops = hops + np.diag(np.full(len(hops), np.inf, hops.dtype))
    best, cheapest = len(jumps) - 1, np.inf if least else jumps[-1]
    onward = tolls + hops[:, -1]
    for stops in range(1, most + 1):
        totals = jumps + onward
        if stops >= least and totals.min() < cheapest:
            best, cheapest = int(totals.argmin()), totals.min()
        onward = tolls + (hops + onward.astype(hops.dtype)).min(1)
    return best


def _lessons(
    engine: Engine,
    user: int,
    steps: list[int],
    teachers: list[int],
    target: int,
    settings: Settings,
) -> int:
    """How many of `teachers` it takes for the target's labels to grow familiar enough; 0 if all would not do."""
    taught = edited(engine.dataset, user, steps + teachers)
    stages = prefixes(taught, len(taught.items) - np.arange(len(teachers))[::-1])
    inside = Stimuli.of(engine, stages, np.array([target]), settings).in_zone[:, 0]
    return int(inside.argmax()) + 1 if inside.any() else 0


def _corridor(engine: Engine, user: int, target: int, row: Array, settings: Settings) -> Array:
    """Unseen, recommendable items near the line from the hull to the target; plausible ones in the zone first."""
    dataset, vectors = engine.dataset, engine.built.vectors(settings.embedder)
    start, n = edited(dataset, user), dataset.facts.n_trained
    offered = dataset.recommendable.copy()
    offered[start.items] = offered[target] = False
    free = np.flatnonzero(offered)
    if len(free) <= KEPT:
        return free
    ends = np.vstack([geometry.footholds(vectors[start.items], vectors[[target]]), vectors[target]])
    shares = np.array([[1 - share, share] for share in WAYPOINTS], vectors.dtype)
    shares /= np.maximum(np.linalg.norm(shares @ ends, axis=1, keepdims=True), 1e-9)
    nearness = shares @ (vectors[:n] @ ends.T)[free].T
    sighted = free[np.unique(_highest(nearness, SIGHTED))]
    merit = (
        PLAUSIBILITY * relevance(row, sighted)
        + Stimuli.of(engine, start, sighted, settings).in_zone[0]
    )
    return sighted[np.unique(_highest(shares @ ends @ vectors[sighted].T + merit, KEPT))]


def _highest(values: Array, count: int) -> Array:
    return np.argpartition(values, -min(count, values.shape[1]), axis=1)[:, -count:]
