"""A ball centred midway between the two farthest items, reaching the farthest item from there."""

import numpy as np

from ..arrays import Array

OUTLINE_CORNERS = 72


def distance(history: Array, queries: Array) -> Array:
    """d = ‖q − centre‖ − radius."""
    centre, radius = _ball(history)
    return np.linalg.norm(queries - centre, axis=1) - radius


def outline(points: Array) -> Array:
    """The circle around 2-D points, as a polygon."""
    centre, radius = _ball(points)
    angles = np.linspace(0, 2 * np.pi, OUTLINE_CORNERS, endpoint=False)
    return centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _ball(points: Array) -> tuple[Array, float]:
    """The centre and the radius."""
    # ‖a − b‖² = ‖a‖² + ‖b‖² − 2a·b gives all the pairs from one matrix product.
    squared_norms = (points**2).sum(axis=1)
    squared_distances = squared_norms[:, None] + squared_norms - 2 * points @ points.T
    a, b = np.unravel_index(squared_distances.argmax(), squared_distances.shape)
    centre = (points[a] + points[b]) / 2
    radius = np.linalg.norm(points - centre, axis=1).max()
    return centre, float(radius)
