"""A diffusion recommender (Wang et al., 2023)."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from .autoencoders import Autoencoder, Hidden
from .base import Search
from .iterative import Dropout, EpochOptions
from .state import Arrays, State

if TYPE_CHECKING:
    from torch import Tensor

TIME_WIDTH = 10
LOSSES_KEPT = 10


class DiffRecOptions(EpochOptions, frozen=True):
    hidden: Hidden = 200
    steps: Annotated[int, Field(ge=2), Search(2, 10)] = 5
    noise: Annotated[float, Field(gt=0, lt=1), Search(1e-5, 1e-2)] = 1e-4
    dropout: Dropout = 0.5
    rate: Annotated[PositiveFloat, Search(0.0003, 0.01)] = 0.001
    batch: PositiveInt = 128
    check_every: PositiveInt = 3


@dataclass(frozen=True)
class DiffRecState(State):
    alpha_bar: Array  # ᾱ (steps,)
    time: Array  # (TIME_WIDTH, TIME_WIDTH)
    time_bias: Array
    time_input: Array  # (TIME_WIDTH, hidden)
    input: Array  # (items, hidden)
    input_bias: Array
    output: Array  # (hidden, items)
    output_bias: Array


class DiffRec(Autoencoder):
    """A tanh network predicts the history x₀ from dropout(x_t) and the step t.

    x_t = √ᾱ_t·x₀ + √(1 − ᾱ_t)·noise
    loss = (SNR_{t−1} − SNR_t)·mean (x̂₀ − x₀)², with SNR = ᾱ / (1 − ᾱ)

    The first step has the weight 1. Scoring starts from the clean history and takes the posterior
    mean at each step back.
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

        rng = np.random.default_rng(options.seed)
        generator = torch.Generator(neural.DEVICE).manual_seed(options.seed)
        matrix = data.histories.matrix(data.n_items)
        active = np.flatnonzero(data.histories.lengths)

        alpha_bar = schedule(options.steps, options.noise)
        snr = alpha_bar / (1 - alpha_bar)
        step_weights = np.r_[1, -np.diff(snr)]
        signal_scale = neural.tensor(np.sqrt(alpha_bar, dtype=np.float32)[:, None])
        noise_scale = neural.tensor(np.sqrt(1 - alpha_bar, dtype=np.float32)[:, None])
        times = neural.tensor(_time_embeddings(options.steps))
        recent: list[deque[float]] = [deque(maxlen=LOSSES_KEPT) for _ in range(options.steps)]
        initial = (
            neural.layer(rng, "time", TIME_WIDTH, TIME_WIDTH)
            | neural.layer(rng, "input", data.n_items, options.hidden)
            | {"time_input": neural.normal(rng, 0.02, TIME_WIDTH, options.hidden)}
            | neural.layer(rng, "output", options.hidden, data.n_items)
        )

        def losses(w: neural.Weights) -> Iterator["Tensor"]:
            for users in neural.batches(active, options.batch, rng):
                chances = _step_chances(recent)
                steps = rng.choice(options.steps, len(users), p=chances)
                t = neural.tensor(steps)
                x_0 = neural.tensor(matrix[users].toarray())
                noise = torch.randn(x_0.shape, generator=generator, device=x_0.device)
                x_t = noise.mul_(noise_scale[t]).addcmul_(x_0, signal_scale[t])

                from_items = neural.dense(w, "input", neural.dropout(x_t, options.dropout, rng))
                from_time = neural.dense(w, "time", times[t]) @ w["time_input"]
                predicted = neural.dense(w, "output", (from_items + from_time).tanh())
                errors = (predicted - x_0).square().mean(dim=1)

                step_losses = step_weights[steps] * errors.detach().cpu().numpy()
                for step, loss in zip(steps, step_losses, strict=True):
                    recent[step].append(loss)
                # Importance sampling: a step that is drawn more often counts for less each time.
                importance = step_weights[steps] / (options.steps * chances[steps])
                yield (errors * neural.tensor(importance.astype(np.float32))).mean()

        for weights in neural.descend(initial, start, losses, options.rate):
            yield DiffRecState(alpha_bar=alpha_bar, **weights).to_arrays()

    @cached_property
    def state(self) -> DiffRecState:
        return DiffRecState.from_arrays(self.arrays)

    def fold_in(self, histories: Histories) -> Array:
        """x ← (√ᾱ_{t−1}·β_t·x̂₀ + √(1 − β_t)·(1 − ᾱ_{t−1})·x) / (1 − ᾱ_t), last step first."""
        alpha_bar = self.state.alpha_bar
        previous = np.r_[1, alpha_bar[:-1]]
        beta = 1 - alpha_bar / previous
        weight_of_x_0 = (np.sqrt(previous) * beta / (1 - alpha_bar)).astype(np.float32)
        weight_of_x = (np.sqrt(1 - beta) * (1 - previous) / (1 - alpha_bar)).astype(np.float32)
        x = histories.matrix(len(self.state.output_bias)).toarray()
        for t in reversed(range(len(alpha_bar))):
            x = weight_of_x_0[t] * self.denoise(x, t) + weight_of_x[t] * x
        return x

    def denoise(self, x: Array, t: int) -> Array:
        """x̂₀, the network's estimate of the clean history."""
        w = self.state
        time = _time_embeddings(len(w.alpha_bar))[t] @ w.time + w.time_bias
        h = np.tanh(x @ w.input + time @ w.time_input + w.input_bias)
        return h @ w.output + w.output_bias


def schedule(steps: int, noise: float) -> Array:
    """ᾱ in float64: 1 − ᾱ rises linearly from a tenth of `noise` to `noise`."""
    return 1 - np.linspace(noise / 10, noise, steps)


def _time_embeddings(steps: int) -> Array:
    """The sinusoidal code of each step: (steps, TIME_WIDTH)."""
    frequencies = 10_000 ** -np.linspace(0, 1, TIME_WIDTH // 2, endpoint=False)
    angles = np.arange(steps)[:, None] * frequencies
    return np.c_[np.cos(angles), np.sin(angles)].astype(np.float32)


def _step_chances(recent: list[deque[float]]) -> Array:
    """The chance of drawing each step, in proportion to the root mean square of its last losses."""
    n_steps = len(recent)
    if any(len(losses) < LOSSES_KEPT for losses in recent):
        return np.full(n_steps, 1 / n_steps)
    rms = np.sqrt(np.square(recent).mean(axis=1))
    # No chance is quite 0, so that every step's record is renewed.
    return 0.999 * rms / rms.sum() + 0.001 / n_steps
