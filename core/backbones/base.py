"""The contract of a backbone."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from ..arrays import Array
from ..data.histories import Histories
from ..models import Model


class Backbone(Model):
    """A recommender, rebuilt from the arrays of its `Fit`, which may be memory-mapped."""

    predicts_ratings: ClassVar[bool] = False
    scores_with_torch: ClassVar[bool] = False
    """If so, the server has a worker process do the scoring."""
    folds_in: ClassVar[bool] = False
    """Whether `fold_in` works. If not, an item-neighbour stand-in serves edited histories."""
    dial: ClassVar[tuple[str, tuple[float, ...]] | None] = None
    """A baseline's trade-off option, and the values other than its default at which it is also built."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays

    @abstractmethod
    def score(self, users: Array, histories: Histories) -> Array:
        """float32 (users, trained items), finite; ratings are unclipped. `histories` are the users' training rows."""

    def fold_in(self, histories: Histories) -> Array:
        """As `score`, for people who were not trained on. Ratings may be absent."""
        raise NotImplementedError
