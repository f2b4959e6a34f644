"""The slice of the training rows on which training stops and options are tuned."""

from dataclasses import dataclass, replace

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.dataset import Training
from ..data.histories import Histories
from ..data.visits import are_enough, last_visits
from ..scores.select import best_unseen
from ..scores.table import BLOCK_CELLS
from .base import Backbone, RatingBackbone
from .ratings import ratings_of

HIDDEN_SHARE = 0.1
SHORTEST_HISTORY = 5
NDCG_DEPTH = 100
# A user's NDCG needs a score for every item, and their RMSE only a few, so fewer users are ranked.
RANKED_USERS = 1_000
RATED_USERS = 10_000


@dataclass(frozen=True)
class Validation:
    """The training data, split in two."""

    rest: Training
    """What a model may learn from."""
    hidden: Histories
    """What it is evaluated on: a row for every user, most of them empty on large data."""
    of_ratings: bool

    @classmethod
    def of(cls, data: Training, of_ratings: bool, seed: int) -> "Validation":
        """Hide about the last tenth, in whole visits, of a sample of the histories.

        Without times, or where too few histories have two visits, hide a random tenth.
        """
        histories = data.histories
        rng = np.random.default_rng(seed)
        wanted = np.maximum(1, histories.share_of_each(HIDDEN_SHARE))
        wanted[histories.lengths < SHORTEST_HISTORY] = 0
        is_hidden = last_visits(histories, wanted)
        eligible = np.unique(histories.owners[is_hidden])
        if not are_enough(len(eligible), int(np.count_nonzero(wanted))):
            # Sorting by the user's number plus a random fraction shuffles within each history.
            shuffled = np.argsort(histories.owners + rng.random(len(is_hidden)))
            is_hidden[shuffled] = histories.last(wanted)
            eligible = np.flatnonzero(wanted)

        sample_size = RATED_USERS if of_ratings else RANKED_USERS
        is_hidden &= np.isin(histories.owners, rng.permutation(eligible)[:sample_size])

        rest = replace(data, histories=histories.where(~is_hidden), reviews=None)
        return cls(rest, histories.where(is_hidden), of_ratings)

    def __len__(self) -> int:
        return len(self.hidden.items)

    @property
    def measure(self) -> str:
        return "RMSE" if self.of_ratings else f"NDCG@{NDCG_DEPTH}"

    @property
    def sign(self) -> int:
        """1 where a higher value is better, else −1."""
        return -1 if self.of_ratings else 1

    def evaluate(self, model: Backbone) -> float:
        """The `measure` of a model that was trained on `rest`."""
        if isinstance(model, RatingBackbone):
            return self._rmse(model)
        return self._ndcg(model)

    def _rmse(self, model: RatingBackbone) -> float:
        known = ratings_of(self.rest.histories)
        predicted = model.predict(self.hidden.owners, self.hidden.items)
        errors = predicted.clip(known.min(), known.max()) - ratings_of(self.hidden)
        return float(np.sqrt(np.mean(errors**2)))

    def _ndcg(self, model: Backbone) -> float:
        users = np.flatnonzero(self.hidden.lengths)
        # In blocks, so that the matrix of scores stays small whatever the catalogue.
        n_blocks = min(len(users), 1 + len(users) * self.rest.n_items // BLOCK_CELLS)
        blocks = np.array_split(users, n_blocks)
        total = sum(self._ndcg_by_user(model, block).sum() for block in blocks)
        return float(total / len(users))

    def _ndcg_by_user(self, model: Backbone, users: Array) -> Array:
        seen = self.rest.histories.take(users)
        hidden = self.hidden.take(users)
        popularity = self.rest.popularity
        scores = np.ascontiguousarray(model.score(users, seen), np.float32)
        depths = np.full(len(users), NDCG_DEPTH)
        lengths, items = best_unseen(
            scores, popularity > 0, popularity, seen.indptr, seen.items, depths
        )
        indptr = arrays.offsets(lengths)

        # One number for each (user, item) pair, so that one look-up serves all users.
        listed_pairs = arrays.owners(indptr) * self.rest.n_items + items
        hidden_pairs = hidden.owners * self.rest.n_items + hidden.items
        hits = np.isin(listed_pairs, hidden_pairs, kind="table")

        discount = 1 / np.log2(np.arange(NDCG_DEPTH) + 2)
        dcg = arrays.row_sums(indptr, hits * discount[arrays.places(indptr)])
        ideal_dcg = np.cumsum(discount)[np.minimum(hidden.lengths, NDCG_DEPTH) - 1]
        return dcg / ideal_dcg
