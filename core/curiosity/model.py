"""The curiosity model of one dataset: curves for any histories, real or imagined, at any λ."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import Unavailable
from ..models import Progress, silent
from . import curve
from .curve import Curves
from .familiarity import Exposure, Familiarity, Reading
from .surprise import Surprise, measure_surprise

PUBLISHED_DECAY = 0.1
BLOCK_ROWS = 2**20


@dataclass(frozen=True)
class Appetite:
    """People's curves at one λ, and the (people, 20) histograms that they were fitted to."""

    curves: Curves
    histograms: Array


class Curiosity:
    """Holds what `study` measured: surprise, the default λ, and the population's means at each slider stop."""

    def __init__(self, dataset: Dataset, studied: Mapping[str, Array]) -> None:
        self.dataset = dataset
        self.surprise = Surprise(studied["surprise"], studied["pairs"])
        self.familiarity = _familiarity(dataset, self.surprise)
        self.default_decay = float(studied["default_decay"][0])
        self.decay_stops: list[float] = studied["decay_stops"].tolist()
        self._studied = studied
        self.population = lru_cache(64)(self._population)

    def require(self) -> None:
        if self.surprise.fault:
            raise Unavailable(self.surprise.fault)

    def stimulus(self, exposure: Exposure, decay: float) -> Array:
        return curve.stimulus(
            exposure.surprise, exposure.familiarity, decay, self.surprise.highest or 1
        )

    def appetite(self, history: Exposure, reading: Reading, decay: float) -> Appetite:
        """Fit the curves of the histories behind `familiarity.of_history`. NaN where curiosity is off."""
        x, own = self.stimulus(history, decay), np.diff(history.indptr)
        histograms = curve.histograms(history.indptr, x)
        if self.surprise.fault:
            unknown = np.full(len(own), np.nan)
            return Appetite(
                Curves(unknown, unknown, unknown, unknown, own, np.zeros_like(own)), histograms
            )
        means = curve.log_means(history.indptr, x)
        population = (
            self.population(reading, decay)
            if curve.borrowing(means, own).any()
            else np.zeros((2, 1))
        )
        return Appetite(curve.fit_curves(means, own, population), histograms)

    def population_curve(self, reading: Reading, decay: float) -> Curves:
        """The curve of someone with no history: all of it is borrowed."""
        return curve.fit_curves(np.zeros((2, 1)), np.zeros(1, int), self.population(reading, decay))

    def pair_names(self, item: int) -> list[str]:
        return [
            self.dataset.facts.label_names[label]
            for label in self.surprise.pairs[item]
            if label >= 0
        ]

    def _population(self, reading: Reading, decay: float) -> Array:
        if decay in self.decay_stops and reading in self._studied:
            return self._studied[reading][self.decay_stops.index(decay)]
        return _population_means(self.dataset, self.familiarity, reading, [decay])[0]


def study(dataset: Dataset, progress: Progress = silent) -> dict[str, Array]:
    """The passes over all users that `Curiosity` needs."""
    surprise = measure_surprise(dataset.labels, dataset.facts.n_catalogue)
    familiarity = _familiarity(dataset, surprise)
    progress(0.1, "measuring familiarity")
    met = np.concatenate(
        [
            block.familiarity[block.familiarity > 0]
            for block in _blocks(dataset, familiarity, "today")
        ]
    )
    default = 0.2 / float(np.median(met)) if len(met) else PUBLISHED_DECAY
    around = [float(f"{default * 2 ** (step / 3):.2g}") for step in range(-12, 13) if step]
    stops = sorted({0, PUBLISHED_DECAY, default, *around})
    studied = {
        "surprise": surprise.values,
        "pairs": surprise.pairs,
        "default_decay": np.array([default]),
        "decay_stops": np.array(stops),
    }
    readings: tuple[Reading, ...] = ("today",) if dataset.train.times is None else ("today", "then")
    for done, reading in enumerate(readings):
        progress(0.2 + 0.4 * done, "fitting the population's curve")
        studied[reading] = _population_means(dataset, familiarity, reading, stops)
    return studied


def _familiarity(dataset: Dataset, surprise: Surprise) -> Familiarity:
    lengths = dataset.train.lengths
    return Familiarity(dataset.labels, surprise, float(np.median(lengths[lengths > 0])))


def _blocks(dataset: Dataset, familiarity: Familiarity, reading: Reading) -> Iterator[Exposure]:
    train = dataset.train
    for users in np.array_split(np.arange(len(train)), 1 + len(train.items) // BLOCK_ROWS):
        yield familiarity.of_history(train.take(users), reading)


def _population_means(
    dataset: Dataset, familiarity: Familiarity, reading: Reading, decays: list[float]
) -> Array:
    """(λ, 2, 1): `log_means` averaged within each user first, then across users with a usable item."""
    totals, people = np.zeros((len(decays), 2, 1)), 0
    for block in _blocks(dataset, familiarity, reading):
        people += int(np.count_nonzero(np.diff(block.indptr)))
        for total, decay in zip(totals, decays, strict=True):
            x = curve.stimulus(
                block.surprise, block.familiarity, decay, familiarity.surprise.highest or 1
            )
            total += curve.log_means(block.indptr, x).sum(1, keepdims=True)
    return arrays.ratio(
        totals, np.array(people), otherwise=-1.0
    )  # −1, −1 are the means of a flat curve
