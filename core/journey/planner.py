"""Finding the steps: plan the cheapest route, take its first step, and plan again from there.

With D the target's distance at the outset, a step costs (jump / D)^STEEPNESS plus its toll:

    STEP + OFF_ZONE·[outside the zone] + IMPLAUSIBLE·[implausible] + IRRELEVANT·(1 − relevance)²

So going there at once costs 1, and one long jump costs more than several short ones. A step is
implausible if its relevance is below both one half and the target's.

While the target lies above the zone, and meeting its peak pair of labels would bring it in, the
route is kept long enough for that, and steps without those labels cost UNRELATED more.
"""

import numpy as np

from ..arrays import Array
from ..engine import Engine
from ..settings import Settings
from . import geometry
from .appraisal import appraise, relevance
from .histories import edited, prefixes

MAX_STEPS = 8
STEEPNESS = 12
SHORTEST_WAY = 0.05
"""The least D, since a target may lie inside the hull."""

STEP = 0.001
OFF_ZONE = 0.5
IMPLAUSIBLE = 0.5
IRRELEVANT = 0.2
UNRELATED = 0.05

WAYPOINTS = (0.2, 0.35, 0.5, 0.7, 1)
"""Shares of the way from the hull to the target."""
NEARBY = 400
"""For each waypoint, how many of its nearest items are checked against the zone."""
KEPT = 80
"""For each waypoint, how many of those may become steps."""
RELEVANCE_WEIGHT = 0.5
"""What relevance counts for in choosing them, beside the cosine to the waypoint."""


def plan(engine: Engine, user: int, target: int, settings: Settings) -> list[int]:
    """At most MAX_STEPS distinct unseen items, the last being `target`."""
    dataset = engine.dataset
    vectors = engine.vectors(settings.embedder)
    history = edited(dataset, user)
    scores = engine.fold_in(history, settings.backbone)[0]

    # The arrays below have one entry for each of these items. The target is the last.
    items = np.append(_corridor(engine, user, target, scores, settings), target)
    points = vectors[items]
    known = geometry.anchors(vectors[history.items], points)
    on_hull = geometry.nearest_points(known, points)
    whole_way = max(float(np.linalg.norm(points[-1] - on_hull[-1])), SHORTEST_WAY)
    fixed_tolls = _relevance_tolls(relevance(scores, items))
    kinship = _share_of_peak_pair(engine, items, target)

    steps: list[int] = []
    most_stops = min(MAX_STEPS, len(items)) - 1
    while len(steps) < most_stops:
        appraisal = appraise(engine, edited(dataset, user, steps), items, settings)
        tolls = fixed_tolls.copy()
        if not engine.curiosity.surprise.fault:
            tolls += OFF_ZONE * ~appraisal.in_zone[0]
        tolls[np.isin(items, [*steps, target])] = np.inf

        stops_left = most_stops - len(steps)
        stops_needed = 0
        if appraisal.too_strange[0, -1]:
            teachers = items[_best_teachers(tolls, kinship)[:stops_left]].tolist()
            stops_needed = _lessons_needed(engine, user, steps, teachers, target, settings)
        if stops_needed:
            tolls += UNRELATED * (1 - kinship)

        jumps = (np.linalg.norm(points - on_hull, axis=1) / whole_way) ** STEEPNESS
        hops = (geometry.hops(points, on_hull) / whole_way) ** STEEPNESS
        chosen = first_step(jumps, hops, tolls, stops_needed, stops_left)
        if items[chosen] == target:
            break
        steps.append(int(items[chosen]))
        known = np.vstack([known, points[chosen]])
        # One new item moves the nearest points little, so a few rounds will do.
        on_hull = geometry.nearest_points(known, points, start=on_hull, rounds=4)
    return [*steps, target]


