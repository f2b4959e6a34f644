from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from core.data.histories import Histories
from core.errors import Unavailable
from core.ranking import RULES, rank, under
from core.ranking.lists import top_positions


def order(person, settings):
    return person.lists(settings, len(person.pools(settings).items)).positions[0].tolist()


def descending(values):
    return sorted(range(len(values)), key=lambda at: -values[at])


@pytest.mark.parametrize("k", [1, 4, 30])
def test_top_positions_equals_a_stable_sort(k):
    utility = np.random.default_rng(k).integers(0, 5, 25).astype(float)
    utility[3] = -np.inf
    found = top_positions(np.array([0, 20, 20, 25]), utility, k)
    expected = [descending(utility[:20]), [], [20 + at for at in descending(utility[20:])]]
    assert found.tolist() == [(row + [-1] * k)[:k] for row in expected]


def test_blend_follows_its_formula(engine):
    settings, person = (
        engine.settings({"alpha": 0.7, "theta": 2, "closure": "sphere"}),
        engine.user(3),
    )
    scene = person.scene(settings)
    lower, upper = scene.appetite.curves.lower[0], scene.appetite.curves.upper[0]
    middle = (lower + upper) / 2
    fit = np.array(
        [1 - 0.5 * (upper - x) / (upper - middle) if middle < x < upper else 0 for x in scene.x]
    )
    expected = stats.zscore(scene.pools.scores) + 0.7 * stats.zscore(scene.pools.distance) + 2 * fit
    assert fit.any() and scene.pools.distance.min() < 0
    assert person.lists(settings).utility == pytest.approx(expected)
    assert order(person, settings) == descending(expected)


def test_equal_values_standardise_to_zero(engine):
    assert not engine.user(0).pools(engine.settings()).standardise(np.full(100, 0.1)).any()


@pytest.mark.parametrize(
    "dials",
    [{"alpha": 0, "theta": 0}, {"rule": "placebo", "alpha": 0, "theta": 0}]
    + [{"rule": rule, "tradeoff": 0} for rule in ("dpp", "mmr", "hom-lin")],
)
def test_dials_at_zero_give_the_backbones_list(engine, dials):
    assert order(engine.user(1), engine.settings({"backbone": "popular", **dials})) == list(
        range(100)
    )


def test_fu_niu_takes_the_band_from_its_top_then_filler(engine):
    settings, person = engine.settings({"rule": "fu-niu"}), engine.user(3)
    scene = person.scene(settings)
    curves = scene.appetite.curves
    band = [at for at, x in enumerate(scene.x) if curves.middle[0] < x < curves.upper[0]]
    assert 0 < len(band) < 100
    filler = [at for at in range(100) if at not in band]
    assert (
        order(person, settings)
        == sorted(band, key=lambda at: curves.upper[0] - scene.x[at]) + filler
    )


def test_li_tuzhilin_is_the_published_utility_and_needs_ratings(engine):
    settings = engine.settings({"rule": "li-tuzhilin", "backbone": "svd", "closure": "cube"})
    pools = engine.user(0).pools(settings)
    assert engine.user(0).lists(settings).utility == pytest.approx(
        pools.scores + 0.03 * np.maximum(pools.distance, 0)
    )
    with pytest.raises(Unavailable, match="rating backbone"):
        engine.user(0).lists(settings.but(backbone="ease"))


def test_alpha_does_not_carry_over_to_a_rule_with_another_scale(engine):
    settings = engine.settings({"alpha": 2})
    assert [under(settings, rule).alpha for rule in ("placebo", "li-tuzhilin")] == [2, 0.03]
    assert under(under(settings, "li-tuzhilin"), "blend").alpha == 0.25


def test_the_placebo_deals_out_the_same_bonuses(engine):
    settings, person = engine.settings(), engine.user(2)
    real, fake = (person.lists(under(settings, rule)).utility for rule in ("blend", "placebo"))
    z = person.pools(settings).z_score
    assert np.sort(fake - z) == pytest.approx(np.sort(real - z))
    assert abs(np.corrcoef(fake - z, real - z)[0, 1]) < 0.35


