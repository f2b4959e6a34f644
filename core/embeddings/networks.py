"""The PyTorch networks of the autoencoder and the multimodal embedder."""

from abc import abstractmethod

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from ..arrays import Array
from .vectors import DIMENSIONS

BRANCH_WIDTH = 256


class Network(nn.Module):
    """A network holds its whole input, so its methods take row numbers."""

    @abstractmethod
    def encode(self, rows: Array) -> Tensor:
        """The codes y, (rows, 128)."""

    @abstractmethod
    def loss(self, rows: Array) -> Tensor:
        """How badly these rows are reconstructed from their codes."""

    def penalty(self) -> Tensor | float:
        """Added to the loss in training, and not in validation."""
        return 0.0


class Denoiser(Network):
    """A denoising autoencoder for sparse x (rows, features) in [0, 1]:

        y = tanh(W·dropout(x) + b)
        L = Σ_f cross-entropy(x_f, σ(W′·y + b′)_f)

    b′ starts at the log-odds of the column means, so learning begins where guessing the mean ends.
    """

    def __init__(self, x: sparse.csr_array, means: Array, dropout: float) -> None:
        super().__init__()
        self.x = x
        self.dropout = nn.Dropout(dropout)
        # A weighted bag of embeddings is W·x for a sparse x.
        self.w = nn.EmbeddingBag(x.shape[1], DIMENSIONS, mode="sum", include_last_offset=True)
        self.b = nn.Parameter(torch.zeros(DIMENSIONS))
        self.decoder = nn.Linear(DIMENSIONS, x.shape[1])
        nn.init.xavier_uniform_(self.w.weight)
        self.decoder.bias.data = torch.logit(torch.tensor(means, dtype=torch.float32), eps=1e-4)

    def encode(self, rows: Array) -> Tensor:
        x = self.x[rows]
        columns = torch.from_numpy(x.indices.astype(np.int64))
        indptr = torch.from_numpy(x.indptr.astype(np.int64))
        values = self.dropout(torch.from_numpy(x.data))
        return torch.tanh(self.w(columns, indptr, values) + self.b)

    def loss(self, rows: Array) -> Tensor:
        logits = self.decoder(self.encode(rows))
        x = torch.from_numpy(self.x[rows].toarray())
        return functional.binary_cross_entropy_with_logits(logits, x, reduction="sum") / len(rows)


class Fusion(Network):
    """One branch and one linear decoder for each modality m, around a fused layer:

        h_m = tanh(W_m·x_m + b_m), or 0 if the item lacks m
        y = W·[h_1; …; h_M] + b
        L = mean over m of MSE(D_m·y, x_m) among the items that have m,  + l2·Σ‖weights‖²

    In training, dropout hides single inputs and also whole modalities, which must still be
    reconstructed. That draws an item with only a picture towards its like with only a sound.
    """

    def __init__(self, x: list[Array], present: Array, dropout: float, l2: float) -> None:
        """x[m] is (items, width of m), and the mask `present` is (items, modalities)."""
        super().__init__()
        self.x = [torch.from_numpy(x_m) for x_m in x]
        self.present = torch.from_numpy(present)
        self.dropout = nn.Dropout(dropout)
        self.l2 = l2
        widths = [x_m.shape[1] for x_m in x]
        self.branches = nn.ModuleList(nn.Linear(width, BRANCH_WIDTH) for width in widths)
        self.fused = nn.Linear(BRANCH_WIDTH * len(widths), DIMENSIONS)
        self.decoders = nn.ModuleList(nn.Linear(DIMENSIONS, width) for width in widths)

    def encode(self, rows: Array) -> Tensor:
        present = self.present[rows]
        shown = self.dropout(present.float()) > 0
        # An item that would lose all its modalities keeps them all.
        shown = torch.where(shown.any(dim=1, keepdim=True), shown, present)
        h = [
            torch.tanh(branch(self.dropout(x_m[rows])))
            for branch, x_m in zip(self.branches, self.x, strict=True)
        ]
        masked = torch.stack(h, dim=1) * shown[:, :, None]
        return self.fused(masked.flatten(1))

    def loss(self, rows: Array) -> Tensor:
        y = self.encode(rows)
        present = self.present[rows]
        errors = [
            (decoder(y) - x_m[rows]).square().mean(dim=1)
            for decoder, x_m in zip(self.decoders, self.x, strict=True)
        ]
        totals = (torch.stack(errors, dim=1) * present).sum(dim=0)
        counts = present.sum(dim=0).clamp(min=1)
        return (totals / counts).mean()

    def penalty(self) -> Tensor | float:
        weights = [parameter for parameter in self.parameters() if parameter.ndim == 2]  # No bias.
        return self.l2 * sum(weight.square().sum() for weight in weights)
