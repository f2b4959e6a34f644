"""The curiosity model as it would be had the items been labelled a little differently."""

from dataclasses import replace

import numpy as np

from ..data.labels import usable_labels
from .model import Curiosity
from .surprise import measure_surprise

LEFT_OUT = 0.1


def resampled(curiosity: Curiosity, n_catalogue: int, seed: int) -> Curiosity:
    """With each label of each item left out at random. Short histories borrow as before."""
    labels = curiosity.familiarity.labels.copy()
    usable = usable_labels(labels, n_catalogue)  # Thinning must not let in a label that all have.
    labels.data[np.random.default_rng(seed).random(labels.nnz) < LEFT_OUT] = 0
    labels.eliminate_zeros()
    surprise = measure_surprise(labels, usable, n_catalogue)
    familiarity = replace(curiosity.familiarity, labels=labels, surprise=surprise)
    return replace(curiosity, familiarity=familiarity)
