"""Skip-gram with negative sampling, on walks that are already numbered."""

import numba
import numpy as np

from ..arrays import Array
from ..compiling import compiled
from ..prefetching import prefetch_row
from .vectors import DIMENSIONS


@compiled(fastmath=True, error_model="numpy")
def descend(
    v: Array, c: Array, walks: Array, noise: Array, window: int, k: float, rate: float
) -> None:
    """For each place in each walk, one step of SGD, in place, on

        L = −Σ_j ln σ(v_w·c_j) − (k·m / K)·Σ_n ln σ(−v_w·c_n)

    w is the node at that place, j the m other nodes within `window` places, and n the K nodes
    `noise[walk, place]`. In expectation that is k negatives for each j, at the cost of K for all.
    The input vectors v and the context vectors c are float32 (nodes, 128).
    """
    length = walks.shape[1]
    K = noise.shape[2]
    targets = np.empty(2 * window + 1 + K, np.int32)  # The nodes j, then the nodes n.
    g = np.empty(2 * window + K, np.float32)
    v_w = np.empty(DIMENSIONS, np.float32)
    step = np.empty(DIMENSIONS, np.float32)

    for walk in range(len(walks)):
        for place in range(length):
            w = walks[walk, place]
            m = 0
            for near in range(max(0, place - window), min(length, place + window + 1)):
                targets[m] = walks[walk, near]
                m += targets[m] != w  # w is not its own context: the next node overwrites it.
            for i in range(K):
                targets[m + i] = noise[walk, place, i]

            # On a large graph, most of a step would go to waiting for vectors that are new to it.
            if place + 1 < length:
                prefetch_row(v, walks[walk, place + 1])
                prefetch_row(c, walks[walk, min(place + 1 + window, length - 1)])
                for i in range(K):
                    prefetch_row(c, noise[walk, place + 1, i])

            for d in range(DIMENSIONS):
                v_w[d] = v[w, d]
                step[d] = 0

            # All the products come first, so that their cache misses overlap.
            for i in range(m + K):
                target = targets[i]
                product = np.float32(0)
                for d in range(DIMENSIONS):
                    product += v_w[d] * c[target, d]
                g[i] = product

            # Each product gives way to g = −rate·∂L/∂product.
            for i in range(m + K):
                sigma = _sigmoid(g[i])
                g[i] = rate * (1 - sigma if i < m else -sigma * k * m / K)

            for i in range(m + K):
                target = targets[i]
                g_i = g[i]
                for d in range(DIMENSIONS):
                    step[d] += g_i * c[target, d]
                    c[target, d] += g_i * v_w[d]
            for d in range(DIMENSIONS):
                v[w, d] += step[d]


@numba.njit(inline="always")
def _sigmoid(x: np.float32) -> np.float32:
    """σ(x) in float32. x is clipped, because fastmath rules out an infinite exp."""
    one = np.float32(1)
    limit = np.float32(20)
    clipped = min(max(x, -limit), limit)
    return one / (one + np.exp(-clipped))
