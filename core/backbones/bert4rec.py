"""BERT4Rec (Sun et al., 2019): fill in the blanks of a history."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from . import sequences
from .base import Search
from .iterative import Arrays
from .sequences import Batch, SequenceOptions, Sequential
from .wide import too_wide

if TYPE_CHECKING:
    from torch import Tensor

    from .neural import Weights

LAST_ONLY = 0.1
"""The share of windows in which only the last item is masked, as in scoring."""


class Bert4RecOptions(SequenceOptions, frozen=True):
    mask: Annotated[float, Field(gt=0, lt=1), Search(0.1, 0.7)] = 0.4


class Bert4Rec(Sequential):
    """A bidirectional Transformer with a softmax over all items at the masked places.

    logits = norm(GELU(dense(state)))·itemsᵀ + bias, with the item table of the input, whose extra last row is MASK.
    Scoring appends MASK to the history and reads its logits.
    """

    name = "bert4rec"
    title = "BERT4Rec"
    summary = "Reads a history in order, and fills in a blank at its end."
    options = Bert4RecOptions

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        return super().declines(shape) or too_wide(cls.title, shape)

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 3 + shape.rows * cls.defaults(shape)["epochs"] * (1e-5 + shape.items * 4e-9)

    @classmethod
    def learn(
        cls, data: Training, options: Bert4RecOptions, start: Arrays | None
    ) -> Iterator[Arrays]:
        from torch.nn.functional import cross_entropy

        from . import neural, transformer

        rng, width = np.random.default_rng(options.seed), options.width
        initial = {
            "items": neural.normal(rng, 0.02, data.n_items + 1, width),
            "positions": neural.normal(rng, 0.02, options.length, width),
            "bias": np.log(data.popularity + 1, dtype=np.float32),
            **transformer.block_layers(rng, options.blocks, width, 2 * width),
            **transformer.norm_layer("norm", width),
            **neural.layer(rng, "head", width, width),
            **transformer.norm_layer("head_norm", width),
        }
        initial["head"][:] = np.eye(width)

        def losses(w: "Weights") -> Iterator["Tensor"]:
            for _, batch in sequences.epoch(data.histories, options.length, options.batch, rng):
                masked = (rng.random(batch.real.shape) < options.mask) & batch.real
                masked[rng.random(len(masked)) < LAST_ONLY] = False
                blank = np.flatnonzero(~masked.any(axis=1))
                masked[blank, batch.real[blank].sum(axis=1) - 1] = True
                guesses = logits(w, batch, masked, options.dropout, rng)
                yield cross_entropy(guesses, neural.tensor(batch.items[masked]))

        return neural.descend(initial, start, losses, options.rate, options.decay)

    @cached_property
    def weights(self) -> "Weights":
        from . import neural

        return {name: neural.tensor(array) for name, array in self.arrays.items()}

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

    def fold_in(self, histories: Histories) -> Array:
        extended = Histories(
            histories.indptr + np.arange(len(histories) + 1),
            np.insert(histories.items, histories.indptr[1:], 0),
        )
        scores = np.empty((len(histories), len(self.arrays["bias"])), np.float32)
        for batch in sequences.latest(extended, len(self.arrays["positions"])):
            scores[batch.windows] = (
                logits(self.weights, batch, batch.real & (batch.positions == 0)).cpu().numpy()
            )
        return scores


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

    tokens = neural.tensor(np.where(masked, len(w["bias"]), batch.items))
    x = embedding(tokens, w["items"]) + embedding(neural.tensor(batch.positions), w["positions"])
    states = transformer.bidirectional(w, x, neural.tensor(batch.real), dropout, rng)
    states = states.flatten(0, 1).index_select(0, neural.tensor(np.flatnonzero(masked)))
    return linear(
        transformer.norm(w, "head_norm", gelu(neural.dense(w, "head", states))),
        w["items"][:-1],
        w["bias"],
    )
