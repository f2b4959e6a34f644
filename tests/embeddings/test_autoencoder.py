import numpy as np
import pyarrow as pa
import pytest
from scipy.special import xlogy

from core.data.dataset import Shape
from core.data.tables import Tables
from core.embeddings.autoencoder import Autoencoder, feature_rows
from core.embeddings.networks import Denoiser
from core.errors import WundtError
from tests.embeddings.given import as_given
from tests.planted import planted


@pytest.fixture(scope="module")
def data():
    return as_given(planted()).training


def test_users_and_items_share_one_feature_space():
    rows = pa.table({"user": list("aabbc"), "item": list("xyxzx")})
    items = pa.table(
        {"item": list("xyz"), "labels": [["p"], ["p"], ["lonely"]], "year": [1990, None, 1990]}
    )
    users = pa.table({"user": list("abc"), "plan": ["free", "paid", "free"]})
    x = feature_rows(as_given(Tables(rows, items, users), "none").training, 0).toarray()
    # The columns are p, 1990 and free.
    np.testing.assert_allclose(x[:3], [[1, 1, 2 / 3], [1, 0, 1], [0, 1, 0]], atol=1e-6)
    assert sorted(x[3:].tolist()) == [[0.5, 1, 0], [1, 0.5, 1], [1, 1, 1]]


@pytest.mark.parametrize("seed", range(3))
def test_reconstructs_unseen_rows_better_than_column_means_and_stops_early(data, seed):
    # In float32 a mean just under 1 rounds to 1, and guessing it would cost infinitely much.
    x = feature_rows(data, seed).toarray().astype(np.float64)
    means = x.mean(axis=0)
    guessing = -(xlogy(x, means) + xlogy(1 - x, 1 - means)).sum(axis=1).mean()
    assert np.isfinite(guessing)
    fit = Autoencoder.train(data, {"epochs": 500, "seed": seed})
    assert min(loss for _, loss in fit.curve) < 0.7 * guessing
    assert len(fit.curve) < 100


def test_keeps_the_best_epoch_and_not_the_last(data, monkeypatch):
    real_loss = Denoiser.loss

    def train(validation_losses, epochs):
        """Real training, with the validation losses dictated so that no rounding can move them."""
        dictated = iter(validation_losses)

        def loss(network, rows):
            return real_loss(network, rows) if network.training else next(dictated)

        monkeypatch.setattr(Denoiser, "loss", loss)
        return Autoencoder.train(data, {"epochs": epochs, "patience": 3})

    # The third epoch is the best, but gains less than 1%, so patience runs out after the fifth.
    stopped = train([9, 5, 4.99, 6, 7, 1], epochs=6)
    assert [epoch for epoch, _ in stopped.curve] == [1, 2, 3, 4, 5]
    third = train([3, 2, 1], epochs=3)
    fifth = train([5, 4, 3, 2, 1], epochs=5)
    np.testing.assert_array_equal(stopped.arrays["vectors"], third.arrays["vectors"])
    assert not np.allclose(stopped.arrays["vectors"], fifth.arrays["vectors"], atol=1e-3)


def test_divergence_is_an_error_and_not_a_result(data):
    with pytest.raises(WundtError, match="diverged"):
        Autoencoder.train(data, {"rate": 1e37})


def test_declines_data_without_features():
    bare = Shape(
        users=9, items=9, rows=20, item_columns=("item", "title"), user_columns=("user", "friends")
    )
    assert "needs labels" in Autoencoder.declines(bare)
    assert Autoencoder.declines(bare.model_copy(update={"user_columns": ("user", "age")})) is None
