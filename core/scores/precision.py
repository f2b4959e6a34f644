"""Making another model's scores fit to be ranked as float32."""

import numpy as np

from .. import arrays
from ..arrays import Array

MASK = -1e9
"""Models rule an item out with a score such as this, or with the lowest number that there is."""


def _typical_size(scores: Array) -> float:
    """The median of the distinct magnitudes. A stand-in counts once, however often it is used."""
    sizes = np.unique(np.abs(scores[scores != 0]))
    if not len(sizes):
        return 1.0
    return float(sizes[(len(sizes) - 1) // 2])


def are_masks(scores: Array) -> Array:
    """Which scores rule an item out. In a pool, one would flatten the z-scores of all the rest."""
    very_low = scores <= MASK
    if not very_low.any():
        return very_low
    return very_low & (-scores / 1000 > _typical_size(scores))


def rescale_for_float32(scores: Array, lengths: Array) -> Array:
    """Shift and scale the scores, which ranking ignores, where float32 would lose their order.

    `lengths` are the users' numbers of scores. No extreme score, and no other user's, moves theirs.
    """
    size = _typical_size(scores)
    if not 1e-20 < size < 1e20:  # They could become 0 or infinite.
        with np.errstate(over="ignore"):
            scores = scores / size
    scores = scores.clip(-1e30, 1e30)

    lengths = lengths[lengths > 0]
    starts = arrays.offsets(lengths)[:-1]
    lowest = np.minimum.reduceat(scores, starts)
    spread = np.maximum.reduceat(scores, starts) - lowest
    differ_in_last_digits = (spread > 0) & (spread < 1e-3 * np.abs(lowest))
    return scores - (lowest * differ_in_last_digits).repeat(lengths)
