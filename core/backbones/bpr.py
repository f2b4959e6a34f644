"""Adagrad on the loss of Bayesian personalised ranking, for APR and SPR. Imports torch.

Users and items share one table. A step reads and writes only the rows in its batch, with the
gradient written out, so its cost does not grow with the catalogue.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from ..arrays import Array
from ..data.dataset import Training
from . import neural
from .pairwise import PairwiseOptions, PairwiseState, Triples
from .state import Arrays


def gradient(w: Tensor, triples: Tensor, weights: Tensor) -> Tensor:
    """∇ Σ weight·softplus(w_u·(w_j − w_i)), for the rows u, i and j of `triples` (3, batch)."""
    u, i, j = triples
    p = w.index_select(0, u)
    gap = w.index_select(0, j).sub_(w.index_select(0, i))
    slope = (weights * torch.linalg.vecdot(p, gap).sigmoid_())[:, None]
    # In place, since this is the inner loop of training.
    g = torch.zeros_like(w)
    g.index_add_(0, u, gap.mul_(slope))  # slope·(w_j − w_i)
    g.index_add_(0, j, p.mul_(slope))  # slope·w_u
    g.index_add_(0, i, p.neg_())  # −slope·w_u
    return g


def perturbation(g: Tensor, epsilon: float) -> Tensor:
    """Δ: each row of the gradient, scaled to length ε."""
    return g * (epsilon / g.norm(dim=1, keepdim=True).clamp_min_(1e-20))


def descend(
    data: Training,
    epochs: Iterator[Triples],
    options: PairwiseOptions,
    start: Arrays | None,
    rng: np.random.Generator,
) -> Iterator[tuple[Array, Array]]:
    """Yields (p, q) after each epoch."""
    n_users = len(data.histories)
    if start:
        state = PairwiseState.from_arrays(start)
        table = neural.tensor(np.concatenate([state.p, state.q]))
    else:
        table = neural.tensor(neural.normal(rng, 0.01, n_users + data.n_items, options.factors))
    # Adagrad's sum of squared gradients: one for each row, not for each weight.
    squares = torch.full((len(table),), 0.1, device=table.device)
    place_in_batch = np.zeros(len(table), np.int64)

    for epoch in epochs:
        table_rows = np.column_stack(
            [epoch.users, n_users + epoch.positives, n_users + epoch.negatives]
        )
        for batch in neural.batches(np.arange(len(table_rows)), options.batch, rng):
            # Copy out the rows that the batch touches, and renumber its triples to match.
            batch_rows = table_rows[batch].T
            touched, counts = np.unique(batch_rows, return_counts=True)
            place_in_batch[touched] = np.arange(len(touched))
            triples = neural.tensor(np.ascontiguousarray(place_in_batch[batch_rows]))
            rows = neural.tensor(touched)
            w = table.index_select(0, rows)

            weights = neural.tensor(epoch.weights[batch])
            g = gradient(w, triples, weights)
            if epoch.adversary:
                perturbed = perturbation(g, epoch.epsilon).add_(w)
                g.add_(gradient(perturbed, triples, weights), alpha=epoch.adversary)
            # A row is penalised once for each triple that it is in.
            penalty = neural.tensor(counts.astype(np.float32) * options.reg)
            g.addcmul_(w, penalty[:, None])

            # w ← w − rate·g / √squares
            sums = squares[rows] + g.norm(dim=1).square_() / options.factors
            squares[rows] = sums
            w.addcmul_(g, sums.rsqrt()[:, None], value=-options.rate)
            table.index_copy_(0, rows, w)
        p, q = np.split(table.cpu().numpy(), [n_users])
        yield p, q
