"""The axis-aligned bounding box of a history."""

import numpy as np

from ..arrays import Array


def distance(history: Array, queries: Array) -> Array:
    """d = ‖max(e, 0)‖ + min(max_k e_k, 0), where e_k = max(low_k − q_k, q_k − high_k).

    Outside, that is the distance to the box; inside, minus the distance to the nearest face.
    """
    low = history.min(axis=0)
    high = history.max(axis=0)
    e = np.maximum(low - queries, queries - high)
    outside = np.linalg.norm(np.maximum(e, 0), axis=1)
    inside = np.minimum(e.max(axis=1), 0)
    return outside + inside


def outline(points: Array) -> Array:
    """The four corners of the box around 2-D points."""
    left, bottom = points.min(axis=0)
    right, top = points.max(axis=0)
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
