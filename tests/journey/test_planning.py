from itertools import permutations

import numpy as np
import orjson
import pytest

from benchmarks.journeys import pairs, simpler_routes, too_strange
from core import palette
from core.closures import distances, hull
from core.engine import Engine
from core.errors import Unavailable, WundtError
from core.figures.journey import JourneyPicture
from core.journey import find_journey, geometry, travel
from core.journey.appraisal import relevance
from core.journey.histories import edited
from core.journey.planner import MAX_STEPS, first_step
from core.journey.targets import label_target, suggestion, unfamiliar_labels
from core.pipeline.store import Store
from tests.journey.flat import flat


def foreign(engine, user):
    """An unseen item of another cluster than the user's."""
    cluster = (int(engine.dataset.user_ids([user])[0][1:]) + 1) % 3
    return label_target(engine.dataset, engine.vectors("hine"), user, f"cluster {cluster}")


@pytest.mark.parametrize(
    "dials",
    [{}, {"closure": "sphere"}, {"closure": "cube", "familiarity": "then"}, {"backbone": "svd"}],
)
def test_a_journey_is_distinct_unseen_items_that_end_at_the_target(engine, dials):
    for user in range(5):
        target = foreign(engine, user)
        items = find_journey(engine, user, target, engine.settings(dials)).items.tolist()
        assert items[-1] == target
        assert len(set(items)) == len(items) <= MAX_STEPS
        assert not set(items) & set(engine.dataset.train.row(user))
        assert engine.dataset.recommendable[items].all()


@pytest.mark.parametrize("mode", ["today", "then"])
def test_each_step_is_judged_by_the_engine_on_the_history_so_far(engine, mode):
    settings = engine.settings({"familiarity": mode})
    route = engine.user(3).candidates(settings).items[[40, 5, 20, 9]].tolist()
    for number, step in enumerate(travel(engine, 3, route, settings).steps()):
        person = engine.imagine(edited(engine.dataset, 3, route[:number]))
        candidates = person.candidates(settings)
        position = candidates.items.tolist().index(route[number])
        x = candidates.stimuli(settings.decay).x[position]
        curves = person.curves(settings)
        assert step["stimulus"] == pytest.approx(x)
        assert (step["lower"], step["upper"]) == pytest.approx((curves.lower[0], curves.upper[0]))
        assert step["in_zone"] == (curves.lower[0] <= x <= curves.upper[0])
        assert step["jump"] == pytest.approx(candidates.distance[position], abs=1e-4)
        scores = engine.fold_in(person.histories, "ease")[0]
        lower = (scores < scores[route[number]]).mean()
        assert step["relevance"] == pytest.approx(lower, abs=0.01)  # Near-ties fall either way.
        (to_target,) = distances(
            "hull", candidates.vectors, person.histories, np.array([0, 1]), np.array(route[-1:])
        )
        assert step["target_distance"] == pytest.approx(to_target, abs=1e-4)


@pytest.mark.parametrize("closure", ["cube", "sphere", "tight-sphere"])
def test_a_journey_that_is_no_easier_under_the_chosen_closure_goes_straight(engine, closure):
    settings = engine.settings({"closure": closure})
    for user in range(8):
        for target in (foreign(engine, user), int(engine.user(user).candidates(settings).items[0])):
            journey = find_journey(engine, user, target, settings)
            target_in_zone = journey.appraisal.in_zone[:, -1]
            is_taught = target_in_zone[-1] > target_in_zone[0]
            is_gentler = journey.jumps.max() < journey.target_distances[0]
            assert is_gentler or is_taught or journey.items.tolist() == [target]


def test_journeys_beat_straight_lines_and_the_backbones_list(engine):
    settings = engine.settings()
    results = []
    for user, target in pairs(engine, settings, 25, seed=0):
        own = find_journey(engine, user, target, settings)
        routes = simpler_routes(engine, settings, user, target, len(own.items)).values()
        every = [own, *(travel(engine, user, route, settings) for route in routes)]
        results.append([(each.in_zone.mean(), each.jumps.max()) for each in every])
    zone, jump = np.mean(results, axis=0).T
    assert zone[0] > zone[1:].max()
    assert jump[0] < jump[1:].min()


def test_steps_teach_the_labels_of_a_target_that_is_too_strange(engine, monkeypatch):
    settings = engine.settings({"lambda": 0.1})  # High, so that a few lessons make a difference.
    strange = [
        pair
        for pair in pairs(engine, settings, 120, seed=3)
        if too_strange(travel(engine, pair[0], pair[1:], settings))
    ]

    def brought_in():
        return sum(find_journey(engine, *pair, settings).in_zone[-1] for pair in strange)

    taught = brought_in()
    monkeypatch.setattr("core.journey.planner._lessons_needed", lambda *arguments: 0)
    assert taught > 1.5 * brought_in()


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """Of its 90 items, a pool holds 20."""
    store = Store(tmp_path_factory.mktemp("journey") / "bare")
    store.import_tables(flat(), lambda each: each.planning(map=False, backbones=("ease",), pool=20))
    engine = Engine(store)
    engine.ensure_built(engine.stages)
    return engine


