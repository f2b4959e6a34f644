"""EASE (Steck, 2019): every item as a ridge regression on all the others."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy import sparse
from scipy.linalg import lapack

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..errors import WundtError
from ..models import Fit, Options, Progress
from .base import Backbone, Search
from .state import State

MAX_SIDE = 8_000
BLOCK = 1_024


class EaseOptions(Options, frozen=True):
    reg: Annotated[PositiveFloat, Search(5, 5_000)] = 300
    max_side: PositiveInt = MAX_SIDE
    confidence: NonNegativeFloat = 0


@dataclass(frozen=True)
class PrimalState(State):
    """The weights B themselves."""

    b: Array  # (kept items, kept items)
    kept: Array  # the items that are modelled
    n_items: int
    confidence: float

    def score(self, histories: Histories) -> Array:
        """hB."""
        h = histories.matrix(self.n_items, self.confidence)
        scores = np.zeros(h.shape, np.float32)
        scores[:, self.kept] = h[:, self.kept] @ self.b
        return scores


@dataclass(frozen=True)
class DualState(State):
    """What gives hB without B, which is smaller where there are fewer users than items."""

    k: Array  # K (users, users)
    m: Array  # (items,)
    # Xᵀ in compressed rows: the users of each item.
    indptr: Array
    users: Array
    values: Array
    confidence: float

    def score(self, histories: Histories) -> Array:
        """(hXᵀKX − h∘m) / (1 − m)."""
        n_items = len(self.m)
        x_t = sparse.csr_array((self.values, self.users, self.indptr), shape=(n_items, len(self.k)))
        overlap = (histories.matrix(n_items, self.confidence) @ x_t).toarray()
        scores = np.ascontiguousarray((x_t @ (self.k @ overlap.T)).T)
        h = histories.confidence(self.confidence)
        scores[histories.owners, histories.items] -= h * self.m[histories.items]
        scores /= 1 - self.m
        return scores


class Ease(Backbone):
    """B = argmin ‖X − XB‖² + reg·‖B‖² with diag B = 0, for X (users, items). A history h scores hB.

    Primal form:  B_ij = −P_ij / P_jj,            P = (XᵀX + reg·I)⁻¹
    Dual form:    hB = (hXᵀKX − h∘m) / (1 − m),   K = (XXᵀ + reg·I)⁻¹,  m = diag XᵀKX

    The form with the smaller inverse is used. Where both sides exceed `max_side`, only that many
    of the most popular items are modelled, and the others score 0.

    An entry of X or h is 1 + confidence·ln(count), so by default plays and repeats count once.
    """

    name = "ease"
    title = "EASE"
    summary = "Learns which items go with which, in one exact step."
    options = EaseOptions
    folds_in = True

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 0.1 + min(shape.users, shape.items, MAX_SIDE) ** 3 * 2e-11 + shape.rows * 2e-6

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        return {"reg": max(5.0, 1.3 * shape.rows**0.5)}

    @classmethod
    def fit(cls, data: Training, options: EaseOptions, progress: Progress) -> Fit:
        x = data.histories.matrix(data.n_items, options.confidence)
        progress(0.1, "inverting")
        n_users = x.shape[0]
        if n_users < data.n_items and n_users <= options.max_side:
            return Fit(_solve_dual(x, options).to_arrays())

        by_popularity = np.argsort(-data.popularity, kind="stable")
        kept = np.sort(by_popularity[: options.max_side])
        arrays = _solve_primal(x, kept, options).to_arrays()
        if len(kept) < data.n_items:
            note = f"EASE models only the {len(kept):,} most popular of {data.n_items:,} items."
            return Fit(arrays, notes=(note,))
        return Fit(arrays)

    @cached_property
    def state(self) -> PrimalState | DualState:
        if "b" in self.arrays:
            return PrimalState.from_arrays(self.arrays)
        return DualState.from_arrays(self.arrays)

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

    def fold_in(self, histories: Histories) -> Array:
        return self.state.score(histories)


def _solve_primal(x: sparse.csr_array, kept: Array, options: EaseOptions) -> PrimalState:
    # P becomes B in place: it is the largest thing in memory.
    b = _ridge_inverse(x[:, kept].T.tocsr(), options.reg)
    b /= -b.diagonal().copy()
    np.fill_diagonal(b, 0)
    return PrimalState(b=b, kept=kept, n_items=x.shape[1], confidence=options.confidence)


def _solve_dual(x: sparse.csr_array, options: EaseOptions) -> DualState:
    k = _ridge_inverse(x, options.reg)
    x_t = x.T.tocsr()
    # Only the diagonal of XᵀKX is needed, so it is taken a block of items at a time.
    diagonals = []
    for start in range(0, x_t.shape[0], BLOCK):
        block = x_t[start : start + BLOCK]
        diagonals.append(block.multiply(block @ k).sum(axis=1))
    return DualState(
        k=k,
        m=np.concatenate(diagonals),
        indptr=x_t.indptr,
        users=x_t.indices,
        values=x_t.data,
        confidence=options.confidence,
    )


def _ridge_inverse(a: sparse.csr_array, reg: float) -> Array:
    """(AAᵀ + reg·I)⁻¹ in float32, by Cholesky and in place."""
    n = a.shape[0]
    a_t = a.T.tocsr()
    # In blocks: the product is nearly dense, and as one sparse matrix takes twice the memory.
    gram = np.empty((n, n), np.float32)
    for start in range(0, n, BLOCK):
        rows = slice(start, start + BLOCK)
        (a[rows] @ a_t).toarray(out=gram[rows])
    gram[np.diag_indices(n)] += reg

    # The transpose is the same matrix in Fortran order, which LAPACK can overwrite.
    factor, failed = lapack.spotrf(gram.T, overwrite_a=True)
    if failed:
        raise WundtError(f"EASE cannot be solved with reg={reg:g}. Raise it.")
    upper, _ = lapack.spotri(factor, overwrite_c=True)
    inverse = upper.T
    inverse += np.tril(inverse, -1).T
    return inverse
