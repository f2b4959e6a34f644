"""Let curiosity choose which K items are shown, and let the backbone say in which order.

Accuracy depends on the order, while stretch, unexpectedness and discoveries depend only on who is in the list.
"""

import numpy as np

from ..arrays import Array
from ..settings import Settings
from .lists import top_positions
from .rules import blend_parts
from .scene import Scene


def shortlist(scene: Scene, settings: Settings) -> Array:
    """The K highest of z(score) + α·z(d) + θ·C + γ·[outside the popular head], in the backbone's order."""
    return _lead_with_best(scene, _bonus(scene, settings), settings.k)


def placebo(scene: Scene, settings: Settings) -> Array:
    return _lead_with_best(scene, _bonus(scene, settings)[scene.pools.permutation], settings.k)


def parts(scene: Scene, settings: Settings) -> tuple[Array, ...]:
    return *blend_parts(scene, settings), settings.gamma * ~scene.pools.dataset.head[
        scene.pools.items
    ]


def _bonus(scene: Scene, settings: Settings) -> Array:
    _, unexpectedness, stretch, rarity = parts(scene, settings)
    return unexpectedness + stretch + rarity


def _lead_with_best(scene: Scene, bonus: Array, k: int) -> Array:
    """The sum itself, but the chosen K are lifted above their pool's highest: by 1 for the last, up to K."""
    utility = scene.pools.z_score + bonus
    best = top_positions(scene.pools.indptr, utility, k)
    chosen = np.sort(best, axis=1)
    people, places = np.nonzero(chosen >= 0)
    utility[chosen[people, places]] = utility[best[people, 0]] + (k - places)
    return utility
