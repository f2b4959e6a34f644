from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from core.backbones import fm
from core.backbones.coclustering import CoClustering
from core.backbones.fm import Fm
from core.backbones.knn import Knn
from core.backbones.ncf import Ncf
from core.backbones.nmf import Nmf
from core.backbones.svd import Svd
from core.data.histories import Histories
from tests.backbones.cases import all_scores, dataset, from_matrix, one_thread, trained, training  # noqa: F401

NAN = np.nan


def test_svd_gives_an_unknown_user_the_mean_plus_the_item_bias():
    data = dataset(True).training
    model = trained(Svd, data)
    ratings = data.histories.ratings
    expected = ratings.mean() + ratings.std() * model.arrays["b_i"]
    np.testing.assert_allclose(model.fold_in(Histories.of([[]]))[0], expected, atol=1e-5)


def test_svd_folds_a_known_user_in_near_their_trained_scores():
    data = dataset(True).training
    model = trained(Svd, data)
    assert (
        np.corrcoef(model.fold_in(data.histories).ravel(), all_scores(model, data).ravel())[0, 1]
        > 0.97
    )


def test_nmf_stays_non_negative_and_does_not_fit_missing_cells():
    assert all(trained(Nmf, dataset(True).training).arrays[name].min() >= 0 for name in "pq")
    fives = from_matrix(np.where(np.random.default_rng(0).random((40, 40)) < 0.2, 5.0, NAN))
    np.testing.assert_allclose(all_scores(trained(Nmf, fives), fives), 5, atol=0.4)


def test_coclustering_reproduces_user_item_and_block_effects_with_half_stars():
    rng = np.random.default_rng(0)
    g, h = np.arange(12) % 2, np.arange(10) % 2
    ratings = (
        1
        + rng.integers(3, size=(12, 1)) / 2
        + rng.integers(3, size=10) / 2
        + 1.5 * (g[:, None] == h)
    )
    data = from_matrix(ratings)
    model = trained(CoClustering, data, clusters=2, shrink=0)
    np.testing.assert_allclose(all_scores(model, data), ratings, atol=1e-5)
    np.testing.assert_allclose(model.fold_in(data.histories), ratings, atol=1e-5)


def test_coclustering_chooses_enough_clusters_on_validation():
    fit = CoClustering.train(dataset(True).training)
    assert len(fit.arrays["d"]) == min(fit.curve, key=lambda point: point[1])[0] >= 3


def test_knn_skips_a_closer_user_who_did_not_rate_the_item():
    data = from_matrix(np.array([[5, 1, NAN], [5, 1, NAN], [4, 2, 5], [1, 5, 1]]))
    model = trained(Knn, data, k=1, damping=0)
    b_u, (_, spread, _) = model.arrays["b_u"], model.arrays["scale"]
    assert all_scores(model, data)[0, 2] == pytest.approx(5 + spread * (b_u[0] - b_u[2]), abs=1e-5)


def test_knn_equals_its_formula():
    rng = np.random.default_rng(1)
    ratings = np.where(rng.random((15, 12)) < 0.5, rng.uniform(1, 5, (15, 12)), NAN)
    data = from_matrix(ratings)
    model = trained(Knn, data, k=3, shrink=2, damping=0.5)
    baseline = np.nanmean(ratings) + np.nanstd(ratings) * (
        model.arrays["b_u"][:, None] + model.arrays["b_i"]
    )
    e, scores = (ratings - baseline) / np.nanstd(ratings), all_scores(model, data)
    for user, item in np.argwhere(np.isnan(ratings)):
        votes = []
        for other in np.flatnonzero(~np.isnan(e[:, item])):
            gaps = e[user] - e[other]
            if n := np.sum(~np.isnan(gaps)):
                votes.append((n / (n + 2) / (1 + np.nanmean(gaps**2)), e[other, item]))
        nearest = sorted(votes, reverse=True)[:3]
        shift = sum(s * vote for s, vote in nearest) / (0.5 + sum(s for s, _ in nearest))
        assert scores[user, item] == pytest.approx(
            baseline[user, item] + np.nanstd(ratings) * shift, abs=1e-4
        )


def explicit_fm(x, v, w):
    return x @ w + sum(x[a] * x[b] * v[a] @ v[b] for a, b in combinations(range(len(x)), 2))


def test_fm_equals_the_explicit_sum_over_pairs_and_descends_its_gradient():
    rng = np.random.default_rng(0)
    data = replace(training([[0]], [1]), labels=sparse.csr_array([[1, 0, 1]]))
    features = fm.item_features(data)
    x = np.r_[1, features.toarray()[0]]
    assert x.tolist() == [1, 1, 0.5, 0, 0.5]
    v, w = rng.normal(size=(5, 3)).astype(np.float32), rng.normal(size=5).astype(np.float32)
    (q,), (b_i,) = fm.item_terms(features, v[1:], w[1:])
    before = explicit_fm(x, v, w)
    assert w[0] + b_i + v[0] @ q == pytest.approx(before, abs=1e-5)

    slopes = [explicit_fm(x, v + step.reshape(5, 3), w) - before for step in np.eye(15)]
    expected = v + 0.1 * (2 - before) * np.reshape(slopes, (5, 3))
    row, zero = np.zeros(1, np.int32), np.float32(0)
    layout = features.indptr, features.indices, features.data
    fm._epoch(
        row,
        row,
        np.float32([2]),
        *layout,
        v[:1],
        w[:1],
        v[1:],
        w[1:],
        np.float32(0.1),
        zero,
        np.zeros(4, np.float32),
    )
    np.testing.assert_allclose(v, expected, atol=1e-5)


def test_fm_learns_from_labels():
    data = dataset()

    def error(rows):
        return np.mean(
            (trained(Fm, rows).predict(data.test.owners, data.test.items) - data.test.ratings) ** 2
        )

    assert error(data.training) < 0.9 * error(replace(data.training, labels=data.labels[:, :0]))


def test_ncf_uses_both_branches():
    data = dataset(True).training
    model = trained(Ncf, data, epochs=12)
    for branch in (slice(None, -8), slice(-8, None)):
        out = model.arrays["out"].copy()
        out[branch] = 0
        assert (
            np.std(all_scores(Ncf({**model.arrays, "out": out}), data) - all_scores(model, data))
            > 1e-3
        )
