"""The item-neighbour stand-in, for edited histories where a backbone cannot fold in and for imported scores."""

import numpy as np

from ..arrays import Array
from ..data.dataset import Training
from ..data.histories import Histories

TITLE = "item neighbours"


def score_by_neighbours(training: Training, histories: Histories) -> Array:
    """float32 (people, trained items): each item's summed cosine to the history, items being their sets of users.

    With X (users, items) and D the diagonal of popularity^−½ that is h·D·XᵀX·D, taken as two sparse products so
    that no items × items matrix exists.
    """
    x = training.histories.matrix(training.n_items)
    d = np.maximum(training.popularity, 1).astype(np.float32)[:, None] ** -0.5
    h = histories.matrix(training.n_items).T.toarray(order="C")
    return np.ascontiguousarray((d * (x.T @ (x @ (d * h)))).T)
