"""What the networks share. This module imports torch, so models import it only when they train.

A network is a dictionary of named arrays and a function of it. Every random draw comes from a
generator of the model's own, so nothing depends on torch's global seed.
"""

import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import torch
from torch import Tensor

from ..arrays import Array
from .device import DEVICE as DEVICE
from .state import Arrays

AVERAGING = 0.7
"""The share of its past that the running mean of the weights keeps at each epoch."""
Weights = dict[str, Tensor]


def tensor(array: Array) -> Tensor:
    """A copy on the device."""
    return torch.tensor(array, device=DEVICE)


def tensors(arrays: Mapping[str, Array]) -> Weights:
    return {name: tensor(array) for name, array in arrays.items()}


def normal(rng: np.random.Generator, sigma: float, *shape: int) -> Array:
    return rng.standard_normal(shape, np.float32) * np.float32(sigma)


def layer(rng: np.random.Generator, name: str, inputs: int, outputs: int) -> Arrays:
    """The start of a dense layer: Xavier weights (inputs, outputs) and a zero bias."""
    weights = normal(rng, (2 / (inputs + outputs)) ** 0.5, inputs, outputs)
    return {name: weights, f"{name}_bias": np.zeros(outputs, np.float32)}


def dense(w: Weights, name: str, x: Tensor) -> Tensor:
    return torch.nn.functional.linear(x, w[name].T, w[f"{name}_bias"])


def dropout(x: Tensor, share: float, rng: np.random.Generator | None) -> Tensor:
    """Inverted dropout. Scoring passes no `rng`, and nothing is dropped."""
    threshold = int(256 * share)
    if rng is None or threshold == 0:
        return x
    # One random byte for each value is far cheaper on a CPU than torch's own dropout.
    words = rng.bit_generator.random_raw(x.numel() // 8 + 1)
    draws = words.view(np.uint8)[: x.numel()]
    mask = np.multiply(draws >= threshold, np.float32(256 / (256 - threshold)))
    return x * torch.from_numpy(mask).to(x.device).view(x.shape)


def batches(rows: Array, size: int, rng: np.random.Generator) -> list[Array]:
    """`rows`, shuffled and cut into even parts of at most `size`."""
    return np.array_split(rng.permutation(rows), math.ceil(len(rows) / size))


def descend(
    initial: Arrays,
    start: Arrays | None,
    losses: Callable[[Weights], Iterator[Tensor]],
    rate: float,
    decay: float = 0.0,
) -> Iterator[Arrays]:
    """AdamW on each of an epoch's `losses`, from `start` or else `initial`.

    After each epoch it yields a running mean of the weights, which is steadier than the last step.
    """
    # `start` may hold more than weights, so `initial` says which arrays to train.
    source = start or initial
    w = {name: tensor(source[name]).requires_grad_() for name in initial}
    optimiser = torch.optim.AdamW(
        w.values(), rate, betas=(0.9, 0.98), weight_decay=decay, fused=True
    )
    mean = {name: value.detach().clone() for name, value in w.items()}
    # The epochs in the mean, discounted. A trained start counts as one, and a random one as none.
    mass = float(start is not None)
    while True:
        for loss in losses(w):
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        mass = AVERAGING * mass + 1
        for name, value in w.items():
            mean[name].lerp_(value.detach(), 1 / mass)
        yield {name: value.cpu().numpy() for name, value in mean.items()}