def first_step(jumps: Array, hops: Array, tolls: Array, least: int, most: int) -> int:
    """Where the cheapest route to the last item begins, with `least` to `most` stops on the way.

    Reaching j costs jumps[j] from here and hops[i, j] from i. Stopping at j costs tolls[j].
    """
    hops = hops.copy()
    np.fill_diagonal(hops, np.inf)  # Staying in place is no stop.
    best = len(jumps) - 1
    cheapest = jumps[-1] if least == 0 else np.inf
    # Bellman's recursion: onward[j] is the least cost from j on, with so many stops, j included.
    onward = tolls + hops[:, -1]
    for stops in range(1, most + 1):
        totals = jumps + onward
        if stops >= least and totals.min() < cheapest:
            best = int(totals.argmin())
            cheapest = totals.min()
        onward = tolls + (hops + onward.astype(hops.dtype)).min(1)
    return best


def _relevance_tolls(relevances: Array) -> Array:
    """The part of the tolls that no step changes. The target's relevance is the last."""
    implausible = relevances < min(0.5, relevances[-1])
    return STEP + IRRELEVANT * (1 - relevances) ** 2 + IMPLAUSIBLE * implausible


def _share_of_peak_pair(engine: Engine, items: Array, target: int) -> Array:
    """0, ½ or 1: how much each item has of the two labels that make the target surprising."""
    pair = engine.curiosity.surprise.pairs[target]
    return engine.dataset.labels[items][:, pair[pair >= 0]].sum(1) / 2


def _best_teachers(tolls: Array, kinship: Array) -> Array:
    """An order: plausible steps in the zone first, then those most akin, then the cheapest."""
    penalised = tolls >= min(OFF_ZONE, IMPLAUSIBLE)
    return np.lexsort((tolls, -kinship, penalised))


def _lessons_needed(
    engine: Engine,
    user: int,
    steps: list[int],
    teachers: list[int],
    target: int,
    settings: Settings,
) -> int:
    """How many of `teachers` it takes to bring the target into the zone; 0 if all would not do."""
    taught = edited(engine.dataset, user, steps + teachers)
    lessons = np.arange(1, len(teachers) + 1)
    after_each = prefixes(taught, len(taught.items) - len(teachers) + lessons)
    enough = appraise(engine, after_each, np.array([target]), settings).in_zone[:, 0]
    if not enough.any():
        return 0
    return int(lessons[enough][0])


def _corridor(engine: Engine, user: int, target: int, scores: Array, settings: Settings) -> Array:
    """The items that may become steps: unseen ones near the line from the hull to the target."""
    dataset = engine.dataset
    vectors = engine.vectors(settings.embedder)
    history = edited(dataset, user)
    allowed = dataset.recommendable.copy()
    if limits := engine.limits(settings):
        allowed &= ~limits.blocked
    allowed[history.items] = False
    allowed[target] = False
    unseen = np.flatnonzero(allowed)
    if len(unseen) <= KEPT:
        return unseen

    origin = geometry.nearest_points(vectors[history.items], vectors[[target]])
    ends = np.vstack([origin, vectors[target]])
    # Each waypoint is a mix of the two ends, scaled to unit length.
    mixes = np.array([[1 - share, share] for share in WAYPOINTS], vectors.dtype)
    mixes /= np.maximum(np.linalg.norm(mixes @ ends, axis=1, keepdims=True), geometry.TINY)
    # Mixing afterwards takes two products over the catalogue, rather than one for each waypoint.
    towards_ends = vectors[: dataset.facts.n_trained] @ ends.T
    nearby = unseen[_highest_of_any_row(mixes @ towards_ends[unseen].T, NEARBY)]

    in_zone = appraise(engine, history, nearby, settings).in_zone[0]
    merit = RELEVANCE_WEIGHT * relevance(scores, nearby) + in_zone
    cosines = mixes @ ends @ vectors[nearby].T
    return nearby[_highest_of_any_row(cosines + merit, KEPT)]


def _highest_of_any_row(values: Array, count: int) -> Array:
    """The columns that are among the `count` highest of some row."""
    count = min(count, values.shape[1])
    return np.unique(np.argpartition(values, -count, axis=1)[:, -count:])
