"""The figures in docs/evidence.md, for a dataset that is already built.

python -m benchmarks.evidence speed [NAME] [--rectools PYTHON]   the table, the sweep and metrics
python -m benchmarks.evidence null [NAME]    how often two equally good rankers are told apart
python -m benchmarks.evidence aims [NAME]    what tuning reaches on users it has not seen
"""

import argparse
import json
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.engine import Engine
from core.evaluation.judging import JudgedLists, Truth
from core.evaluation.metrics import METRICS, measure
from core.evidence.assessment import differences
from core.evidence.compare import compare
from core.evidence.goals import GOALS, Aim
from core.evidence.sweep import trade_offs
from core.evidence.tuning import tune
from core.ranking.picking import top_positions

SHARED = ("ndcg", "recall", "precision", "novelty", "coverage")


def timed(name: str, ask: Callable[[Engine], object]) -> str:
    """The best of three: on a freshly opened dataset, and again on the same engine."""
    ask(Engine.open(name))
    times = []
    for _ in range(3):
        engine = Engine.open(name)
        for _ in range(2):
            clock, cpu = time.perf_counter(), time.process_time()
            ask(engine)
            times.append((time.perf_counter() - clock, time.process_time() - cpu))
    fresh, again = np.reshape(times, (3, 2, 2)).min(0)
    style = "{:.2f} s ({:.2f} s of CPU)"
    return f"{style.format(*fresh)} fresh, {style.format(*again)} again"


def speed(name: str, rectools: str | None) -> None:
    engine = Engine.open(name)
    settings = engine.settings()
    rows, tried = compare(engine, engine.choices()), trade_offs(engine, settings).settings
    print(
        f"Table, {len(engine.built_backbones())} backbones, {len(rows)} rows:",
        timed(name, lambda e: compare(e, e.choices())),
    )
    print(
        f"Sweep, {len(tried)} settings, every metric:",
        timed(name, lambda e: trade_offs(e, settings)),
    )
    print("Tune:", timed(name, lambda e: tune(e, settings)))
    if rectools:
        beside_rectools(engine, rectools)


def beside_rectools(engine: Engine, python: str) -> None:
    """Wundt's time includes matching its pools with the held-out rows, done once per backbone."""
    settings, dataset, panel = engine.settings(), engine.dataset, engine.panel
    lists = panel.lists(settings)
    held_out = panel.held_out

    def ours() -> dict[str, float]:
        sought = held_out.where(dataset.liked(held_out))
        truth = Truth.of(dataset, lists.candidates, sought, known=True)
        return measure(JudgedLists(replace(lists), truth, settings.decay), SHARED)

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
        f"Five metrics: {1e3 * seconds:.1f} ms, "
        f"RecTools {1e3 * theirs['seconds']:.1f} ms; largest gap {gap:.1e}"
    )


def null(name: str, trials: int = 2000) -> None:
    engine, rng = Engine.open(name), np.random.default_rng(0)
    judged = engine.panel.judge(engine.settings())

    def shuffled() -> JudgedLists:
        utility = rng.random(len(judged.candidates.items))
        positions = top_positions(judged.candidates.indptr, utility, judged.k)
        return replace(judged, lists=replace(judged.lists, utility=utility, positions=positions))

    found = [differences(shuffled(), shuffled()).values() for _ in range(trials)]
    for metric, tests in zip(METRICS, zip(*found, strict=True), strict=True):
        rejected, missed = np.mean(
            [(test.p < 0.05, not test.low <= 0 <= test.high) for test in tests], axis=0
        )
        print(f"{metric:15} rejected {rejected:.1%}; the interval misses zero {missed:.1%}")


def aims(name: str, dealings: int) -> None:
    engine = Engine.open(name)
    for goal in GOALS:
        print(f"\n{goal}")
        for seed in range(dealings):
            for proposal in tune(engine, engine.settings(), Aim(goal), seed=seed).proposals:
                verdict = proposal.verdict
                print(
                    f"  seed {seed}: {proposal.settings.words()}. {verdict.headline} "
                    f"Gain {verdict.gain.words()}; NDCG {verdict.accuracy.cost.words()}."
                )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=("speed", "null", "aims"))
    parser.add_argument("name", nargs="?", default="sample")
    parser.add_argument("--rectools", help="A Python interpreter that has RecTools.")
    parser.add_argument("--dealings", type=int, default=3, help="Ways to deal the folds.")
    asked = parser.parse_args()
    if asked.what == "speed":
        speed(asked.name, asked.rectools)
    elif asked.what == "null":
        null(asked.name)
    else:
        aims(asked.name, asked.dealings)


if __name__ == "__main__":
    main()
