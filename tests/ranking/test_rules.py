import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from core.curiosity.model import CurveFitter
from core.data.histories import Histories
from core.errors import Unavailable
from core.ranking.candidates import Candidates, Stimuli
from core.ranking.picking import top_positions
from core.ranking.rules import RULES
from core.ranking.signals.stretch import THETA
from core.ranking.signals.unexpectedness import ALPHA


def order(person, settings):
    return person.lists(settings, len(person.candidates(settings).items)).positions[0].tolist()


def rank(candidates, settings, **keywords):
    return RULES[settings.rule].rank(candidates, settings.dials, **keywords)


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
    settings = engine.settings({"rule": "blend", "alpha": 0.7, "theta": 2, "closure": "sphere"})
    person = engine.user(3)
    lists = person.lists(settings)
    pool = lists.candidates
    upper = lists.stimuli.curves.upper[0]
    middle = (lists.stimuli.curves.lower[0] + upper) / 2
    x = lists.stimuli.x
    fit = np.where((middle < x) & (x < upper), 1 - 0.5 * (upper - x) / (upper - middle), 0)
    expected = stats.zscore(pool.scores) + 0.7 * stats.zscore(pool.distance) + 2 * fit
    assert fit.any() and pool.distance.min() < 0
    assert lists.utility == pytest.approx(expected)
    assert order(person, settings) == descending(expected)


def test_equal_values_standardise_to_zero(engine):
    assert not engine.user(0).candidates(engine.settings()).standardise(np.full(100, 0.1)).any()


@pytest.mark.parametrize("rule", ["blend", "shortlist", "placebo", "dpp", "mmr", "hom-lin"])
def test_dials_at_zero_give_the_backbones_list(engine, rule):
    zeros = {"alpha": 0, "theta": 0, "gamma": 0, "tradeoff": 0}
    settings = engine.settings({"backbone": "popular", "rule": rule, **zeros})
    assert order(engine.user(1), settings) == list(range(100))


def test_fu_niu_takes_the_band_from_its_top_then_filler(engine):
    settings = engine.settings({"rule": "fu-niu"})
    stimuli = engine.user(3).lists(settings).stimuli
    curves = stimuli.curves
    band = [at for at, x in enumerate(stimuli.x) if curves.middle[0] < x < curves.upper[0]]
    assert 0 < len(band) < 100
    filler = [at for at in range(100) if at not in band]
    from_top = sorted(band, key=lambda at: curves.upper[0] - stimuli.x[at])
    assert order(engine.user(3), settings) == from_top + filler


def test_li_tuzhilin_is_the_published_utility_and_needs_ratings(engine):
    settings = engine.settings({"rule": "li-tuzhilin", "backbone": "svd", "closure": "cube"})
    lists = engine.user(0).lists(settings)
    pool = lists.candidates
    assert lists.utility == pytest.approx(pool.scores + 0.03 * np.maximum(pool.distance, 0))
    with pytest.raises(Unavailable, match="rating backbone"):
        engine.user(0).lists(settings.but(backbone="ease"))


def test_the_placebo_deals_out_the_same_bonuses(engine):
    settings = engine.settings({"rule": "blend"})
    pool = engine.user(2).candidates(settings)
    real = rank(pool, settings).utility - pool.z_score
    fake = rank(pool, settings, placebo=True).utility - pool.z_score
    assert np.sort(fake) == pytest.approx(np.sort(real))
    assert abs(np.corrcoef(fake, real)[0, 1]) < 0.35
    control = rank(pool, settings.but(rule="placebo")).utility - pool.z_score
    assert control.tolist() == fake.tolist()


@pytest.mark.parametrize("rule", ["blend", "shortlist", "fu-niu", "dpp", "mmr", "hom-lin", "pcm"])
def test_every_placebo_disturbs_the_lists_about_as_much_as_its_rule(engine, rule):
    settings = engine.settings({"rule": rule, "tradeoff": 0.6, "alpha": 1})
    pools = engine.panel.candidates(settings)
    real = rank(pools, settings).positions - pools.indptr[:-1, None]
    fake = rank(pools, settings, placebo=True).positions - pools.indptr[:-1, None]
    assert (real != fake).mean() > 0.3
    assert 0.3 < (fake >= 10).mean() / (real >= 10).mean() < 3


