"""Ragged arrays: row r of a flat array is `flat[indptr[r]:indptr[r + 1]]`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def offsets(sizes: Array) -> Array:
    """The indptr of rows with these lengths."""
    indptr = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=indptr[1:])
    return indptr


def lengths(indptr: Array) -> Array:
    """Of each row. For one person's arrays, `np.diff` takes several times as long."""
    return indptr[1:] - indptr[:-1]


def owners(indptr: Array) -> Array:
    """For each flat position, its row."""
    return np.arange(len(indptr) - 1).repeat(lengths(indptr))


def places(indptr: Array) -> Array:
    """For each flat position, its place within its row, from 0."""
    row_starts = indptr[:-1].repeat(lengths(indptr))
    return np.arange(indptr[-1]) - row_starts


def take_rows(indptr: Array, rows: Array) -> tuple[Array, Array]:
    """The indptr of the chosen rows, and the flat positions that they cover."""
    starts = indptr[rows]
    sizes = indptr[rows + 1] - starts
    new_indptr = offsets(sizes)
    shifts = starts - new_indptr[:-1]  # From where each row now starts to where it started.
    positions = np.arange(new_indptr[-1]) + np.repeat(shifts, sizes)
    return new_indptr, positions


def keep_where(indptr: Array, mask: Array) -> Array:
    """The indptr after dropping the flat positions where `mask` is false."""
    kept_before = offsets(mask)
    return kept_before[indptr]


def row_sums(indptr: Array, values: Array) -> Array:
    """The float64 sum of each row; 0 for an empty one."""
    sums = np.zeros(len(indptr) - 1)
    # reduceat would give an empty row the first value of the next.
    filled = lengths(indptr) > 0
    sums[filled] = np.add.reduceat(values, indptr[:-1][filled], dtype=np.float64)
    return sums


def ratio(top: Array, bottom: Array, otherwise: float = np.nan) -> Array:
    """top / bottom, or `otherwise` where bottom is 0."""
    out = np.full(np.broadcast(top, bottom).shape, otherwise, float)
    return np.divide(top, bottom, out=out, where=bottom != 0)
