"""Quick upper bounds on hull distances, for planning. They bound the cube and the sphere too, which hold the hull."""

import numpy as np

from ..arrays import Array

ANCHORS = 256
ROUNDS = 12


def footholds(
    history: Array, queries: Array, start: Array | None = None, rounds: int = ROUNDS
) -> Array:
    """For each query q (m, dim), a point p of the hull of `history` (n, dim) that is nearly its nearest.

    Frank-Wolfe: from the nearest item, move p towards the item h with the largest (q − p)·h, as far as that helps.
    """
    p = history[(queries @ history.T).argmax(1)] if start is None else start
    for _ in range(rounds):
        gap = queries - p
        way = history[(gap @ history.T).argmax(1)] - p
        p = p + np.clip(_dots(gap, way) / np.maximum(_dots(way, way), 1e-9), 0, 1)[:, None] * way
    return p


def anchors(history: Array, queries: Array) -> Array:
    """The part of a long history that lies nearest the queries."""
    return history[np.argsort(-(history @ queries.T).max(1), kind="stable")[:ANCHORS]]


def hops(queries: Array, p: Array) -> Array:
    """J[i, j] = the distance from q_j to the segment from p_j to q_i: at most j's jump, once i is in the history."""
    gap = queries - p
    along = queries @ gap.T - _dots(gap, p)
    length = np.maximum(_dots(queries, queries)[:, None] - 2 * queries @ p.T + _dots(p, p), 1e-9)
    t = np.clip(along / length, 0, 1)
    return np.sqrt(np.maximum(_dots(gap, gap) - t * (2 * along - t * length), 0))


def _dots(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->i", a, b)