def test_the_shuffle_is_uniform(engine):
    lists = engine.panel.lists(engine.settings({"rule": "shuffle"}))
    places = lists.positions - lists.candidates.indptr[:-1, None]
    assert stats.chisquare(np.bincount(places.ravel() // 10)).pvalue > 0.001


@pytest.mark.parametrize("rule", RULES)
def test_one_user_gets_the_same_list_alone_as_in_the_panel(engine, rule):
    settings = engine.settings({"rule": rule, "backbone": "svd"})
    together = engine.panel.lists(settings).items
    for user in (0, 41):
        assert engine.user(user).lists(settings).items[0].tolist() == together[user].tolist()


@pytest.mark.parametrize("rule", sorted(set(RULES) - {"shuffle", "li-tuzhilin"}))
def test_newcomers_keep_the_backbones_list(engine, rule):
    settings = engine.settings({"rule": rule, "alpha": 5, "theta": 5, "tradeoff": 0.9})
    assert order(engine.imagine(Histories.of([[0, 3, 6, 9]])), settings) == list(range(100))


def test_five_items_are_enough_to_be_reranked(engine):
    person = engine.imagine(Histories.of([[0, 3, 6, 9, 12]]))
    assert order(person, engine.settings({"alpha": 5})) != list(range(100))


def greedy(gain, k):
    picked = []
    for _ in range(k):
        left = (at for at in range(100) if at not in picked)
        picked.append(max(left, key=lambda at: gain(picked, at)))
    return picked


def test_dpp_equals_brute_force_log_determinant(engine):
    lists = engine.user(5).lists(engine.settings({"rule": "dpp", "tradeoff": 0.4, "k": 6}))
    pool = lists.candidates
    vectors = pool.vectors[pool.items].astype(float)
    q = np.exp(0.6 * pool.scaled_score / (2 * 0.4))
    kernel = q[:, None] * (1 + vectors @ vectors.T) / 2 * q

    def log_determinant(picked, at):
        return np.linalg.slogdet(kernel[np.ix_([*picked, at], [*picked, at])])[1]

    assert lists.positions[0].tolist() == greedy(log_determinant, 6) != list(range(6))


def test_dpp_skips_copies_and_fills_by_relevance(engine):
    settings = engine.settings({"rule": "dpp", "k": 5})
    pool = engine.user(5).candidates(settings)
    vectors = np.zeros_like(pool.vectors)
    vectors[:, 0] = 1
    vectors[pool.items[50], :2] = 0, 1
    assert rank(replace(pool, vectors=vectors), settings).positions[0].tolist() == [0, 50, 1, 2, 3]


def test_mmr_equals_naive(engine):
    lists = engine.user(5).lists(engine.settings({"rule": "mmr", "tradeoff": 0.6}))
    pool = lists.candidates
    cosine = pool.vectors[pool.items] @ pool.vectors[pool.items].T

    def marginal_relevance(picked, at):
        return 0.4 * pool.scaled_score[at] - 0.6 * max(cosine[at, picked], default=0)

    assert lists.positions[0].tolist() == greedy(marginal_relevance, 10) != list(range(10))


def test_hom_lin_aims_at_the_usual_distance_within_histories(engine):
    train = engine.dataset.train
    labels = engine.dataset.labels.toarray()
    unit = labels / np.linalg.norm(labels, axis=1, keepdims=True)
    apart = 1 - unit @ unit.T
    rows = map(train.row, range(len(train)))
    within = [apart[np.ix_(row, row)][np.triu_indices(len(row), 1)].mean() for row in rows]
    lists = engine.user(7).lists(engine.settings({"rule": "hom-lin", "tradeoff": 1}))
    delta = apart[lists.candidates.items][:, train.row(7)].mean(1)
    assert lists.utility == pytest.approx(-abs(delta - np.mean(within)), abs=1e-6)


def test_pcm_caps_at_the_mode(engine, monkeypatch):
    settings = engine.settings({"rule": "pcm", "tradeoff": 1, "k": 100})
    pool = engine.user(0).candidates(settings)
    curves = replace(engine.user(0).curves(settings), a=np.array([3.0]), b=np.array([5.0]))
    stimuli = Stimuli(curves, np.linspace(0.005, 0.995, 100), np.zeros(100))
    monkeypatch.setattr(Candidates, "stimuli", lambda self, decay: stimuli)
    # The mode is 1/3, which lies between x[32] and x[33].
    assert rank(pool, settings).positions[0].tolist() == [*range(32, -1, -1), *range(33, 100)]


@pytest.mark.parametrize("rule", ["fu-niu", "pcm", "mmr"])
def test_unscorable_candidates_rank_last(engine, rule):
    settings = engine.settings({"rule": rule, "tradeoff": 1, "k": 100})
    pool = engine.user(3).candidates(settings)
    first = rank(pool, settings).positions[0, 0]
    scores = np.where(np.arange(100) == first, np.nan, pool.scores)
    assert rank(replace(pool, scores=scores), settings).positions[0, -1] == first


def test_a_dial_is_idle_when_its_signal_lacks_what_it_needs(engine):
    pool = engine.user(0).candidates(engine.settings({"embedder": ""}))
    assert RULES["blend"].idle(ALPHA, pool) == "α needs item embeddings, and none are built yet."
    assert RULES["blend"].idle(THETA, pool) is None
    assert RULES["mmr"].idle(THETA, pool) == "The rule MMR does not use θ."


def test_a_history_candidates_scores_and_item_tables_are_enough_to_rank(engine):
    settings = engine.settings({"rule": "shortlist"})
    built = engine.user(9).candidates(settings)
    history = Histories.of([engine.dataset.train.row(9)])
    by_hand = Candidates(
        catalogue=engine.catalogue,
        curve_fitter=CurveFitter(engine.curiosity, history, "today"),
        users=np.array([-1]),
        indptr=np.array([0, 100]),
        items=built.items,
        scores=built.scores,
        vectors=built.vectors,
        distance=built.distance,
    )
    assert rank(by_hand, settings).items.tolist() == rank(built, settings).items.tolist()


def test_ranking_imports_no_heavy_library():
    code = "import sys, core.settings, core.closures; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "core.ranking.rules" in loaded
    heavy = {"torch", "streamlit", "plotly", "sklearn", "umap", "pyarrow", "core.pipeline"}
    assert not heavy & set(loaded)
