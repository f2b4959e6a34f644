"""Regions: about 40 clusters of the items' vectors, named by their labels and best-known titles."""

import warnings

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..data.dataset import Dataset
from ..ranking.partition import Partition
from .main_labels import subject_labels

MOST_REGIONS = 40
ITEMS_PER_REGION = 20
"""A small catalogue gets fewer regions, so that they have this many items on average."""
FITTED_ITEMS = 20_000
"""The centres are fitted to at most this many of the most popular items."""
TELLING_SHARE = 0.3
TELLING_LIFT = 1.25
"""A label names a region if that share of it has the label, and this many times the usual."""


def find_regions(dataset: Dataset, vectors: Array) -> Partition:
    """k-means of the trained items, weighted by √popularity. Every item joins its nearest centre.

    Regions are numbered from the one with the most training rows.
    """
    from sklearn.cluster import KMeans  # Slow to import, and needed only in a build.
    from sklearn.exceptions import ConvergenceWarning

    n_trained = dataset.facts.n_trained
    weights = np.sqrt(dataset.popularity)
    fitted = np.argsort(-weights[:n_trained], kind="stable")[:FITTED_ITEMS]
    wanted = min(max(n_trained // ITEMS_PER_REGION, 2), MOST_REGIONS, n_trained)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = KMeans(wanted, random_state=0).fit(vectors[fitted], sample_weight=weights[fitted])
    # Copies of one vector can leave a centre without items, so the clusters are numbered anew.
    _, clusters = np.unique(model.predict(vectors), return_inverse=True)
    largest_first = np.argsort(-np.bincount(clusters, dataset.popularity), kind="stable")
    parts = np.argsort(largest_first).astype(np.int32)[clusters]
    return Partition(parts, _names(dataset, parts, weights))


def best_known(dataset: Dataset, parts: Array, part: int, count: int) -> Array:
    """The most popular items of one part."""
    items = np.flatnonzero(parts == part)
    return items[np.argsort(-dataset.popularity[items], kind="stable")[:count]]


def _names(dataset: Dataset, parts: Array, weights: Array) -> tuple[str, ...]:
    """Such as `Horror, Thriller: like Scream (1996)`."""
    membership = sparse.csr_array((weights, (parts, np.arange(len(parts)))))
    sizes = np.maximum(membership.sum(axis=1), 1)
    holding = membership @ dataset.labels
    usual = holding.sum(axis=0) / sizes.sum()
    is_subject = subject_labels(dataset)
    names = []
    for part, size in enumerate(sizes):
        shares = holding[[part]].toarray()[0] / size
        telling = is_subject & (shares >= TELLING_SHARE) & (shares >= TELLING_LIFT * usual)
        by_excess = np.argsort(usual - shares, kind="stable")
        labels = [dataset.facts.label_names[label] for label in by_excess[telling[by_excess]][:2]]
        like = f"like {dataset.titles(best_known(dataset, parts, part, 1))[0]}"
        names.append(f"{', '.join(labels)}: {like}" if labels else like)
    return tuple(names)
