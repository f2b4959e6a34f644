"""Small training sets for the backbones' tests."""

from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

from core.data.dataset import Training
from core.data.histories import Histories
from core.data.prepare import prepare
from core.data.split import Split
from tests.planted import planted


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """Threads only slow such small models down, and by far when tests run side by side."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    with threadpool_limits(1):
        yield
    torch.set_num_threads(before)


@cache
def dataset(for_ratings=False):
    if for_ratings:
        # Rating models learn as much from dislikes, so their users stray from home more often.
        return prepare(planted(loyalty=0.55, items=75), Split())
    return prepare(planted(loyalty=0.9, items=150), Split())


def training(rows, ratings=None, n_items=None):
    """From each user's list of items and, flat, their ratings."""
    histories = Histories.of(rows)
    if ratings is not None:
        histories = replace(histories, ratings=np.array(ratings, float))
    n_items = n_items or int(histories.items.max()) + 1
    return Training(histories, n_items, sparse.csr_array((n_items, 0)), pa.table({}), pa.table({}))


def from_matrix(ratings):
    """From a users × items matrix, with NaN where unrated."""
    rated = ~np.isnan(ratings)
    return training([np.flatnonzero(row) for row in rated], ratings[rated], ratings.shape[1])


def trained(backbone, data, **options):
    return backbone(backbone.train(data, options).arrays)


def all_scores(model, data):
    return model.score(np.arange(len(data.histories)), data.histories)
