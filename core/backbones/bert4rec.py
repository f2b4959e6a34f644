"""BERT4Rec (Sun et al., 2019): fill in the blanks of a history."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from . import sequences
from .base import Search, too_many_items
from .sequences import Batch, SequenceOptions, Sequential
from .state import Arrays, State

if TYPE_CHECKING:
    from torch import Tensor

    from .neural import Weights

LAST_ONLY = 0.1
"""The share of windows in which only the last item is masked, as in scoring."""


class Bert4RecOptions(SequenceOptions, frozen=True):
    mask: Annotated[float, Field(gt=0, lt=1), Search(0.1, 0.7)] = 0.4


@dataclass(frozen=True)
class Bert4RecState(State):
    """The tables around the Transformer's blocks."""

    items: Array  # (items + 1, width), the last row being MASK
    positions: Array  # (length, width)
    bias: Array  # (items,)


class Bert4Rec(Sequential):
    """A bidirectional Transformer with a softmax over all items at the masked places.

    logits = norm(GELU(dense(h)))·itemsᵀ + bias, where h is the Transformer's output at a place and
    the item table is that of the input. Scoring appends MASK to the history and reads its logits.
    """

    name = "bert4rec"
    title = "BERT4Rec"
    summary = "Reads a history in order, and fills in a blank at its end."
    options = Bert4RecOptions

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        return super().declines(shape) or too_many_items(cls.title, shape)

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        per_row = 1e-5 + shape.items * 4e-9
        return 3 + shape.rows * cls.defaults(shape)["epochs"] * per_row

    @classmethod
    def learn(
        cls, data: Training, options: Bert4RecOptions, start: Arrays | None
    ) -> Iterator[Arrays]:
        from torch.nn.functional import cross_entropy

        from . import neural, transformer

        rng = np.random.default_rng(options.seed)
        width = options.width
        initial = {
            "items": neural.normal(rng, 0.02, data.n_items + 1, width),
            "positions": neural.normal(rng, 0.02, options.length, width),
            "bias": np.log(data.popularity + 1, dtype=np.float32),
            **transformer.block_layers(rng, options.blocks, width, 2 * width),
            **transformer.norm_layer("norm", width),
            **neural.layer(rng, "head", width, width),
            **transformer.norm_layer("head_norm", width),
        }
        # The first logits are then dot products of the state and the items, plus popularity.
        initial["head"][:] = np.eye(width)

        def losses(w: "Weights") -> Iterator["Tensor"]:
            for _, batch in sequences.epoch(data.histories, options.length, options.batch, rng):
                masked = _draw_mask(batch, options.mask, rng)
                predicted = logits(w, batch, masked, options.dropout, rng)
                yield cross_entropy(predicted, neural.tensor(batch.items[masked]))

        return neural.descend(initial, start, losses, options.rate, options.decay)

    @cached_property
    def state(self) -> Bert4RecState:
        return Bert4RecState.from_arrays(self.arrays)

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

    def fold_in(self, histories: Histories) -> Array:
        # One more place at the end of each history. It is masked, so any item can hold it.
        indptr = histories.indptr + np.arange(len(histories) + 1)
        extended = Histories(indptr, np.insert(histories.items, histories.indptr[1:], 0))
        scores = np.empty((len(histories), len(self.state.bias)), np.float32)
        for batch in sequences.latest(extended, len(self.state.positions)):
            scores[batch.windows] = logits(self.weights, batch, batch.is_last).cpu().numpy()
        return scores


def _draw_mask(batch: Batch, share: float, rng: np.random.Generator) -> Array:
    """The places to fill in: a random `share` of them or, in a window with none, the last."""
    masked = (rng.random(batch.real.shape) < share) & batch.real
    masked[rng.random(len(masked)) < LAST_ONLY] = False
    has_none = ~masked.any(axis=1)
    masked[has_none] = batch.is_last[has_none]
    return masked


def logits(
    w: "Weights",
    batch: Batch,
    masked: Array,
    dropout: float = 0.0,
    rng: np.random.Generator | None = None,
) -> "Tensor":
    """(masked places, items), in the order of `batch.items[masked]`."""
    from torch.nn.functional import embedding, gelu, linear

    from . import neural, transformer

    mask_token = len(w["items"]) - 1
    tokens = neural.tensor(np.where(masked, mask_token, batch.items))
    x = embedding(tokens, w["items"]) + embedding(neural.tensor(batch.positions), w["positions"])
    h = transformer.bidirectional(w, x, neural.tensor(batch.real), dropout, rng)
    # The product with every item is the costly part, so only the masked places go on.
    h = h.flatten(0, 1).index_select(0, neural.tensor(np.flatnonzero(masked)))
    h = transformer.norm(w, "head_norm", gelu(neural.dense(w, "head", h)))
    return linear(h, w["items"][:mask_token], w["bias"])
