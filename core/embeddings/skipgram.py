"""Skip-gram with negative sampling, on walks that are already numbered."""

import numba
import numpy as np

from ..arrays import Array
from .base import DIMENSIONS

NEGATIVES = 5


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def descend(v: Array, c: Array, walks: Array, negatives: Array, window: int, rate: float) -> None:
    """One step of SGD, in place, for each place in each walk, on

        L = −Σ_j [ln σ(v_j·c_w) + Σ_n ln σ(−v_j·c_n)]

    w is the node at that place, j the nodes up to `window` places from it, and n the nodes `negatives[walk, place]`,
    which all j share. v and c are float32 (nodes, 128).
    """
    step = np.empty(DIMENSIONS, np.float32)
    length = walks.shape[1]
    for row in range(len(walks)):
        for place in range(length):
            w = walks[row, place]
            for near in range(max(0, place - window), min(length, place + window + 1)):
                j = walks[row, near]
                if j == w:
                    continue
                for d in range(DIMENSIONS):
                    step[d] = 0
                for k in range(negatives.shape[2] + 1):
                    n = negatives[row, place, k - 1] if k else w
                    dot = np.float32(0)
                    for d in range(DIMENSIONS):
                        dot += v[j, d] * c[n, d]
                    g = np.float32(rate * ((k == 0) - 1 / (1 + np.exp(-min(max(dot, -20), 20)))))
                    for d in range(DIMENSIONS):
                        step[d] += g * c[n, d]
                        c[n, d] += g * v[j, d]
                for d in range(DIMENSIONS):
                    v[j, d] += step[d]
