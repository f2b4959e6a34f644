from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from scipy import optimize, special

from core import forecasts
from core.curiosity.model import CurveFitter
from core.data.histories import Histories
from core.data.split import Split
from core.engine import Engine
from core.pipeline.store import Store
from core.ranking.forecast import backbone_weights, log_odds
from core.ranking.forecast.inputs import INPUT_NAMES, forecast_inputs
from core.ranking.forecast.recency import Recency
from core.ranking.timeline import PERIODS, Timeline
from tests.planted import planted

NO_BONUSES = {"rule": "broaden", "alpha": 0, "theta": 0, "gamma": 0, "beta": 0}


def simulated(pools, seed=0):
    """Pools of 20, in each of which one item is liked, by the odds of known weights."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(pools * 20, len(INPUT_NAMES)))
    w = backbone_weights()
    w[5] = -1
    f = (X @ w + rng.gumbel(size=len(X))).reshape(pools, 20)
    return X, np.arange(pools + 1) * 20, (f == f.max(1, keepdims=True)).ravel(), w


def test_the_fit_equals_a_general_optimiser():
    X, indptr, liked, _ = simulated(200)
    importance = np.linspace(0.2, 1, 200)

    def loss(w):
        chances = special.log_softmax((X @ w).reshape(200, 20), axis=1).ravel()
        penalty = forecasts.SHRINKAGE / 2 * np.sum((w - backbone_weights()) ** 2)
        return penalty - importance @ chances[liked]

    expected = optimize.minimize(loss, backbone_weights()).x
    assert forecasts.fit_weights(X, indptr, liked, importance) == pytest.approx(expected, abs=1e-3)


def test_much_data_finds_the_planted_weights_and_little_stays_near_the_backbone():
    X, indptr, liked, planted_weights = simulated(4000)
    many = forecasts.fit_weights(X, indptr, liked, np.ones(4000))
    few = forecasts.fit_weights(X[:40], indptr[:3], liked[:40], np.ones(2))
    assert many == pytest.approx(planted_weights, abs=0.08)
    assert few == pytest.approx(backbone_weights(), abs=0.15)


def built(folder, tables, **plan):
    store = Store(folder)
    store.import_tables(tables, lambda m: m.planning(backbones=("ease",), map=False, **plan))
    engine = Engine(store)
    engine.ensure_built(engine.stages)
    return engine


def test_a_judged_list_never_depends_on_its_users_own_held_out_rows(tmp_path):
    tables = planted(items=240)
    one = built(tmp_path / "one", tables)
    dataset = one.dataset
    user = dataset.user_index("u7")
    held_out = dataset.item_ids(dataset.test.row(user))
    # This user now goes on to love the end of their pool instead.
    pool = one.user(user).candidates(one.settings()).items[::-1]
    others = [item for item in dataset.item_ids(pool) if item not in held_out]
    swaps = dict(zip(held_out, others, strict=False))
    assert dataset.test.row(user).max() < dataset.facts.n_trained
    rows = tables.interactions.to_pylist()
    for row in rows:
        if row["user"] == "u7" and row["item"] in swaps:
            row.update(item=swaps[row["item"]], rating=5.0)
    other = built(tmp_path / "other", replace(tables, interactions=pa.Table.from_pylist(rows)))

    before, after = (engine.panel.lists(engine.settings()) for engine in (one, other))
    own = before.candidates.owners == user
    assert before.utility[own].tolist() == after.utility[own].tolist()
    assert before.utility[~own].tolist() != after.utility[~own].tolist()


def test_with_nothing_held_out_the_forecast_is_the_backbones_order(tmp_path):
    engine = built(tmp_path / "all", planted(), split=Split(kind="none"), embedders=())
    plain = engine.panel.lists(engine.settings({"rule": "base"}))
    assert engine.panel.lists(engine.settings(NO_BONUSES)).items.tolist() == plain.items.tolist()


def test_recency_treats_the_rows_of_one_visit_alike():
    histories = Histories(np.array([0, 5, 6]), np.arange(6), times=np.array([1, 2, 2, 2, 3, 3]))
    recency = Recency.of(histories, timed=True)
    assert recency.among_last(3) == pytest.approx([0, 2 / 3, 2 / 3, 2 / 3, 1, 1])
    assert recency.fading(2) == pytest.approx([0.25, 0.5, 0.5, 0.5, 1, 1])
    assert Recency.of(histories, timed=False).among_last(3)[:5] == pytest.approx([0.6] * 5)


def test_the_forecast_does_not_depend_on_the_order_within_a_visit(engine):
    pool = engine.user(4).candidates(engine.settings())
    rows = pool.histories
    times = np.repeat(rows.times[::4], 4)[: len(rows.times)]
    backwards = np.lexsort((-np.arange(len(times)), times))

    def forecast(order):
        history = Histories(rows.indptr, rows.items[order], rows.ratings[order], times)
        return log_odds(replace(pool, curve_fitter=CurveFitter(engine.curiosity, history, "today")))

    assert forecast(backwards) == pytest.approx(forecast(np.arange(len(times))), abs=1e-9)


def test_the_timeline_counts_like_a_loop():
    rng = np.random.default_rng(0)
    items = rng.integers(5, size=3000)
    times = rng.integers(800, size=3000)
    timeline = Timeline.of(np.arange(3000), items, times)
    periods = np.searchsorted(timeline.starts, times, side="right") - 1
    for end, length in ((0, 4), (3, 8), (350, 250), (PERIODS, 10)):
        (found,) = timeline.rows_within(np.arange(5), np.full(5, end), np.array([length]))
        inside = (end - length <= periods) & (periods < end)
        assert found.tolist() == np.bincount(items[inside], minlength=5).tolist()


def test_no_period_gives_a_visit_away_or_counts_as_before_it():
    """Users come one after another, the last with a long visit. Every row has its own item."""
    lengths = np.append(np.random.default_rng(0).integers(5, 60, size=100), 300)
    users = np.repeat(np.arange(101), lengths)
    rows = np.arange(len(users))
    timeline = Timeline.of(users, rows, rows)
    periods = timeline.cells % PERIODS
    assert len(np.unique(periods)) > 5
    for period in np.unique(periods):
        counts = np.bincount(users[periods == period])
        assert counts.max() <= counts.sum() / 5
    for time in (0, 1000, len(rows) - 1):
        ends = timeline.period(np.full(len(rows), time))
        (before,) = timeline.rows_within(rows, ends, np.array([PERIODS]))
        assert before.tolist() == (periods < periods[time]).tolist()


def test_inputs_follow_their_definitions(engine):
    pool = engine.user(4).candidates(engine.settings())
    inputs = dict(zip(INPUT_NAMES, forecast_inputs(pool), strict=True))
    history = pool.histories
    cosines = pool.vectors[pool.items] @ pool.vectors[history.items].T
    liked = history.ratings >= 4
    train = engine.dataset.train
    rows = [train.ratings[train.items == item] >= 4 for item in pool.items]
    usual = np.mean(train.ratings >= 4)
    expected = {
        "last_3": cosines[:, -3:].mean(1),
        "highest_cosine": cosines.max(1),
        "near_any": np.log(np.exp(8 * cosines).mean(1)),
        "liked_cosine": cosines[:, liked].mean(1) - cosines[:, ~liked].mean(1),
        "quality": [(own.sum() + 10 * usual) / (len(own) + 10) for own in rows],
    }
    for name, values in expected.items():
        z = np.clip(pool.standardise(np.array(values)), -5, 5)
        assert inputs[name] == pytest.approx(z, abs=1e-4), name
    assert all(values.any() for name, values in inputs.items() if "short" not in name)
