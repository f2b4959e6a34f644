"""Balls centred midway between the two farthest items of a history.

Li & Tuzhilin's (§3.2) has those two on its surface. In many dimensions that leaves most of the
history itself outside, so the other one grows until it reaches every item.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array

OUTLINE_CORNERS = 72


@dataclass(frozen=True)
class Sphere:
    ball: Callable[[Array], tuple[Array, float]]
    """Points → the centre and the radius."""

    def distance(self, history: Array, queries: Array) -> Array:
        """d = ‖q − centre‖ − radius."""
        centre, radius = self.ball(history)
        return np.linalg.norm(queries - centre, axis=1) - radius

    def outline(self, points: Array) -> Array:
        """The circle of 2-D points, as a polygon."""
        centre, radius = self.ball(points)
        angles = np.linspace(0, 2 * np.pi, OUTLINE_CORNERS, endpoint=False)
        return centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _on_diameter(points: Array) -> tuple[Array, float]:
    # ‖a − b‖² = ‖a‖² + ‖b‖² − 2a·b gives all the pairs from one matrix product.
    squared_norms = (points**2).sum(axis=1)
    squared_distances = squared_norms[:, None] + squared_norms - 2 * points @ points.T
    a, b = np.unravel_index(squared_distances.argmax(), squared_distances.shape)
    centre = (points[a] + points[b]) / 2
    return centre, float(np.linalg.norm(points[a] - centre))


def _around_all(points: Array) -> tuple[Array, float]:
    centre, _ = _on_diameter(points)
    return centre, float(np.linalg.norm(points - centre, axis=1).max())


TIGHT = Sphere(_on_diameter)
ENCLOSING = Sphere(_around_all)
