"""Where a journey might go."""

import math

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import Unavailable, WundtError

WELL_KNOWN = 30
"""A label's target is one of this many of its most popular items."""
CENTRE_SAMPLE = 2_000
"""A label's centre is the mean of at most this many of its items."""
CONSIDERED_LABELS = 5


def unfamiliar_labels(dataset: Dataset, user: int, among: int) -> list[str]:
    """The `among` most chosen labels. First come those that this user has met least.

    That is measured against how often anyone would meet them in a history of that length.
    """
    times_chosen = dataset.popularity @ dataset.labels
    labels = np.argsort(-times_chosen, kind="stable")[:among]
    labels = labels[times_chosen[labels] > 0]
    history = dataset.train.row(user)
    expected = times_chosen[labels] / len(dataset.train.items) * len(history)
    met = dataset.labels[history].sum(0)[labels]
    # Adding one to both puts a common label that was never met before a rare one.
    order = np.argsort((met + 1) / (expected + 1), kind="stable")
    return [dataset.facts.label_names[label] for label in labels[order]]


def label_target(dataset: Dataset, vectors: Array, user: int, label: str) -> int:
    """Of the label's most popular items that the user has not seen, the nearest to its centre."""
    if label not in dataset.facts.label_names:
        raise WundtError(f"There is no label called {label!r} in this dataset.")
    target = _typical_item(dataset, vectors, user, label)
    if target is None:
        raise WundtError(f"No item with the label {label!r} is left to recommend to this user.")
    return target


def suggestion(
    dataset: Dataset, vectors: Array, user: int, labels: list[str]
) -> tuple[str | None, int]:
    """A label and its target: of the first few `labels`, the one least like the history.

    If none of them has a target, it is no label and the item least like the history.
    """
    history = dataset.train.row(user)
    taste = vectors[history].sum(0)
    targets = {}
    for label in labels[:CONSIDERED_LABELS]:
        target = _typical_item(dataset, vectors, user, label)
        if target is not None:
            targets[label] = target
    if targets:
        farthest = min(targets, key=lambda label: float(vectors[targets[label]] @ taste))
        return farthest, targets[farthest]

    unseen = np.setdiff1d(np.flatnonzero(dataset.recommendable), history)
    if not len(unseen):
        raise Unavailable("This user has seen every item, so there is nowhere to lead them.")
    likeness = vectors @ taste
    return None, int(unseen[likeness[unseen].argmin()])


def _typical_item(dataset: Dataset, vectors: Array, user: int, label: str) -> int | None:
    column = dataset.facts.label_names.index(label)
    labelled = dataset.labels[:, [column]].nonzero()[0]
    unseen = np.setdiff1d(labelled[dataset.recommendable[labelled]], dataset.train.row(user))
    if not len(unseen):
        return None
    well_known = unseen[np.argsort(-dataset.popularity[unseen], kind="stable")[:WELL_KNOWN]]
    stride = math.ceil(len(labelled) / CENTRE_SAMPLE)
    centre = vectors[labelled[::stride]].mean(0)
    return int(well_known[(vectors[well_known] @ centre).argmax()])
