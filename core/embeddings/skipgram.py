"""Skip-gram with negative sampling, on walks that are already numbered."""

import numba
import numpy as np

from ..arrays import Array
from .base import DIMENSIONS


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def descend(
    v: Array, c: Array, walks: Array, noise: Array, window: int, k: float, rate: float
) -> None:
    """For each place in each walk, one step of SGD, in place, on

        L = −Σ_j ln σ(v_w·c_j) − (k·m / K)·Σ_n ln σ(−v_w·c_n)

    w is the node at that place, j the m other nodes within `window` places, and n the K nodes `noise[walk, place]`.
    In expectation that is k negatives for each j, at the cost of K for all. v and c are float32 (nodes, 128).
    """
    length, n_noise = walks.shape[1], noise.shape[2]
    nodes, g = (
        np.empty(2 * window + 1 + n_noise, np.int32),
        np.empty(2 * window + n_noise, np.float32),
    )
    v_w, step = np.empty(DIMENSIONS, np.float32), np.empty(DIMENSIONS, np.float32)
    one, limit = np.float32(1), np.float32(20)
    for row in range(len(walks)):
        for place in range(length):
            w, m = walks[row, place], 0
            for near in range(max(0, place - window), min(length, place + window + 1)):
                nodes[m] = walks[row, near]
                m += nodes[m] != w
            for i in range(n_noise):
                nodes[m + i] = noise[row, place, i]
            for d in range(DIMENSIONS):
                v_w[d], step[d] = v[w, d], 0
            for i in range(
                m + n_noise
            ):  # All the products first, so that their cache misses overlap.
                j, dot = nodes[i], np.float32(0)
                for d in range(DIMENSIONS):
                    dot += v_w[d] * c[j, d]
                g[i] = dot
            for i in range(m + n_noise):
                sigma = one / (one + np.exp(-min(max(g[i], -limit), limit)))
                g[i] = rate * (1 - sigma if i < m else -sigma * k * m / n_noise)
            for i in range(m + n_noise):
                j, g_j = nodes[i], g[i]
                for d in range(DIMENSIONS):
                    step[d] += g_j * c[j, d]
                    c[j, d] += g_j * v_w[d]
            for d in range(DIMENSIONS):
                v[w, d] += step[d]
