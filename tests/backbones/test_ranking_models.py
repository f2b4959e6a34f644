from dataclasses import fields, replace

import numpy as np
import pytest
import torch

from core.backbones import auralist, bert4rec, bpr, diffrec, neural, sequences, ssept
from core.backbones.apr import Apr
from core.backbones.auralist import Auralist
from core.backbones.bert4rec import Bert4Rec
from core.backbones.diffrec import DiffRec, DiffRecState
from core.backbones.ease import DualState, Ease
from core.backbones.ials import Ials
from core.backbones.multivae import MultiVae
from core.backbones.negatives import NegativeSampler
from core.backbones.neighbours import score_by_neighbours
from core.backbones.sequences import Batch
from core.backbones.spr import Spr
from core.backbones.ssept import SsePt
from core.data.histories import Histories
from tests.backbones.cases import all_scores, dataset, one_thread, trained, training  # noqa: F401


def long_tailed(users, items, length):
    rng = np.random.default_rng(0)
    odds = 1 / np.arange(1, items + 1)
    rows = [rng.choice(items, length, replace=False, p=odds / odds.sum()) for _ in range(users)]
    return training(rows, n_items=items)


def window(*items):
    return Batch(np.array([0]), np.array([items]), np.ones((1, len(items)), bool))


@pytest.mark.parametrize(("users", "items"), [(12, 30), (30, 12)])
def test_ease_is_the_ridge_solution_with_a_zero_diagonal_in_both_forms(users, items):
    data = long_tailed(users, items, 5)
    model = trained(Ease, data, reg=3)
    assert isinstance(model.state, DualState) == (users < items)
    b = model.fold_in(Histories.of(np.arange(items)[:, None]))
    x = data.histories.matrix(items).toarray()
    rest = (x.T @ x + 3 * np.eye(items)) @ b - x.T @ x
    np.testing.assert_allclose(rest - np.diag(rest.diagonal()), 0, atol=1e-4)
    np.testing.assert_allclose(b.diagonal(), 0, atol=1e-6)
    np.testing.assert_allclose(all_scores(model, data), x @ b, atol=1e-5)
    assert b.min() < 0


def test_ease_keeps_the_most_popular_items_when_both_sides_are_too_large():
    data = long_tailed(30, 20, 5)
    scored = all_scores(trained(Ease, data, max_side=6), data).any(axis=0)
    assert scored.sum() == 6
    assert data.popularity[scored].min() >= data.popularity[~scored].max()
    assert "only the 6 most popular" in Ease.train(data, {"max_side": 6}).notes[0]


def test_unseen_items_are_drawn_evenly():
    sampler = NegativeSampler(Histories.of([[4, 0, 2], [], [5, 4, 3, 2, 1]]), 6)
    for user, unseen in enumerate([[0, 1, 0, 1, 0, 1], [1] * 6, [1, 0, 0, 0, 0, 0]]):
        drawn = sampler.draw(np.full(6_000, user), np.random.default_rng(0))
        expected = 6_000 * np.array(unseen) / sum(unseen)
        np.testing.assert_allclose(np.bincount(drawn, minlength=6), expected, rtol=0.1)


def test_the_adversary_moves_touched_rows_by_epsilon_and_hurts_more_than_noise():
    rng = np.random.default_rng(0)
    w = torch.tensor(rng.normal(size=(21, 8)), requires_grad=True)
    batch = torch.tensor(
        np.stack([rng.integers(5, size=60), rng.integers(5, 12, 60), rng.integers(12, 20, 60)])
    )
    weights = torch.tensor(rng.random(60))

    def loss(table):
        u, i, j = table[batch]
        return (weights * torch.nn.functional.softplus((u * (j - i)).sum(1))).sum()

    g = bpr.gradient(w.detach(), batch, weights)
    np.testing.assert_allclose(g, torch.autograd.grad(loss(w), w)[0], atol=1e-9)
    delta = bpr.perturbation(g, 0.5)
    np.testing.assert_allclose(delta.norm(dim=1), [0.5] * 20 + [0])
    noise = bpr.perturbation(torch.tensor(rng.normal(size=(21, 8))), 0.5)
    assert loss(w + delta) > 1.2 * max(loss(w), loss(w + noise))


