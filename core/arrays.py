"""Ragged arrays: row r of a flat array is `flat[indptr[r]:indptr[r + 1]]`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def offsets(lengths: Array) -> Array:
    """The indptr of rows with these lengths."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(indptr: Array) -> Array:
    """For each flat position, its row."""
    return np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))


def places(indptr: Array) -> Array:
    """For each flat position, its place within its row, from 0."""
    row_starts = np.repeat(indptr[:-1], np.diff(indptr))
    return np.arange(indptr[-1]) - row_starts


def take_rows(indptr: Array, rows: Array) -> tuple[Array, Array]:
    """The indptr of the chosen rows, and the flat positions that they cover."""
    starts = indptr[rows]
    lengths = indptr[rows + 1] - starts
    new_indptr = offsets(lengths)
    shifts = starts - new_indptr[:-1]  # From where each row now starts to where it started.
    positions = np.arange(new_indptr[-1]) + np.repeat(shifts, lengths)
    return new_indptr, positions


def keep_where(indptr: Array, mask: Array) -> Array:
    """The indptr after dropping the flat positions where `mask` is false."""
    kept_before = offsets(mask)
    return kept_before[indptr]


def row_sums(indptr: Array, values: Array) -> Array:
    """The float64 sum of each row; 0 for an empty one."""
    sums = np.zeros(len(indptr) - 1)
    # reduceat would give an empty row the first value of the next.
    filled = np.diff(indptr) > 0
    sums[filled] = np.add.reduceat(values, indptr[:-1][filled], dtype=np.float64)
    return sums


def ratio(top: Array, bottom: Array, otherwise: float = np.nan) -> Array:
    """top / bottom, or `otherwise` where bottom is 0."""
    out = np.full(np.broadcast(top, bottom).shape, otherwise, float)
    return np.divide(top, bottom, out=out, where=bottom != 0)
