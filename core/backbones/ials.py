"""Implicit ALS (Hu, Koren & Volinsky, 2008), trained by the `implicit` library."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy import sparse
from threadpoolctl import threadpool_limits

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..models import Fit, Options, Progress
from .base import Backbone, Search
from .state import State


class IalsOptions(Options, frozen=True):
    factors: Annotated[PositiveInt, Search(8, 128)] = 32
    reg: Annotated[PositiveFloat, Search(0.1, 300)] = 30
    weight: Annotated[PositiveFloat, Search(1, 100)] = 5
    confidence: NonNegativeFloat = 1
    epochs: PositiveInt = 12


@dataclass(frozen=True)
class IalsState(State):
    q: Array  # (items, factors)
    gram: Array  # QᵀQ + reg·I
    weight: float
    confidence: float


class Ials(Backbone):
    """score(u, i) = p_u·q_i, which minimise over all pairs, chosen or not,

        Σ c_ui·(x_ui − p_u·q_i)² + reg·(Σ ‖p_u‖² + Σ ‖q_i‖²)

    x_ui is 1 for a chosen pair, with c_ui = weight·(1 + confidence·ln count). Otherwise it is 0,
    with c_ui = 1. Only Q is kept: p_u is solved from any history, real or imagined.
    """

    name = "ials"
    title = "iALS"
    summary = "Factorises who chose what, over the whole catalogue, with plays as confidence."
    options = IalsOptions
    folds_in = True

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 0.5 + shape.rows * 3e-6 + (shape.users + shape.items) * 1.5e-5

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        return {"reg": min(30.0, 0.1 * shape.rows**0.5)}

    @classmethod
    def fit(cls, data: Training, options: IalsOptions, progress: Progress) -> Fit:
        from implicit.cpu.als import AlternatingLeastSquares

        def report(epoch: int, seconds: float, loss: float | None) -> None:
            progress((epoch + 1) / options.epochs, f"epoch {epoch + 1} of {options.epochs}")

        # The library has threads of its own, and BLAS's would only compete with them.
        with threadpool_limits(1, "blas"):
            model = AlternatingLeastSquares(
                factors=options.factors,
                regularization=options.reg,
                alpha=options.weight,
                iterations=options.epochs,
                random_state=options.seed,
            )
            counts = data.histories.matrix(data.n_items, options.confidence)
            model.fit(sparse.csr_matrix(counts), show_progress=False, callback=report)
        q = model.item_factors
        gram = q.T.astype(np.float64) @ q + options.reg * np.eye(options.factors)
        return Fit(IalsState(q, gram, options.weight, options.confidence).to_arrays())

    @cached_property
    def state(self) -> IalsState:
        return IalsState.from_arrays(self.arrays)

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

    def fold_in(self, histories: Histories) -> Array:
        """(QᵀQ + reg·I + Σ (c_i − 1)·q_i·q_iᵀ)·p = Σ c_i·q_i, summing over the history."""
        state = self.state
        confidences = state.weight * histories.confidence(state.confidence).astype(np.float64)
        p = np.zeros((len(histories), state.q.shape[1]), np.float32)
        for person in np.flatnonzero(histories.lengths):
            own = slice(histories.indptr[person], histories.indptr[person + 1])
            q = state.q[histories.items[own]]
            c = confidences[own]
            p[person] = np.linalg.solve(state.gram + (q.T * (c - 1)) @ q, c @ q)
        return p @ state.q.T
