"""How alike each candidate is to its person's history, in the embedding space."""

import numpy as np

from ...arrays import Array
from ...closures import MAX_HISTORY
from ..candidates import Candidates
from .recency import Recency

SHARPNESS = 8
"""Closeness is exp(8·(cosine − 1)): it counts near neighbours, and all but ignores the rest."""
LAST = (1, 3, 8, 20)
HALF_LIVES = (5, 25)


def similarities(candidates: Candidates, recency: Recency) -> dict[str, Array]:
    """Raw inputs by name. There are none without an embedder."""
    if candidates.vectors is None:
        return {}
    liking = candidates.catalogue.liking(candidates.histories)
    everything = np.ones(len(liking))
    # Each of these weighs the history rows, for a mean of cosines or of closeness.
    for_cosines = {f"last_{count}": recency.among_last(count) for count in LAST}
    for_cosines |= {"mean_cosine": everything, "liked": liking > 0, "disliked": liking < 0}
    for_closeness = {f"near_last_{rows}": recency.fading(rows) for rows in HALF_LIVES}
    for_closeness |= {"near_any": everything, "near_liked": liking > 0, "near_disliked": liking < 0}

    cosines, closeness, highest = _weighted_means(
        candidates, np.array([*for_cosines.values()]), np.array([*for_closeness.values()])
    )
    cosine = dict(zip(for_cosines, cosines, strict=True))
    near = dict(zip(for_closeness, closeness, strict=True))
    liked = cosine.pop("liked")
    disliked = cosine.pop("disliked")
    near_liked = near.pop("near_liked")
    near_disliked = near.pop("near_disliked")
    # A person who liked everything, or nothing, gives no contrast.
    contrasted = (near_liked > 0) & (near_disliked > 0)
    return {
        **cosine,
        **{name: _log(values) for name, values in near.items()},
        "highest_cosine": highest,
        "liked_cosine": np.where(contrasted, liked - disliked, 0),
        "liked_neighbours": np.where(contrasted, _log(near_liked) - _log(near_disliked), 0),
    }


def _weighted_means(
    candidates: Candidates, cosine_weights: Array, closeness_weights: Array
) -> tuple[Array, Array, Array]:
    """For each row of weights, each candidate's mean cosine, or closeness; and its top cosine."""
    assert candidates.vectors is not None
    histories = candidates.histories
    cosines = np.zeros((len(cosine_weights), len(candidates.items)))
    closeness = np.zeros((len(closeness_weights), len(candidates.items)))
    highest = np.zeros(len(candidates.items))
    for person in np.flatnonzero((histories.lengths > 0) & (candidates.pool_sizes > 0)).tolist():
        pool = slice(candidates.indptr[person], candidates.indptr[person + 1])
        end = histories.indptr[person + 1]
        past = slice(max(histories.indptr[person], end - MAX_HISTORY), end)
        past_vectors = candidates.vectors.take(histories.items[past], axis=0).astype(np.float64)
        pool_vectors = candidates.vectors.take(candidates.items[pool], axis=0).astype(np.float64)
        pairs = past_vectors @ pool_vectors.T
        cosines[:, pool] = _shares(cosine_weights[:, past]) @ pairs
        closeness[:, pool] = _shares(closeness_weights[:, past]) @ np.exp(SHARPNESS * (pairs - 1))
        highest[pool] = pairs.max(axis=0)
    return cosines, closeness, highest


def _shares(weights: Array) -> Array:
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def _log(closeness: Array) -> Array:
    return np.log(np.maximum(closeness, 1e-300))
