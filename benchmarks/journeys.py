"""Journeys against simpler routes of the same length, and how often a zone's margins hold, as Markdown tables.

python -m benchmarks.journeys [NAME] [--pairs 200] [--seed 0] [--backbone NAME]    NAME is a built dataset
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from core.curiosity.uncertainty import ZoneNoise
from core.opening import open_engine, ready
from core.ranking.scene import MIN_HISTORY
from threadpoolctl import threadpool_limits

from core import arrays
from core.arrays import Array
from core.closures import distances
from core.engine import Engine
from core.evidence.significance import paired
from core.journey import Journey, find_journey, travel
from core.settings import Settings


def too_strange(journey: Journey) -> bool:
    """Whether the target begins above the zone."""
    return bool(journey.stimuli.too_strange[0, -1])


MEASURES: dict[str, tuple[Callable[[Journey], float], str]] = {
    "steps in the zone": (lambda journey: journey.in_zone.mean(), ".1%"),
    "largest jump": (lambda journey: journey.jumps.max(), ".3f"),
    "relevance on the way": (
        lambda journey: journey.relevance[:-1].mean() if journey.items[1:].size else np.nan,
        ".1%",
    ),
    "in the zone on the way": (
        lambda journey: journey.in_zone[:-1].mean() if journey.items[1:].size else np.nan,
        ".1%",
    ),
    "strange targets brought in": (
        lambda journey: journey.in_zone[-1] if too_strange(journey) else np.nan,
        ".0%",
    ),
}


def pairs(engine: Engine, settings: Settings, count: int, seed: int) -> Iterator[tuple[int, int]]:
    """Random users, each with a random trained item that is farther from their closure than all their candidates."""
    rng, dataset, vectors = (
        np.random.default_rng(seed),
        engine.dataset,
        engine.vectors(settings.embedder),
    )
    users = engine.built.panel[dataset.train.lengths[engine.built.panel] >= MIN_HISTORY]
    while count:
        user, items = int(rng.choice(users)), rng.integers(dataset.facts.n_trained, size=50)
        person = engine.user(user)
        d = distances(settings.closure, vectors, person.histories, np.array([0, len(items)]), items)
        if len(far := items[d > person.pools(settings).distance.max()]):
            count -= 1
            yield user, int(far[0])


def straight_line(
    engine: Engine, vectors: Array, user: int, origin: Array, target: int, steps: int
) -> list[int]:
    """The nearest unseen item to each of evenly spaced points from `origin` to the target."""
    barred = np.where(engine.dataset.recommendable, 0, -np.inf)
    barred[engine.dataset.train.row(user)] = barred[target] = -np.inf
    route = []
    for step in range(1, steps):
        route.append(
            int((vectors @ (origin + step / steps * (vectors[target] - origin)) + barred).argmax())
        )
        barred[route[-1]] = -np.inf
    return [*route, target]


def rivals(
    engine: Engine, settings: Settings, user: int, target: int, steps: int
) -> dict[str, list[int]]:
    vectors = engine.vectors(settings.embedder)
    history = vectors[engine.dataset.train.row(user)]
    origins = {
        "centre": history.mean(0),
        "nearest item": history[(history @ vectors[target]).argmax()],
    }
    lines = {
        f"straight line from the history's {name}": straight_line(
            engine, vectors, user, origin, target, steps
        )
        for name, origin in origins.items()
    }
    own = [*engine.user(user).pools(settings).items[: steps - 1].tolist(), target]
    return {**lines, "the backbone's list, then the target": own}


def routes(engine: Engine, settings: Settings, count: int, seed: int) -> None:
    found, seconds = defaultdict(list), []
    for number, (user, target) in enumerate(pairs(engine, settings, count, seed)):
        if not number:
            find_journey(engine, user, target, settings)  # loads the compiled kernels
        start = time.process_time()
        journey = find_journey(engine, user, target, settings)
        seconds.append(time.process_time() - start)
        found["journey"].append(journey)
        for name, route in rivals(engine, settings, user, target, len(journey.items)).items():
            found[name].append(travel(engine, user, route, settings))
    values = {
        name: np.array(
            [[measure(each) for each in journeys] for measure, _ in MEASURES.values()], float
        )
        for name, journeys in found.items()
    }
    print(f"| route | {' | '.join(MEASURES)} |\n{'|---' * (len(MEASURES) + 1)}|")
    for name, table in values.items():
        cells = (
            f"{np.nanmean(row):{style}}"
            for row, (_, style) in zip(table, MEASURES.values(), strict=True)
        )
        print(f"| {name} | {' | '.join(cells)} |")
    print()
    for name in list(values)[1:]:
        zone, jump = (paired(values["journey"][row], values[name][row]).words() for row in (0, 1))
        print(f"Against {name}: in the zone {zone}; largest jump {jump}.")
    lengths = [len(journey.items) for journey in found["journey"]]
    direct = np.mean([journey.remaining[0] for journey in found["journey"]])
    median, high, most = 1000 * np.quantile(seconds, [0.5, 0.95, 1])
    print(
        f"{np.mean(lengths):.1f} steps on average; going there at once is a jump of {direct:.3f}."
    )
    print(f"{sum(map(too_strange, found['journey']))} of the {count} targets begin above the zone.")
    print(
        f"CPU time of a journey: median {median:.0f} ms, 95th percentile {high:.0f} ms, longest {most:.0f} ms.\n"
    )


def zone_margins(engine: Engine, settings: Settings, seed: int) -> None:
    """Do the margins from n random items of a history of 100 or more hold the bounds of that whole history?"""
    everyone = engine.panel.appetite(settings).curves
    noise = ZoneNoise(engine.curiosity, engine.panel.histories, settings.familiarity)
    long = np.flatnonzero(engine.panel.histories.lengths >= 100)
    if not len(long):
        return
    histories, whole = engine.panel.histories.take(long), everyone.take(long)
    shuffled = np.argsort(
        histories.owners + np.random.default_rng(seed).random(len(histories.items))
    )
    print(f"| items | margin | bounds held, of {len(long)} users |\n|---|---|---|")
    for n in (1, 3, 5, 10, 20, 40):
        few = histories.where(arrays.places(histories.indptr)[shuffled] < n)
        curves = engine.imagine(few).appetite(settings).curves
        margin = noise.margins(curves, settings.decay)
        held = np.abs([curves.lower - whole.lower, curves.upper - whole.upper]) <= margin
        print(f"| {n} | ±{margin.mean():.3f} | {held.mean():.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="sample")
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--backbone")
    args = parser.parse_args()
    engine = open_engine(args.name)
    settings = ready(engine, {"backbone": args.backbone})
    with threadpool_limits(1):
        routes(engine, settings, args.pairs, args.seed)
        zone_margins(engine, settings, args.seed)


if __name__ == "__main__":
    main()
