"""Distance to the convex hull of a history, by Wolfe's minimum-norm-point algorithm (1976).

The hull is never built. With the query q as the origin, the history is p_i = h_i − q, and the
answer is the length of the shortest x = Σ w_i·p_i with w ≥ 0 and Σ w = 1. Only inner products are
needed, so all queries share one Gram matrix:

    p_i·p_j = gram[i, j] − c[i] − c[j] + qq,    gram = H·Hᵀ,  c = H·q,  qq = q·q

The algorithm keeps a *corral* S, the few points that carry weight. The first `size` places of
these arrays describe it:

    corral    the rows of H that are in S
    w         their weights
    L         the Cholesky factor of 1 + p_S·p_Sᵀ, updated as points come and go
    y         L⁻¹·1
    v         the weights of the shortest point in the affine hull of S, which may be negative
"""

import numpy as np
from numba import njit

from ..arrays import Array
from ..compiling import compiled

TOLERANCE = 1e-13
"""Squared lengths below this are rounding."""

# The steps run in the innermost loop, where a call would cost as much as their work.
_step = njit(inline="always")


def distance(history: Array, queries: Array) -> Array:
    """d = min ‖Hᵀw − q‖ over the simplex, for H (n, dim) and each query (m, dim). 0 inside."""
    gram = history @ history.T
    cross = queries @ history.T
    squared_norms = np.vecdot(queries, queries)
    max_size = history.shape[1] + 1  # More points than this cannot be affinely independent.
    xx = _wolfe(gram, cross, squared_norms, max_size)
    xx[xx <= 10 * TOLERANCE] = 0
    return np.sqrt(xx)


def outline(points: Array) -> Array:
    """The corners of the hull of 2-D points."""
    from scipy.spatial import ConvexHull  # Slow to import, and only the map needs it.

    if len(points) < 3:
        return points
    # QJ joggles the points, without which Qhull refuses those that lie on one line.
    return points[ConvexHull(points, qhull_options="QJ").vertices]


@compiled(fastmath=True, error_model="numpy")
def _wolfe(gram: Array, cross: Array, squared_norms: Array, max_size: int) -> Array:
    """x·x for each query, given its c in a row of `cross` and its qq in `squared_norms`."""
    squared_distances = np.empty(len(cross))
    corral = np.empty(max_size + 1, np.int64)
    w = np.empty(max_size + 1)
    L = np.zeros((max_size + 1, max_size + 1))
    y = np.empty(max_size + 1)
    v = np.empty(max_size + 1)
    xh = np.empty(len(gram))

    for query in range(len(cross)):
        c = cross[query]
        qq = squared_norms[query]
        size = 0
        xx = 1e300  # fastmath rules out infinity.
        entering = _nearest_point(gram, c)
        while size < max_size:
            if not _extend_factor(L, y, corral, size, entering, gram, c, qq):
                break
            corral[size] = entering
            w[size] = 0.0
            size += 1

            # Wolfe's minor cycle: drop points until the affine minimiser lies within the corral.
            while True:
                _affine_minimiser(v, L, y, size)
                leaving = _move_towards(w, v, size)
                if leaving < 0:
                    break
                _remove(leaving, corral, w, L, y, size)
                size -= 1

            previous_xx = xx
            xx, xq = _inner_products(xh, corral, w, size, gram, c, qq)
            entering = _lowest(xh, entering)
            # x is the shortest when no point lies behind it: x·p_j ≥ x·x for every j.
            xp = xh[entering] - xq
            if xx - xp < TOLERANCE or xx >= previous_xx:
                break
        squared_distances[query] = xx
    return squared_distances


@_step
def _nearest_point(gram: Array, c: Array) -> int:
    """The j with the least ‖p_j‖² = gram[j, j] − 2·c[j] + qq."""
    nearest = 0
    for j in range(len(gram)):
        if gram[j, j] - 2 * c[j] < gram[nearest, nearest] - 2 * c[nearest]:
            nearest = j
    return nearest


