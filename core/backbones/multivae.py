"""A variational autoencoder with a multinomial likelihood (Liang et al., 2018)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from .autoencoders import Autoencoder, Hidden
from .base import Search
from .iterative import Dropout, EpochOptions
from .state import Arrays, State

if TYPE_CHECKING:
    from torch import Tensor

ANNEALING_STEPS = 100


class MultiVaeOptions(EpochOptions, frozen=True):
    hidden: Hidden = 128
    latent: Annotated[PositiveInt, Search(16, 200)] = 32
    beta: Annotated[NonNegativeFloat, Search(0.05, 1)] = 0.3
    dropout: Dropout = 0.5
    rate: Annotated[PositiveFloat, Search(0.0005, 0.01)] = 0.005
    batch: PositiveInt = 128
    check_every: PositiveInt = 4
    decay: Annotated[NonNegativeFloat, Search(0, 1)] = 0.3


@dataclass(frozen=True)
class MultiVaeState(State):
    input: Array  # (items, hidden)
    input_bias: Array
    code: Array  # (hidden, 2·latent): μ and log σ²
    code_bias: Array
    hidden: Array  # (latent, hidden)
    hidden_bias: Array
    output: Array  # (hidden, items)
    output_bias: Array


class MultiVae(Autoencoder):
    """x / ‖x‖ → dropout → tanh → (μ, log σ²); z ~ N(μ, σ²) → tanh → logits. Scoring decodes μ.

    A user's loss is −Σ_i x_i·log softmax(logits)_i + β·KL(N(μ, σ²) ‖ N(0, I)). β rises from 0 over
    the first ANNEALING_STEPS.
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

        rng = np.random.default_rng(options.seed)
        active = np.flatnonzero(data.histories.lengths)
        # A resumed state is past its annealing.
        steps = count(ANNEALING_STEPS if start else 0)
        initial = (
            neural.layer(rng, "input", data.n_items, options.hidden)
            | neural.layer(rng, "code", options.hidden, 2 * options.latent)
            | neural.layer(rng, "hidden", options.latent, options.hidden)
            | neural.layer(rng, "output", options.hidden, data.n_items)
        )
        # Popularity is known at the start, and need not be learnt.
        initial["output_bias"] = np.log(data.popularity + 1, dtype=np.float32)

        def losses(w: neural.Weights) -> Iterator["Tensor"]:
            for users in neural.batches(active, options.batch, rng):
                rows = data.histories.take(users)
                x = neural.dropout(neural.tensor(_unit_values(rows)), options.dropout, rng)
                # x·input as a sum over each history's items, so that x is never dense.
                items = neural.tensor(rows.items.astype(np.int64))
                starts = neural.tensor(rows.indptr[:-1])
                sums = embedding_bag(items, w["input"], starts, mode="sum", per_sample_weights=x)
                h = (sums + w["input_bias"]).tanh()
                mu, log_var = neural.dense(w, "code", h).chunk(2, dim=1)

                sigma = (0.5 * log_var).exp()
                z = mu + sigma * neural.tensor(neural.normal(rng, 1, *mu.shape))
                logits = neural.dense(w, "output", neural.dense(w, "hidden", z).tanh())

                own_cells = neural.tensor(rows.owners * data.n_items + rows.items)
                log_likelihoods = logits.log_softmax(dim=1).flatten()[own_cells]
                kl = 0.5 * (mu.square() + log_var.exp() - 1 - log_var).sum()
                beta = options.beta * min(1, next(steps) / ANNEALING_STEPS)
                yield (beta * kl - log_likelihoods.sum()) / len(users)

        return neural.descend(initial, start, losses, options.rate, options.decay)

    @cached_property
    def state(self) -> MultiVaeState:
        return MultiVaeState.from_arrays(self.arrays)

    def fold_in(self, histories: Histories) -> Array:
        w = self.state
        x = histories.matrix(len(w.input))
        x.data = _unit_values(histories)
        h = np.tanh(x @ w.input + w.input_bias)
        mu, _ = np.split(h @ w.code + w.code_bias, 2, axis=1)
        return np.tanh(mu @ w.hidden + w.hidden_bias) @ w.output + w.output_bias


def _unit_values(rows: Histories) -> Array:
    """The non-zero values of x / ‖x‖."""
    return rows.lengths[rows.owners].astype(np.float32) ** -0.5
