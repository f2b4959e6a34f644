"""What the curiosity model learns from all users: surprise, the default λ, and the mean curve."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from .. import arrays
from ..arrays import Array
from ..caching import memoized
from ..data.dataset import Dataset
from ..data.labels import usable_labels
from ..models import Progress, silent
from . import curve
from .familiarity import Familiarity, FamiliarityMode, SurpriseAndFamiliarity
from .model import Curiosity
from .surprise import Surprise, measure_surprise

PUBLISHED_DECAY = 0.1
TYPICAL_FADING = 0.2
"""λ·F for a history item of median familiarity, at the default λ."""
FLAT_CURVE_MEANS = -1.0
"""Mean ln x and mean ln(1 − x) of a uniform x."""
BLOCK_ROWS = 2**20


class Population:
    """The arrays of `study`, read back."""

    def __init__(self, dataset: Dataset, studied: Mapping[str, Array]) -> None:
        self.default_decay = float(studied["default_decay"][0])
        self.decay_stops: tuple[float, ...] = tuple(studied["decay_stops"].tolist())
        self._dataset = dataset
        self._familiarity = _familiarity(dataset, Surprise(studied["surprise"], studied["pairs"]))
        self._means_at_stops = {mode: studied[mode] for mode in familiarity_modes(dataset)}

    def curiosity(self) -> Curiosity:
        return Curiosity(self._familiarity, self.log_means)

    @memoized(64)
    def log_means(self, mode: FamiliarityMode, decay: float) -> Array:
        """(2, 1). Stored for the slider's stops; any other λ takes a pass over all users."""
        if decay in self.decay_stops and mode in self._means_at_stops:
            return self._means_at_stops[mode][self.decay_stops.index(decay)]
        return _log_means(self._dataset, self._familiarity, mode, [decay])[0]


def familiarity_modes(dataset: Dataset) -> tuple[FamiliarityMode, ...]:
    """`then` needs timestamps."""
    return ("today",) if dataset.train.times is None else ("today", "then")


def study(dataset: Dataset, progress: Progress = silent) -> dict[str, Array]:
    """The passes over all users that `Population` needs."""
    n_catalogue = dataset.facts.n_catalogue
    usable = usable_labels(dataset.labels, n_catalogue)
    surprise = measure_surprise(dataset.labels, usable, n_catalogue)
    familiarity = _familiarity(dataset, surprise)

    progress(0.1, "measuring familiarity")
    default = _default_decay(dataset, familiarity)
    # Three stops to each doubling, from a sixteenth of the default to sixteen times it.
    around = [float(f"{default * 2 ** (step / 3):.2g}") for step in range(-12, 13) if step]
    stops = sorted({0, PUBLISHED_DECAY, default, *around})

    studied = {
        "surprise": surprise.values,
        "pairs": surprise.pairs,
        "default_decay": np.array([default]),
        "decay_stops": np.array(stops),
    }
    for done, mode in enumerate(familiarity_modes(dataset)):
        progress(0.2 + 0.4 * done, "fitting the population's curve")
        studied[mode] = _log_means(dataset, familiarity, mode, stops)
    return studied


def _familiarity(dataset: Dataset, surprise: Surprise) -> Familiarity:
    lengths = dataset.train.lengths
    return Familiarity(dataset.labels, surprise, float(np.median(lengths[lengths > 0])))


def _default_decay(dataset: Dataset, familiarity: Familiarity) -> float:
    blocks = _blocks(dataset, familiarity, "today")
    met = np.concatenate([block.familiarity[block.familiarity > 0] for block in blocks])
    if not len(met):
        return PUBLISHED_DECAY
    return TYPICAL_FADING / float(np.median(met))


def _blocks(
    dataset: Dataset, familiarity: Familiarity, mode: FamiliarityMode
) -> Iterator[SurpriseAndFamiliarity]:
    train = dataset.train
    for users in np.array_split(np.arange(len(train)), 1 + len(train.items) // BLOCK_ROWS):
        yield familiarity.of_history(train.take(users), mode)


def _log_means(
    dataset: Dataset, familiarity: Familiarity, mode: FamiliarityMode, decays: Sequence[float]
) -> Array:
    """(λ, 2, 1): `curve.log_means` within each user, averaged over users with a usable item."""
    highest = familiarity.surprise.highest or 1
    totals = np.zeros((len(decays), 2, 1))
    people = 0
    for block in _blocks(dataset, familiarity, mode):
        people += int(np.count_nonzero(np.diff(block.indptr)))
        for total, decay in zip(totals, decays, strict=True):
            x = curve.stimulus(block.surprise, block.familiarity, decay, highest)
            total += curve.log_means(block.indptr, x).sum(1, keepdims=True)
    return arrays.ratio(totals, np.array(people), otherwise=FLAT_CURVE_MEANS)
