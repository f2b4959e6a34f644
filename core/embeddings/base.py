"""What every embedder's result has in common."""

import numpy as np

from ..arrays import Array

DIMENSIONS = 128


def unit(vectors: Array) -> Array:
    """float32 rows of length 1. A row of zeros has no direction, and gets the diagonal's."""
    scaled = np.array(vectors, np.float32)
    scaled[~scaled.any(axis=1)] = 1
    scaled /= np.sqrt(np.einsum("ij,ij->i", scaled, scaled, dtype=np.float64)).astype(np.float32)[:, None]
    return scaled
