"""Curves against SciPy, hulls against DAQP, slider moves, and what a zone measures.

python -m benchmarks.engine [NAME]
"""

import sys
import time

import daqp
import numpy as np
from scipy import stats

from benchmarks.timing import median_ms
from core.closures import distances
from core.curiosity.model import CurveFitter
from core.engine import Engine
from core.evaluation.metrics import measure
from core.figures.curve import CurvePicture
from core.figures.effects import effects_view
from core.figures.lists import ListPicture
from core.settings import Settings


def curves(engine: Engine, settings: Settings) -> None:
    fitter = CurveFitter(engine.curiosity, engine.panel.histories, "today")
    items = fitter.history_items
    found = fitter.curves(settings.decay)
    own = found.borrowed == 0

    def by_scipy(_: int) -> np.ndarray:
        rows = np.split(engine.curiosity.stimulus(items, settings.decay), items.indptr[1:-1])
        return np.array(
            [stats.beta.fit(rows[user], floc=0, fscale=1)[:2] for user in np.flatnonzero(own)]
        )

    ours = median_ms(lambda repeat: fitter.curves(settings.decay * (1.01 + repeat / 1000)), 30)
    theirs = median_ms(by_scipy, 3)
    error = np.abs(np.column_stack([found.a, found.b])[own] / by_scipy(0) - 1).max()
    print(
        f"refit {len(own):,} users: {ours:.1f} ms, SciPy {theirs:.0f} ms, "
        f"{theirs / ours:.0f}x, rel. error {error:.0e}"
    )


def hulls(engine: Engine, settings: Settings) -> None:
    """Every 10th user. DAQP is timed on the primal and the dual problem, and the faster counts."""
    people = [engine.user(user).candidates(settings) for user in engine.panel.users[::10].tolist()]
    vectors = engine.vectors(settings.embedder)

    def by_wundt(_: int) -> np.ndarray:
        return np.concatenate(
            [distances("hull", vectors, p.histories, p.indptr, p.items) for p in people]
        )

    def dual(history: np.ndarray, queries: np.ndarray) -> list[float]:
        """The shortest y with (h − q)·y ≥ 1 for every h has length 1 / d."""
        n, dim = history.shape
        bounds = np.full(n, 1e30), np.ones(n)
        solved = (
            daqp.solve(np.eye(dim), np.zeros(dim), history - q, *bounds, primal_tol=1e-9)
            for q in queries
        )
        return [1 / np.linalg.norm(y) if flag > 0 else 0 for y, _, flag, _ in solved]

    def primal(history: np.ndarray, queries: np.ndarray) -> list[float]:
        n, gram = len(history), history @ history.T
        sense, lower = np.append(np.zeros(n), 5).astype(np.int32), np.append(np.zeros(n), 1)
        rest = np.ones((1, n)), np.ones(n + 1), lower, sense
        options = {"primal_tol": 1e-9, "eps_prox": 1e-6 * (n > history.shape[1])}
        weights = (daqp.solve(gram, -history @ q, *rest, **options)[0] for q in queries)
        return [np.linalg.norm(w @ history - q) for w, q in zip(weights, queries, strict=True)]

    ours, exact = median_ms(by_wundt, 5), by_wundt(0)
    best, theirs = 0.0, []
    for pools in people:
        history, queries = (
            vectors[items].astype(float) for items in (pools.histories.items, pools.items)
        )
        tried = []
        for form in (dual, primal) if len(history) <= 200 else (dual,):
            start = time.perf_counter()
            tried.append((form(history, queries), time.perf_counter() - start))
        answer, seconds = min(tried, key=lambda entry: entry[1])
        best += 1000 * seconds
        theirs += answer
    each, error = 1000 / len(exact), np.abs(exact - theirs).max()
    print(
        f"hull per candidate: {ours * each:.1f} µs, DAQP {best * each:.0f} µs, "
        f"{best / ours:.0f}x, error {error:.0e}"
    )


def sliders(engine: Engine, settings: Settings) -> None:
    person = engine.user(engine.examples(settings)["typical"])
    pictures = CurvePicture(person, settings).draw, ListPicture(person, settings).moves
    for dial in ("decay", "alpha", "theta"):

        def moved(repeat: int, dial: str = dial) -> Settings:
            return settings.but(**{dial: settings.dials[dial] * (1.01 + repeat / 100)})

        one = median_ms(lambda repeat: [draw(moved(repeat)) for draw in pictures], 30)
        figures = median_ms(lambda repeat: effects_view(engine, moved(repeat)), 30)
        every = median_ms(lambda repeat: measure(engine.panel.judge(moved(repeat + 40))), 30)
        print(
            f"move {dial}: one user {one:.1f} ms, all-user figures {figures:.1f} ms, "
            f"every metric {every:.1f} ms"
        )


def curious_or_new(engine: Engine, settings: Settings) -> None:
    for mode in engine.options("familiarity"):
        zones = engine.panel.curves(settings.but(familiarity=mode))
        rho = stats.spearmanr(zones.middle, engine.panel.histories.lengths).statistic
        print(f"{mode}: rank correlation of zone centre with history length {rho:+.2f}")


if __name__ == "__main__":
    opened = Engine.open(sys.argv[1] if len(sys.argv) > 1 else "sample")
    for part in (curves, hulls, sliders, curious_or_new):
        part(opened, opened.built_choices({}).settings)
