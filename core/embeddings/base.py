"""What every embedder's result has in common."""

import numpy as np

from ..arrays import Array

DIMENSIONS = 128


def unit(vectors: Array) -> Array:
    """float32 rows of length 1. A row of zeros has no direction, and gets the diagonal's."""
    scaled = np.array(vectors, np.float32)
    scaled[~scaled.any(axis=1)] = 1
    scaled /= np.sqrt(np.einsum("ij,ij->i", scaled, scaled, dtype=np.float64)).astype(np.float32)[
        :, None
    ]
    return scaled


def centred(vectors: Array, n_trained: int) -> Array:
    """Unit vectors as seen from the mean of the first `n_trained`. What all items share tells none of them apart."""
    return unit(vectors - vectors[:n_trained].mean(axis=0, dtype=np.float64).astype(np.float32))
