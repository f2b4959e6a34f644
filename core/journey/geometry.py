"""Quick upper bounds on distances to a hull, for planning.

They bound distances to the cube and the sphere too, since those contain the hull. The tight sphere
does not contain it, so there they are only a guide.
"""

import numpy as np

from ..arrays import Array

MOST_ANCHORS = 256
ROUNDS = 12
TINY = 1e-9
"""Keeps a segment of no length from being divided by."""


def nearest_points(
    history: Array, queries: Array, start: Array | None = None, rounds: int = ROUNDS
) -> Array:
    """For each query q (m, dim), a point p of the hull of `history` (n, dim) close to its nearest.

    Frank-Wolfe: p begins at `start`, or else at the nearest item. Each round moves it towards the
    item h with the largest (q − p)·h, for as far as that brings it closer to q.
    """
    p = history[(queries @ history.T).argmax(1)] if start is None else start
    for _ in range(rounds):
        gap = queries - p
        direction = history[(gap @ history.T).argmax(1)] - p
        share = _dots(gap, direction) / np.maximum(_dots(direction, direction), TINY)
        p = p + np.clip(share, 0, 1)[:, None] * direction
    return p


def anchors(history: Array, queries: Array) -> Array:
    """The part of a long history that lies nearest the queries."""
    best_cosines = (history @ queries.T).max(1)
    return history[np.argsort(-best_cosines, kind="stable")[:MOST_ANCHORS]]


def hops(queries: Array, p: Array) -> Array:
    """(m, m): at [i, j], the distance from q_j to the segment from p_j to q_i.

    Once i is in the history that segment lies in the hull, so j's jump is no longer than this.
    With g = q_j − p_j and s = q_i − p_j, it is |g − t·s| at t = g·s / s·s, clipped to [0, 1].
    """
    g = queries - p
    gs = queries @ g.T - _dots(g, p)
    ss = np.maximum(_dots(queries, queries)[:, None] - 2 * queries @ p.T + _dots(p, p), TINY)
    t = np.clip(gs / ss, 0, 1)
    squared = _dots(g, g) - t * (2 * gs - t * ss)
    return np.sqrt(np.maximum(squared, 0))


def _dots(a: Array, b: Array) -> Array:
    """Row by row."""
    return np.einsum("ij,ij->i", a, b)
