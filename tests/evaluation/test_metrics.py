import math
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from core.data.histories import Histories
from core.evaluation.metrics import METRICS, measure
from core.evaluation.ratings import rating_errors
from core.ranking.candidates import Candidates


def by_hand(engine, rows, n_liked):
    """The first users' pools in backbone order. In `rows`, 1 is liked and None an empty place."""
    judged = engine.panel.judge(engine.settings())
    pools = judged.candidates
    positions = np.full((len(pools.users), len(rows[0])), -1)
    liked = np.zeros(len(pools.items), bool)
    counts = np.zeros(len(positions))
    counts[: len(rows)] = n_liked
    for person, row in enumerate(rows):
        for place, hit in enumerate(hit for hit in row if hit is not None):
            positions[person, place] = pools.indptr[person] + place
            liked[positions[person, place]] = hit
    truth = replace(judged.truth, liked=liked, n_liked=counts)
    lists = replace(judged.lists, positions=positions, k=len(rows[0]))
    return replace(judged, lists=lists, truth=truth)


def test_one_liked_item_at_rank_two(engine):
    found = measure(by_hand(engine, [[0, 1, *[0] * 8]], [1]))
    assert (found["ndcg"], found["recall"], found["precision"]) == pytest.approx(
        (0.6309, 1, 0.1), abs=1e-4
    )


def test_accuracy_by_hand_with_a_short_list_and_a_user_who_liked_nothing(engine):
    lists = by_hand(engine, [[1, 0, 1], [1, None, None], [0, 0, 0]], [5, 2, 0])
    values = {name: METRICS[name].values(lists)[:3] for name in ("ndcg", "recall", "precision")}
    assert values["ndcg"] == pytest.approx(
        [1.5 / 2.1309, 1 / 1.6309, np.nan], abs=1e-4, nan_ok=True
    )
    assert values["recall"] == pytest.approx([0.4, 0.5, np.nan], nan_ok=True)
    assert values["precision"] == pytest.approx([2 / 3, 1 / 3, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("k", "ceiling"), [(10, 4.54), (20, 7.04), (30, 9.16), (40, 11.09), (50, 12.90)]
)
def test_dcc_reaches_the_ceilings_in_the_paper(engine, monkeypatch, k, ceiling):
    judged = engine.panel.judge(engine.settings({"k": k}))
    tallest = (judged.candidates.curve_fitter.histograms(judged.decay).argmax(1) + 0.5) / 20
    at_peak = replace(judged.stimuli, x=judged.candidates.spread(tallest))
    monkeypatch.setattr(Candidates, "stimuli", lambda self, decay: at_peak)
    assert METRICS["dcc"].value(judged) == pytest.approx(ceiling, abs=0.005)


@pytest.mark.parametrize("rule", ["base", "shuffle", "broaden"])
def test_lists_are_no_wider_than_the_pools_but_are_judged_at_k(engine, rule):
    judged = engine.panel.judge(engine.settings({"rule": rule, "k": 1000}))
    positions = judged.lists.positions
    assert positions.shape[1] == judged.candidates.pool_sizes.max() < 1000

    padded = np.pad(positions, ((0, 0), (0, 1000 - positions.shape[1])), constant_values=-1)
    wide = replace(judged, lists=replace(judged.lists, positions=padded))
    assert measure(judged) == pytest.approx(measure(wide), nan_ok=True)
    liked_something = judged.truth.n_liked > 0
    assert measure(judged)["precision"] == pytest.approx(wide.hits[liked_something].mean())


def discounted(gains):
    return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains))


def away(parts, history, items):
    """Those of `items` outside the largest parts that hold 80% of the history."""
    counts = Counter(parts[history].tolist())
    held = 0
    for least in sorted(counts.values(), reverse=True):
        held += least
        if 5 * held >= 4 * len(history):
            break
    return {item for item in items if counts[parts[item]] < least}


