"""Training by epochs, with early stopping."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from ..data.dataset import Training
from ..errors import WundtError
from ..models import Fit, Options, Progress
from .base import Backbone, Search
from .state import Arrays
from .validation import Validation

EARLY_STOPPING_SHARE = 0.7
"""The part of the progress bar that goes to finding the best epoch."""

Dropout = Annotated[float, Field(ge=0, lt=1), Search(0, 0.7)]


class EpochOptions(Options, frozen=True):
    epochs: int = Field(100, ge=1, description="The most epochs on the validation split.")
    patience: int = Field(3, ge=1, description="Stop after this many checks without a gain.")
    check_every: int = Field(1, ge=1, description="Epochs between checks.")

    @property
    def first_check(self) -> int:
        """No state before this epoch may be chosen."""
        return 1

    def checks(self, epoch: int) -> bool:
        """Whether to validate after this epoch. The last always is, so that there is a result."""
        if epoch == self.epochs:
            return True
        return epoch >= self.first_check and epoch % self.check_every == 0


class Iterative(Backbone):
    """Learns without the validation slice while that improves, and then from every training row."""

    resume_share: ClassVar[float | None] = None
    """On all rows, go on from the best state for this share of its epochs. None: start afresh."""

    @classmethod
    @abstractmethod
    def learn(cls, data: Training, options: Any, start: Arrays | None) -> Iterator[Arrays]:
        """Yield the arrays after each epoch, without end. The next epoch may overwrite them."""

    @classmethod
    def stop_early(
        cls, validation: Validation, options: EpochOptions, progress: Progress
    ) -> tuple[Fit, int]:
        """The best state on `validation` with the whole curve, and the epoch of that state."""
        curve: list[tuple[float, float]] = []
        best_state: Arrays = {}
        best_epoch = 0
        best_quality = -math.inf

        states = islice(cls.learn(validation.rest, options, None), options.epochs)
        for epoch, state in enumerate(states, start=1):
            progress(EARLY_STOPPING_SHARE * epoch / options.epochs, f"epoch {epoch}")
            if not options.checks(epoch):
                continue
            if not _finite(state):
                break
            value = validation.evaluate(cls(state))
            curve.append((epoch, value))
            quality = validation.sign * value
            if quality > best_quality:
                # The next epoch overwrites the arrays in place.
                best_state = {name: array.copy() for name, array in state.items()}
                best_epoch = epoch
                best_quality = quality
            elif epoch - best_epoch >= options.patience * options.check_every:
                break

        if not best_state:
            raise cls._diverged()
        return Fit(best_state, curve, validation.measure), best_epoch

    @classmethod
    def fit(cls, data: Training, options: EpochOptions, progress: Progress) -> Fit:
        validation = Validation.of(data, cls.predicts_ratings, options.seed)
        if not len(validation):
            # Every history is too short to spare a row, so nothing can say when to stop.
            return Fit(cls._learn_from_all(data, options, None, options.epochs, progress))

        best, epochs = cls.stop_early(validation, options, progress)
        start = None
        if cls.resume_share:
            start = best.arrays
            epochs = math.ceil(cls.resume_share * epochs)
        state = cls._learn_from_all(data, options, start, epochs, progress)
        return Fit(state, best.curve, best.measure)

    @classmethod
    def _learn_from_all(
        cls,
        data: Training,
        options: EpochOptions,
        start: Arrays | None,
        epochs: int,
        progress: Progress,
    ) -> Arrays:
        states = cls.learn(data, options, start)
        for epoch in range(1, epochs + 1):
            state = next(states)
            done = EARLY_STOPPING_SHARE + (1 - EARLY_STOPPING_SHARE) * epoch / epochs
            progress(done, f"epoch {epoch} of {epochs} on all rows")
        if not _finite(state):
            raise cls._diverged()
        return state

    @classmethod
    def _diverged(cls) -> WundtError:
        return WundtError(f"{cls.title} diverged. Lower its option 'rate'.")


class TorchBackbone(Iterative):
    """One that trains in torch, on a GPU if it can."""

    @classmethod
    def fit(cls, data: Training, options: EpochOptions, progress: Progress) -> Fit:
        from .device import DEVICE_NOTES  # Here, because it imports torch.

        return replace(super().fit(data, options, progress), notes=DEVICE_NOTES)


def _finite(state: Arrays) -> bool:
    return all(np.isfinite(array).all() for array in state.values())
