"""The default rule against the backbone, and against its peers on the same pools.

python -m benchmarks.breadth NAME... [--peers] [--speed]      each NAME is a dataset in the cache
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.timing import median_ms
from core.engine import Engine
from core.evaluation.judging import JudgedLists
from core.evaluation.metrics import METRICS
from core.evidence.assessment import differences
from core.evidence.significance import Difference, paired
from core.evidence.sweep import grid
from core.figures.effects import effects_view
from core.figures.lists import ListPicture
from core.forecasts import FOLDS, folds_of, learn_forecast
from core.pipeline.processes import leave_a_core
from core.ranking.forecast.inputs import forecast_inputs
from core.ranking.rules import RULES
from core.settings import Settings

SHOWN = ("ndcg", "breakouts", "label_breakouts", "discoveries", "regions", "labels", "away_share")
OWN_PEERS = ("mmr", "dpp", "calibrated", "reserved-slot")
PYVERSITY = ("mmr", "msd", "dpp", "cover", "ssd")
DIVERSITIES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def cell(found: Difference) -> str:
    """The relative change and half its 95% interval; both values if the backbone's is near 0."""
    if np.isnan(found.change):
        return "–"
    if np.isnan(found.relative_low):
        return f"{found.baseline:.3f} → {found.value:.3f}"
    margin = (found.relative_high - found.relative_low) * 50
    return f"{found.relative:+.0%} ± {margin:.0f}".replace("-", "−")


def defaults(engine: Engine, settings: Settings) -> None:
    backbone = engine.panel.judge(settings.but(rule="base"))
    found = differences(engine.panel.judge(settings), backbone, SHOWN)
    falls = [name for name, change in found.items() if change.direction < 0]
    cells = [engine.name, *map(cell, found.values()), ", ".join(falls) or "none"]
    print("|", " | ".join(cells), "|", flush=True)


def by_pyversity(backbone: JudgedLists, strategy: str) -> Iterator[JudgedLists]:
    """Its lists at each diversity. As under Wundt's rules, newcomers keep the backbone's."""
    from pyversity import diversify

    pools = backbone.candidates
    people = np.flatnonzero(~pools.newcomers & (pools.pool_sizes >= backbone.k))
    for diversity in DIVERSITIES:
        positions = backbone.lists.positions.copy()
        for person in people:
            pool = np.arange(pools.indptr[person], pools.indptr[person + 1])
            vectors = pools.vectors[pools.items[pool]]
            picked = diversify(vectors, pools.scaled_score[pool], backbone.k, strategy, diversity)
            positions[person, : len(picked.indices)] = pool[picked.indices]
        yield replace(backbone, lists=replace(backbone.lists, positions=positions))


def tuned(backbone: JudgedLists, tried: Iterator[JudgedLists]) -> tuple[Difference, Difference]:
    """NDCG and breakouts, if each fold gets what finds most breakouts at no loss on the others."""
    metrics = (METRICS["ndcg"], METRICS["breakouts"])
    values = [[metric.values(lists) for metric in metrics] for lists in (backbone, *tried)]
    ndcg, breakouts = np.array(values).swapaxes(0, 1)
    folds = folds_of(ndcg.shape[1])
    chosen = np.zeros(len(folds), int)
    for fold in range(FOLDS):
        accuracy = np.nanmean(ndcg[:, folds != fold], axis=1)
        found = np.nanmean(breakouts[:, folds != fold], axis=1)
        chosen[folds == fold] = np.where(accuracy >= accuracy[0], found, -1).argmax()
    everyone = np.arange(len(folds))
    return paired(ndcg[chosen, everyone], ndcg[0]), paired(
        breakouts[chosen, everyone], breakouts[0]
    )


def peers(engine: Engine, settings: Settings) -> None:
    backbone = engine.panel.judge(settings.but(rule="base"))
    entrants = {
        rule: map(engine.panel.judge, grid(engine, settings, [rule]))
        for rule in (settings.rule, *OWN_PEERS)
    }
    entrants |= {f"pyversity {name}": by_pyversity(backbone, name) for name in PYVERSITY}
    for name, tried in entrants.items():
        ndcg, breakouts = tuned(backbone, tried)
        print(f"  {name:16} NDCG {cell(ndcg):12} breakouts {breakouts.value:.4f} {cell(breakouts)}")


def speed(engine: Engine, settings: Settings) -> None:
    from pyversity import diversify

    pools = engine.panel.candidates(settings)
    start = time.perf_counter()
    learn_forecast(pools, engine.panel.truth(settings), forecast_inputs(pools))
    print(f"  learning the forecast: {time.perf_counter() - start:.2f} s")
    picture = ListPicture(engine.user(engine.examples(settings)["typical"]), settings)
    for dial in RULES[settings.rule].dials:

        def moved(repeat: int, name: str = dial.name) -> Settings:
            return settings.but(**{name: settings.dials[name] * (1.01 + repeat / 100)})

        one = median_ms(lambda repeat: picture.moves(moved(repeat)), 20)
        everyone = median_ms(lambda repeat: effects_view(engine, moved(repeat)), 20)
        print(f"  move {dial.symbol}: one user {one:.1f} ms, all users {everyone:.1f} ms")

    def theirs(_: int) -> None:
        for pool in np.split(np.arange(len(pools.items)), pools.indptr[1:-1]):
            diversify(pools.vectors[pools.items[pool]], pools.scaled_score[pool], 10, "mmr", 0.3)

    for rule in (settings.rule, "mmr"):
        ours = median_ms(lambda _, rule=rule: engine.panel.lists(settings.but(rule=rule)), 5)
        print(f"  every list under {rule}: {ours:.1f} ms")
    print(f"  every list under pyversity's MMR: {median_ms(theirs, 5):.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    leave_a_core()
    print("| data |", " | ".join(METRICS[name].title for name in SHOWN), "| clear falls |")
    for name in arguments.names:
        engine = Engine.open(name)
        settings = engine.built_choices({"backbone": "ease"}).settings
        defaults(engine, settings)
        if arguments.peers:
            peers(engine, settings)
        if arguments.speed:
            speed(engine, settings)


if __name__ == "__main__":
    main()
