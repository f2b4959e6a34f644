"""A diffusion recommender (Wang et al., 2023)."""

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from .base import Search
from .iterative import Arrays, EpochOptions
from .wide import Dropout, Hidden, Rebuilding

if TYPE_CHECKING:
    from torch import Tensor

TIME_WIDTH = 10
REMEMBERED = 10


class DiffRecOptions(EpochOptions, frozen=True):
    hidden: Hidden = 200
    steps: Annotated[int, Field(ge=2), Search(2, 10)] = 5
    noise: Annotated[float, Field(gt=0, lt=1), Search(1e-5, 1e-2)] = 1e-4
    dropout: Dropout = 0.5
    rate: Annotated[PositiveFloat, Search(0.0003, 0.01)] = 0.001
    batch: PositiveInt = 128
    check_every: PositiveInt = 3


class DiffRec(Rebuilding):
    """A tanh network predicts the history x₀ from dropout(x_t) and t, where x_t = √ᾱ_t·x₀ + √(1 − ᾱ_t)·noise.

    The loss is its squared error times SNR_{t−1} − SNR_t (1 at the first step), with SNR = ᾱ / (1 − ᾱ). Steps are
    drawn in proportion to the root mean square of their last losses. Scoring starts from the clean history and
    takes the posterior mean at each step back.
    """

    name = "diffrec"
    title = "DiffRec"
    summary = (
        "Learns to restore a blurred history, and recommends what it restores that was not there."
    )
    options = DiffRecOptions

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 6 + shape.users * shape.items * 5e-7

    @classmethod
    def learn(
        cls, data: Training, options: DiffRecOptions, start: Arrays | None
    ) -> Iterator[Arrays]:
        import torch

        from . import neural

        rng, matrix = np.random.default_rng(options.seed), data.histories.matrix(data.n_items)
        generator = torch.Generator(neural.DEVICE).manual_seed(options.seed)
        alpha_bar = schedule(options.steps, options.noise)
        weights = np.r_[1, -np.diff(alpha_bar / (1 - alpha_bar))]
        signal, sigma = (
            neural.tensor(np.sqrt(a, dtype=np.float32)[:, None])
            for a in (alpha_bar, (1 - alpha_bar))
        )
        waves = neural.tensor(_waves(options.steps))
        recent: list[deque[float]] = [deque(maxlen=REMEMBERED) for _ in alpha_bar]
        initial = (
            neural.layer(rng, "time", TIME_WIDTH, TIME_WIDTH)
            | neural.layer(rng, "input", data.n_items, options.hidden)
            | {"time_input": neural.normal(rng, 0.02, TIME_WIDTH, options.hidden)}
            | neural.layer(rng, "output", options.hidden, data.n_items)
        )

        def losses(w: neural.Weights) -> Iterator["Tensor"]:
            for users in neural.batches(np.flatnonzero(data.histories.lengths), options.batch, rng):
                odds = _odds(recent)
                t = rng.choice(options.steps, len(users), p=odds)
                x_0, at = neural.tensor(matrix[users].toarray()), neural.tensor(t)
                noise = torch.randn(x_0.shape, generator=generator, device=x_0.device)
                x_t = neural.dropout(
                    noise.mul_(sigma[at]).addcmul_(x_0, signal[at]), options.dropout, rng
                )
                h = (
                    neural.dense(w, "input", x_t)
                    + neural.dense(w, "time", waves[at]) @ w["time_input"]
                ).tanh()
                errors = (neural.dense(w, "output", h) - x_0).square().mean(1)
                for step, loss in zip(t, weights[t] * errors.detach().cpu().numpy(), strict=True):
                    recent[step].append(loss)
                yield (
                    errors
                    * neural.tensor((weights[t] / (options.steps * odds[t])).astype(np.float32))
                ).mean()

        for state in neural.descend(initial, start, losses, options.rate):
            yield {**state, "alpha_bar": alpha_bar}

    def fold_in(self, histories: Histories) -> Array:
        """x ← (√ᾱ_{t−1}·β_t·x̂₀ + √(1 − β_t)·(1 − ᾱ_{t−1})·x) / (1 − ᾱ_t), from the last step to the first."""
        alpha_bar = self.arrays["alpha_bar"]
        before = np.r_[1, alpha_bar[:-1]]
        beta = 1 - alpha_bar / before
        of_guess = (np.sqrt(before) * beta / (1 - alpha_bar)).astype(np.float32)
        of_x = (np.sqrt(1 - beta) * (1 - before) / (1 - alpha_bar)).astype(np.float32)
        x = histories.matrix(len(self.arrays["output_bias"])).toarray()
        for t in reversed(range(len(alpha_bar))):
            x = of_guess[t] * self.denoise(x, t) + of_x[t] * x
        return x

    def denoise(self, x: Array, t: int) -> Array:
        """x̂₀, the network's guess at the clean history."""
        w = self.arrays
        time = _waves(t + 1)[t] @ w["time"] + w["time_bias"]
        h = np.tanh(x @ w["input"] + time @ w["time_input"] + w["input_bias"])
        return h @ w["output"] + w["output_bias"]


def schedule(steps: int, noise: float) -> Array:
    """ᾱ in float64: 1 − ᾱ rises linearly from a tenth of `noise` to `noise`."""
    return 1 - np.linspace(noise / 10, noise, steps)


def _waves(steps: int) -> Array:
    """The sinusoidal code of each step: (steps, TIME_WIDTH)."""
    angles = np.arange(steps)[:, None] * 10_000 ** -np.linspace(
        0, 1, TIME_WIDTH // 2, endpoint=False
    )
    return np.c_[np.cos(angles), np.sin(angles)].astype(np.float32)


def _odds(recent: list[deque[float]]) -> Array:
    """The chance of drawing each step: even until each has its losses on record, and never quite 0."""
    if any(len(losses) < REMEMBERED for losses in recent):
        return np.full(len(recent), 1 / len(recent))
    size = np.sqrt(np.square(recent).mean(axis=1))
    return 0.999 * size / size.sum() + 0.001 / len(recent)
