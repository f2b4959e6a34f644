"""The greedy baselines, which spread a list out in embedding space.

r is relevance on [0, 1] and t the trade-off. The utility is K for the first pick, down to 1; 0 for the rest.
"""

import numpy as np
from numba import njit

from ..arrays import Array
from ..settings import Settings
from .scene import Scene


def dpp(scene: Scene, settings: Settings) -> Array:
    """Fast greedy MAP for a DPP (Chen, Zhang & Zhou, 2018), with S = (1 + cosine) / 2.

    For L = diag(q)·S·diag(q) and q = exp((1 − t)·r / 2t), the gain in log det L is proportional to
    (1 − t)·r + t·ln d², d² being the gain in det S. This form cannot overflow.
    """
    return _run(scene, settings, True)


def mmr(scene: Scene, settings: Settings) -> Array:
    """Maximal marginal relevance (Carbonell & Goldstein, 1998): (1 − t)·r − t·(highest cosine to a picked item)."""
    return _run(scene, settings, False)


def _run(scene: Scene, settings: Settings, determinant: bool) -> Array:
    pools = scene.pools
    assert pools.vectors is not None
    return _greedy(
        pools.indptr,
        pools.items,
        pools.relevance,
        pools.vectors,
        float(settings.tradeoff),
        settings.k,
        determinant,
    )


@njit(cache=True, nogil=True, fastmath=True)
def _greedy(
    indptr: Array, items: Array, r: Array, vectors: Array, t: float, k: int, determinant: bool
) -> Array:
    utility = np.zeros(len(items))
    for person in range(len(indptr) - 1):
        start, n = indptr[person], indptr[person + 1] - indptr[person]
        d2, nearest, c = np.ones(n), np.full(n, -1.0), np.empty((n, k))
        for step in range(min(k, n)):
            j, best = -1, -1e300
            for i in range(n):
                if utility[start + i] == 0 and d2[i] > 1e-6:
                    gain = (1 - t) * r[start + i] + t * (
                        np.log(d2[i]) if determinant else -nearest[i]
                    )
                    if gain > best:
                        j, best = i, gain
            if j < 0:  # The picks span the pool; relevance fills the list.
                break
            utility[start + j] = k - step
            picked, d = vectors[items[start + j]], np.sqrt(d2[j])
            for i in range(n if step < k - 1 else 0):
                other, cosine = vectors[items[start + i]], np.float32(0)
                for axis in range(len(picked)):
                    cosine += picked[axis] * other[axis]
                nearest[i] = max(nearest[i], cosine)
                if determinant:
                    e = (1 + cosine) / 2
                    for earlier in range(step):
                        e -= c[j, earlier] * c[i, earlier]
                    c[i, step] = e / d
                    d2[i] -= c[i, step] ** 2
    return utility
