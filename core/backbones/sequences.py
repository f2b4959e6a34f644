"""What the two sequence models share: their options, and histories cut into padded batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from .. import arrays
from ..arrays import Array
from ..data.dataset import Shape
from ..data.histories import Histories
from .base import Search
from .iterative import EpochOptions, Iterative
from .wide import Dropout

SCORING_TOKENS = 2**13


class SequenceOptions(EpochOptions, frozen=True):
    width: Annotated[int, Field(gt=0, multiple_of=4)] = 64
    blocks: Annotated[PositiveInt, Search(1, 3)] = 2
    length: Annotated[int, Field(ge=2), Search(10, 100)] = 50
    dropout: Dropout = 0.2
    rate: Annotated[PositiveFloat, Search(0.0005, 0.01)] = 0.005
    batch: PositiveInt = Field(2_048, description="Tokens in a batch.")
    epochs: PositiveInt = 30
    check_every: PositiveInt = 2
    patience: PositiveInt = 3
    decay: Annotated[NonNegativeFloat, Search(0, 0.3)] = 0.01


class Sequential(Iterative):
    scores_with_torch = True
    folds_in = True
    resumes = 0.2

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        if not shape.has_times:
            return f"{cls.title} learns from the order of interactions, and this data has no timestamps."
        return None

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        return {
            "batch": int(np.clip(shape.rows // 8, 64, 2_048)),
            "epochs": int(np.clip(1e7 / shape.rows, 5, 30)),
        }


@dataclass(frozen=True)
class Batch:
    """Windows, padded on the right. `items` and `real` are (windows, longest); `windows` says which these are."""

    windows: Array
    items: Array
    real: Array

    @property
    def positions(self) -> Array:
        """Counted back from each window's last item, so that the place of a prediction is always 0."""
        return np.maximum(
            0, self.real.sum(axis=1, keepdims=True) - 1 - np.arange(self.real.shape[1])
        )


def padded(items: Array, starts: Array, lengths: Array, tokens: int) -> Iterator[Batch]:
    """Batches of about `tokens`, from the non-empty windows `items[start:start + length]`. Like lengths go together."""
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    while len(order):
        steps = np.arange(lengths[order[0]])
        windows, order = np.split(order, [max(1, tokens // len(steps))])
        real = steps < lengths[windows, None]
        yield Batch(windows, items[(starts[windows, None] + steps) * real].astype(np.int64), real)


def epoch(
    rows: Histories, length: int, tokens: int, rng: np.random.Generator
) -> Iterator[tuple[Array, Batch]]:
    """Every row once, as (users, batch). Long histories are cut at new places each time, and equal times reordered."""
    assert rows.times is not None
    moments = np.cumsum((np.diff(rows.times, prepend=0) != 0) | (arrays.places(rows.indptr) == 0))
    items = rows.items[np.argsort(moments + rng.random(len(moments)))]
    shift = rng.integers(length, size=len(rows)) * (rows.lengths > length)
    places = arrays.places(rows.indptr)
    starts = rng.permutation(
        cuts := np.flatnonzero((places == 0) | ((places + shift[rows.owners]) % length == 0))
    )
    lengths = np.diff(cuts, append=len(items))[np.searchsorted(cuts, starts)]
    batches = list(padded(items, starts, lengths, tokens))
    for index in rng.permutation(len(batches)):
        yield rows.owners[starts[batches[index].windows]], batches[index]


def latest(rows: Histories, length: int) -> Iterator[Batch]:
    """The last `length` items of each non-empty history, for scoring."""
    lengths = np.minimum(rows.lengths, length)
    return padded(rows.items, rows.indptr[1:] - lengths, lengths, SCORING_TOKENS)