def test_the_shuffle_is_uniform(engine):
    lists = engine.panel.lists(engine.settings({"rule": "shuffle"}))
    places = lists.positions - lists.scene.pools.indptr[:-1, None]
    assert stats.chisquare(np.bincount(places.ravel() // 10)).pvalue > 0.01


@pytest.mark.parametrize("rule", RULES)
def test_one_user_gets_the_same_list_alone_as_in_the_panel(engine, rule):
    settings = engine.settings({"rule": rule, "backbone": "svd"})
    together = engine.panel.lists(settings).items
    assert [engine.user(user).lists(settings).items[0].tolist() for user in (0, 41)] == together[
        [0, 41]
    ].tolist()


@pytest.mark.parametrize("rule", sorted(set(RULES) - {"shuffle", "li-tuzhilin"}))
def test_newcomers_keep_the_backbones_list(engine, rule):
    settings = engine.settings({"rule": rule, "alpha": 5, "theta": 5, "tradeoff": 0.9})
    assert order(engine.imagine(Histories.of([[0, 3, 6, 9]])), settings) == list(range(100))


def test_five_items_are_enough_to_be_reranked(engine):
    assert order(
        engine.imagine(Histories.of([[0, 3, 6, 9, 12]])), engine.settings({"alpha": 5})
    ) != list(range(100))


def greedy(gain, k):
    picked = []
    for _ in range(k):
        picked.append(
            max((at for at in range(100) if at not in picked), key=lambda at: gain(picked, at))
        )
    return picked


def test_dpp_equals_brute_force_log_determinant(engine):
    settings, person = engine.settings({"rule": "dpp", "tradeoff": 0.4, "k": 6}), engine.user(5)
    pools = person.pools(settings)
    vectors, q = pools.vectors[pools.items].astype(float), np.exp(0.6 * pools.relevance / (2 * 0.4))
    kernel = q[:, None] * (1 + vectors @ vectors.T) / 2 * q
    expected = greedy(
        lambda picked, at: np.linalg.slogdet(kernel[np.ix_([*picked, at], [*picked, at])])[1], 6
    )
    assert person.lists(settings).positions[0].tolist() == expected != list(range(6))


def test_dpp_skips_copies_and_fills_by_relevance(engine):
    settings = engine.settings({"rule": "dpp", "k": 5})
    scene = engine.user(5).scene(settings)
    vectors = np.zeros_like(scene.pools.vectors)
    vectors[:, 0] = 1
    vectors[scene.pools.items[50], :2] = 0, 1
    lists = rank(replace(scene, pools=replace(scene.pools, vectors=vectors)), settings)
    assert lists.positions[0].tolist() == [0, 50, 1, 2, 3]


def test_mmr_equals_naive(engine):
    settings, person = engine.settings({"rule": "mmr", "tradeoff": 0.6}), engine.user(5)
    pools = person.pools(settings)
    cosine = pools.vectors[pools.items] @ pools.vectors[pools.items].T
    expected = greedy(
        lambda picked, at: 0.4 * pools.relevance[at] - 0.6 * max(cosine[at, picked], default=0), 10
    )
    assert person.lists(settings).positions[0].tolist() == expected != list(range(10))


def test_hom_lin_aims_at_the_usual_distance_within_histories(engine):
    settings, train = engine.settings({"rule": "hom-lin", "tradeoff": 1}), engine.dataset.train
    labels = engine.dataset.labels.toarray()
    unit = labels / np.linalg.norm(labels, axis=1, keepdims=True)
    apart = 1 - unit @ unit.T
    within = [
        apart[np.ix_(row, row)][np.triu_indices(len(row), 1)].mean()
        for row in map(train.row, range(len(train)))
    ]
    lists = engine.user(7).lists(settings)
    delta = apart[lists.scene.pools.items][:, train.row(7)].mean(1)
    assert lists.utility == pytest.approx(-abs(delta - np.mean(within)), abs=1e-6)


def test_pcm_caps_at_the_mode(engine):
    settings = engine.settings({"rule": "pcm", "tradeoff": 1, "k": 100})
    scene = engine.user(0).scene(settings)
    curves = replace(scene.appetite.curves, a=np.array([3.0]), b=np.array([5.0]))
    x = np.linspace(0.005, 0.995, 100)
    lists = rank(replace(scene, appetite=replace(scene.appetite, curves=curves), x=x), settings)
    assert lists.positions[0].tolist() == [
        *range(32, -1, -1),
        *range(33, 100),
    ]  # x[32] < 1/3 < x[33]


@pytest.mark.parametrize("rule", ["fu-niu", "pcm", "mmr"])
def test_unscorable_candidates_rank_last(engine, rule):
    settings = engine.settings({"rule": rule, "tradeoff": 1, "k": 100})
    scene = engine.user(3).scene(settings)
    first = rank(scene, settings).positions[0, 0]
    scores = np.where(np.arange(100) == first, np.nan, scene.pools.scores)
    assert (
        rank(replace(scene, pools=replace(scene.pools, scores=scores)), settings).positions[0, -1]
        == first
    )
