"""Unrated rows, liked events and counts, from the tables to the models."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest

from core import exports
from core.backbones import BACKBONES
from core.data.histories import Histories
from core.data.prepare import prepare
from core.data.split import Split
from core.data.tables import Tables
from core.evaluation.ratings import rating_errors
from core.pipeline import dataset_artifact

NAN = float("nan")
DAY = 86_400 * 10**6


def one_user(items, split=None, **columns):
    days = np.arange(len(items)) * DAY
    rows = pa.table({"user": ["u"] * len(items), "item": list(items), "timestamp": days, **columns})
    return prepare(Tables(rows), split or Split(kind="none"))


def test_a_rating_decides_and_else_the_events_do():
    dataset = one_user(
        "aabbcde",
        rating=[5, NAN, NAN, 2, NAN, NAN, 5],
        liked=[False, False, True, True, True, False, False],
    )
    assert dataset.item_ids(dataset.train.items) == list("abcde")
    assert dataset.facts.rating_range == (2, 5)
    assert dataset.liked(dataset.train).tolist() == [True, False, True, False, True]
    assert exports.interactions(dataset, dataset.train)["rating"].to_pylist() == [
        5,
        2,
        None,
        None,
        5,
    ]


def test_an_unrated_row_is_history_but_not_liked():
    dataset = one_user("abc", rating=[5, NAN, 1])
    assert dataset.liked(dataset.train).tolist() == [True, False, False]


def test_nothing_after_the_split_adds_to_a_training_pair():
    split = Split(cutoff=datetime(1970, 1, 2, 12))
    liked = [False, False, True, False, True]
    dataset = one_user("aaabb", split, count=[1.0, 2, 4, 8, 16], liked=liked)
    stored = dataset_artifact.unpack(dataset_artifact.pack(dataset), ())
    assert (stored.train.counts.tolist(), stored.train.liked.tolist()) == ([3], [False])
    assert (stored.test.counts.tolist(), stored.test.liked.tolist()) == ([24], [True])


def test_repeats_are_counts():
    assert one_user("aaba").train.counts.tolist() == [3, 1]
    assert one_user("ab").train.counts is None


def test_errors_are_over_rated_rows():
    train = Histories(np.array([0, 2]), np.array([0, 1]), np.array([2, NAN]))
    held_out = Histories(np.array([0, 3]), np.array([2, 3, 4]), np.array([4, NAN, 5]))
    errors = rating_errors(np.array([3, 1, NAN]), held_out, train, (1, 5))
    assert errors == pytest.approx({"rmse": 5**0.5, "mae": 2})


def random_training(n_users, n_items, **columns):
    rng = np.random.default_rng(0)
    users, items = np.nonzero(rng.random((n_users, n_items)) < 0.6)
    values = {name: rng.choice(levels, len(users)) for name, levels in columns.items()}
    rows = pa.table({"user": users.astype(str), "item": items.astype(str), **values})
    return prepare(Tables(rows), Split(kind="none")).training


@pytest.mark.parametrize("name", [name for name in BACKBONES if BACKBONES[name].predicts_ratings])
def test_rating_models_do_not_see_unrated_rows(name):
    backbone = BACKBONES[name]
    training = random_training(20, 15, rating=[1, 3, 5, NAN])
    rated = training.histories.where(~np.isnan(training.histories.ratings))
    options = {"epochs": 2} if "epochs" in backbone.options.model_fields else {}
    users = np.arange(20)

    def scores(data):
        return backbone(backbone.train(data, options).arrays).score(users, data.histories)

    assert scores(training) == pytest.approx(scores(replace(training, histories=rated)), abs=1e-4)


@pytest.mark.parametrize("shape", [(12, 7), (7, 12)], ids=["primal", "dual"])
@pytest.mark.parametrize("confidence", [0, 1.5])
def test_ease_takes_counts_as_confidence(shape, confidence):
    training = random_training(*shape, count=[1.0, 4, 50])
    rows = training.histories
    x = np.zeros((len(rows), training.n_items))
    x[rows.owners, rows.items] = 1 + confidence * np.log(rows.counts)
    p = np.linalg.inv(x.T @ x + 9 * np.eye(training.n_items))
    b = np.eye(training.n_items) - p / p.diagonal()

    ease = BACKBONES["ease"]
    model = ease(ease.train(training, {"reg": 9, "confidence": confidence}).arrays)
    assert model.fold_in(rows) == pytest.approx(x @ b, abs=2e-3)
