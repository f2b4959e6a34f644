"""The same list for everyone."""

import numpy as np

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..models import Fit, Options, Progress
from .base import Backbone


class Popular(Backbone):
    """score(u, i) = the number of training rows of i."""

    name = "popular"
    title = "Popular"
    summary = "The most popular items, the same for everyone."
    folds_in = True

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return shape.rows * 1e-8

    @classmethod
    def fit(cls, data: Training, options: Options, progress: Progress) -> Fit:
        return Fit({"popularity": data.popularity.astype(np.float32)})

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

    def fold_in(self, histories: Histories) -> Array:
        return np.tile(self.arrays["popularity"], (len(histories), 1))
