"""Serendipitous personalised ranking (Lu et al., 2012)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat

from ..data.dataset import Shape, Training
from .base import Search
from .negatives import NegativeSampler
from .pairwise import Pairwise, PairwiseOptions, Triples
from .state import Arrays


class SprOptions(PairwiseOptions, frozen=True):
    alpha: Annotated[float, Field(ge=0, le=2)] = 0.5
    reg: Annotated[NonNegativeFloat, Search(0, 0.05)] = 0.01


class Spr(Pairwise):
    """Minimises Σ_u mean of cost_j·softplus(score(u, j) − score(u, i)), over own i and unseen j.

    cost_j = (popularity_j + 1)^α, so ranking a popular item too high costs more than ranking a
    rare one too high. An epoch's costs are scaled to a mean of 1.
    """

    name = "spr"
    title = "SPR"
    summary = "A serendipity baseline, trained to put a person's own items above popular ones."
    options = SprOptions
    trade_off = ("alpha", (0.0, 0.25, 1.0))

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        per_row = 6e-7 + min(shape.items, 500_000) * 3e-12
        return 3 + shape.rows * cls.defaults(shape)["epochs"] * per_row

    @classmethod
    def learn(cls, data: Training, options: SprOptions, start: Arrays | None) -> Iterator[Arrays]:
        from . import bpr

        rng = np.random.default_rng(options.seed)
        histories = data.histories
        active = np.flatnonzero(histories.lengths)
        sampler = NegativeSampler(histories, data.n_items)
        cost = (data.popularity + 1.0) ** options.alpha

        def epochs() -> Iterator[Triples]:
            while True:
                # Users are drawn evenly, so each weighs the same however long their history is.
                users = np.sort(rng.choice(active, len(histories.items)))
                rows = rng.integers(histories.indptr[users], histories.indptr[users + 1])
                negatives = sampler.draw(users, rng)
                weights = cost[negatives] / cost[negatives].mean()
                yield Triples(users, histories.items[rows], negatives, weights.astype(np.float32))

        factors = bpr.descend(data, epochs(), options, start, rng)
        return cls.states(data, factors, cost, options.seed)