def test_apr_keeps_only_a_state_that_has_met_the_adversary():
    data = dataset().training
    fit = Apr.train(data, {"epochs": 8, "plain_share": 0.5})
    assert fit.curve[0][0] > 4
    timid = trained(Apr, data, epochs=8, plain_share=0.5, epsilon=0.01)
    assert not np.allclose(Apr(fit.arrays).state.q, timid.state.q)


def test_spr_recommends_less_popular_items_as_alpha_rises():
    data = long_tailed(150, 120, 12)

    def popularity(alpha):
        scores = all_scores(trained(Spr, data, alpha=alpha, epochs=10), data)
        scores[data.histories.owners, data.histories.items] = -np.inf
        return data.popularity[np.argsort(-scores)[:, :10]].mean()

    # Over seeds, the ratio is between 0.4 and 0.6.
    assert popularity(alpha=1) < 0.75 * popularity(alpha=0)


def test_multivae_sees_only_the_direction_of_a_history():
    w = trained(MultiVae, dataset().training, epochs=2).arrays
    twins = {**w, "input": np.tile(w["input"][:1], (len(w["input"]), 1))}
    four = MultiVae(twins).fold_in(Histories.of([[0, 1, 2, 3]]))
    one = MultiVae({**twins, "input": 2 * twins["input"]}).fold_in(Histories.of([[0]]))
    np.testing.assert_allclose(four, one, atol=1e-5)


def test_dropout_varies_in_training_and_keeps_the_mean():
    rng = np.random.default_rng(0)
    ones = torch.ones(100, 101)
    first = neural.dropout(ones, 0.25, rng)
    assert not torch.equal(first, neural.dropout(ones, 0.25, rng))
    assert first.mean().item() == pytest.approx(1, abs=0.02)
    assert (first == 0).float().mean().item() == pytest.approx(0.25, abs=0.02)
    assert neural.dropout(ones, 0.25, None) is ones


def test_diffrec_walks_back_from_the_clean_history_by_posterior_means(monkeypatch):
    calls = []

    def denoise(self, x, t):
        calls.append((t, x.copy()))
        return np.full_like(x, 0.5)

    monkeypatch.setattr(DiffRec, "denoise", denoise)
    unused = {field.name: np.zeros(2) for field in fields(DiffRecState)}
    model = DiffRec({**unused, "alpha_bar": np.array([0.9, 0.72])})
    np.testing.assert_allclose(model.fold_in(Histories.of([[1]])), 0.5)
    assert [t for t, _ in calls] == [1, 0]
    assert calls[0][1].tolist() == [[0, 1]]
    np.testing.assert_allclose(calls[1][1], [[0.33882, 0.65825]], atol=1e-5)
    np.testing.assert_allclose(1 - diffrec.schedule(4, 1e-4), [1e-5, 4e-5, 7e-5, 1e-4])


