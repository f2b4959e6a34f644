"""Adagrad on (user, own item, unseen item) triples. Imports torch.

Users and items share one table. A step reads and writes only the rows in its batch, with the gradient written
out, so its cost does not grow with the catalogue.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from ..arrays import Array
from ..data.dataset import Training
from . import neural
from .iterative import Arrays
from .pairwise import PairwiseOptions

Epoch = tuple[Array, Array, Array, Array, tuple[float, float] | None]
"""Users, own items, unseen items, the weight of each triple, and the adversary's (ε, λ), if there is one."""


def gradient(w: Tensor, triples: Tensor, weights: Tensor) -> Tensor:
    """∇ Σ weight·softplus(w_u·(w_j − w_i)), for the rows u, i and j of `triples` (3, batch)."""
    u, i, j = triples
    p, gap = w.index_select(0, u), w.index_select(0, j).sub_(w.index_select(0, i))
    slope = (weights * torch.linalg.vecdot(p, gap).sigmoid_())[:, None]
    p *= slope
    return (
        torch.zeros_like(w)
        .index_add_(0, u, gap.mul_(slope))
        .index_add_(0, j, p)
        .index_add_(0, i, p.neg_())
    )


def perturbation(g: Tensor, epsilon: float) -> Tensor:
    """Δ: each row of the gradient, scaled to length ε."""
    return g * (epsilon / g.norm(dim=1, keepdim=True).clamp_min_(1e-20))


def descend(
    data: Training,
    epochs: Iterator[Epoch],
    options: PairwiseOptions,
    start: Arrays | None,
    rng: np.random.Generator,
) -> Iterator[Array]:
    """Yields the table (users + items, factors) after each epoch. Adagrad keeps one sum of squares per row."""
    n_users = len(data.histories)
    table = neural.tensor(
        np.concatenate([start["p"], start["q"]])
        if start
        else neural.normal(rng, 0.01, n_users + data.n_items, options.factors)
    )
    squares = torch.full((len(table),), 0.1, device=table.device)
    place = np.zeros(len(table), np.int64)
    for users, own, unseen, weights, adversary in epochs:
        triples = np.stack([users, n_users + own, n_users + unseen], axis=1)
        for batch in neural.batches(np.arange(len(users)), options.batch, rng):
            named = triples[batch].T
            ordered = np.sort(named, axis=None)
            firsts = np.flatnonzero(np.diff(ordered, prepend=-1))
            place[ordered[firsts]] = np.arange(len(firsts))
            rows, local = (
                neural.tensor(ordered[firsts]),
                neural.tensor(np.ascontiguousarray(place[named])),
            )
            penalty = neural.tensor(
                np.diff(firsts, append=len(ordered)).astype(np.float32) * options.reg
            )
            w, weight = table.index_select(0, rows), neural.tensor(weights[batch])
            g = gradient(w, local, weight)
            if adversary:
                g.add_(
                    gradient(perturbation(g, adversary[0]).add_(w), local, weight),
                    alpha=adversary[1],
                )
            g.addcmul_(w, penalty[:, None])
            sums = squares[rows] + g.norm(dim=1).square_() / options.factors
            squares[rows] = sums
            table.index_copy_(0, rows, w.addcmul_(g, sums.rsqrt()[:, None], value=-options.rate))
        yield table.cpu().numpy()
