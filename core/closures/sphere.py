"""A ball centred midway between the two farthest items, reaching the farthest item from there."""

import numpy as np

from ..arrays import Array


def distance(history: Array, queries: Array) -> Array:
    """‖q − centre‖ − radius."""
    centre, radius = _ball(history)
    return np.linalg.norm(queries - centre, axis=1) - radius


def outline(points: Array) -> Array:
    centre, radius = _ball(points)
    angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    return centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _ball(points: Array) -> tuple[Array, float]:
    squares = (points**2).sum(1)
    apart = squares[:, None] + squares - 2 * points @ points.T
    first, second = divmod(int(apart.argmax()), len(points))
    centre = (points[first] + points[second]) / 2
    return centre, float(np.linalg.norm(points - centre, axis=1).max())
