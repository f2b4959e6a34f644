"""How good item vectors are for measuring unexpectedness.

A figure that the data cannot give is NaN.
"""

from itertools import pairwise

import numpy as np
from scipy.stats import rankdata

from .. import arrays
from ..arrays import Array
from ..data.dataset import Dataset
from .neighbours import neighbours

NEIGHBOURS = 10
DEPTH = 100
MAX_QUERIES = 2_000


def label_agreement(vectors: Array, dataset: Dataset) -> tuple[float, float]:
    """How far the labels A of an item agree with the labels B of its ten nearest labelled items.

    Returns how often A ∩ B is not empty, and the mean Jaccard overlap |A ∩ B| / |A ∪ B|. The
    second still tells embedders apart when a few labels cover most items.
    """
    n_labels = np.diff(dataset.labels.indptr)
    labelled = np.flatnonzero(n_labels[: dataset.facts.n_catalogue])
    if len(labelled) < 2:
        return np.nan, np.nan
    queries = _sample(np.arange(len(labelled)))
    k = min(NEIGHBOURS, len(labelled) - 1)
    nearest, _ = neighbours(vectors[labelled], queries, k)

    a = dataset.labels[labelled[queries.repeat(k)]]
    b = dataset.labels[labelled[nearest.ravel()]]
    intersection = a.multiply(b).sum(axis=1)
    union = (a + b).sum(axis=1) - intersection
    return float(np.mean(intersection > 0)), float(np.mean(intersection / union))


def retrieval(vectors: Array, dataset: Dataset) -> tuple[float, float]:
    """Rank each user's unseen trained items by cosine to the mean of the history.

    Returns two means over users: the share of held-out trained items in the top DEPTH (recall),
    and `_matched_auc`.
    """
    n_trained = dataset.facts.n_trained
    test = dataset.test.where(dataset.test.items < n_trained)
    bands = np.log2(dataset.training.popularity).astype(int)
    users = np.flatnonzero((test.lengths > 0) & (dataset.train.lengths > 0))
    recalls = []
    aucs = []
    for user in _sample(users):
        history = dataset.train.row(user)
        held_out = test.row(user)
        scores = vectors[:n_trained] @ vectors[history].mean(axis=0)

        unseen = np.ones(n_trained, bool)
        unseen[history] = False
        ranks = _count_higher(scores[unseen], scores[held_out])
        recalls.append(float(np.mean(ranks < DEPTH)))

        negatives = unseen.copy()
        negatives[held_out] = False
        aucs.append(_matched_auc(scores, held_out, negatives, bands))
    return _mean(recalls), _mean(aucs)


def popularity_correlation(
    indptr: Array, unexpectedness: Array, popularity: Array
) -> tuple[float, float]:
    """Spearman's ρ over ragged candidates: over all of them, and the mean within one user's.

    The second is what a ranking rule feels, since it compares candidates of one user only.
    """
    pooled = _spearman(unexpectedness, popularity)
    within_users = [
        _spearman(unexpectedness[start:end], popularity[start:end])
        for start, end in pairwise(indptr)
    ]
    return pooled, _mean(within_users)


def _matched_auc(scores: Array, positives: Array, negatives: Array, bands: Array) -> float:
    """How often a positive item outranks one in the mask `negatives` from its own popularity band.

    A band is ⌊log2(training rows)⌋, so knowing only what is popular earns 0.5.
    """
    wins: list[float] = []
    for band in np.unique(bands[positives]):
        negative_scores = scores[negatives & (bands == band)]
        positive_scores = scores[positives[bands[positives] == band]]
        if len(negative_scores):
            losses = _count_higher(negative_scores, positive_scores)
            wins.extend(1 - losses / len(negative_scores))
    return _mean(wins)


def _count_higher(others: Array, scores: Array) -> Array:
    """For each score, how many of the others are higher, with ties as halves."""
    ordered = np.sort(others)
    lower = ordered.searchsorted(scores, "left")
    lower_or_equal = ordered.searchsorted(scores, "right")
    return len(others) - (lower + lower_or_equal) / 2


def _spearman(x: Array, y: Array) -> float:
    """The cosine of the centred ranks. SciPy's own warns on a constant input, which is common."""
    mean_rank = (len(x) + 1) / 2
    a = rankdata(x) - mean_rank
    b = rankdata(y) - mean_rank
    return float(arrays.ratio(a @ b, np.sqrt((a @ a) * (b @ b))))


def _mean(values: list[float]) -> float:
    """The mean of the values that are not NaN."""
    defined = [value for value in values if not np.isnan(value)]
    if not defined:
        return np.nan
    return float(np.mean(defined))


def _sample(rows: Array) -> Array:
    return np.random.default_rng(0).permutation(rows)[:MAX_QUERIES]
