"""How both networks are trained: to reconstruct their own input, with early stopping."""

from collections.abc import Callable
from copy import deepcopy
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from ..arrays import Array
from ..data.dataset import Training
from ..errors import WundtError
from ..models import Fit, Options, Progress
from .vectors import centred

if TYPE_CHECKING:
    from .networks import Network

BATCH_SIZE = 128
EPOCH_ROWS = (2_000, 10_000)
MAX_VALIDATION_ROWS = 2_000
MIN_GAIN = 0.01
"""An epoch counts as progress when it lowers the validation loss by this share."""
ENCODED_AT_ONCE = 4_096
TRAINING_SHARE = 0.95
"""Of the progress bar. Encoding takes the rest."""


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
    """An epoch is one pass over the rows, repeated or cut short to fall within EPOCH_ROWS."""
    return int(np.clip(n_rows, *EPOCH_ROWS))


def train_and_encode(
    make_network: Callable[[], "Network"],
    rows: Array,
    data: Training,
    options: ReconstructionOptions,
    progress: Progress,
) -> Fit:
    """Train a network on these rows of its input, and encode every item. Row i is item i.

    The network is made here, so that its first weights follow the seed. It runs on one thread, so
    that the result does not depend on how many the process was given.
    """
    import torch
    from threadpoolctl import threadpool_limits

    torch.get_num_threads()  # Starts torch's pool, which would undo the limit if it started later.
    with threadpool_limits(1), torch.random.fork_rng(devices=[]):
        torch.manual_seed(options.seed)
        network = make_network()
        curve = _train(network, rows, options, progress)

        progress(TRAINING_SHARE, "encoding")
        n_items = len(data.items)
        blocks = np.array_split(np.arange(n_items), 1 + n_items // ENCODED_AT_ONCE)
        with torch.no_grad():
            codes = np.concatenate([network.encode(block).numpy() for block in blocks])
    return Fit({"vectors": centred(codes, data.n_items)}, curve, "Reconstruction loss")


def _train(
    network: "Network", rows: Array, options: ReconstructionOptions, progress: Progress
) -> list[tuple[float, float]]:
    """Train on nine tenths of the rows, and end in the state that best reconstructs the rest.

    Returns (epoch, validation loss) for each epoch.
    """
    import torch

    rng = np.random.default_rng(options.seed)
    n_validation = min(len(rows) // 10, MAX_VALIDATION_ROWS)
    validation_rows, training_rows = np.split(rng.permutation(rows), [n_validation])
    if not n_validation:  # There are too few rows to spare any.
        validation_rows = training_rows

    optimiser = torch.optim.Adam(network.parameters(), options.rate, fused=True)
    curve: list[tuple[float, float]] = []
    best_state = {}
    best_loss = np.inf
    stalled_epochs = 0
    for epoch in range(1, options.epochs + 1):
        progress(TRAINING_SHARE * (epoch - 1) / options.epochs, f"epoch {epoch}")
        network.train()
        order = np.resize(rng.permutation(training_rows), epoch_rows(len(training_rows)))
        for batch in np.array_split(order, len(order) // BATCH_SIZE):
            optimiser.zero_grad()
            objective = network.loss(batch) + network.penalty()
            objective.backward()
            optimiser.step()

        network.eval()
        with torch.no_grad():
            loss = float(network.loss(validation_rows))
        if not np.isfinite(loss):
            raise WundtError("Training diverged. Lower the option 'rate'.")
        curve.append((epoch, loss))

        if loss < (1 - MIN_GAIN) * best_loss:
            stalled_epochs = 0
        else:
            stalled_epochs += 1
        if loss < best_loss:
            best_state = deepcopy(network.state_dict())
            best_loss = loss
        if stalled_epochs == options.patience:
            break
    network.load_state_dict(best_state)
    return curve
