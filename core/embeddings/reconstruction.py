"""What the autoencoder and the multimodal network share: learning to rebuild their own input, stopped early."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from ..arrays import Array
from ..errors import WundtError
from ..models import Fit, Options, Progress
from .base import centred

if TYPE_CHECKING:
    from .networks import Network

BATCH = 128
EPOCH_ROWS = (2_000, 10_000)
"""An epoch is one pass over the rows, repeated or cut short to fall within these bounds."""
MAX_VALIDATION = 2_000
MIN_GAIN = 0.01
ENCODED_AT_ONCE = 4_096


class ReconstructionOptions(Options, frozen=True):
    epochs: int = Field(40, ge=1, description="The most epochs.")
    patience: int = Field(
        3, ge=1, description="Stop after this many epochs that lower the loss by less than 1%."
    )
    rate: float = Field(0.003, gt=0, description="Adam's learning rate.")
    dropout: float = Field(
        0.2, ge=0, lt=1, description="The share of the input that is hidden in training."
    )


def epoch_rows(n_rows: int) -> int:
    return int(np.clip(n_rows, *EPOCH_ROWS))


def learn(
    build: Callable[[], "Network"],
    rows: Array,
    n_trained: int,
    n_items: int,
    options: ReconstructionOptions,
    progress: Progress,
) -> Fit:
    """Train on nine tenths of `rows`, keep the state that best rebuilds the rest, and encode the rows below n_items.

    One thread, so that the result does not depend on how many the process was given.
    """
    import torch
    from threadpoolctl import threadpool_limits

    rng = np.random.default_rng(options.seed)
    hidden, shown = np.split(rng.permutation(rows), [min(len(rows) // 10, MAX_VALIDATION)])
    hidden = hidden if len(hidden) else shown
    curve: list[tuple[float, float]] = []
    torch.get_num_threads()  # Starts torch's pool, which would otherwise undo the limit on first use.
    with threadpool_limits(1), torch.random.fork_rng(devices=[]):
        torch.manual_seed(options.seed)
        network = build()
        optimiser = torch.optim.Adam(network.parameters(), options.rate, fused=True)
        best, lowest, stalled = {}, np.inf, 0
        for epoch in range(1, options.epochs + 1):
            progress(0.95 * (epoch - 1) / options.epochs, f"epoch {epoch}")
            network.train()
            order = np.resize(rng.permutation(shown), epoch_rows(len(shown)))
            for batch in np.array_split(order, len(order) // BATCH):
                optimiser.zero_grad()
                (network.loss(batch) + network.penalty()).backward()
                optimiser.step()
            with torch.no_grad():
                loss = float(network.eval().loss(hidden))
            if not np.isfinite(loss):
                raise WundtError("Training diverged. Lower the option 'rate'.")
            curve.append((epoch, loss))
            stalled = 0 if loss < (1 - MIN_GAIN) * lowest else stalled + 1
            if loss < lowest:
                best, lowest = (
                    {name: value.clone() for name, value in network.state_dict().items()},
                    loss,
                )
            if stalled == options.patience:
                break
        network.load_state_dict(best)
        progress(0.95, "encoding")
        blocks = np.array_split(np.arange(n_items), 1 + n_items // ENCODED_AT_ONCE)
        with torch.no_grad():
            codes = np.concatenate([network.encode(block).numpy() for block in blocks])
    return Fit({"vectors": centred(codes, n_trained)}, curve, "Reconstruction loss")
