"""The PyTorch networks of the autoencoder and the multimodal embedder. Each holds its input, and takes row numbers."""

from abc import abstractmethod

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from ..arrays import Array
from .base import DIMENSIONS

BRANCH_WIDTH = 256


class Network(nn.Module):
    @abstractmethod
    def encode(self, rows: Array) -> Tensor:
        """(rows, 128)."""

    @abstractmethod
    def loss(self, rows: Array) -> Tensor:
        """How badly these rows are rebuilt from their codes."""

    def penalty(self) -> Tensor | float:
        return 0.0


class Denoiser(Network):
    """y = tanh(W·dropout(x) + b), and L = Σ_f cross-entropy(x_f, σ(W′y + b′)_f), for x (rows, features) in [0, 1].

    b′ starts at the log-odds of the given column means, so that learning begins where guessing the mean ends.
    """

    def __init__(self, x: sparse.csr_array, means: Array, dropout: float) -> None:
        super().__init__()
        self.x = x
        self.dropout = nn.Dropout(dropout)
        self.w = nn.EmbeddingBag(x.shape[1], DIMENSIONS, mode="sum", include_last_offset=True)
        self.b = nn.Parameter(torch.zeros(DIMENSIONS))
        self.decoder = nn.Linear(DIMENSIONS, x.shape[1])
        nn.init.xavier_uniform_(self.w.weight)
        self.decoder.bias.data = torch.logit(torch.tensor(means, dtype=torch.float32), 1e-4)

    def encode(self, rows: Array) -> Tensor:
        x = self.x[rows]
        columns, indptr = (
            torch.from_numpy(part.astype(np.int64)) for part in (x.indices, x.indptr)
        )
        return torch.tanh(self.w(columns, indptr, self.dropout(torch.from_numpy(x.data))) + self.b)

    def loss(self, rows: Array) -> Tensor:
        logits, x = self.decoder(self.encode(rows)), torch.from_numpy(self.x[rows].toarray())
        return functional.binary_cross_entropy_with_logits(logits, x, reduction="sum") / len(rows)


class Fusion(Network):
    """h_m = tanh(W_m·x_m + b_m) for each modality m that the item has, else 0, and y = W·[h_1; …; h_M] + b.

    L = mean over m of the mean squared error of a linear decoder D_m·y against x_m, over the items that have m, plus
    l2·Σ‖weights‖². In training, dropout hides single inputs and also whole modalities, which must still be rebuilt:
    that is what draws an item with only a picture towards its like with only a sound.
    """

    def __init__(self, modalities: list[tuple[Array, Array]], dropout: float, l2: float) -> None:
        super().__init__()
        self.x = [torch.from_numpy(values) for values, _ in modalities]
        self.present = torch.from_numpy(np.column_stack([present for _, present in modalities]))
        self.dropout, self.l2 = nn.Dropout(dropout), l2
        self.branches = nn.ModuleList(nn.Linear(x.shape[1], BRANCH_WIDTH) for x in self.x)
        self.fused = nn.Linear(BRANCH_WIDTH * len(self.x), DIMENSIONS)
        self.decoders = nn.ModuleList(nn.Linear(DIMENSIONS, x.shape[1]) for x in self.x)

    def encode(self, rows: Array) -> Tensor:
        present = self.present[rows]
        shown = self.dropout(present.float()) > 0
        shown = torch.where(shown.any(dim=1, keepdim=True), shown, present)
        h = [
            torch.tanh(branch(self.dropout(x[rows])))
            for branch, x in zip(self.branches, self.x, strict=True)
        ]
        return self.fused((torch.stack(h, dim=1) * shown[:, :, None]).flatten(1))

    def loss(self, rows: Array) -> Tensor:
        y, present = self.encode(rows), self.present[rows]
        errors = [
            (decoder(y) - x[rows]).square().mean(dim=1)
            for decoder, x in zip(self.decoders, self.x, strict=True)
        ]
        return (
            (torch.stack(errors, dim=1) * present).sum(dim=0) / present.sum(dim=0).clamp(min=1)
        ).mean()

    def penalty(self) -> Tensor | float:
        return self.l2 * sum(
            weight.square().sum() for weight in self.parameters() if weight.ndim == 2
        )
