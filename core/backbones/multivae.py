"""A variational autoencoder with a multinomial likelihood (Liang et al., 2018)."""

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from .base import Search
from .iterative import Arrays, EpochOptions
from .wide import Dropout, Hidden, Rebuilding

if TYPE_CHECKING:
    from torch import Tensor

RAMP = 100


class MultiVaeOptions(EpochOptions, frozen=True):
    hidden: Hidden = 128
    latent: Annotated[PositiveInt, Search(16, 200)] = 32
    beta: Annotated[NonNegativeFloat, Search(0.05, 1)] = 0.3
    dropout: Dropout = 0.5
    rate: Annotated[PositiveFloat, Search(0.0005, 0.01)] = 0.005
    batch: PositiveInt = 128
    check_every: PositiveInt = 4
    decay: Annotated[NonNegativeFloat, Search(0, 1)] = 0.3


class MultiVae(Rebuilding):
    """x / ‖x‖ → dropout → tanh → (μ, log σ²); z ~ N(μ, σ²) → tanh → logits. Scoring decodes μ.

    A user's loss is −Σ_i x_i·log softmax(logits)_i + β·KL(N(μ, σ²) ‖ N(0, I)). β rises over the first RAMP steps.
    """

    name = "multivae"
    title = "Multi-VAE"
    summary = "Squeezes a history into a short code and rebuilds it, filling in what is missing."
    options = MultiVaeOptions

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 5 + shape.users * shape.items * 2e-7

    @classmethod
    def learn(
        cls, data: Training, options: MultiVaeOptions, start: Arrays | None
    ) -> Iterator[Arrays]:
        from torch.nn.functional import embedding_bag

        from . import neural

        rng, steps = np.random.default_rng(options.seed), count(RAMP if start else 0)
        initial = (
            neural.layer(rng, "input", data.n_items, options.hidden)
            | neural.layer(rng, "code", options.hidden, 2 * options.latent)
            | neural.layer(rng, "hidden", options.latent, options.hidden)
            | neural.layer(rng, "output", options.hidden, data.n_items)
        )
        initial["output_bias"] = np.log(data.popularity + 1, dtype=np.float32)

        def losses(w: neural.Weights) -> Iterator["Tensor"]:
            for users in neural.batches(np.flatnonzero(data.histories.lengths), options.batch, rng):
                rows = data.histories.take(users)
                items, starts = (
                    neural.tensor(rows.items.astype(np.int64)),
                    neural.tensor(rows.indptr[:-1]),
                )
                x = neural.dropout(neural.tensor(_unit_values(rows)), options.dropout, rng)
                h = (
                    embedding_bag(items, w["input"], starts, mode="sum", per_sample_weights=x)
                    + w["input_bias"]
                )
                mu, log_var = neural.dense(w, "code", h.tanh()).chunk(2, dim=1)
                z = mu + (0.5 * log_var).exp() * neural.tensor(neural.normal(rng, 1, *mu.shape))
                logits = neural.dense(w, "output", neural.dense(w, "hidden", z).tanh())
                likelihood = logits.log_softmax(1).flatten()[
                    neural.tensor(rows.owners * data.n_items + rows.items)
                ]
                kl = 0.5 * (mu.square() + log_var.exp() - 1 - log_var).sum()
                yield (options.beta * min(1, next(steps) / RAMP) * kl - likelihood.sum()) / len(
                    users
                )

        return neural.descend(initial, start, losses, options.rate, options.decay)

    def fold_in(self, histories: Histories) -> Array:
        w = self.arrays
        x = histories.matrix(len(w["input"]))
        x.data = _unit_values(histories)
        mu, _ = np.split(
            np.tanh(x @ w["input"] + w["input_bias"]) @ w["code"] + w["code_bias"], 2, axis=1
        )
        return np.tanh(mu @ w["hidden"] + w["hidden_bias"]) @ w["output"] + w["output_bias"]


def _unit_values(rows: Histories) -> Array:
    """The non-zero values of x / ‖x‖."""
    return rows.lengths[rows.owners].astype(np.float32) ** -0.5
