"""What APR and SPR share: a dot product trained to put a user's own item above an unseen one."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import expit

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from .base import Search
from .iterative import Arrays, EpochOptions, Iterative

RIVALS = 256
FOLD_IN_STEPS = 20


class PairwiseOptions(EpochOptions, frozen=True):
    factors: Annotated[PositiveInt, Search(16, 128)] = 64
    rate: Annotated[PositiveFloat, Search(0.02, 0.5)] = 0.07
    reg: Annotated[NonNegativeFloat, Search(0, 0.05)] = 0
    batch: PositiveInt = 2_048


class Pairwise(Iterative):
    """score(u, i) = p_u·q_i, with p (users, factors) and q (items, factors)."""

    folds_in = True
    resumes = 0.25

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        epochs = int(np.clip(8e7 / shape.rows, 10, 100))
        return {
            "epochs": epochs,
            "check_every": max(2, epochs // 25),
            "batch": int(np.clip(shape.rows // 8, 1, 2_048)),
        }

    @staticmethod
    def states(
        data: Training, tables: Iterator[Array], weights: Array, seed: int
    ) -> Iterator[Arrays]:
        """Name the two halves of each table, and add the items, drawn by `weights`, that `fold_in` trains against."""
        rivals = np.random.default_rng(seed).choice(data.n_items, RIVALS, p=weights / weights.sum())
        trained = data.histories.lengths > 0
        for table in tables:
            p, q = np.split(table, [len(trained)])
            p[~trained] = 0
            yield {
                "p": p,
                "q": q,
                "rivals": rivals,
                "length": np.linalg.norm(p, axis=1)[trained].mean(keepdims=True),
            }

    def score(self, users: Array, histories: Histories) -> Array:
        return self.arrays["p"][users] @ self.arrays["q"].T

    def fold_in(self, histories: Histories) -> Array:
        """Minimise the pairwise loss against the rivals over p, among vectors as long as a typical user's."""
        q, (length,) = self.arrays["q"], self.arrays["length"]
        rivals = q[self.arrays["rivals"]]
        people = np.zeros((len(histories), q.shape[1]), np.float32)
        for person in np.flatnonzero(histories.lengths).tolist():
            own, p = q[histories.row(person)], people[person]
            for step in range(FOLD_IN_STEPS):
                wrong = expit(rivals @ p - (own @ p)[:, None])
                pull = wrong.sum(axis=1) @ own - wrong.sum(axis=0) @ rivals
                p += 2 / (step + 2) * (length * pull / (np.linalg.norm(pull) + 1e-20) - p)
        return people @ q.T