def test_the_search_for_far_targets_ends_when_the_pool_holds_every_item(bare):
    engine = bare.replanned(pool=100)
    settings = engine.built_choices({}).settings
    with pytest.raises(WundtError, match="Only 0 of 2 targets"):
        pairs(engine, settings, 2, seed=0)


def test_without_curiosity_ratings_or_times_a_journey_only_keeps_its_jumps_small(bare):
    engine = bare
    assert engine.curiosity.surprise.fault
    journeys = [
        find_journey(engine, *pair, engine.settings())
        for pair in pairs(engine, engine.settings(), 8, 0)
    ]
    journey = max(journeys, key=lambda each: len(each.items))
    assert {step["in_zone"] for step in journey.steps()} == {None}
    assert journey.jumps.max() < journey.target_distances[0]
    cards = JourneyPicture(engine, journey, engine.settings()).cards(1)
    assert "Zone" not in cards.takeaway
    assert palette.LOSS not in cards.html


@pytest.mark.parametrize("seed", range(20))
def test_the_first_step_is_that_of_the_cheapest_route_by_brute_force(seed):
    rng = np.random.default_rng(seed)
    jumps = rng.random(6) * [1, 1, 1, 1, 1, 3]
    hops = rng.random((6, 6)) ** 3
    tolls = rng.random(6) / 20
    tolls[-1] = np.inf
    routes = [(*stops, 5) for count in range(3) for stops in permutations(range(5), count)]
    costs = {
        way: jumps[way[0]] + hops[way[:-1], way[1:]].sum() + tolls[list(way[:-1])].sum()
        for way in routes
    }
    for least in range(3):
        cheapest = min((way for way in routes if len(way) > least), key=costs.get)
        assert first_step(jumps, hops, tolls, least, 2) == cheapest[0]


def test_the_quick_distances_bound_the_exact_ones_closely():
    points = np.random.default_rng(0).normal(size=(40, 16))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    history, queries = points[:30], points[30:]
    p = geometry.nearest_points(history, queries)
    slack = np.linalg.norm(queries - p, axis=1) - hull.distance(history, queries)
    assert -1e-9 < slack.min() <= slack.max() < 0.05
    exact = np.array([hull.distance(np.vstack([history, step]), queries) for step in queries])
    slack = geometry.hops(queries, p) - exact
    assert -1e-6 < slack.min() <= slack.max() < 0.1


def test_relevance_is_the_share_that_scores_lower_and_nothing_for_an_untrained_item():
    shares = relevance(np.array([3.0, 1, 2, 2]), np.array([0, 1, 2, 7]))
    assert shares.tolist() == [0.75, 0, 0.25, 0]


def test_a_step_outside_the_zone_is_marked(engine):
    settings = engine.settings()
    candidates = engine.user(0).candidates(settings)
    strange = int(candidates.items[np.nanargmax(candidates.stimuli(settings.decay).x)])
    picture = JourneyPicture(
        engine, travel(engine, 0, [strange, foreign(engine, 0)], settings), settings
    )
    first = picture.cards(0).html.split("</li>")[0]
    assert "Above the zone" in first
    assert palette.LOSS in first


def test_targets_are_what_the_user_has_met_least(engine):
    dataset, vectors = engine.dataset, engine.vectors("hine")
    user = dataset.user_index("u0")
    labels = unfamiliar_labels(dataset, user, 200)
    assert labels.index("cluster 0") > max(labels.index("cluster 1"), labels.index("cluster 2"))
    label, target = suggestion(dataset, vectors, user, labels)
    assert label in dataset.labels_of(target)
    label, target = suggestion(dataset, vectors, user, [])
    assert label is None
    assert "cluster 0" not in dataset.labels_of(target)


def test_impossible_journeys_say_why(engine):
    with pytest.raises(WundtError, match="already in this user's history"):
        find_journey(engine, 0, int(engine.dataset.train.row(0)[0]), engine.settings())
    with pytest.raises(Unavailable, match="no embedder"):
        find_journey(engine, 0, foreign(engine, 0), engine.settings().but(embedder=""))


def test_the_command(engine, store, wundt):
    target = engine.dataset.item_ids([foreign(engine, engine.dataset.user_index("u0"))])[0]
    by_id = orjson.loads(wundt("journey", "planted", "u0", target, "--json"))
    assert by_id["steps"][-1]["item"] == target
    assert (
        orjson.loads(wundt("journey", "planted", "u0", "cluster 1", "--label", "--json")) == by_id
    )
    assert "A simulation" in wundt("journey", "planted", "u0", target)
    with pytest.raises(SystemExit, match="no item with the id 'nothing'"):
        wundt("journey", "planted", "u0", "nothing")
    with pytest.raises(SystemExit, match="no label called 'nothing'"):
        wundt("journey", "planted", "u0", "nothing", "--label")
