"""Heterogeneous information network embedding (Li & Tuzhilin, section 4.1.1)."""

from typing import Any

import numpy as np
from pydantic import Field
from scipy import sparse

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..errors import WundtError
from ..models import Fit, Model, Options, Progress
from . import features
from .base import DIMENSIONS, centred, unit

LENGTH = 40
BATCH = 500
NOISE_NODES = 5
PRIOR_HOLDERS = 5


class HineOptions(Options, frozen=True, allow_inf_nan=False):
    """c_xy is the transition coefficient between two types of node: u for user, i for item, e for entity."""

    c_ui: float = Field(1.0, gt=0)
    c_ii: float = Field(1.0, ge=0)
    c_ei: float = Field(1.0, ge=0)
    c_uu: float = Field(1.0, ge=0)
    c_ue: float = Field(1.0, ge=0)
    c_ee: float = Field(1.0, ge=0)
    walks: int = Field(10, ge=1, description="Walks from each node.")
    length: int = Field(LENGTH, ge=2, description="Nodes in a walk.")
    window: int = Field(5, ge=1, description="How many steps away a node still counts as context.")
    negatives: float = Field(
        2.0, gt=0, description="The weight of negative samples for each context node."
    )
    rate: float = Field(
        0.025, gt=0, description="The learning rate at the start. It falls linearly to 0."
    )

    @property
    def coefficients(self) -> Array:
        """(3, 3), in the order item, user, entity."""
        ui, ei, ue = self.c_ui, self.c_ei, self.c_ue
        return np.array([[self.c_ii, ui, ei], [ui, self.c_uu, ue], [ei, ue, self.c_ee]])


class Hine(Model):
    """Skip-gram on typed random walks. An item's vector is unit(unit(v + c) − the mean of that over trained items).

    Three choices keep popularity out of the distances. Negatives are drawn from the walks themselves, so v·c
    estimates PMI − ln k, with no term in either node's frequency. Adding the context vector c makes two items close
    when they meet each other, and not only when they meet the same third nodes. Centring removes the direction that
    negative sampling gives to all vectors, which outweighs the rest in a rare item and not in a popular one.
    """

    name = "hine"
    title = "HINE"
    summary = (
        "Places items near those that random walks over users, items and labels meet together."
    )
    options = HineOptions

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        """Fewer walks from each node as the graph grows, so that time grows more slowly than the data."""
        return {
            "walks": int(np.clip(round(20 * (10_000 / (shape.users + shape.items)) ** 0.3), 5, 40))
        }

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        steps = (shape.users + shape.items + shape.labels) * cls.defaults(shape)["walks"] * LENGTH
        return (
            3
            + steps * (0.8e-6 if steps < 2e7 else 1.2e-6)
            + shape.rows * 1e-6
            + features.review_seconds(shape)
        )

    @classmethod
    def fit(cls, data: Training, options: HineOptions, progress: Progress) -> Fit:
        from .graph import network
        from .skipgram import descend

        progress(0, "linking users, items and labels")
        rng, n = np.random.default_rng(options.seed), data.n_items
        graph = network(data, options.seed)
        odds = graph.odds(options.coefficients)
        starts = rng.permutation(np.repeat(np.flatnonzero(odds.any(axis=1)), options.walks))
        v = (rng.random((len(odds), DIMENSIONS), np.float32) - 0.5) / DIMENSIONS
        c = np.zeros_like(v)
        for first in range(0, len(starts), BATCH):
            done = first / len(starts)
            progress(done, "walking")
            walks = graph.walk(starts[first : first + BATCH], odds, options.length, rng)
            noise = rng.choice(walks.ravel(), (*walks.shape, NOISE_NODES))
            descend(
                v, c, walks, noise, options.window, options.negatives, options.rate * (1 - done)
            )
        v[:n] += c[:n]
        del c
        if not np.abs(v[:n]).max() < 1e3:
            raise WundtError("HINE diverged. Lower its option 'rate'.")
        trained = centred(unit(v[:n]), n)
        return Fit({"vectors": np.concatenate([trained, _untrained(trained, data)])})


def _untrained(trained: Array, data: Training) -> Array:
    """Vectors for the items without a training row: unit(Σ_f s_f / (n_f + 5)) over their labels, year and words.

    s_f is the sum of the n_f trained items with feature f, so a feature counts as far as its items agree. An item
    without features is taken to be like the rarest trained items.
    """
    n = len(trained)
    if n == len(data.items):
        return trained[:0]
    known = sparse.hstack(
        [data.labels, features.years(data.items), features.item_words(data)], format="csr"
    )
    known = features.shared(known, n)
    centres = (known[:n].T @ trained) / (known[:n].sum(axis=0)[:, None] + PRIOR_HOLDERS)
    vectors = known[n:] @ centres
    vectors[~vectors.any(axis=1)] = trained[data.popularity == data.popularity.min()].mean(axis=0)
    return unit(vectors)
