"""Heterogeneous information network embedding (Li & Tuzhilin, section 4.1.1)."""

from typing import Any

import numpy as np
from pydantic import Field
from scipy import sparse

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..errors import WundtError
from ..models import Fit, Model, Options, Progress
from ..threads import in_advance
from . import features
from .vectors import DIMENSIONS, centred, unit

WALK_LENGTH = 40
WALKS_PER_BATCH = 500
NOISE_NODES = 5
"""Negative samples drawn for each place in a walk."""
SHRINKAGE = 5
"""Pulls the mean vector of a rare feature towards 0."""
MAX_COORDINATE = 1e3
"""Beyond this, training has diverged."""


class HineOptions(Options, frozen=True, allow_inf_nan=False):
    """c_xy is the transition coefficient between two types of node: user, item or entity."""

    c_ui: float = Field(1.0, gt=0)
    c_ii: float = Field(1.0, ge=0)
    c_ei: float = Field(1.0, ge=0)
    c_uu: float = Field(1.0, ge=0)
    c_ue: float = Field(1.0, ge=0)
    c_ee: float = Field(1.0, ge=0)
    walks: int = Field(10, ge=1, description="Walks from each node.")
    length: int = Field(WALK_LENGTH, ge=2, description="Nodes in a walk.")
    window: int = Field(5, ge=1, description="How many steps away a node still counts as context.")
    negatives: float = Field(
        2.0, gt=0, description="The weight of negative samples for each context node."
    )
    rate: float = Field(
        0.025, gt=0, description="The learning rate at the start. It falls linearly to 0."
    )

    @property
    def coefficients(self) -> Array:
        """C (3, 3), in the order item, user, entity."""
        return np.array(
            [
                [self.c_ii, self.c_ui, self.c_ei],
                [self.c_ui, self.c_uu, self.c_ue],
                [self.c_ei, self.c_ue, self.c_ee],
            ]
        )


class Hine(Model):
    """Skip-gram on typed random walks, which learns input vectors v and context vectors c.

        an item's vector = unit(unit(v + c) − the mean of that over the trained items)

    Three choices keep popularity out of the distances:

    - Negatives are drawn from the walks themselves, so v·c estimates PMI − ln k, with no term in
      either node's frequency.
    - Adding c makes two items close when they meet each other, and not only when they meet the
      same third nodes.
    - Centring removes the direction that negative sampling gives to all vectors, which outweighs
      the rest in a rare item and not in a popular one.
    """

    name = "hine"
    title = "HINE"
    summary = (
        "Places items near those that random walks over users, items and labels meet together."
    )
    options = HineOptions

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        """Fewer walks from each node as the graph grows, so that time grows slower than data."""
        n_nodes = shape.users + shape.items
        walks = round(20 * (10_000 / n_nodes) ** 0.3)
        return {"walks": int(np.clip(walks, 5, 40))}

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        n_nodes = shape.users + shape.items + shape.labels
        steps = n_nodes * cls.defaults(shape)["walks"] * WALK_LENGTH
        # A step is slower once the vectors outgrow the processor's cache.
        per_step = 0.8e-6 if steps < 2e7 else 1.2e-6
        return 3 + steps * per_step + shape.rows * 1e-6 + features.review_seconds(shape)

    @classmethod
    def fit(cls, data: Training, options: HineOptions, progress: Progress) -> Fit:
        from .graph import build_graph
        from .skipgram import descend

        progress(0, "linking users, items and labels")
        rng = np.random.default_rng(options.seed)
        graph = build_graph(data, options.seed)
        odds = graph.odds(options.coefficients)
        connected = np.flatnonzero(odds.any(axis=1))
        starts = rng.permutation(np.repeat(connected, options.walks))

        # As word2vec starts: v small and random, c zero.
        v = (rng.random((len(odds), DIMENSIONS), np.float32) - 0.5) / DIMENSIONS
        c = np.zeros_like(v)

        def draw_batch(first: int) -> tuple[int, Array, Array]:
            walks = graph.walk(starts[first : first + WALKS_PER_BATCH], odds, options.length, rng)
            noise = rng.choice(walks.ravel(), (*walks.shape, NOISE_NODES))
            return first, walks, noise

        firsts = range(0, len(starts), WALKS_PER_BATCH)
        for first, walks, noise in in_advance(draw_batch, firsts, most_threads=1):
            done = first / len(starts)
            progress(done, "walking")
            rate = options.rate * (1 - done)
            descend(v, c, walks, noise, options.window, options.negatives, rate)

        # In place, and c is let go, because on a large graph these two fill the memory.
        sums = v[: data.n_items]
        sums += c[: data.n_items]
        del c
        if not np.abs(sums).max() < MAX_COORDINATE:  # Written so that NaN fails too.
            raise WundtError("HINE diverged. Lower its option 'rate'.")
        trained = centred(unit(sums), data.n_items)
        return Fit({"vectors": np.concatenate([trained, _untrained_vectors(trained, data)])})


def _untrained_vectors(trained: Array, data: Training) -> Array:
    """Vectors for the items without a training row, from their labels, year and words f:

        unit(Σ_f s_f / (n_f + SHRINKAGE))

    s_f is the sum of the n_f trained items with feature f, so a feature counts as far as its items
    agree. An item without features is taken to be like the rarest trained items.
    """
    n_trained = len(trained)
    if n_trained == len(data.items):
        return trained[:0]
    blocks = [data.labels, features.years(data.items), features.item_words(data)]
    item_features = features.shared_columns(sparse.hstack(blocks, format="csr"), n_trained)
    s = item_features[:n_trained].T @ trained
    n = item_features[:n_trained].sum(axis=0)
    vectors = item_features[n_trained:] @ (s / (n[:, None] + SHRINKAGE))

    featureless = ~vectors.any(axis=1)
    rarest = data.popularity == data.popularity.min()
    vectors[featureless] = trained[rarest].mean(axis=0)
    return unit(vectors)
