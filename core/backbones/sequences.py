"""What the two sequence models share: their options, and histories cut into padded batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from .. import arrays
from ..arrays import Array
from ..data.dataset import Shape
from ..data.histories import Histories
from ..data.visits import opens_visit
from .base import Search
from .iterative import Dropout, EpochOptions, TorchBackbone

if TYPE_CHECKING:
    from .neural import Weights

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


class Sequential(TorchBackbone):
    """A Transformer on windows: runs of consecutive items from one history."""

    scores_with_torch = True
    folds_in = True
    resume_share = 0.2

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        if not shape.has_times:
            return (
                f"{cls.title} learns from the order of interactions, "
                "and this data has no timestamps."
            )
        return None

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        return {
            "batch": int(np.clip(shape.rows // 8, 64, 2_048)),
            "epochs": int(np.clip(1e7 / shape.rows, 5, 30)),
        }

    @cached_property
    def weights(self) -> "Weights":
        """Every layer, on the device."""
        from . import neural

        return neural.tensors(self.arrays)


@dataclass(frozen=True)
class Batch:
    """Windows, padded on the right to the length of the longest."""

    windows: Array  # which of all the windows these are
    items: Array  # (windows, longest)
    real: Array  # (windows, longest), False for padding

    @property
    def positions(self) -> Array:
        """Counted back from each window's last item, so that a prediction is always made at 0."""
        last = self.real.sum(axis=1, keepdims=True) - 1
        return np.maximum(0, last - np.arange(self.real.shape[1]))

    @property
    def is_last(self) -> Array:
        """True at each window's last item."""
        return self.real & (self.positions == 0)


def padded(items: Array, starts: Array, lengths: Array, tokens: int) -> Iterator[Batch]:
    """Batches of about `tokens`, from the non-empty windows `items[start : start + length]`."""
    # Windows of like length go together, so that little is padding.
    remaining = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    while len(remaining):
        longest = lengths[remaining[0]]
        windows, remaining = np.split(remaining, [max(1, tokens // longest)])
        steps = np.arange(longest)
        real = steps < lengths[windows, None]
        # Padding reads the first row. Any valid item would do.
        rows = np.where(real, starts[windows, None] + steps, 0)
        yield Batch(windows, items[rows].astype(np.int64), real)


def epoch(
    histories: Histories, length: int, tokens: int, rng: np.random.Generator
) -> Iterator[tuple[Array, Batch]]:
    """Every row once, as (users, batch), in windows of at most `length`."""
    items = _shuffle_ties(histories, rng)

    # Long histories are cut at new places each time, so that no two neighbours are always parted.
    shift = rng.integers(length, size=len(histories)) * (histories.lengths > length)
    places = arrays.places(histories.indptr)
    is_cut = (places + shift[histories.owners]) % length == 0
    starts = np.flatnonzero((places == 0) | is_cut)
    lengths = np.diff(starts, append=len(items))

    order = rng.permutation(len(starts))
    users = histories.owners[starts[order]]
    batches = list(padded(items, starts[order], lengths[order], tokens))
    for index in rng.permutation(len(batches)):
        batch = batches[index]
        yield users[batch.windows], batch


def latest(histories: Histories, length: int) -> Iterator[Batch]:
    """The last `length` items of each non-empty history, for scoring."""
    lengths = np.minimum(histories.lengths, length)
    return padded(histories.items, histories.indptr[1:] - lengths, lengths, SCORING_TOKENS)


def _shuffle_ties(histories: Histories, rng: np.random.Generator) -> Array:
    """The items, with each user's rows of equal time reordered: their order means nothing."""
    tie_group = np.cumsum(opens_visit(histories))
    return histories.items[np.argsort(tie_group + rng.random(len(tie_group)))]
