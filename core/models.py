"""What backbones and embedders share: how they are described, configured and trained."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from pydantic import BaseModel

from .arrays import Array
from .data.dataset import Shape, Training

Progress = Callable[[float, str], None]
"""Told the share of the work that is done, and a few words on the current step."""


def silent(share: float, step: str) -> None:
    """A `Progress` that reports to nobody."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Reports a task as the stretch from `start` to `end` of a larger one."""
    return lambda share, step: progress(start + (end - start) * share, step)


class Options(BaseModel, frozen=True, extra="forbid"):
    """A model's hyperparameters. Each model subclasses this."""

    seed: int = 0


@dataclass(frozen=True)
class Fit:
    """The result of training."""

    arrays: dict[str, Array]
    """All that the model has learnt. Plain arrays are stored without pickle, and memory-mapped."""
    curve: list[tuple[float, float]] = field(default_factory=list)
    """(epoch, value of `measure`) on the validation slice."""
    measure: str = ""
    notes: tuple[str, ...] = ()
    """Sentences for the analyst on what was left out."""


class Model(ABC):
    """Importing a model's module is cheap: torch and the like load inside `fit`."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    options: ClassVar[type[Options]] = Options
    downloads: ClassVar[str] = ""
    """What it fetches by default. Such a model is built only when it is asked for by name."""

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        """Why this model cannot apply to such data, as a sentence, or None when it can."""
        return None

    @classmethod
    @abstractmethod
    def seconds(cls, shape: Shape) -> float:
        """A rough estimate of the training time on two cores."""

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        """Options whose default depends on the size of the data."""
        return {}

    @classmethod
    @abstractmethod
    def fit(cls, data: Training, options: Any, progress: Progress) -> Fit:
        """Train with an instance of `cls.options`. Equal data and options give equal arrays."""

    @classmethod
    def learns_from(cls, data: Training) -> Training:
        """The rows that this model can use."""
        return data

    @classmethod
    def train(
        cls, data: Training, chosen: Mapping[str, Any] | None = None, progress: Progress = silent
    ) -> Fit:
        """Train with the defaults for this data, overridden by `chosen`."""
        values = {**cls.defaults(data.shape), **(chosen or {})}
        return cls.fit(cls.learns_from(data), cls.options(**values), progress)
