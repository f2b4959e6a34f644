"""The contract of a backbone."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..models import Model

MAX_ITEMS = 100_000


@dataclass(frozen=True)
class Search:
    """Marks an option for tuning: `Annotated[float, Search(low, high)]`.

    The range is searched on a log scale, unless `low` is 0.
    """

    low: float
    high: float


class Backbone(Model):
    """A recommender, rebuilt from the arrays of its `Fit`, which may be memory-mapped."""

    predicts_ratings: ClassVar[bool] = False
    reads_labels: ClassVar[bool] = False
    """If not, it is kept when the labels change."""
    scores_with_torch: ClassVar[bool] = False
    """If so, the server has a worker process do the scoring."""
    folds_in: ClassVar[bool] = False
    """Whether `fold_in` works. If not, an item-neighbour stand-in serves edited histories."""
    trade_off: ClassVar[tuple[str, tuple[float, ...]] | None] = None
    """A baseline's option that trades accuracy for serendipity, and further values to build at."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays

    @abstractmethod
    def score(self, users: Array, histories: Histories) -> Array:
        """Finite float32 scores (users, trained items). Estimates of ratings are not clipped.

        `users` are row numbers, and `histories` are those users' training rows.
        """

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

    @classmethod
    def learns_from(cls, data: Training) -> Training:
        return data.rated

    @abstractmethod
    def predict(self, users: Array, items: Array) -> Array:
        """The unclipped rating of each (user, item) pair."""


def too_many_items(title: str, shape: Shape) -> str | None:
    """The reason to decline, for a model whose every step touches the whole catalogue."""
    if shape.items > MAX_ITEMS:
        return (
            f"{title} works on the whole catalogue at every step, and {shape.items:,} items "
            f"would take too much memory and time (the limit is {MAX_ITEMS:,})."
        )
    return None
