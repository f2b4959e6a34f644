"""EASE (Steck, 2019): every item as a ridge regression on all the others."""

from typing import Annotated, Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy import sparse
from scipy.linalg import lapack

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..errors import WundtError
from ..models import Fit, Options, Progress
from .base import Backbone, Search

MAX_SIDE = 8_000
BLOCK = 1_024


class EaseOptions(Options, frozen=True):
    reg: Annotated[PositiveFloat, Search(5, 5_000)] = 300
    max_side: PositiveInt = MAX_SIDE


class Ease(Backbone):
    """B = argmin ‖X − XB‖² + reg·‖B‖² with diag B = 0, for X (users, items). A history h scores hB.

    With P = (XᵀX + reg·I)⁻¹, B_ij = −P_ij / P_jj. With fewer users than items the same B comes from
    K = (XXᵀ + reg·I)⁻¹ and m = diag XᵀKX: hB = (hXᵀKX − h∘m) / (1 − m). Where both sides exceed `max_side`, only
    that many of the most popular items are modelled, and the others score 0.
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
        x = data.histories.matrix(data.n_items)
        progress(0.1, "inverting")
        if x.shape[0] < data.n_items and x.shape[0] <= options.max_side:
            by_item = x.T.tocsr()
            k = _ridge_inverse(x, options.reg)
            blocks = (by_item[start : start + BLOCK] for start in range(0, data.n_items, BLOCK))
            m = np.concatenate([block.multiply(block @ k).sum(axis=1) for block in blocks])
            return Fit({"k": k, "m": m, "indptr": by_item.indptr, "users": by_item.indices})
        kept = np.sort(np.argsort(-data.popularity, kind="stable")[: options.max_side])
        b = _ridge_inverse(x[:, kept].T.tocsr(), options.reg)
        b /= -b.diagonal().copy()
        np.fill_diagonal(b, 0)
        cap = f"EASE models only the {len(kept):,} most popular of {data.n_items:,} items."
        notes = (cap,) if len(kept) < data.n_items else ()
        return Fit({"b": b, "kept": kept, "n_items": np.array([data.n_items])}, notes=notes)

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

    def fold_in(self, histories: Histories) -> Array:
        if "b" in self.arrays:
            kept, (n_items,) = self.arrays["kept"], self.arrays["n_items"]
            scores = np.zeros((len(histories), n_items), np.float32)
            scores[:, kept] = histories.matrix(n_items)[:, kept] @ self.arrays["b"]
            return scores
        k, m, indptr, users = (self.arrays[name] for name in ("k", "m", "indptr", "users"))
        by_item = sparse.csr_array(
            (np.ones(len(users), np.float32), users, indptr), shape=(len(m), len(k))
        )
        overlap = (histories.matrix(len(m)) @ by_item).toarray()
        scores = np.ascontiguousarray((by_item @ (k @ overlap.T)).T)
        scores[histories.owners, histories.items] -= m[histories.items]
        scores /= 1 - m
        return scores


def _ridge_inverse(a: sparse.csr_array, reg: float) -> Array:
    """(AAᵀ + reg·I)⁻¹ in float32, by Cholesky and in place."""
    n = a.shape[0]
    gram, transposed = np.empty((n, n), np.float32), a.T.tocsr()
    for start in range(0, n, BLOCK):
        (a[start : start + BLOCK] @ transposed).toarray(out=gram[start : start + BLOCK])
    gram.flat[:: n + 1] += reg
    factor, failed = lapack.spotrf(gram.T, overwrite_a=True)
    if failed:
        raise WundtError(f"EASE cannot be solved with reg={reg:g}. Raise it.")
    inverse = lapack.spotri(factor, overwrite_c=True)[0].T
    inverse += np.tril(inverse, -1).T
    return inverse
