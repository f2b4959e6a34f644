"""Latent closures (Li & Tuzhilin, eq. 4): d is the distance to the boundary, negative inside."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.histories import Histories
from . import cube, hull, sphere

MAX_HISTORY = 2500
"""A closure spans at most this many of the latest items, since its cost is quadratic in them."""


@dataclass(frozen=True)
class Closure:
    title: str
    distance: Callable[[Array, Array], Array]
    """(history (n, dim), queries (m, dim)), both float64 → d (m,)."""
    outline: Callable[[Array], Array]
    """The corners of the same shape around 2-D points. Nothing is measured on it."""


CLOSURES = {
    "hull": Closure("Hull", hull.distance, hull.outline),
    "cube": Closure("Cube", cube.distance, cube.outline),
    "sphere": Closure("Sphere", sphere.ENCLOSING.distance, sphere.ENCLOSING.outline),
    "tight-sphere": Closure("Tight sphere", sphere.TIGHT.distance, sphere.TIGHT.outline),
}


def distances(
    closure: str, vectors: Array, histories: Histories, indptr: Array, items: Array
) -> Array:
    """d of each person's ragged `items` to the closure of their history; 0 for an empty history."""
    measure = CLOSURES[closure].distance
    out = np.zeros(len(items))
    measurable = (histories.lengths > 0) & (arrays.lengths(indptr) > 0)
    for person in np.flatnonzero(measurable).tolist():
        own = slice(indptr[person], indptr[person + 1])
        history = vectors[histories.row(person)[-MAX_HISTORY:]].astype(np.float64)
        out[own] = measure(history, vectors[items[own]].astype(np.float64))
    return out