def naive(engine, judged):
    """Every metric from its definition, one user at a time."""
    dataset = engine.dataset
    pools = judged.candidates
    curves = judged.stimuli.curves
    k = judged.k
    vectors = engine.vectors("hine").astype(float)
    popular = sorted(range(len(dataset.items)), key=lambda item: -dataset.popularity[item])
    head = set()
    while sum(dataset.popularity[item] for item in head) < len(dataset.train.items) / 3:
        head.add(popular[len(head)])
    history = pools.curve_fitter.history_items
    history_x = np.split(engine.curiosity.stimulus(history, judged.decay), history.indptr[1:-1])
    found = defaultdict(list)
    every = []
    for user, positions in enumerate(judged.lists.positions):
        at = positions[positions >= 0]
        items = pools.items[at].tolist()
        held = dataset.test.take(np.array([user]))
        liked = set(held.items[held.ratings >= 4].tolist())
        hits = [item in liked for item in items]
        if liked:
            found["ndcg"].append(discounted(hits) / discounted([1] * min(k, len(liked))))
            found["recall"].append(sum(hits) / len(liked))
            found["precision"].append(sum(hits) / k)
        chart = [item for item in popular if item not in dataset.train.row(user)][:k]
        bars = np.histogram(history_x[user], 20, (0, 1))[0]
        stimuli = judged.stimuli.x[at]
        in_band = [curves.middle[user] < x < curves.upper[user] for x in stimuli]
        apart = [math.dist(vectors[a], vectors[b]) for a, b in combinations(items, 2)]
        rarity = [-math.log2(max(dataset.popularity[item], 1) / 90) for item in items]
        regions = engine.regions.parts
        labels = engine.catalogue.main_labels.parts
        abroad = away(regions, dataset.train.row(user), items)
        found["breakouts"].append(len(abroad & liked))
        found["label_breakouts"].append(len(away(labels, dataset.train.row(user), items) & liked))
        found["away_share"].append(len(abroad) / len(items))
        found["regions"].append(len(set(regions[items])))
        found["labels"].append(len(set(labels[items])))
        found["discoveries"].append(len(set(items) & liked - head))
        found["serendipity"].append(len(set(items) & liked - set(chart)) / len(items))
        found["stretch_share"].append(np.mean(in_band))
        found["unexpectedness"].append(np.mean([max(d, 0) for d in pools.distance[at]]))
        found["dcc"].append(discounted(bars[int(x * 20)] / bars.max() for x in stimuli))
        found["diversity"].append(np.mean(apart))
        found["novelty"].append(np.mean(rarity))
        every.append(set(items))
    found["ius"] = [len(first & second) / k for first, second in combinations(every, 2)]
    found["coverage"] = [len(set().union(*every)) / dataset.facts.n_catalogue]
    return {name: np.mean(values) for name, values in found.items()}


@pytest.mark.parametrize(
    ("dials", "protocol"),
    [
        ({}, "full"),
        ({"rule": "shuffle", "k": 3, "closure": "sphere"}, "full"),
        ({"backbone": "svd", "k": 5}, "rated"),
    ],
)
def test_every_metric_equals_its_definition(engine, dials, protocol):
    judged = engine.panel.judge(engine.settings(dials), protocol)
    assert measure(judged) == pytest.approx(naive(engine, judged), rel=1e-6)


def test_the_popularity_chart_has_no_serendipity(engine):
    found = measure(engine.panel.judge(engine.settings({"backbone": "popular", "rule": "base"})))
    assert found["serendipity"] == 0 < found["precision"]


def test_what_cannot_be_known_is_nan(engine):
    found = measure(engine.panel.judge(engine.settings({"embedder": ""})))
    assert {name for name, value in found.items() if math.isnan(value)} == {
        "breakouts",
        "away_share",
        "regions",
        "unexpectedness",
        "diversity",
    }


def test_rating_errors_clip_and_stand_in_the_users_mean():
    train = Histories(np.array([0, 2]), np.array([0, 1]), np.array([2.0, 4.0]))
    held_out = Histories(np.array([0, 3]), np.array([2, 3, 4]), np.array([5.0, 2.0, 4.0]))
    errors = rating_errors(np.array([7.0, 4.0, np.nan]), held_out, train, (1, 5))
    assert errors == pytest.approx({"rmse": math.sqrt(5 / 3), "mae": 1})
