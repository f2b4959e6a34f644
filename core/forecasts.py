"""Learning the forecast's weights from pools, and from which of their items people went on to like.

The model is a conditional logit: within a pool, the chance that a liked item is candidate i is
exp(f_i) / Σ exp(f_j). How much a person likes at all cancels out, and only the order is learned.
"""

from dataclasses import dataclass

import numpy as np

from . import arrays
from .arrays import Array
from .evaluation.judging import Truth
from .ranking.candidates import Candidates
from .ranking.forecast import backbone_weights

FOLDS = 5
SHRINKAGE = 30.0
"""The pull towards the backbone's own order. It is worth about this many liked items."""


@dataclass(frozen=True)
class Forecast:
    weights: Array
    """(inputs,): learned from everyone, for people who are not among them, and for lists in use."""
    fold_weights: Array
    """(folds, inputs): each learned without that fold's people, for judging their lists."""
    folds: Array
    """Each person's fold."""

    def weights_unseen(self, people: Array) -> Array:
        """(people, inputs): for each, weights that owe nothing to their own held-out rows."""
        return self.fold_weights[self.folds[people]]


def folds_of(n_people: int) -> Array:
    return np.random.default_rng(0).permutation(n_people) % FOLDS


def teaching_people(candidates: Candidates, truth: Truth) -> Array:
    """A mask of the people that the forecast learns from."""
    hits = arrays.row_sums(candidates.indptr, truth.liked)
    # A pool without a liked item says nothing of the order, and newcomers are not re-ranked.
    return (hits > 0) & ~candidates.newcomers


def learn_forecast(candidates: Candidates, truth: Truth, inputs: Array) -> Forecast:
    """`inputs` are the candidates' `forecast_inputs`. One that is all zero gets no weight."""
    teaching = teaching_people(candidates, truth)
    # Someone who likes hundreds of items should not count hundreds of times.
    importance = 1 / np.sqrt(np.maximum(truth.n_liked, 1))
    X = np.ascontiguousarray(inputs.T, np.float32)

    def learn_from(people: Array) -> Array:
        indptr, positions = arrays.take_rows(candidates.indptr, np.flatnonzero(people))
        return fit_weights(X[positions], indptr, truth.liked[positions], importance[people])

    folds = folds_of(len(teaching))
    fold_weights = [learn_from(teaching & (folds != fold)) for fold in range(FOLDS)]
    return Forecast(learn_from(teaching), np.array(fold_weights), folds)


def fit_weights(X: Array, indptr: Array, liked: Array, importance: Array) -> Array:
    """The w that minimises, by Newton's method,

        −Σ_pools importance · Σ_liked log softmax(X·w) + SHRINKAGE/2 · ‖w − w₀‖²

    X is (candidates, inputs), and w₀ gives the backbone's order. Every pool holds a liked item.
    """
    w0 = backbone_weights()
    w = w0.copy()
    if not len(X):
        return w
    starts = indptr[:-1]
    sizes = np.diff(indptr)
    observed = (np.repeat(importance, sizes) * liked).astype(X.dtype)
    pool_weights = np.add.reduceat(observed, starts)
    for _ in range(30):
        f = X @ w.astype(X.dtype)
        odds = np.exp(f - np.repeat(np.maximum.reduceat(f, starts), sizes))
        expected = odds * np.repeat(pool_weights / np.add.reduceat(odds, starts), sizes)
        weighted = X * expected[:, None]
        pool_sums = np.add.reduceat(weighted, starts)
        gradient = pool_sums.sum(axis=0) - observed @ X + SHRINKAGE * (w - w0)
        covariance = weighted.T @ X - (pool_sums.T / pool_weights) @ pool_sums
        step = np.linalg.solve(covariance + SHRINKAGE * np.eye(len(w)), gradient)
        longest = np.abs(step).max()
        w -= step / max(1, 2 * longest)  # A full step from afar can overshoot.
        if longest < 1e-3:
            break
    return w
