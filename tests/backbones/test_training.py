"""The validation slice, early stopping and tuning."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from core.backbones import BACKBONES, search
from core.backbones.ease import Ease
from core.backbones.iterative import EpochOptions, Iterative
from core.backbones.knn import Knn
from core.backbones.popular import Popular
from core.backbones.search import search_space, tune
from core.backbones.svd import Svd
from core.backbones.validation import Validation
from core.data.histories import Histories
from core.errors import WundtError
from tests.backbones.cases import dataset, one_thread, trained, training  # noqa: F401


def test_the_slice_is_the_last_tenth_or_without_times_a_random_one():
    data = training([range(30), range(5), range(4)])
    validation = Validation.of(data, False, 0)
    assert [validation.hidden.row(user).tolist() for user in range(3)] == [[27, 28, 29], [4], []]
    assert validation.rest.histories.lengths.tolist() == [27, 4, 4]
    untimed = Validation.of(replace(data, histories=replace(data.histories, times=None)), False, 0)
    assert untimed.hidden.lengths.tolist() == [3, 1, 0]
    assert untimed.hidden.row(0).tolist() != [27, 28, 29]


def test_validation_ndcg_by_hand():
    validation = Validation(training([[0], [1, 2, 3]]), Histories.of([[2], []]), False)
    model = Popular({"popularity": np.float32([9, 8, 7, 6])})
    assert validation.evaluate(model) == pytest.approx(1 / np.log2(3))


@pytest.mark.parametrize(("resume_share", "expected"), [(None, [4, 20]), (0.5, [6, 20])])
def test_training_stops_after_the_best_epoch_and_then_sees_every_row(
    monkeypatch, resume_share, expected
):
    class Counter(Iterative):
        options, score, seconds = EpochOptions, None, None

        @classmethod
        def learn(cls, data, options, start):
            state = np.array([0, len(data.histories.items)])
            for state[0] in count(start["state"][0] + 1 if start else 1):
                yield {"state": state}

    Counter.resume_share = resume_share
    monkeypatch.setattr(
        Validation, "evaluate", lambda self, model: -abs(model.arrays["state"][0] - 4)
    )
    fit = Counter.train(training([range(20)]), {"patience": 2})
    assert fit.curve == [(1, -3), (2, -2), (3, -1), (4, 0), (5, -1), (6, -2)]
    assert fit.arrays["state"].tolist() == expected


def test_divergence_is_an_error_that_names_the_option():
    with pytest.raises(WundtError, match=r"SVD diverged.*rate"):
        Svd.train(dataset().training, {"rate": 50})


@pytest.mark.parametrize("backbone", BACKBONES.values())
def test_defaults_lie_inside_the_search_space_and_its_ends_are_valid(backbone):
    defaults = backbone.options(**backbone.defaults(dataset().training.shape))
    space = search_space(backbone)
    assert bool(space) == (backbone is not Popular)
    for name, span in space.items():
        low = getattr(backbone.options(**{name: span.low}), name)
        high = getattr(backbone.options(**{name: span.high}), name)
        assert low <= getattr(defaults, name) <= high


# EASE has next to nothing to gain on this data, so it must only not get worse.
@pytest.mark.parametrize(("backbone", "gain"), [(Ease, 0), (Knn, 0.05), (Svd, 0.05)])
def test_tuning_improves_on_the_defaults_and_repeats(backbone, gain, monkeypatch):
    monkeypatch.setattr(search, "MAX_TRIALS", 12)
    data = dataset(for_ratings=True).training
    reports = []
    found = tune(backbone, data, 5, 0, lambda share, step: reports.append(share))
    assert found == tune(backbone, data, 5, 0)
    assert reports == sorted(reports) and reports[-1] <= 1
    validation = Validation.of(data, backbone.predicts_ratings, 0)
    tuned = validation.evaluate(trained(backbone, validation.rest, **found))
    plain = validation.evaluate(trained(backbone, validation.rest))
    assert validation.sign * (tuned - plain) >= gain


def test_tuning_without_time_or_validation_rows_changes_nothing():
    data = dataset().training
    assert tune(Ease, data, 0) == Ease.defaults(data.shape)
    assert tune(Ease, training([[0, 1], [1]]), 1) == tune(Popular, data, 1) == {}
