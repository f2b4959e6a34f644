from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from core.backbones import fm
from core.backbones.coclustering import Centring, ClusterState, CoClustering
from core.backbones.fm import Fm
from core.backbones.knn import Knn
from core.backbones.ncf import Ncf
from core.backbones.nmf import Nmf
from core.backbones.svd import Svd
from core.data.histories import Histories
from tests.backbones.cases import all_scores, dataset, from_matrix, one_thread, trained, training  # noqa: F401

NAN = np.nan


def test_svd_gives_an_unknown_user_the_mean_plus_the_item_bias():
    data = dataset(for_ratings=True).training
    model = trained(Svd, data)
    ratings = data.histories.ratings
    expected = ratings.mean() + ratings.std() * model.state.b_i
    np.testing.assert_allclose(model.fold_in(Histories.of([[]]))[0], expected, atol=1e-5)


def test_svd_folds_a_known_user_in_near_their_trained_scores():
    data = dataset(for_ratings=True).training
    model = trained(Svd, data)
    folded = model.fold_in(data.histories).ravel()
    assert np.corrcoef(folded, all_scores(model, data).ravel())[0, 1] > 0.95


def test_nmf_stays_non_negative_and_does_not_fit_missing_cells():
    state = trained(Nmf, dataset(for_ratings=True).training).state
    assert state.p.min() >= 0 and state.q.min() >= 0
    fives = from_matrix(np.where(np.random.default_rng(0).random((40, 40)) < 0.2, 5.0, NAN))
    np.testing.assert_allclose(all_scores(trained(Nmf, fives), fives), 5, atol=0.4)


def test_coclustering_reproduces_user_item_and_block_effects_with_half_stars():
    rng = np.random.default_rng(0)
    user_effects = rng.integers(3, size=(12, 1)) / 2
    item_effects = rng.integers(3, size=10) / 2
    same_cluster = np.arange(12)[:, None] % 2 == np.arange(10) % 2
    ratings = 1 + user_effects + item_effects + 1.5 * same_cluster
    data = from_matrix(ratings)
    model = trained(CoClustering, data, clusters=2, shrink=0)
    np.testing.assert_allclose(all_scores(model, data), ratings, atol=1e-5)
    np.testing.assert_allclose(model.fold_in(data.histories), ratings, atol=1e-5)


def test_coclustering_puts_unrated_picks_in_the_cluster_that_likes_them():
    state = ClusterState(
        b_u=np.zeros(1),
        b_i=np.zeros(2),
        g=np.array([0]),
        h=np.array([0, 1]),
        d=np.array([[0, 1], [1.5, -1]]),
        scale=Centring(mean=3, top=5, shrink=0),
    )
    scores = CoClustering(state.to_arrays()).fold_in(Histories.of([[0]]))
    assert scores.tolist() == [[4.5, 2]]


def test_coclustering_chooses_enough_clusters_on_validation():
    fit = CoClustering.train(dataset(for_ratings=True).training)
    best, _ = min(fit.curve, key=lambda point: point[1])
    assert len(CoClustering(fit.arrays).state.d) == best >= 3


def test_knn_skips_a_closer_user_who_did_not_rate_the_item():
    data = from_matrix(np.array([[5, 1, NAN], [5, 1, NAN], [4, 2, 5], [1, 5, 1]]))
    model = trained(Knn, data, k=1, damping=0)
    b_u = model.state.b_u
    spread = model.state.scale.spread
    assert all_scores(model, data)[0, 2] == pytest.approx(5 + spread * (b_u[0] - b_u[2]), abs=1e-5)


def test_knn_equals_its_formula():
    rng = np.random.default_rng(1)
    ratings = np.where(rng.random((15, 12)) < 0.5, rng.uniform(1, 5, (15, 12)), NAN)
    data = from_matrix(ratings)
    model = trained(Knn, data, k=3, shrink=2, damping=0.5)
    spread = np.nanstd(ratings)
    baseline = np.nanmean(ratings) + spread * (model.state.b_u[:, None] + model.state.b_i)
    e = (ratings - baseline) / spread
    scores = all_scores(model, data)
    for user, item in np.argwhere(np.isnan(ratings)):
        votes = []
        for other in np.flatnonzero(~np.isnan(e[:, item])):
            gaps = e[user] - e[other]
            if n := np.sum(~np.isnan(gaps)):
                votes.append((n / (n + 2) / (1 + np.nanmean(gaps**2)), e[other, item]))
        nearest = sorted(votes, reverse=True)[:3]
        shift = sum(s * vote for s, vote in nearest) / (0.5 + sum(s for s, _ in nearest))
        assert scores[user, item] == pytest.approx(baseline[user, item] + spread * shift, abs=1e-4)


def explicit_fm(x, v, w):
    return x @ w + sum(x[a] * x[b] * v[a] @ v[b] for a, b in combinations(range(len(x)), 2))


def test_fm_equals_the_explicit_sum_over_pairs_and_descends_its_gradient():
    rng = np.random.default_rng(0)
    data = replace(training([[0]], [1]), labels=sparse.csr_array([[1, 0, 1]]))
    features = fm.item_features(data)
    x = np.r_[1, features.toarray()[0]]
    assert x.tolist() == [1, 1, 0.5, 0, 0.5]
    v = rng.normal(size=(5, 3)).astype(np.float32)
    w = rng.normal(size=5).astype(np.float32)
    (q,), (b_i,) = fm.item_terms(features, v[1:], w[1:])
    before = explicit_fm(x, v, w)
    assert w[0] + b_i + v[0] @ q == pytest.approx(before, abs=1e-5)

    slopes = [explicit_fm(x, v + step.reshape(5, 3), w) - before for step in np.eye(15)]
    expected = v + 0.1 * (2 - before) * np.reshape(slopes, (5, 3))
    fm._epoch(
        users=np.int32([0]),
        items=np.int32([0]),
        z=np.float32([2]),
        indptr=features.indptr,
        features=features.indices,
        x=features.data,
        p=v[:1],
        b_u=w[:1],
        v=v[1:],
        w=w[1:],
        rate=np.float32(0.1),
        reg=np.float32(0),
        reg_j=np.zeros(4, np.float32),
    )
    np.testing.assert_allclose(v, expected, atol=1e-5)


def test_fm_learns_from_labels():
    data = dataset()

    def error(rows):
        predicted = trained(Fm, rows).predict(data.test.owners, data.test.items)
        return np.mean((predicted - data.test.ratings) ** 2)

    assert error(data.training) < 0.9 * error(replace(data.training, labels=data.labels[:, :0]))


def test_ncf_uses_both_branches():
    data = dataset(for_ratings=True).training
    model = trained(Ncf, data, epochs=12)
    for branch in (slice(None, -8), slice(-8, None)):
        out = model.state.out.copy()
        out[branch] = 0
        without = Ncf(replace(model.state, out=out).to_arrays())
        assert np.std(all_scores(without, data) - all_scores(model, data)) > 1e-3
