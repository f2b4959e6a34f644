import numpy as np
import pytest

from core.data.histories import Histories
from core.ranking.forecast import log_odds


def greedy(gain, k):
    picked = []
    for _ in range(k):
        left = (at for at in range(100) if at not in picked)
        picked.append(max(left, key=lambda at: gain(picked, at)))
    return picked


@pytest.mark.parametrize("user", [0, 5, 11])
def test_broaden_follows_its_formula(engine, user):
    dials = {"rule": "broaden", "alpha": 0.2, "theta": 0.3, "gamma": 0.7, "beta": 2}
    lists = engine.user(user).lists(engine.settings(dials))
    pool = lists.candidates
    f = log_odds(pool)
    popularity = engine.dataset.popularity
    m = [popularity[popularity >= popularity[item]].sum() / popularity.sum() for item in pool.items]
    region = engine.regions.parts[pool.items]
    label = engine.catalogue.main_labels.parts[pool.items]

    def gain(picked, at):
        breadth = 0.6 * pool.away_by_region[at] + 0.3 * pool.away_by_label[at]
        breadth -= 0.12 * (region[at] in region[picked]) + 0.12 * (label[at] in label[picked])
        papers = 0.2 * pool.z_distance[at] + 0.3 * lists.stimuli.zone_fit[at]
        return f[at] + papers + 0.7 * m[at] + 2 * breadth

    assert lists.positions[0].tolist() == sorted(greedy(gain, 10), key=lambda at: -f[at])


@pytest.mark.parametrize(
    ("dial", "values"),
    [("alpha", (0, 0.25)), ("theta", (0, 0.5)), ("gamma", (0, 1)), ("beta", (0, 1))],
)
def test_each_dial_moves_most_lists(engine, dial, values):
    low, high = (engine.panel.lists(engine.settings({dial: value})).items for value in values)
    assert (low != high).any(axis=1).mean() > 0.5


def test_lambda_moves_lists_through_the_stretch_band(engine):
    low, high = (engine.panel.lists(engine.settings({"decay": at})).items for at in (0, 0.2))
    assert (low != high).any(axis=1).mean() > 0.3


@pytest.mark.parametrize("rule", ["broaden", "calibrated", "reserved-slot"])
def test_a_list_longer_than_the_pool_holds_each_candidate_once(engine, rule):
    settings = engine.settings({"rule": rule, "k": 130})
    positions = engine.imagine(Histories.of([[0, 3, 6, 9, 12, 15]])).lists(settings).positions[0]
    assert sorted(positions[:100]) == list(range(100)) and (positions[100:] == -1).all()


def test_the_reserved_slot_goes_to_the_best_item_that_is_away(engine):
    lists = engine.panel.lists(engine.settings({"rule": "reserved-slot", "k": 4}))
    pools = lists.candidates
    for person, start in enumerate(pools.indptr[:-1]):
        away = [at for at in range(3, 100) if pools.away_by_region[start + at]]
        assert (lists.positions[person] - start).tolist() == [0, 1, 2, *(away or [3])[:1]]


def test_calibration_equals_stecks_greedy_objective(engine):
    lists = engine.user(5).lists(engine.settings({"rule": "calibrated", "tradeoff": 0.9, "k": 6}))
    pool = lists.candidates
    labels = engine.dataset.labels.toarray()
    mixes = labels / labels.sum(1, keepdims=True, dtype=float)
    p = mixes[pool.histories.items].mean(0)

    def objective(picked, at):
        q = 0.99 * mixes[pool.items[[*picked, at]]].mean(0) + 0.01 * p
        divergence = np.sum(p[p > 0] * np.log(p[p > 0] / q[p > 0]))
        return 0.1 * pool.scaled_score[[*picked, at]].sum() - 0.9 * divergence

    assert lists.positions[0].tolist() == greedy(objective, 6) != list(range(6))
