"""Training by epochs, with early stopping."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from ..arrays import Array
from ..data.dataset import Training
from ..errors import WundtError
from ..models import Fit, Options, Progress
from .base import Backbone
from .validation import Validation

Arrays = dict[str, Array]
SEARCH_SHARE = 0.7


class EpochOptions(Options, frozen=True):
    epochs: int = Field(100, ge=1, description="The most epochs on the validation split.")
    patience: int = Field(3, ge=1, description="Stop after this many checks without a gain.")
    check_every: int = Field(1, ge=1, description="Epochs between checks.")

    @property
    def first_check(self) -> int:
        """No state before this epoch may be chosen."""
        return 1


class Iterative(Backbone):
    """Learns without the validation slice until that stops improving, and then from every training row."""

    resumes: ClassVar[float | None] = None
    """Go on from the best state for this share of its epochs. None: start afresh and run all of them."""

    @classmethod
    @abstractmethod
    def learn(cls, data: Training, options: Any, start: Arrays | None) -> Iterator[Arrays]:
        """Yield the arrays after each epoch, without end. The next epoch may overwrite them."""

    @classmethod
    def search(
        cls, validation: Validation, options: EpochOptions, progress: Progress
    ) -> tuple[Fit, int]:
        """The best state on `validation` with the whole curve, and the epoch of that state."""
        curve: list[tuple[float, float]] = []
        best, best_epoch, best_value = {}, 0, -math.inf
        for epoch, state in enumerate(
            islice(cls.learn(validation.rest, options, None), options.epochs), 1
        ):
            progress(SEARCH_SHARE * epoch / options.epochs, f"epoch {epoch}")
            if (
                epoch % options.check_every or epoch < options.first_check
            ) and epoch < options.epochs:
                continue
            if not _finite(state):
                break
            curve.append((epoch, validation.judge(cls(state))))
            if (value := validation.sign * curve[-1][1]) > best_value:
                best, best_epoch, best_value = (
                    {name: array.copy() for name, array in state.items()},
                    epoch,
                    value,
                )
            elif epoch - best_epoch >= options.patience * options.check_every:
                break
        if not best:
            raise cls._diverged()
        return Fit(best, curve, validation.measure), best_epoch

    @classmethod
    def fit(cls, data: Training, options: EpochOptions, progress: Progress) -> Fit:
        validation = Validation.of(data, cls.predicts_ratings, options.seed)
        found, epochs = (
            cls.search(validation, options, progress)
            if len(validation)
            else (Fit({}), options.epochs)
        )
        start = None
        if cls.resumes and found.arrays:
            start, epochs = found.arrays, math.ceil(cls.resumes * epochs)
        states = cls.learn(data, options, start)
        for epoch in range(1, epochs + 1):
            state = next(states)
            progress(
                SEARCH_SHARE + (1 - SEARCH_SHARE) * epoch / epochs,
                f"epoch {epoch} of {epochs} on all rows",
            )
        if not _finite(state):
            raise cls._diverged()
        return Fit(state, found.curve, found.measure)

    @classmethod
    def _diverged(cls) -> WundtError:
        return WundtError(f"{cls.title} diverged. Lower its option 'rate'.")


def _finite(state: Arrays) -> bool:
    return all(np.isfinite(array).all() for array in state.values())
