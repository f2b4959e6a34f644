"""What every registered backbone promises."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from core import arrays
from core.backbones import BACKBONES
from core.backbones.iterative import Iterative
from core.data.dataset import Shape
from core.data.histories import Histories
from core.data.prepare import prepare
from core.data.split import Split
from core.scores.table import tabulate
from tests.backbones.cases import all_scores, dataset, one_thread, trained, training  # noqa: F401
from tests.planted import planted


def backbones(wanted=lambda backbone: True):
    chosen = [backbone for backbone in BACKBONES.values() if wanted(backbone)]
    return pytest.mark.parametrize("backbone", chosen, ids=lambda backbone: backbone.name)


def brief(backbone):
    return {"epochs": 2} if issubclass(backbone, Iterative) else {}


@cache
def fitted(backbone):
    """A fit on the planted data, and the shares of progress that it reported."""
    reports = []
    data = dataset(backbone.predicts_ratings).training
    if not backbone.reads_labels:  # It is kept when they change, so any use of them must fail.
        data = replace(data, labels=SimpleNamespace(shape=data.labels.shape))
    # Auralist's default of 100 topics suits a real catalogue. Here most would hold one item.
    options = {"topics": 10} if backbone.name == "auralist" else {}
    fit = backbone.train(data, options, lambda share, step: reports.append(share))
    return fit, reports


def fitted_model(backbone):
    fit, _ = fitted(backbone)
    return backbone(fit.arrays)


def candidates(model, data, pool=10):
    def score(users):
        return model.score(users, data.train.take(users))

    return tabulate(
        score, data, data.train, data.test, predicts_ratings=model.predicts_ratings, pool=pool
    )


def clusters(table, column):
    return np.array([int(text[1:]) % 3 for text in table[column].to_pylist()])


@backbones(lambda backbone: backbone.name != "popular")
def test_recovers_planted_clusters(backbone):
    data = dataset(backbone.predicts_ratings)
    table = candidates(fitted_model(backbone), data)
    item_cluster = clusters(data.items, "item")[table.items]
    user_cluster = clusters(data.users, "user")[arrays.owners(table.indptr)]
    top_five = arrays.places(table.indptr) < 5
    # By chance, a third.
    assert np.mean(item_cluster[top_five] == user_cluster[top_five]) > 0.7


@backbones(lambda backbone: backbone.folds_in and backbone.name != "popular")
def test_a_newcomer_is_offered_the_cluster_of_their_picks(backbone):
    data = dataset(backbone.predicts_ratings)
    cluster = clusters(data.items, "item")[: data.facts.n_trained]
    picks = Histories.of([np.flatnonzero(cluster == which)[:12] for which in range(3)])
    scores = fitted_model(backbone).fold_in(picks)
    scores[picks.owners, picks.items] = -np.inf
    top_ten = np.argsort(-scores)[:, :10]
    assert np.mean(cluster[top_ten] == np.arange(3)[:, None]) > 0.7


@backbones()
def test_recommends_no_training_item(backbone):
    data = dataset(backbone.predicts_ratings)
    table = candidates(fitted_model(backbone), data, pool=150)
    assert np.array_equal(np.diff(table.indptr), data.facts.n_trained - data.train.lengths)
    seen = data.train.matrix(len(data.items)).toarray()
    assert not seen[arrays.owners(table.indptr), table.items].any()


@backbones()
def test_the_seed_alone_decides_and_held_out_rows_do_not(backbone):
    tables = planted(users=30, items=60)
    rows = tables.interactions.to_pandas()
    held = rows.groupby("user").cumcount(ascending=False) < 3
    marked = tables.interactions.append_column("held_out", pa.array(held))
    first = prepare(replace(tables, interactions=marked), Split())
    rows.loc[held, "item"] = [f"new{row % 7}" for row in range(held.sum())]
    rows.loc[held, "rating"] = 10.0
    altered = pa.table(rows.assign(held_out=held).to_dict("list"))
    second = prepare(replace(tables, interactions=altered), Split())

    def lists(data, seed):
        return candidates(trained(backbone, data.training, seed=seed, **brief(backbone)), data)

    one = lists(first, seed=7)
    other = lists(second, seed=7)
    assert np.array_equal(one.items, other.items)
    assert np.array_equal(one.scores, other.scores)
    if issubclass(backbone, Iterative):
        assert not np.array_equal(one.scores, lists(first, seed=8).scores)


@backbones()
def test_a_batch_equals_single_users_from_memory_mapped_arrays(backbone, tmp_path):
    data = dataset(backbone.predicts_ratings).training
    fit, _ = fitted(backbone)
    for name, array in fit.arrays.items():
        np.save(tmp_path / f"{name}.npy", array, allow_pickle=False)
    stored = backbone(
        {name: np.load(tmp_path / f"{name}.npy", mmap_mode="r") for name in fit.arrays}
    )
    scores = all_scores(backbone(fit.arrays), data)
    assert (scores.dtype, scores.shape) == (np.float32, (len(data.histories), data.n_items))
    for user in np.array([[0], [41], [89]]):
        history = data.histories.take(user)
        np.testing.assert_allclose(stored.score(user, history), scores[user], atol=1e-4)
        if backbone.folds_in:
            together = stored.fold_in(data.histories.take(np.r_[3, user, 5]))
            np.testing.assert_allclose(stored.fold_in(history)[0], together[1], atol=1e-3)


@backbones(lambda backbone: backbone.predicts_ratings)
def test_pairs_are_predicted_as_they_are_scored_and_beat_the_mean(backbone):
    data = dataset(for_ratings=True)
    model = fitted_model(backbone)
    test = data.test
    predicted = model.predict(test.owners, test.items)
    scored = all_scores(model, data.training)[test.owners, test.items]
    np.testing.assert_allclose(predicted, scored, atol=1e-4)
    assert np.mean((predicted - test.ratings) ** 2) < 0.7 * test.ratings.var()


@backbones(lambda backbone: backbone.predicts_ratings)
def test_the_rating_scale_does_not_matter(backbone):
    stars = dataset(backbone.predicts_ratings).training
    # Powers of two, so that the change of scale itself rounds nothing.
    stretched = replace(stars.histories, ratings=32 * stars.histories.ratings - 64)
    points = replace(stars, histories=stretched)
    in_stars = all_scores(trained(backbone, stars, **brief(backbone)), stars)
    in_points = all_scores(trained(backbone, points, **brief(backbone)), points)
    np.testing.assert_allclose((in_points + 64) / 32, in_stars, atol=1e-3)


@backbones()
@pytest.mark.parametrize(
    "rows", [[[0, 1]], [[0], [1]], [[0, 1, 2], [], [2]], [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0], []]]
)
def test_tiny_data_and_empty_histories(backbone, rows):
    data = training(rows, np.arange(sum(map(len, rows))) % 2 + 3)
    model = trained(backbone, data, **brief(backbone))
    assert np.isfinite(all_scores(model, data)).all()
    if backbone.folds_in:
        for people in ([[]], [[], [0]]):
            scores = model.fold_in(Histories.of(people))
            assert (scores.dtype, scores.shape) == (np.float32, (len(people), data.n_items))
            assert np.isfinite(scores).all()


@backbones(lambda backbone: issubclass(backbone, Iterative))
def test_reports_progress_and_a_validation_curve(backbone):
    fit, reports = fitted(backbone)
    assert reports == sorted(reports)
    assert reports[0] >= 0 and reports[-1] == pytest.approx(1)
    assert fit.measure == ("RMSE" if backbone.predicts_ratings else "NDCG@100")
    assert len(fit.curve) > 1 and np.isfinite(fit.curve).all()


def test_declines_with_reasons():
    def declined(**changes):
        usual = {"users": 900, "items": 1_500, "rows": 80_000, "has_ratings": True}
        shape = Shape(**{**usual, "has_times": True, **changes})
        assert all(backbone.seconds(shape) > 0 for backbone in BACKBONES.values())
        return {name for name, backbone in BACKBONES.items() if backbone.declines(shape)}

    assert declined() == set()
    assert declined(has_ratings=False) == {"ncf", "fm", "coclustering", "svd", "nmf", "knn"}
    assert declined(has_times=False) == {"ssept", "bert4rec"}
    large = declined(users=130_000, items=490_000, rows=4_000_000)
    assert large == {"multivae", "diffrec", "bert4rec", "auralist"}
    assert "only one value" in BACKBONES["svd"].declines(training([[0, 1]], [5, 5]).shape)


@backbones(lambda backbone: backbone.trade_off)
def test_a_trade_off_lists_valid_values_other_than_the_default(backbone):
    name, values = backbone.trade_off
    default = getattr(backbone.options(), name)
    for value in values:
        assert getattr(backbone.options(**{name: value}), name) != default


def test_listing_and_scoring_need_no_torch(tmp_path):
    for name, backbone in BACKBONES.items():
        if not backbone.scores_with_torch:
            np.savez(tmp_path / name, **fitted(backbone)[0].arrays)
    script = """
import pathlib, sys
import numpy as np
from core.backbones import BACKBONES
from core.data.histories import Histories
for path in pathlib.Path(sys.argv[1]).glob("*.npz"):
    BACKBONES[path.stem](dict(np.load(path))).score(np.array([0]), Histories.of([[1, 2]]))
print(sorted({"torch", "optuna"} & set(sys.modules)))
"""
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path], cwd=root, text=True)
    assert printed.strip() == "[]"
