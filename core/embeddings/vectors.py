"""The form of every embedder's result: centred float32 rows of length 1."""

import numpy as np

from ..arrays import Array

DIMENSIONS = 128


def unit(vectors: Array) -> Array:
    """float32 rows of length 1. A row of zeros has no direction, and gets the diagonal's."""
    scaled = np.array(vectors, np.float32)
    scaled[~scaled.any(axis=1)] = 1
    # einsum sums in float64 without making a float64 copy of all the vectors.
    squared_norms = np.einsum("ij,ij->i", scaled, scaled, dtype=np.float64)
    norms = np.sqrt(squared_norms).astype(np.float32)
    scaled /= norms[:, None]
    return scaled


def centred(vectors: Array, n_trained: int) -> Array:
    """unit(v − the mean of the trained items). What all items share tells none of them apart."""
    mean = vectors[:n_trained].mean(axis=0, dtype=np.float64)
    return unit(vectors - mean.astype(np.float32))
