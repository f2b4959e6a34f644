"""The figures in docs/evidence.md, for a dataset that is already built.

python -m benchmarks.evidence speed [NAME] [--rectools PYTHON]   the table, the sweep, and metrics beside RecTools
python -m benchmarks.evidence null [NAME]                        how often two equally good rankers are told apart
python -m benchmarks.evidence aims [NAME]                        what tuning reaches on users it has not seen
"""

import argparse
import json
import subprocess
import tempfile
import time
import timeit
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from core.opening import open_engine

from core.engine import Engine
from core.evaluation.metrics import METRICS, measure
from core.evaluation.protocols import select
from core.evidence.assessment import BUDGET, Measured
from core.evidence.compare import compare
from core.evidence.sweep import dial_words, trade_offs
from core.evidence.tuning import tune
from core.ranking.lists import Lists, top_positions

SHARED = ("ndcg", "recall", "precision", "novelty", "coverage")


def timed(name: str, ask: Callable[[Engine], object]) -> str:
    """The best of three: on a freshly opened dataset, and again on the same engine."""
    ask(open_engine(name))
    times = []
    for _ in range(3):
        engine = open_engine(name)
        for _ in range(2):
            clock, cpu = time.perf_counter(), time.process_time()
            ask(engine)
            times.append((time.perf_counter() - clock, time.process_time() - cpu))
    fresh, again = np.reshape(times, (3, 2, 2)).min(0)
    return f"{fresh[0]:.2f} s ({fresh[1]:.2f} s of CPU) fresh, {again[0]:.2f} s ({again[1]:.2f} s of CPU) again"


def speed(name: str, rectools: str | None) -> None:
    engine = open_engine(name)
    settings = engine.settings()
    rows, tried = compare(engine, settings), trade_offs(engine, settings).settings
    print(
        f"Table, {len(engine.backbones())} backbones, {len(rows)} rows:",
        timed(name, lambda e: compare(e, settings)),
    )
    print(
        f"Sweep, {len(tried)} settings, every metric:",
        timed(name, lambda e: trade_offs(e, settings)),
    )
    print("Tune:", timed(name, lambda e: tune(e, settings, "discoveries")))
    if rectools:
        beside_rectools(engine, rectools)


def beside_rectools(engine: Engine, python: str) -> None:
    """Wundt's time includes matching its whole pools with the held-out rows, which it does once per backbone."""
    settings, dataset, panel = engine.settings(), engine.dataset, engine.panel
    lists, (table, _), held_out = (
        panel.lists(settings),
        panel.table(settings.backbone),
        panel.held_out,
    )

    def ours() -> dict[str, float]:
        select("full", table, held_out, dataset.liked(held_out), engine.built.manifest.plan.pool)
        return measure(replace(lists), SHARED)

    people, ranks = np.nonzero(lists.filled)
    liked = held_out.where(dataset.liked(held_out))
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            path := Path(folder) / "lists.npz",
            lists=np.c_[panel.users[people], lists.items[lists.filled], ranks + 1],
            liked=np.c_[panel.users[liked.owners], liked.items],
            train=np.c_[dataset.train.owners, dataset.train.items],
            catalogue=dataset.facts.n_catalogue,
            k=settings.k,
        )
        script = Path(__file__).parent / "peers" / "rectools_metrics.py"
        theirs = json.loads(
            subprocess.run([python, script, path], stdout=subprocess.PIPE, check=True).stdout
        )
    seconds = min(timeit.repeat(ours, timer=time.process_time, number=1, repeat=7))
    gap = max(abs(value - theirs["values"][metric]) for metric, value in ours().items())
    print(
        f"Five metrics: {1e3 * seconds:.1f} ms, RecTools {1e3 * theirs['seconds']:.1f} ms; largest gap {gap:.1e}"
    )


def null(name: str, trials: int = 2000) -> None:
    engine, rng = open_engine(name), np.random.default_rng(0)
    scene = engine.panel.scene(engine.settings())

    def shuffled() -> Measured:
        utility = rng.random(len(scene.x))
        return Measured(Lists(scene, utility, top_positions(scene.pools.indptr, utility, 10)))

    pairs = ((shuffled(), shuffled()) for _ in range(trials))
    found = [[a.against(b, metric) for metric in METRICS] for a, b in pairs]
    for metric, tests in zip(METRICS, zip(*found, strict=True), strict=True):
        rejected, missed = np.mean(
            [(test.p < 0.05, not test.low <= 0 <= test.high) for test in tests], axis=0
        )
        print(f"{metric:15} rejected {rejected:.1%}; the interval misses zero {missed:.1%}")


def aims(name: str, halvings: int) -> None:
    engine = open_engine(name)
    for goal in ("discoveries", "unexpectedness"):
        for rule in (None, "blend"):
            found = [
                tune(engine, engine.settings(), goal, BUDGET, rule, seed)
                for seed in range(halvings)
            ]
            first = found[0]
            print(f"\n{goal}, {rule or 'any rule'}. First halving: {dial_words(first.settings)}")
            print(
                f"  {first.assessment.differences[goal].words()}. {first.assessment.verdict.words()}"
            )
            gains, costs = np.array(
                [[t.assessment.differences[m].relative for t in found] for m in (goal, "ndcg")]
            )
            print(
                f"  Mean of {halvings}: {gains.mean():+.1%} at NDCG {costs.mean():+.1%}", end="; "
            )
            print(
                f"loss within budget in {(costs >= -BUDGET).sum()}; {dict(Counter(t.settings.rule for t in found))}"
            )
            print(f"  Verdicts: {dict(Counter(t.assessment.verdict.answer for t in found))}")
            for rival in ("placebo", "dpp", "mmr"):
                leads = [t.rivals[rival].lead for t in found if rival in t.rivals]
                clear, lead = (
                    sum(each.direction > 0 for each in leads),
                    np.mean([each.relative for each in leads]),
                )
                print(f"  Against {rival}: {lead:+.1%}, clearly ahead in {clear} of {len(leads)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=("speed", "null", "aims"))
    parser.add_argument("name", nargs="?", default="sample")
    parser.add_argument("--rectools", help="A Python interpreter that has RecTools.")
    parser.add_argument("--halvings", type=int, default=20)
    asked = parser.parse_args()
    if asked.what == "speed":
        speed(asked.name, asked.rectools)
    elif asked.what == "null":
        null(asked.name)
    else:
        aims(asked.name, asked.halvings)


if __name__ == "__main__":
    main()
