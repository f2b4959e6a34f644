"""A line drawn around a part of the map: (corners, 2), or text for an address."""

import numpy as np

from ..arrays import Array
from ..errors import WundtError

MOST_CORNERS = 40


def lasso_text(corners: Array) -> str:
    """`x_y_x_y…`, which an address need not escape. A long line loses its flattest corners."""
    while len(corners) > MOST_CORNERS:
        back = np.roll(corners, 1, axis=0) - corners
        onward = np.roll(corners, -1, axis=0) - corners
        areas = np.abs(back[:, 0] * onward[:, 1] - back[:, 1] * onward[:, 0])
        corners = np.delete(corners, areas.argmin(), axis=0)
    return "_".join(f"{value:.2f}" for value in corners.ravel())


def read_lasso(text: str) -> Array:
    refusal = WundtError(f"A lasso takes 3 to {MOST_CORNERS} corners, written as x_y_x_y_x_y.")
    try:
        corners = np.array(text.split("_"), float).reshape(-1, 2)
    except ValueError:
        raise refusal from None
    if not 3 <= len(corners) <= MOST_CORNERS or not np.isfinite(corners).all():
        raise refusal
    return corners


def enclosed(corners: Array, points: Array) -> Array:
    """The indices of the points from which a ray to the right crosses an odd number of sides."""
    x, y = points.T
    inside = np.zeros(len(points), bool)
    for (x1, y1), (x2, y2) in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        if y1 != y2:
            level_with = (y1 > y) != (y2 > y)
            inside ^= level_with & (x < x1 + (y - y1) / (y2 - y1) * (x2 - x1))
    return np.flatnonzero(inside)
