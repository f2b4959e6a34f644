import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from core.data.histories import Histories
from core.evaluation.metrics import METRICS, measure
from core.evaluation.ratings import rating_errors
from core.ranking.lists import Lists


def by_hand(engine, rows, relevant):
    """Lists of the first users' pools in backbone order. In `rows`, 1 is a liked item and None an empty place."""
    scene = engine.panel.scene(engine.settings())
    positions = np.full((len(scene.pools.users), len(rows[0])), -1)
    liked, counts = np.zeros(len(scene.x), bool), np.zeros(len(positions))
    counts[: len(rows)] = relevant
    for person, row in enumerate(rows):
        for place, hit in enumerate(hit for hit in row if hit is not None):
            positions[person, place] = scene.pools.indptr[person] + place
            liked[positions[person, place]] = hit
    return Lists(
        replace(scene, pools=replace(scene.pools, liked=liked, relevant=counts)), scene.x, positions
    )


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
def test_dcc_reaches_the_ceilings_in_the_paper(engine, k, ceiling):
    lists = engine.panel.lists(engine.settings({"k": k}))
    scene = lists.scene
    tallest = (scene.appetite.histograms.argmax(1) + 0.5) / 20
    at_peak = Lists(replace(scene, x=scene.pools.spread(tallest)), lists.utility, lists.positions)
    assert METRICS["dcc"].value(at_peak) == pytest.approx(ceiling, abs=0.005)


def naive(engine, settings, lists):
    """Every metric from its definition, one user at a time."""
    dataset, scene, k = engine.dataset, lists.scene, settings.k
    vectors, curves = engine.built.vectors("hine").astype(float), scene.appetite.curves
    popular = sorted(range(len(dataset.items)), key=lambda item: -dataset.popularity[item])
    head = set()
    while sum(dataset.popularity[item] for item in head) < len(dataset.train.items) / 3:
        head.add(popular[len(head)])
    history = engine.panel.exposure(settings.familiarity)
    history_x = engine.curiosity.stimulus(history, settings.decay)
    found, every = {name: [] for name in METRICS}, []
    for user, positions in enumerate(lists.positions):
        at = positions[positions >= 0]
        items, held = scene.pools.items[at].tolist(), dataset.test.take(np.array([user]))
        liked = set(held.items[held.ratings >= 4].tolist())
        hits = [item in liked for item in items]
        if liked:
            ideal = sum(1 / math.log2(rank + 2) for rank in range(min(k, len(liked))))
            found["ndcg"].append(
                sum(hit / math.log2(rank + 2) for rank, hit in enumerate(hits)) / ideal
            )
            found["recall"].append(sum(hits) / len(liked))
            found["precision"].append(sum(hits) / k)
        primitive = [item for item in popular if item not in set(dataset.train.row(user).tolist())][
            :k
        ]
        bars = np.histogram(history_x[history.indptr[user] : history.indptr[user + 1]], 20, (0, 1))[
            0
        ]
        found["discoveries"].append(len(set(items) & liked - head))
        found["serendipity"].append(len(set(items) & liked - set(primitive)) / len(items))
        found["stretch_share"].append(
            np.mean([curves.middle[user] < x < curves.upper[user] for x in scene.x[at]])
        )
        found["unexpectedness"].append(np.mean([max(d, 0) for d in scene.pools.distance[at]]))
        found["dcc"].append(
            sum(
                bars[int(x * 20)] / bars.max() / math.log2(r + 2) for r, x in enumerate(scene.x[at])
            )
        )
        found["diversity"].append(
            np.mean([math.dist(vectors[a], vectors[b]) for a, b in combinations(items, 2)])
        )
        found["novelty"].append(
            np.mean([-math.log2(max(dataset.popularity[item], 1) / 90) for item in items])
        )
        every.append(set(items))
    found["ius"] = [len(first & second) / k for first, second in combinations(every, 2)]
    found["coverage"] = [len(set().union(*every)) / dataset.facts.n_catalogue]
    return {name: np.mean(values) for name, values in found.items()}


@pytest.mark.parametrize(
    "dials",
    [
        {},
        {"rule": "shuffle", "k": 3, "closure": "sphere"},
        {"backbone": "svd", "protocol": "rated", "k": 5},
    ],
)
def test_every_metric_equals_its_definition(engine, dials):
    settings = engine.settings(dials)
    lists = engine.panel.lists(settings)
    assert measure(lists) == pytest.approx(naive(engine, settings, lists), rel=1e-6)


def test_the_popularity_chart_has_no_serendipity(engine):
    found = measure(engine.panel.lists(engine.settings({"backbone": "popular", "rule": "base"})))
    assert found["serendipity"] == 0 < found["precision"]


def test_what_cannot_be_known_is_nan(engine):
    found = measure(engine.panel.lists(engine.settings({"embedder": ""})))
    assert {name for name, value in found.items() if math.isnan(value)} == {
        "unexpectedness",
        "diversity",
    }


def test_rating_errors_clip_and_stand_in_the_users_mean():
    train = Histories(np.array([0, 2]), np.array([0, 1]), np.array([2.0, 4.0]))
    held_out = Histories(np.array([0, 3]), np.array([2, 3, 4]), np.array([5.0, 2.0, 4.0]))
    errors = rating_errors(np.array([7.0, 4.0, np.nan]), held_out, train, (1, 5))
    assert errors == pytest.approx({"rmse": math.sqrt(5 / 3), "mae": 1})
