"""Serendipitous personalised ranking (Lu et al., 2012)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat

from ..data.dataset import Shape, Training
from .base import Search
from .iterative import Arrays
from .pairwise import Pairwise, PairwiseOptions
from .unseen import Unseen


class SprOptions(PairwiseOptions, frozen=True):
    alpha: Annotated[float, Field(ge=0, le=2)] = 0.5
    reg: Annotated[NonNegativeFloat, Search(0, 0.05)] = 0.01


class Spr(Pairwise):
    """Minimises Σ_u mean over (own i, unseen j) of (popularity_j + 1)^α·softplus(score(u, j) − score(u, i)).

    Ranking a popular item too high costs more than ranking a rare one too high. Users are drawn evenly, which
    gives each the same weight, and an epoch's weights are scaled to a mean of 1.
    """

    name = "spr"
    title = "SPR"
    summary = "A serendipity baseline, trained to put a person's own items above popular ones."
    options = SprOptions
    trade_off = ("alpha", (0.0, 0.25, 1.0))

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 3 + shape.rows * cls.defaults(shape)["epochs"] * (
            6e-7 + min(shape.items, 500_000) * 3e-12
        )

    @classmethod
    def learn(cls, data: Training, options: SprOptions, start: Arrays | None) -> Iterator[Arrays]:
        from . import triples

        rng, rows = np.random.default_rng(options.seed), data.histories
        unseen, cost = Unseen(rows, data.n_items), (data.popularity + 1.0) ** options.alpha

        def epochs() -> Iterator[triples.Epoch]:
            while True:
                users = np.sort(rng.choice(np.flatnonzero(rows.lengths), len(rows.items)))
                own = rows.items[rng.integers(rows.indptr[users], rows.indptr[users + 1])]
                others = unseen.draw(users, rng)
                yield (
                    users,
                    own,
                    others,
                    (cost[others] / cost[others].mean()).astype(np.float32),
                    None,
                )

        return cls.states(
            data, triples.descend(data, epochs(), options, start, rng), cost, options.seed
        )