@_step
def _extend_factor(
    L: Array, y: Array, corral: Array, size: int, j: int, gram: Array, c: Array, qq: float
) -> bool:
    """Give L and y a row for point j. False if j lies in the corral's affine hull already."""
    new_row = L[size]
    pivot = 1 + gram[j, j] - 2 * c[j] + qq
    remainder = 1.0
    for i in range(size):
        row = L[i]
        entry = 1 + gram[j, corral[i]] - c[j] - c[corral[i]] + qq
        for k in range(i):
            entry -= row[k] * new_row[k]
        new_row[i] = entry / row[i]
        pivot -= new_row[i] ** 2
        remainder -= new_row[i] * y[i]
    independent = pivot >= TOLERANCE
    if independent:
        new_row[size] = np.sqrt(pivot)
        y[size] = remainder / new_row[size]
    return independent


@_step
def _affine_minimiser(v: Array, L: Array, y: Array, size: int) -> None:
    """Set v = L⁻ᵀy / y·y, by back substitution. It sums to 1."""
    yy = 0.0
    for i in range(size):
        v[i] = y[i]
        yy += y[i] ** 2
    for i in range(size - 1, -1, -1):
        row = L[i]
        v_i = v[i] / row[i]
        for k in range(i):
            v[k] -= v_i * row[k]
        v[i] = v_i / yy


@_step
def _move_towards(w: Array, v: Array, size: int) -> int:
    """w ← w + θ·(v − w), for the largest θ ≤ 1 that keeps w ≥ 0.

    Returns the place whose weight has fallen to 0, or −1 if w has reached v.
    """
    theta = 1.0
    leaving = -1
    for i in range(size):
        if v[i] < 0 and w[i] < theta * (w[i] - v[i]):
            theta = w[i] / (w[i] - v[i])
            leaving = i
    for i in range(size):
        w[i] += theta * (v[i] - w[i])
    return leaving


@_step
def _remove(place: int, corral: Array, w: Array, L: Array, y: Array, size: int) -> None:
    """Take the point at `place` out of the corral, and close the gap."""
    remaining = size - 1
    for i in range(place, remaining):
        corral[i] = corral[i + 1]
        w[i] = w[i + 1]
        for k in range(i + 2):
            L[i, k] = L[i + 1, k]
    # Each row that moved up has one entry above the diagonal, which a Givens rotation clears.
    for i in range(place, remaining):
        length = np.sqrt(L[i, i] ** 2 + L[i, i + 1] ** 2)
        cos = L[i, i] / length
        sin = L[i, i + 1] / length
        for k in range(i, remaining):
            L[k, i], L[k, i + 1] = _rotate(L[k, i], L[k, i + 1], cos, sin)
        y[i], y[i + 1] = _rotate(y[i], y[i + 1], cos, sin)


@_step
def _rotate(a: float, b: float, cos: float, sin: float) -> tuple[float, float]:
    return cos * a + sin * b, cos * b - sin * a


@_step
def _inner_products(
    xh: Array, corral: Array, w: Array, size: int, gram: Array, c: Array, qq: float
) -> tuple[float, float]:
    """Set xh[j] = x·h_j for every point j, and return x·x and x·q."""
    xq = -qq
    for j in range(len(gram)):
        xh[j] = -c[j]
    for i in range(size):
        row = gram[corral[i]]
        w_i = w[i]
        xq += w_i * c[corral[i]]
        for j in range(len(gram)):
            xh[j] += w_i * row[j]
    xx = -xq
    for i in range(size):
        xx += w[i] * xh[corral[i]]
    return xx, xq


@_step
def _lowest(values: Array, start: int) -> int:
    """The index of the least value, which is `start` unless another is lower."""
    lowest = start
    least = values[start]
    for j in range(len(values)):
        if values[j] < least:
            lowest = j
            least = values[j]
    return lowest
