import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import spearmanr

from core.data.tables import Tables
from core.embeddings import quality
from tests.embeddings.given import as_given


@pytest.fixture
def dataset():
    """a has p and goes on to q and s. Every item has one training row."""
    rows = pa.table(
        {
            "user": list("aaabbbb"),
            "item": list("pqsqrst"),
            "held_out": [False, True, True, *[False] * 4],
        }
    )
    items = pa.table({"item": list("pqrst"), "labels": [["x", "y"], ["x"], ["z"], None, ["z"]]})
    return as_given(Tables(rows, items))


ANGLES = np.radians([0, 10, 25, 60, 90])
VECTORS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def test_label_agreement_by_hand(dataset, monkeypatch):
    monkeypatch.setattr(quality, "NEIGHBOURS", 1)
    # p → q and q → p overlap by a half, r → q not at all, and t → r wholly. s has no label.
    assert quality.label_agreement(VECTORS, dataset) == pytest.approx((3 / 4, 2 / 4))


def test_retrieval_by_hand(dataset, monkeypatch):
    monkeypatch.setattr(quality, "DEPTH", 2)
    # The order is q r s t: q beats r and t, and s beats t.
    assert quality.retrieval(VECTORS, dataset) == pytest.approx((1 / 2, 3 / 4))
    assert quality.retrieval(np.ones((5, 2)), dataset) == pytest.approx((0, 1 / 2))


def test_correlation_within_users_can_oppose_the_pooled_one():
    d, popularity = np.array([1, 2, 3, 7, 8, 9, 5, 5.0]), np.array([3, 2, 1, 9, 8, 7, 4, 5])
    pooled, within = quality.popularity_correlation(np.array([0, 3, 6, 6, 8]), d, popularity)
    assert pooled == pytest.approx(spearmanr(d, popularity).statistic) and pooled > 0.5
    assert within == pytest.approx(-1)


def test_figures_that_the_data_cannot_give_are_nan():
    bare = as_given(Tables(pa.table({"user": ["a", "a"], "item": ["p", "q"]})))
    assert np.isnan(
        [*quality.label_agreement(VECTORS[:2], bare), *quality.retrieval(VECTORS[:2], bare)]
    ).all()
