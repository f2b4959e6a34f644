"""How good item vectors are for measuring unexpectedness. A figure that the data cannot give is NaN."""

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
    """Over labelled items and their ten nearest labelled ones: how often they share a label, and the mean Jaccard
    overlap of their labels, which still tells embedders apart when a few labels cover most items.
    """
    labelled = np.flatnonzero(np.diff(dataset.labels.indptr[: dataset.facts.n_catalogue + 1]))
    if len(labelled) < 2:
        return np.nan, np.nan
    rows = _sample(np.arange(len(labelled)))
    found, _ = neighbours(vectors[labelled], rows, min(NEIGHBOURS, len(labelled) - 1))
    own, theirs = (
        dataset.labels[labelled[rows].repeat(found.shape[1])],
        dataset.labels[labelled[found.ravel()]],
    )
    both = own.multiply(theirs).sum(axis=1)
    return float(np.mean(both > 0)), float(np.mean(both / ((own + theirs).sum(axis=1) - both)))


def retrieval(vectors: Array, dataset: Dataset) -> tuple[float, float]:
    """Each user's unseen trained items are ranked by cosine to the mean of the history. Means over users of

    recall: the share of held-out trained items in the top 100.
    matched AUC: how often a held-out item outranks an item with about as many training rows (the same ⌊log2⌋),
        so that knowing only what is popular earns 0.5. Ties count a half.
    """
    n = dataset.facts.n_trained
    test = dataset.test.where(dataset.test.items < n)
    bands = np.log2(dataset.training.popularity).astype(int)
    recalls: list[float] = []
    aucs: list[float] = []
    for user in _sample(np.flatnonzero((test.lengths > 0) & (dataset.train.lengths > 0))):
        seen, wanted = dataset.train.row(user), test.row(user)
        scores = vectors[:n] @ vectors[seen].mean(axis=0)
        others = np.ones(n, bool)
        others[seen] = False
        recalls.append(float(np.mean(_above(scores[others], scores[wanted]) < DEPTH)))
        others[wanted] = False
        wins = []
        for band in np.unique(bands[wanted]):
            if len(rivals := scores[others & (bands == band)]):
                wins += list(
                    1 - _above(rivals, scores[wanted[bands[wanted] == band]]) / len(rivals)
                )
        aucs.append(_mean(wins))
    return _mean(recalls), _mean(aucs)


def popularity_correlation(
    indptr: Array, unexpectedness: Array, popularity: Array
) -> tuple[float, float]:
    """Spearman's ρ between two values of ragged candidates: over all of them, and the mean within one pool.

    The second is what a ranking rule feels, since it compares candidates of one user only.
    """
    pools = zip(
        np.split(unexpectedness, indptr[1:-1]), np.split(popularity, indptr[1:-1]), strict=True
    )
    return _spearman(unexpectedness, popularity), _mean([_spearman(*pool) for pool in pools])


def _above(rivals: Array, scores: Array) -> Array:
    """For each score, how many rivals are higher, with ties as halves."""
    ordered = np.sort(rivals)
    return len(rivals) - (ordered.searchsorted(scores) + ordered.searchsorted(scores, "right")) / 2


def _spearman(x: Array, y: Array) -> float:
    x, y = (rankdata(values) - (len(values) + 1) / 2 for values in (x, y))
    return float(arrays.ratio(x @ y, np.sqrt((x @ x) * (y @ y))))


def _mean(values: list[float]) -> float:
    defined = np.array(values)[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan


def _sample(rows: Array) -> Array:
    return np.random.default_rng(0).permutation(rows)[:MAX_QUERIES]
