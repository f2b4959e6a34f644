"""The axis-aligned bounding box."""

import numpy as np

from ..arrays import Array


def distance(history: Array, queries: Array) -> Array:
    """Outside, the distance to the box; inside, minus the distance to the nearest face."""
    excess = np.maximum(history.min(0) - queries, queries - history.max(0))
    return np.linalg.norm(np.maximum(excess, 0), axis=1) + np.minimum(excess.max(1), 0)


def outline(points: Array) -> Array:
    (left, bottom), (right, top) = points.min(0), points.max(0)
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
