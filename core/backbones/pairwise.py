"""What APR and SPR share: a dot product trained to put a user's own item above an unseen one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import expit

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from .base import Search
from .iterative import EpochOptions, TorchBackbone
from .state import Arrays, State

FOLD_IN_NEGATIVES = 256
FOLD_IN_STEPS = 20


class PairwiseOptions(EpochOptions, frozen=True):
    factors: Annotated[PositiveInt, Search(16, 128)] = 64
    rate: Annotated[PositiveFloat, Search(0.02, 0.5)] = 0.07
    reg: Annotated[NonNegativeFloat, Search(0, 0.05)] = 0
    batch: PositiveInt = 2_048


@dataclass(frozen=True)
class PairwiseState(State):
    p: Array  # (users, factors)
    q: Array  # (items, factors)
    # For folding in: a fixed sample of items to rank a history above, and the mean of ‖p_u‖.
    negatives: Array
    user_norm: np.float32


@dataclass(frozen=True)
class Triples:
    """One epoch's examples: each user should score the positive item above the negative one."""

    users: Array
    positives: Array
    negatives: Array
    weights: Array
    # APR's adversary: the length ε of its perturbation, and the weight of the perturbed loss.
    epsilon: float = 0.0
    adversary: float = 0.0


class Pairwise(TorchBackbone):
    """score(u, i) = p_u·q_i."""

    folds_in = True
    resume_share = 0.25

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
        data: Training, factors: Iterator[tuple[Array, Array]], item_weights: Array, seed: int
    ) -> Iterator[Arrays]:
        """Add what `fold_in` needs to each epoch's (p, q). It draws negatives by `item_weights`."""
        rng = np.random.default_rng(seed)
        negatives = rng.choice(data.n_items, FOLD_IN_NEGATIVES, p=item_weights / item_weights.sum())
        has_history = data.histories.lengths > 0
        for p, q in factors:
            # These were never trained, and would keep their random start.
            p[~has_history] = 0
            user_norm = np.linalg.norm(p, axis=1)[has_history].mean()
            yield PairwiseState(p, q, negatives, user_norm).to_arrays()

    @cached_property
    def state(self) -> PairwiseState:
        return PairwiseState.from_arrays(self.arrays)

    def score(self, users: Array, histories: Histories) -> Array:
        return self.state.p[users] @ self.state.q.T

    def fold_in(self, histories: Histories) -> Array:
        """Minimise Σ softplus(p·q_j − p·q_i) over ‖p‖ ≤ user_norm, for own i and negative j.

        By Frank–Wolfe steps, which need no learning rate.
        """
        state = self.state
        q_j = state.q[state.negatives]
        people = np.zeros((len(histories), state.q.shape[1]), np.float32)
        for person in np.flatnonzero(histories.lengths).tolist():
            q_i = state.q[histories.row(person)]
            p = people[person]  # a view, updated in place
            for step in range(FOLD_IN_STEPS):
                slopes = expit(q_j @ p - (q_i @ p)[:, None])  # (own items, negatives)
                downhill = slopes.sum(axis=1) @ q_i - slopes.sum(axis=0) @ q_j
                target = state.user_norm * downhill / (np.linalg.norm(downhill) + 1e-20)
                p += 2 / (step + 2) * (target - p)
        return people @ state.q.T
