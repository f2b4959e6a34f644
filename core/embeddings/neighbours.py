"""Exact nearest neighbours by blocked matrix products."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array

BLOCK_CELLS = 2**22


def nearest(queries: Array, points: Array, k: int) -> Iterator[tuple[Array, Array]]:
    """For each block of queries, the rows of its k nearest points and their Euclidean distances, nearest first."""
    half_norms = np.einsum("ij,ij->i", points, points) / 2
    step = max(1, BLOCK_CELLS // len(points))
    for start in range(0, len(queries), step):
        block = queries[start : start + step]
        cost = block @ points.T
        np.subtract(half_norms, cost, out=cost)
        found = np.sort(np.argpartition(cost, k - 1, axis=1)[:, :k], axis=1)
        distances = np.linalg.norm(points[found] - block[:, None], axis=2)
        order = np.argsort(distances, axis=1, kind="stable")
        yield np.take_along_axis(found, order, 1), np.take_along_axis(distances, order, 1)


def neighbours(points: Array, rows: Array, k: int) -> tuple[Array, Array]:
    """(rows, k): the nearest other points of `points[rows]`, and their distances. A copy of a point is another."""
    found, distances = (
        np.concatenate(part) for part in zip(*nearest(points[rows], points, k + 1), strict=True)
    )
    others = np.argsort(found == rows[:, None], axis=1, kind="stable")[:, :k]
    return np.take_along_axis(found, others, 1), np.take_along_axis(distances, others, 1)
