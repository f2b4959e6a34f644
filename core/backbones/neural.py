"""What the networks share. This module imports torch, so models import it only when they train.

A network is a dictionary of named arrays and a function of it. Every random draw comes from one NumPy generator,
so nothing depends on torch's global seed or on the device.
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from ..arrays import Array
from .iterative import Arrays

AVERAGING = 0.7
Weights = dict[str, Tensor]
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
if DEVICE.type == "cuda":
    torch.use_deterministic_algorithms(True, warn_only=True)


def tensor(array: Array) -> Tensor:
    """A copy on the device."""
    return torch.tensor(array, device=DEVICE)


def normal(rng: np.random.Generator, sigma: float, *shape: int) -> Array:
    return rng.standard_normal(shape, np.float32) * np.float32(sigma)


def layer(rng: np.random.Generator, name: str, inputs: int, outputs: int) -> Arrays:
    """The start of a dense layer: Xavier weights (inputs, outputs) and a zero bias."""
    weights = normal(rng, (2 / (inputs + outputs)) ** 0.5, inputs, outputs)
    return {name: weights, f"{name}_bias": np.zeros(outputs, np.float32)}


def dense(w: Weights, name: str, x: Tensor) -> Tensor:
    return torch.nn.functional.linear(x, w[name].T, w[f"{name}_bias"])


def dropout(x: Tensor, share: float, rng: np.random.Generator | None) -> Tensor:
    """Inverted dropout at one random byte per value, far cheaper on a CPU than torch's own. No `rng`, no dropout."""
    level = int(256 * share)
    if rng is None or not level:
        return x
    draws = rng.bit_generator.random_raw(x.numel() // 8 + 1).view(np.uint8)[: x.numel()]
    mask = np.multiply(draws >= level, np.float32(256 / (256 - level)))
    return x * torch.from_numpy(mask).to(x.device).view(x.shape)


def batches(rows: Array, size: int, rng: np.random.Generator) -> list[Array]:
    """`rows`, shuffled and cut into even parts of at most `size`."""
    return np.array_split(rng.permutation(rows), -(-len(rows) // size))


def descend(
    initial: Arrays,
    start: Arrays | None,
    losses: Callable[[Weights], Iterator[Tensor]],
    rate: float,
    decay: float = 0.0,
) -> Iterator[Arrays]:
    """AdamW on each of an epoch's `losses`, from `start` or else `initial`. Yields after each epoch.

    What it yields is a running mean of the weights, which keeps the share AVERAGING of its past at each epoch.
    """
    w = {name: tensor((start or initial)[name]).requires_grad_() for name in initial}
    optimiser = torch.optim.AdamW(
        w.values(), rate, betas=(0.9, 0.98), weight_decay=decay, fused=True
    )
    mean = {name: value.detach().clone() for name, value in w.items()}
    mass = float(start is not None)
    while True:
        for loss in losses(w):
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        mass = AVERAGING * mass + 1
        yield {name: mean[name].lerp_(w[name].detach(), 1 / mass).cpu().numpy() for name in w}
