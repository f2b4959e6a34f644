"""Exact nearest neighbours by blocked matrix products."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..threads import in_advance

BLOCK_CELLS = 2**22
"""The most (query, point) pairs that one thread has in memory at once."""


def nearest_in_blocks(queries: Array, points: Array, k: int) -> Iterator[tuple[Array, Array]]:
    """For each block of queries: the rows of their k nearest points, and the Euclidean distances.

    Both are (block, k), nearest first.
    """
    half_squared_norms = np.einsum("ij,ij->i", points, points) / 2
    block_size = max(1, BLOCK_CELLS // len(points))

    def search(start: int) -> tuple[Array, Array]:
        block = queries[start : start + block_size]
        # ‖p‖²/2 − q·p orders the points p as ‖p − q‖ does.
        cost = block @ points.T
        np.subtract(half_squared_norms, cost, out=cost)
        nearest = np.argpartition(cost, k - 1, axis=1)[:, :k]
        nearest = np.sort(nearest, axis=1)  # So that ties go to the lower row.
        # The cost is too coarse for close points, so the k distances are measured afresh.
        distances = np.linalg.norm(points[nearest] - block[:, None], axis=2)
        order = np.argsort(distances, axis=1, kind="stable")
        return np.take_along_axis(nearest, order, 1), np.take_along_axis(distances, order, 1)

    return in_advance(search, range(0, len(queries), block_size))


def neighbours(points: Array, rows: Array, k: int) -> tuple[Array, Array]:
    """(rows, k): the nearest other points of `points[rows]`, and their distances."""
    blocks = nearest_in_blocks(points[rows], points, k + 1)
    nearest, distances = map(np.concatenate, zip(*blocks, strict=True))
    # A point with copies need not come first among its own neighbours. Move it last, and cut.
    is_itself = nearest == rows[:, None]
    others = np.argsort(is_itself, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(nearest, others, 1), np.take_along_axis(distances, others, 1)
