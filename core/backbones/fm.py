"""A factorisation machine (Rendle, 2010) on the user, the item and the item's labels."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy import sparse

from ..arrays import Array
from ..compiling import compiled
from ..data.dataset import Shape, Training
from .base import Search
from .factors import BiasedFactors, FactorState, initial_factors
from .iterative import EpochOptions, Iterative
from .ratings import ShuffledRatings, penalties
from .state import Arrays


class FmOptions(EpochOptions, frozen=True):
    factors: Annotated[PositiveInt, Search(8, 128)] = 32
    rate: Annotated[PositiveFloat, Search(0.002, 0.03)] = 0.01
    reg: Annotated[PositiveFloat, Search(0.01, 0.3)] = 0.06
    shrink: Annotated[NonNegativeFloat, Search(0, 20)] = 5


class Fm(Iterative, BiasedFactors):
    """z = Σ_j w_j·x_j + ½(‖Σ_j x_j·v_j‖² − Σ_j x_j²·‖v_j‖²), by SGD on the squared error, with L2.

    x is 1 for the user, 1 for the item and 1/n for each of the item's n labels. The user's own w
    and v are written b_u and p_u. All other terms depend on the item alone, and are stored as b_i
    and q_i.
    """

    name = "fm"
    title = "FM"
    summary = "Predicts ratings from the user, the item and the item's labels."
    options = FmOptions
    reads_labels = True

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 1 + shape.rows * 2e-5

    @classmethod
    def learn(cls, data: Training, options: FmOptions, start: Arrays | None) -> Iterator[Arrays]:
        rng = np.random.default_rng(options.seed)
        rows = ShuffledRatings.of(data.histories, rng)
        x = item_features(data)
        counts = data.popularity @ x
        p = initial_factors(data.histories.lengths, options.factors, rng)
        v = initial_factors(counts, options.factors, rng)
        b_u = np.zeros(len(p), np.float32)
        w = np.zeros(len(v), np.float32)
        rate = np.float32(options.rate)
        reg = np.float32(options.reg)
        reg_j = penalties(options.reg, options.shrink, counts)
        # Numba takes a sparse matrix as its three arrays.
        x_parts = (x.indptr, x.indices, x.data)
        while True:
            _epoch(rows.users, rows.items, rows.z, *x_parts, p, b_u, v, w, rate, reg, reg_j)
            q, b_i = item_terms(x, v, w)
            yield FactorState(p, q, b_u, b_i, rows.scale.in_float32(), reg).to_arrays()


def item_features(data: Training) -> sparse.csr_array:
    """x without the user: (items, items + labels)."""
    labels = data.labels[: data.n_items].astype(np.float32)
    shares = sparse.diags_array(1 / np.maximum(1, labels.sum(axis=1))) @ labels
    return sparse.hstack([sparse.eye_array(data.n_items), shares], format="csr", dtype=np.float32)


def item_terms(x: sparse.csr_array, v: Array, w: Array) -> tuple[Array, Array]:
    """(q, b_i): what multiplies the user's factors, and the sum of the terms without the user."""
    q = x @ v
    square_of_sum = np.square(q).sum(axis=1)
    sum_of_squares = x.power(2) @ np.square(v).sum(axis=1)
    b_i = x @ w + 0.5 * (square_of_sum - sum_of_squares)
    return q, b_i


@compiled(fastmath=True)
def _epoch(
    users: Array,
    items: Array,
    z: Array,
    indptr: Array,
    features: Array,
    x: Array,
    p: Array,
    b_u: Array,
    v: Array,
    w: Array,
    rate: float,
    reg: float,
    reg_j: Array,
) -> None:
    """One step of SGD for each rating, in place."""
    total = np.empty(p.shape[1], np.float32)  # Σ_j x_j·v_j, with the user
    half = np.float32(0.5)  # a plain 0.5 would turn the sums into float64
    for row in range(len(z)):
        u = users[row]
        first = indptr[items[row]]
        last = indptr[items[row] + 1]

        # error = z − ẑ
        error = z[row] - b_u[u]
        for f in range(len(total)):
            total[f] = p[u, f]
            error += half * p[u, f] * p[u, f]
        for at in range(first, last):
            j = features[at]
            x_j = x[at]
            error -= w[j] * x_j
            for f in range(len(total)):
                total[f] += x_j * v[j, f]
                error += half * x_j * x_j * v[j, f] * v[j, f]
        for f in range(len(total)):
            error -= half * total[f] * total[f]

        # ∂ẑ/∂w_j = x_j, and ∂ẑ/∂v_j = x_j·(total − x_j·v_j)
        b_u[u] += rate * (error - reg * b_u[u])
        for f in range(len(total)):
            p[u, f] += rate * (error * (total[f] - p[u, f]) - reg * p[u, f])
        for at in range(first, last):
            j = features[at]
            x_j = x[at]
            penalty = reg_j[j]
            w[j] += rate * x_j * (error - penalty * w[j])
            for f in range(len(total)):
                v[j, f] += rate * x_j * (error * (total[f] - x_j * v[j, f]) - penalty * v[j, f])
