"""The contract of a backbone."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from ..arrays import Array
from ..data.dataset import Shape
from ..data.histories import Histories
from ..models import Model


@dataclass(frozen=True)
class Search:
    """Marks an option for tuning: `Annotated[float, Search(low, high)]`. On a log scale unless `low` is 0."""

    low: float
    high: float


class Backbone(Model):
    """A recommender, rebuilt from the arrays of its `Fit`, which may be memory-mapped."""

    predicts_ratings: ClassVar[bool] = False
    scores_with_torch: ClassVar[bool] = False
    """If so, the server has a worker process do the scoring."""
    folds_in: ClassVar[bool] = False
    """Whether `fold_in` works. If not, an item-neighbour stand-in serves edited histories."""
    trade_off: ClassVar[tuple[str, tuple[float, ...]] | None] = None
    """A baseline's trade-off option, and the values other than its default at which it is also built."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays

    @abstractmethod
    def score(self, users: Array, histories: Histories) -> Array:
        """float32 (users, trained items), finite; ratings are unclipped. `histories` are the users' training rows."""

    def fold_in(self, histories: Histories) -> Array:
        """As `score`, for people who were not trained on. Ratings may be absent."""
        raise NotImplementedError


class RatingBackbone(Backbone):
    """A backbone whose score is an estimate of the rating."""

    predicts_ratings = True

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        if not shape.has_ratings:
            return f"{cls.title} predicts ratings, and this data has none, or only one value."
        return None

    @abstractmethod
    def predict(self, users: Array, items: Array) -> Array:
        """The unclipped rating of each (user, item) pair."""
