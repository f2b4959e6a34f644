"""Journeys against simpler routes of the same length, as a Markdown table.

python -m benchmarks.journeys [NAME] [--pairs 200] [--seed 0] [--backbone NAME]

NAME is a built dataset.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from core.arrays import Array
from core.closures import distances
from core.engine import Engine
from core.errors import WundtError
from core.evidence.significance import paired
from core.journey import Journey, find_journey, travel
from core.ranking.candidates import MIN_HISTORY
from core.settings import Settings

ITEMS_PER_DRAW = 50
DRAWS_PER_PAIR = 20
"""On average. With more than this, far targets are too rare to be worth looking for."""


@dataclass(frozen=True)
class Measure:
    title: str
    of: Callable[[Journey], float]
    """NaN for a journey that does not count."""
    style: str


def too_strange(journey: Journey) -> bool:
    """Whether the target begins above the zone."""
    return bool(journey.appraisal.too_strange[0, -1])


def _before_the_target(values: Array) -> float:
    return float(values[:-1].mean()) if len(values) > 1 else np.nan


def _brought_in(journey: Journey) -> float:
    return float(journey.in_zone[-1]) if too_strange(journey) else np.nan


IN_ZONE = Measure("steps in the zone", lambda journey: journey.in_zone.mean(), ".1%")
LARGEST_JUMP = Measure("largest jump", lambda journey: journey.jumps.max(), ".3f")
MEASURES = (
    IN_ZONE,
    LARGEST_JUMP,
    Measure("relevance on the way", lambda journey: _before_the_target(journey.relevance), ".1%"),
    Measure("in the zone on the way", lambda journey: _before_the_target(journey.in_zone), ".1%"),
    Measure("strange targets brought in", _brought_in, ".0%"),
)


def pairs(engine: Engine, settings: Settings, count: int, seed: int) -> list[tuple[int, int]]:
    """Random users, each with a random target that is farther away than all their candidates."""
    rng = np.random.default_rng(seed)
    users = engine.panel.users[engine.panel.histories.lengths >= MIN_HISTORY]
    found = []
    for _ in range(count * DRAWS_PER_PAIR):
        user = int(rng.choice(users))
        drawn = rng.integers(engine.dataset.facts.n_trained, size=ITEMS_PER_DRAW)
        far = _beyond_the_pool(engine, settings, user, drawn)
        if len(far):
            found.append((user, int(far[0])))
        if len(found) == count:
            return found
    raise WundtError(
        f"Only {len(found)} of {count} targets were found that lie beyond a user's candidates. "
        "Build the dataset with a smaller pool."
    )


def _beyond_the_pool(engine: Engine, settings: Settings, user: int, items: Array) -> Array:
    """Those of `items` that are unseen, and farther from the closure than every candidate."""
    person = engine.user(user)
    candidates = person.candidates(settings)
    assert candidates.distance is not None
    # Left in, the farthest candidate could come out farther than itself, by rounding.
    items = items[~np.isin(items, [*candidates.items, *person.histories.items])]
    vectors = engine.vectors(settings.embedder)
    d = distances(settings.closure, vectors, person.histories, np.array([0, len(items)]), items)
    return items[d > candidates.distance.max(initial=-np.inf)]


def straight_line(
    engine: Engine, vectors: Array, user: int, origin: Array, target: int, steps: int
) -> list[int]:
    """The nearest unseen item to each of evenly spaced points from `origin` to the target."""
    allowed = engine.dataset.recommendable.copy()
    allowed[engine.dataset.train.row(user)] = False
    allowed[target] = False
    route = []
    for step in range(1, steps):
        point = origin + step / steps * (vectors[target] - origin)
        nearest = int(np.where(allowed, vectors @ point, -np.inf).argmax())
        route.append(nearest)
        allowed[nearest] = False
    return [*route, target]


def simpler_routes(
    engine: Engine, settings: Settings, user: int, target: int, steps: int
) -> dict[str, list[int]]:
    vectors = engine.vectors(settings.embedder)
    history = vectors[engine.dataset.train.row(user)]
    origins = {
        "centre": history.mean(0),
        "nearest item": history[(history @ vectors[target]).argmax()],
    }
    routes = {}
    for name, origin in origins.items():
        line = straight_line(engine, vectors, user, origin, target, steps)
        routes[f"straight line from the history's {name}"] = line
    listed = engine.user(user).candidates(settings).items[: steps - 1]
    routes["the backbone's list, then the target"] = [*listed.tolist(), target]
    return routes


def compare_routes(engine: Engine, settings: Settings, count: int, seed: int) -> None:
    drawn = pairs(engine, settings, count, seed)
    find_journey(engine, *drawn[0], settings)  # Loads the compiled kernels before any timing.
    journeys = []
    seconds = []
    simpler = defaultdict(list)
    for user, target in drawn:
        start = time.process_time()
        journey = find_journey(engine, user, target, settings)
        seconds.append(time.process_time() - start)
        journeys.append(journey)
        for name, route in simpler_routes(
            engine, settings, user, target, len(journey.items)
        ).items():
            simpler[name].append(travel(engine, user, route, settings))

    _print_table({"journey": journeys, **simpler})
    for name, others in simpler.items():
        zone = paired(_values(IN_ZONE, journeys), _values(IN_ZONE, others))
        jump = paired(_values(LARGEST_JUMP, journeys), _values(LARGEST_JUMP, others))
        print(f"Against {name}: in the zone {zone.words()}; largest jump {jump.words()}.")
    length = np.mean([len(journey.items) for journey in journeys])
    direct = np.mean([journey.target_distances[0] for journey in journeys])
    print(f"{length:.1f} steps on average; going there at once is a jump of {direct:.3f}.")
    print(f"{sum(map(too_strange, journeys))} of the {count} targets begin above the zone.")
    median, high, longest = 1000 * np.quantile(seconds, [0.5, 0.95, 1])
    print(
        f"CPU time of a journey: median {median:.0f} ms, "
        f"95th percentile {high:.0f} ms, longest {longest:.0f} ms."
    )


def _values(measure: Measure, journeys: list[Journey]) -> Array:
    return np.array([measure.of(journey) for journey in journeys], float)


def _print_table(by_route: dict[str, list[Journey]]) -> None:
    print(f"| route | {' | '.join(measure.title for measure in MEASURES)} |")
    print("|---" * (1 + len(MEASURES)) + "|")
    for name, journeys in by_route.items():
        cells = [f"{np.nanmean(_values(each, journeys)):{each.style}}" for each in MEASURES]
        print(f"| {name} | {' | '.join(cells)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="sample")
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--backbone")
    args = parser.parse_args()
    engine = Engine.open(args.name)
    settings = engine.built_choices({"backbone": args.backbone}).settings
    with threadpool_limits(1):
        compare_routes(engine, settings, args.pairs, args.seed)


if __name__ == "__main__":
    main()
