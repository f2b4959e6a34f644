"""Biased matrix factorisation of the observed ratings (Funk's SVD)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from ..arrays import Array
from ..compiling import compiled
from ..data.dataset import Shape, Training
from .base import Search
from .factors import BiasedFactors, FactorState, initial_factors
from .iterative import EpochOptions, Iterative
from .ratings import ShuffledRatings, penalties
from .state import Arrays


class SvdOptions(EpochOptions, frozen=True):
    factors: Annotated[PositiveInt, Search(8, 128)] = 64
    rate: Annotated[PositiveFloat, Search(0.002, 0.03)] = 0.01
    reg: Annotated[PositiveFloat, Search(0.01, 0.3)] = 0.06
    shrink: Annotated[NonNegativeFloat, Search(0, 20)] = 5


class Svd(Iterative, BiasedFactors):
    """z(u, i) = b_u + b_i + p_u·q_i, by SGD on the rated pairs.

    Each adds to the loss, the item having n_i ratings:
        (z − ẑ)² + reg·(b_u² + ‖p_u‖²) + (reg + shrink / n_i)·(b_i² + ‖q_i‖²)
    """

    name = "svd"
    title = "SVD"
    summary = "Predicts ratings from a few hidden tastes per user and item."
    options = SvdOptions

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 1 + shape.rows * 1.5e-5

    @classmethod
    def learn(cls, data: Training, options: SvdOptions, start: Arrays | None) -> Iterator[Arrays]:
        rng = np.random.default_rng(options.seed)
        rows = ShuffledRatings.of(data.histories, rng)
        p = initial_factors(data.histories.lengths, options.factors, rng)
        q = initial_factors(data.popularity, options.factors, rng)
        b_u = np.zeros(len(p), np.float32)
        b_i = np.zeros(len(q), np.float32)
        rate = np.float32(options.rate)
        reg = np.float32(options.reg)
        reg_i = penalties(options.reg, options.shrink, data.popularity)
        while True:
            _epoch(rows.users, rows.items, rows.z, p, q, b_u, b_i, rate, reg, reg_i)
            yield FactorState(p, q, b_u, b_i, rows.scale.in_float32(), reg).to_arrays()


@compiled(fastmath=True)
def _epoch(
    users: Array,
    items: Array,
    z: Array,
    p: Array,
    q: Array,
    b_u: Array,
    b_i: Array,
    rate: float,
    reg: float,
    reg_i: Array,
) -> None:
    """One step of SGD for each rating, in place."""
    for row in range(len(z)):
        u = users[row]
        i = items[row]
        penalty = reg_i[i]
        error = z[row] - b_u[u] - b_i[i]
        for f in range(p.shape[1]):
            error -= p[u, f] * q[i, f]
        b_u[u] += rate * (error - reg * b_u[u])
        b_i[i] += rate * (error - penalty * b_i[i])
        for f in range(p.shape[1]):
            # Both steps start from the old values.
            p_f = p[u, f]
            q_f = q[i, f]
            p[u, f] = p_f + rate * (error * q_f - reg * p_f)
            q[i, f] = q_f + rate * (error * p_f - penalty * q_f)
