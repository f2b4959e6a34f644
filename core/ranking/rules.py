"""The ranking rules and their controls. Each gives every candidate a utility."""

import numpy as np

from ..arrays import Array
from ..settings import Settings
from .scene import Scene


def base(scene: Scene, settings: Settings) -> Array:
    return scene.pools.z_score


def blend_parts(scene: Scene, settings: Settings) -> tuple[Array, Array, Array]:
    """z(score), α·z(d) and θ·C."""
    return scene.pools.z_score, settings.alpha * scene.pools.z_distance, settings.theta * scene.fit


def blend(scene: Scene, settings: Settings) -> Array:
    relevance, unexpectedness, stretch = blend_parts(scene, settings)
    return relevance + (unexpectedness + stretch)


def placebo(scene: Scene, settings: Settings) -> Array:
    """The blend with d and C dealt to other candidates of the same pool."""
    relevance, unexpectedness, stretch = blend_parts(scene, settings)
    return relevance + (unexpectedness + stretch)[scene.pools.permutation]


def fu_niu_parts(scene: Scene, settings: Settings) -> tuple[Array, Array, Array]:
    """C alone. It rises towards UB, and is 0 for the filler, which so stays in the backbone's order."""
    nothing = np.zeros(len(scene.x))
    return nothing, nothing, scene.fit


def fu_niu(scene: Scene, settings: Settings) -> Array:
    return scene.fit


def li_tuzhilin_parts(scene: Scene, settings: Settings) -> tuple[Array, Array, Array]:
    """The estimated rating, and α·max(0, d)."""
    pools = scene.pools
    assert pools.distance is not None
    rating = np.nan_to_num(pools.scores, nan=-np.inf)
    return rating, settings.alpha * np.maximum(pools.distance, 0), np.zeros(len(rating))


def li_tuzhilin(scene: Scene, settings: Settings) -> Array:
    rating, unexpectedness, _ = li_tuzhilin_parts(scene, settings)
    return rating + unexpectedness


def shuffle(scene: Scene, settings: Settings) -> Array:
    return scene.pools.noise
