"""Where a journey might go."""

from contextlib import suppress

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import Unavailable, WundtError

WELL_KNOWN = 30


def unfamiliar_labels(dataset: Dataset, user: int, among: int) -> list[str]:
    """The `among` most chosen labels, from the one that this user has met least for how common it is."""
    chosen = dataset.popularity @ dataset.labels
    labels = np.argsort(-chosen, kind="stable")[: min(among, np.count_nonzero(chosen))]
    history = dataset.train.row(user)
    expected = chosen[labels] / len(dataset.train.items) * len(history)
    met = dataset.labels[history].sum(0)[labels]
    order = np.argsort((met + 1) / (expected + 1), kind="stable")
    return [dataset.facts.label_names[label] for label in labels[order]]


def label_target(dataset: Dataset, vectors: Array, user: int, label: str) -> int:
    """Of the label's 30 most popular items that the user has not seen, the nearest to the label's centre."""
    if label not in dataset.facts.label_names:
        raise WundtError(f"There is no label called {label!r} in this dataset.")
    having = dataset.labels[:, [dataset.facts.label_names.index(label)]].nonzero()[0]
    unseen = np.setdiff1d(having[dataset.recommendable[having]], dataset.train.row(user))
    if not len(unseen):
        raise WundtError(f"No item with the label {label!r} is left to recommend to this user.")
    known = unseen[np.argsort(-dataset.popularity[unseen], kind="stable")[:WELL_KNOWN]]
    return int(known[(vectors[known] @ vectors[having].mean(0)).argmax()])


def suggestion(dataset: Dataset, vectors: Array, user: int, labels: list[str]) -> tuple[str | None, int]:
    """The first of `labels` that has a target, with it; failing all, the unseen item least like the history."""
    for label in labels:
        with suppress(WundtError):
            return label, label_target(dataset, vectors, user, label)
    history = dataset.train.row(user)
    unseen = np.setdiff1d(np.flatnonzero(dataset.recommendable), history)
    if not len(unseen):
        raise Unavailable("This user has seen every item, so there is nowhere to lead them.")
    return None, int(unseen[(vectors @ vectors[history].sum(0))[unseen].argmin()])
