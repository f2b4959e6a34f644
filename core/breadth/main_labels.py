"""An item's main label owes nothing to the embedder or to behaviour, so it checks the regions."""

import re

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.dataset import Dataset
from ..ranking.partition import Partition

MOST_LABELS = 40
_YEAR = re.compile(r"\d{4}s?")


def subject_labels(dataset: Dataset) -> Array:
    """A mask of the labels that say what an item is: no years, and none inferred from behaviour."""
    facts = dataset.facts
    left_out = set(facts.behaviour_labels)
    is_subject = [not (name in left_out or _YEAR.fullmatch(name)) for name in facts.label_names]
    return np.array(is_subject, bool)


def main_labels(dataset: Dataset) -> Partition:
    """Each item's rarest among the 40 subject labels that are commonest on the trained items."""
    labels = dataset.labels
    on_trained = labels.indices[: labels.indptr[dataset.facts.n_trained]]
    counts = np.bincount(on_trained, minlength=labels.shape[1]) * subject_labels(dataset)
    commonest = np.argsort(-counts, kind="stable")[: min(MOST_LABELS, np.count_nonzero(counts))]

    places = np.full(labels.shape[1], -1, np.int32)
    places[commonest] = np.arange(len(commonest))
    parts = np.full(labels.shape[0], -1, np.int32)
    np.maximum.at(parts, arrays.owners(labels.indptr), places[labels.indices])
    return Partition(parts, tuple(dataset.facts.label_names[label] for label in commonest))
