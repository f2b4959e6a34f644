"""Where a journey might go."""

from contextlib import suppress

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import Unavailable, WundtError

WELL_KNOWN, CONSIDERED, CENTRE_OF = 30, 5, 2_000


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
    return int(
        known[(vectors[known] @ vectors[having[:: -(-len(having) // CENTRE_OF)]].mean(0)).argmax()]
    )


def suggestion(
    dataset: Dataset, vectors: Array, user: int, labels: list[str]
) -> tuple[str | None, int]:
    """Of the first few `labels`, the one whose target is least like the history, with it; else the least like item."""
    history, found = dataset.train.row(user), {}
    taste = vectors[history].sum(0)
    for label in labels[:CONSIDERED]:
        with suppress(WundtError):
            found[label] = label_target(dataset, vectors, user, label)
    if found:
        return min(found.items(), key=lambda pair: float(vectors[pair[1]] @ taste))
    unseen = np.setdiff1d(np.flatnonzero(dataset.recommendable), history)
    if not len(unseen):
        raise Unavailable("This user has seen every item, so there is nowhere to lead them.")
    return None, int(unseen[(vectors @ taste)[unseen].argmin()])
