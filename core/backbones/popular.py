"""The same list for everyone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..models import Fit, Options, Progress
from .base import Backbone
from .state import State


@dataclass(frozen=True)
class PopularState(State):
    popularity: Array  # (items,)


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
        return Fit(PopularState(data.popularity.astype(np.float32)).to_arrays())

    @cached_property
    def state(self) -> PopularState:
        return PopularState.from_arrays(self.arrays)

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

    def fold_in(self, histories: Histories) -> Array:
        return np.tile(self.state.popularity, (len(histories), 1))