def test_an_epoch_of_windows_holds_every_row_once_and_reorders_only_equal_times():
    listed = Histories.of([range(23), [], range(30, 34)])
    rows = replace(listed, times=listed.items // 2)
    seen = []
    for users, batch in sequences.epoch(rows, 5, 12, np.random.default_rng(0)):
        for user, items, real in zip(users, batch.items, batch.real, strict=True):
            assert real.sum() <= 5
            assert set(items[real]) <= set(rows.row(user))
            assert (np.diff(items[real] // 2) >= 0).all()
            seen.append(items[real].tolist())
    in_order = [item for items in sorted(seen) for item in items]
    assert sorted(in_order) == rows.items.tolist() != in_order


@pytest.mark.parametrize("backbone", [SsePt, Bert4Rec])
@pytest.mark.parametrize("seed", range(3))
def test_sequence_models_learn_what_comes_next(backbone, seed):
    # Each history is four steps round a ring of 20 items, so all are equally popular.
    data = training([(start + np.arange(4)) % 20 for start in range(100)])
    model = trained(backbone, data, seed=seed, epochs=40, blocks=1, width=32, dropout=0)
    starts = np.arange(20)
    histories = Histories.of([(start + np.arange(3)) % 20 for start in starts])
    scores = model.fold_in(histories)
    scores[histories.owners, histories.items] = -np.inf
    # A model that is blind to order cannot tell the next item from the one before, and gets half.
    assert np.mean(scores.argmax(axis=1) == (starts + 3) % 20) >= 0.8


def test_ssept_is_personal_and_never_looks_ahead():
    model = trained(SsePt, dataset().training, epochs=2)
    first, second = np.argsort(model.score(np.array([0, 1]), Histories.of([[1, 2, 3]] * 2)))
    assert not np.array_equal(first, second)
    person = model.weights["users"][:1]
    one = ssept.encode(model.weights, person, window(1, 2, 3))[0].cpu()
    other = ssept.encode(model.weights, person, window(1, 2, 4))[0].cpu()
    np.testing.assert_allclose(one[:2], other[:2], atol=1e-6)
    assert not np.allclose(one[2], other[2], atol=1e-3)
    swapped = ssept.swap(np.zeros(10_000, int), 1_000, 0.9, np.random.default_rng(0))
    assert np.mean(swapped > 0) == pytest.approx(0.9, abs=0.02)


def test_bert4rec_looks_right_but_not_under_the_mask():
    weights = trained(Bert4Rec, dataset().training, epochs=2).weights

    def middle(*items):
        return bert4rec.logits(weights, window(*items), np.array([[False, True, False]])).cpu()

    assert not np.allclose(middle(1, 2, 3), middle(1, 2, 4), atol=1e-3)
    np.testing.assert_allclose(middle(1, 2, 3), middle(1, 9, 3), atol=1e-6)


def test_auralist_blends_ranks_not_scores():
    data = dataset().training
    model = trained(Auralist, data, sweeps=5, diversity=0.4)
    # A power of two, so that rounding makes no new ties.
    stretched = Auralist(replace(model.state, diversity=1_024 * model.state.diversity).to_arrays())
    assert np.array_equal(all_scores(model, data), all_scores(stretched, data))
    assert auralist.ranks(np.array([1, 5, 5, 9])).tolist() == [0.875, 0.5, 0.5, 0.125]


def test_a_bridge_between_two_clusters_is_less_clustered_than_an_insider():
    own = np.repeat(np.eye(3)[:2], 3, axis=0)
    bridge, insider, stranger = auralist.clustering(
        np.array([[0.7, 0.7, 0], [1, 0, 0], [0, 0, 1]]), own
    )
    assert (bridge, insider, stranger) == pytest.approx((6 / 15, 1, 1))


def test_the_stand_in_sums_cosines_to_the_history():
    data = long_tailed(25, 40, 6)
    x = data.histories.matrix(40).toarray()
    unit = x / np.maximum(np.linalg.norm(x, axis=0), 1)
    people = Histories.of([[3, 0, 17], [], [39]])
    scores = score_by_neighbours(data, people)
    assert scores.dtype == np.float32
    np.testing.assert_allclose(scores, people.matrix(40) @ unit.T @ unit, atol=1e-5)


def test_ials_folds_in_by_weighted_least_squares_with_plays_as_confidence():
    model = trained(Ials, dataset().training, factors=4, reg=2, weight=3)
    q = model.state.q.astype(float)
    history = replace(Histories.of([[0, 5, 9]]), counts=np.array([1, np.e, 1], np.float32))
    chosen = np.isin(np.arange(len(q)), [0, 5, 9])
    c = np.ones(len(q))
    c[[0, 5, 9]] = [3, 6, 3]
    p = np.linalg.solve(q.T @ np.diag(c) @ q + 2 * np.eye(4), q.T @ (c * chosen))
    assert model.fold_in(history)[0] == pytest.approx(q @ p, abs=1e-4)
