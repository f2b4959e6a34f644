"""Heterogeneous information network embedding (Li & Tuzhilin, section 4.1.1)."""

from typing import Any

import numpy as np
from pydantic import Field
from scipy import sparse

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..models import Fit, Model, Options, Progress
from . import features
from .base import DIMENSIONS, unit

BATCH = 1_000


class HineOptions(Options, frozen=True):
    c_ui: float = Field(1.0, gt=0)
    c_ii: float = Field(1.0, ge=0)
    c_ei: float = Field(1.0, ge=0)
    c_uu: float = Field(1.0, ge=0)
    c_ue: float = Field(1.0, ge=0)
    c_ee: float = Field(1.0, ge=0)
    walks: int = Field(10, ge=1)
    length: int = Field(40, ge=2)
    window: int = Field(2, ge=1)
    learning_rate: float = Field(0.025, gt=0)


class Hine(Model):
    name = "hine"
    title = "HINE"
    summary = "Places items near those that random walks over users, items and labels meet together."
    options = HineOptions

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 4 + (shape.users + shape.items) * 4e-4

    @classmethod
    def fit(cls, data: Training, options: Any, progress: Progress) -> Fit:
        from .graph import network
        from .skipgram import NEGATIVES, descend

        o = options
        rng = np.random.default_rng(o.seed)
        graph = network(data, o.seed)
        odds = graph.odds(np.array([[o.c_ii, o.c_ui, o.c_ei], [o.c_ui, o.c_uu, o.c_ue], [o.c_ei, o.c_ue, o.c_ee]]))
        starts = rng.permutation(np.repeat(np.flatnonzero(odds.any(axis=1)), o.walks))
        v = (rng.random((len(odds), DIMENSIONS), np.float32) - 0.5) / DIMENSIONS
        c = np.zeros_like(v)
        for first in range(0, len(starts), BATCH):
            progress(first / len(starts), "walking")
            walks = graph.walk(starts[first : first + BATCH], odds, o.length, rng)
            negatives = rng.choice(walks.ravel(), (*walks.shape, NEGATIVES))
            descend(v, c, walks, negatives, o.window, o.learning_rate * (1 - first / len(starts)))
        return Fit({"vectors": _with_untrained(unit(v[: data.n_items]), data)})


def _with_untrained(trained: Array, data: Training) -> Array:
    n = data.n_items
    known = features.shared(sparse.hstack([data.labels], format="csr"), n)
    centres = features.averaging(known[:n].T.tocsr()) @ trained
    return np.concatenate([trained, unit(known[n:] @ centres + 1e-3 * trained.mean(axis=0))])
