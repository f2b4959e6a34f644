"""An approximation of PCM (Zhao & Lee, 2016): its cap at the curve's peak, on Wundt's stimulus rather than its own."""

import numpy as np
from scipy import special

from ..arrays import Array
from ..curiosity.curve import CEILING, FLOOR
from ..settings import Settings
from .scene import Scene


def pcm(scene: Scene, settings: Settings) -> Array:
    """(1 − t)·r + t·(density at x ÷ density at the mode). Candidates past the mode follow all others."""
    pools, curves = scene.pools, scene.appetite.curves
    rise, fall = np.maximum(curves.a - 1, 0), np.maximum(curves.b - 1, 0)
    mode = pools.spread(
        np.clip(np.where(fall > 0, rise / np.maximum(rise + fall, FLOOR), 1), FLOOR, CEILING)
    )
    height = special.xlogy(pools.spread(rise), scene.x / mode)
    height += special.xlogy(pools.spread(fall), (1 - scene.x) / (1 - mode))
    utility = (1 - settings.tradeoff) * pools.relevance + settings.tradeoff * np.nan_to_num(
        np.exp(height)
    )
    return np.where(scene.x > mode, pools.relevance - 2, utility)
