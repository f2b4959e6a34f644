"""Distance to the convex hull, without building the hull."""

import numpy as np
from numba import njit
from scipy.spatial import ConvexHull

from ..arrays import Array

TOLERANCE = 1e-13


def distance(history: Array, queries: Array) -> Array:
    """min ‖Hᵀw − q‖ over the simplex, for H (n, dim) and each of the queries (m, dim). 0 inside."""
    squared = _wolfe(
        history @ history.T, queries @ history.T, (queries**2).sum(1), history.shape[1] + 1
    )
    return np.sqrt(np.where(squared > 10 * TOLERANCE, squared, 0))


def outline(points: Array) -> Array:
    if len(points) < 3:
        return points
    return points[ConvexHull(points, qhull_options="QJ").vertices]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _wolfe(gram: Array, cross: Array, norms: Array, most: int) -> Array:
    """Wolfe's minimum-norm-point algorithm (1976) on p_i = h_i − q. Returns squared distances.

    Only inner products are used: p_i·p_j = gram[i, j] − c[i] − c[j] + q·q, so all queries share `gram`. For the
    corral S, L is the Cholesky factor of 1 + p_S p_Sᵀ and y = L⁻¹1; the affine minimiser is v ∝ L⁻ᵀy.
    """
    n = len(gram)
    out = np.empty(len(cross))
    corral = np.empty(most + 1, np.int64)
    L = np.zeros((most + 1, most + 1))
    w, v, y, pull = np.empty(most + 1), np.empty(most + 1), np.empty(most + 1), np.empty(n)
    for query in range(len(cross)):
        c, qq = cross[query], norms[query]
        best, size, squared = 0, 0, 1e300
        for j in range(n):
            if gram[j, j] - 2 * c[j] < gram[best, best] - 2 * c[best]:
                best = j
        while size < most:
            # Add `best` to the corral.
            new = L[size]
            pivot, solved = 1 + gram[best, best] - 2 * c[best] + qq, 1.0
            for i in range(size):
                total, row = 1 + gram[best, corral[i]] - c[best] - c[corral[i]] + qq, L[i]
                for k in range(i):
                    total -= row[k] * new[k]
                new[i] = total / row[i]
                pivot -= new[i] ** 2
                solved -= new[i] * y[i]
            if pivot < TOLERANCE:
                break
            new[size] = np.sqrt(pivot)
            corral[size], w[size], y[size] = best, 0.0, solved / new[size]
            size += 1

            # Move towards the affine minimiser, dropping each point whose weight reaches 0.
            while True:
                total = 0.0
                for i in range(size):
                    v[i] = y[i]
                    total += y[i] ** 2
                for i in range(size - 1, -1, -1):
                    row = L[i]
                    v[i] = share = v[i] / row[i]
                    for k in range(i):
                        v[k] -= share * row[k]
                step, drop = 1.0, -1
                for i in range(size):
                    v[i] /= total
                    if v[i] < 0 and w[i] < step * (w[i] - v[i]):
                        step, drop = w[i] / (w[i] - v[i]), i
                for i in range(size):
                    w[i] += step * (v[i] - w[i])
                if drop < 0:
                    break
                size -= 1
                for i in range(drop, size):
                    corral[i], w[i] = corral[i + 1], w[i + 1]
                    for k in range(i + 2):
                        L[i, k] = L[i + 1, k]
                for i in range(drop, size):  # Givens rotations make L triangular again.
                    length = np.sqrt(L[i, i] ** 2 + L[i, i + 1] ** 2)
                    cos, sin = L[i, i] / length, L[i, i + 1] / length
                    for k in range(i, size):
                        L[k, i], L[k, i + 1] = (
                            cos * L[k, i] + sin * L[k, i + 1],
                            cos * L[k, i + 1] - sin * L[k, i],
                        )
                    y[i], y[i + 1] = cos * y[i] + sin * y[i + 1], cos * y[i + 1] - sin * y[i]

            # With x = Σ w·p, x·p_j = pull[j] + shift. Stop when no point lies behind x.
            shift = qq
            for j in range(n):
                pull[j] = -c[j]
            for i in range(size):
                row, share = gram[corral[i]], w[i]
                shift -= share * c[corral[i]]
                for j in range(n):
                    pull[j] += share * row[j]
            previous, squared = squared, shift
            for i in range(size):
                squared += w[i] * pull[corral[i]]
            least = pull[best]
            for j in range(n):
                if pull[j] < least:
                    best, least = j, pull[j]
            if squared - least - shift < TOLERANCE or squared >= previous:
                break
        out[query] = squared
    return out
