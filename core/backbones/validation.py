"""The slice of the training rows on which training stops and options are tuned."""

from dataclasses import dataclass, replace

import numpy as np

from .. import arrays
from ..data.dataset import Training
from ..data.histories import Histories
from ..scores.select import best_unseen
from ..scores.table import BLOCK_CELLS
from .base import Backbone, RatingBackbone
from .ratings import ratings_of

SHARE = 0.1
DEPTH = 100
RANKED_USERS = 1_000
RATED_USERS = 10_000


@dataclass(frozen=True)
class Validation:
    """`rest` is the training data less `hidden`, which has a row for every user, mostly empty on large data."""

    rest: Training
    hidden: Histories
    of_ratings: bool

    @classmethod
    def of(cls, data: Training, of_ratings: bool, seed: int) -> "Validation":
        """Hide the last tenth (without times, a random tenth) of a sample of the histories of five rows or more."""
        rows, rng = data.histories, np.random.default_rng(seed)
        chosen = rng.permutation(np.flatnonzero(rows.lengths >= 5))[
            : RATED_USERS if of_ratings else RANKED_USERS
        ]
        kept = rows.lengths.copy()
        kept[chosen] -= np.maximum(1, (SHARE * kept[chosen]).astype(np.int64))
        hidden = arrays.places(rows.indptr) >= kept[rows.owners]
        if rows.times is None:
            hidden[np.argsort(rows.owners + rng.random(len(hidden)))] = hidden.copy()
        return cls(
            replace(data, histories=rows.where(~hidden), reviews=None),
            rows.where(hidden),
            of_ratings,
        )

    def __len__(self) -> int:
        return len(self.hidden.items)

    @property
    def measure(self) -> str:
        return "RMSE" if self.of_ratings else f"NDCG@{DEPTH}"

    @property
    def sign(self) -> int:
        """1 where a higher value is better, else −1."""
        return -1 if self.of_ratings else 1

    def judge(self, model: Backbone) -> float:
        """The `measure` of a model that was trained on `rest`."""
        return self._rmse(model) if isinstance(model, RatingBackbone) else self._ndcg(model)

    def _rmse(self, model: RatingBackbone) -> float:
        known, truth = ratings_of(self.rest.histories), ratings_of(self.hidden)
        guess = model.predict(self.hidden.owners, self.hidden.items).clip(known.min(), known.max())
        return float(np.sqrt(np.mean((guess - truth) ** 2)))

    def _ndcg(self, model: Backbone) -> float:
        n_items, popularity = self.rest.n_items, self.rest.popularity
        users = np.flatnonzero(self.hidden.lengths)
        discount = 1 / np.log2(np.arange(DEPTH) + 2)
        total = 0.0
        for block in np.array_split(
            users, min(len(users), 1 + len(users) * n_items // BLOCK_CELLS)
        ):
            seen, hidden = self.rest.histories.take(block), self.hidden.take(block)
            scores = np.ascontiguousarray(model.score(block, seen), np.float32)
            wanted = np.full(len(block), DEPTH)
            lengths, items = best_unseen(
                scores, popularity > 0, popularity, seen.indptr, seen.items, wanted
            )
            lists = arrays.offsets(lengths)
            hits = np.isin(
                arrays.owners(lists) * n_items + items,
                hidden.owners * n_items + hidden.items,
                kind="table",
            )
            ideal = np.cumsum(discount)[np.minimum(hidden.lengths, DEPTH) - 1]
            total += (arrays.row_sums(lists, hits * discount[arrays.places(lists)]) / ideal).sum()
        return float(total / len(users))
