"""Item neighbours: they score edited histories for a backbone that cannot fold in."""

import numpy as np

from ..arrays import Array
from ..data.dataset import Training
from ..data.histories import Histories

TITLE = "item neighbours"


def score_by_neighbours(training: Training, histories: Histories) -> Array:
    """float32 (people, trained items): each item's summed cosine to the history.

    An item is taken as its set of users. With X (users, items) and D the diagonal of
    popularity^−½, a history h scores h·D·XᵀX·D.
    """
    x = training.histories.matrix(training.n_items)
    d = np.maximum(training.popularity, 1).astype(np.float32)[:, None] ** -0.5
    h = histories.matrix(training.n_items).T.toarray(order="C")
    # Two sparse products, so that no items × items matrix exists.
    overlap_by_user = x @ (d * h)
    scores = d * (x.T @ overlap_by_user)
    return np.ascontiguousarray(scores.T)
