"""The catalogue on a plane, for looking at. Distances are never measured on it."""

import warnings

import numpy as np

from ..arrays import Array
from ..models import Progress, silent
from .neighbours import nearest_in_blocks, neighbours
from .umap_import import import_umap

NEIGHBOURS = 15
EPOCHS = 200
MAX_FITTED = 20_000
MIN_FITTED = 2 * NEIGHBOURS
ANCHORS = 5
"""An item that UMAP was not fitted on goes among this many of its nearest fitted ones."""
EXTENT = 10
"""The largest coordinate of the layout that UMAP starts from."""
SEED = 0


def seconds(n_items: int) -> float:
    """A rough estimate of `lay_out`'s time on two cores, compilation included."""
    n_fitted = min(n_items, MAX_FITTED)
    n_placed = n_items - n_fitted
    return 9 + n_fitted * 6e-4 + n_placed * 1.3e-4


def lay_out(vectors: Array, popularity: Array, progress: Progress = silent) -> Array:
    """float32 (items, 2) by UMAP, from finite (items, any width) vectors and their popularity.

    UMAP sees each distinct vector once, and at most MAX_FITTED of them, drawn with odds
    1 + popularity. Every other item goes beside its nearest fitted ones. Too few vectors for a
    neighbour graph get their principal components.
    """
    vectors = np.ascontiguousarray(vectors, np.float32)
    distinct, copy_of = _distinct_rows(vectors)
    odds = np.bincount(copy_of, weights=1 + popularity)
    fitted, others = np.split(_weighted_shuffle(odds), [MAX_FITTED])

    points = vectors[distinct[fitted]]
    centre = points.mean(axis=0)
    points -= centre
    layout = _principal_components(points)
    if len(points) >= MIN_FITTED:
        layout = _umap(points, layout, progress)

    places = np.empty((len(distinct), 2), np.float32)
    places[fitted] = layout
    done = 0
    for anchors, _ in nearest_in_blocks(vectors[distinct[others]] - centre, points, ANCHORS):
        progress(0.5 + 0.5 * done / len(others), "placing the remaining items")
        block = others[done : done + len(anchors)]
        places[block] = _place_among(layout[anchors])
        done += len(block)
    return places[copy_of]


def _distinct_rows(vectors: Array) -> tuple[Array, Array]:
    """The first row with each distinct vector, and for every row which of those it equals."""
    # Comparing whole rows as bytes is much faster than `np.unique(axis=0)`.
    row_type = np.dtype((np.void, vectors.shape[1] * vectors.itemsize))
    as_bytes = vectors.view(row_type).ravel()
    _, distinct, copy_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    return distinct, copy_of


def _weighted_shuffle(odds: Array) -> Array:
    """The order of draws without replacement: each index waits Exp(1) / odds for its turn."""
    waits = np.random.default_rng(SEED).exponential(size=len(odds)) / odds
    return np.argsort(waits, kind="stable")


def _principal_components(points: Array) -> Array:
    """Centred points along their first two principal axes, scaled to ±EXTENT."""
    from sklearn.utils.extmath import randomized_svd

    u, s, _ = randomized_svd(points, 2, random_state=SEED)
    missing_axes = 2 - len(s)  # One point, or vectors of one number, have a single axis.
    layout = np.pad(u * s, ((0, 0), (0, missing_axes)))
    if layout.any():
        layout *= EXTENT / np.abs(layout).max()
    return layout


def _place_among(anchors: Array) -> Array:
    """For each row of (items, anchors, 2), the mean of its anchors with the weights 1 / (1 + d⁴).

    d is the distance to the medoid, the most central anchor. A plain mean would put an item whose
    anchors lie on two islands in the sea between them.
    """
    distances = np.linalg.norm(anchors[:, :, None] - anchors[:, None], axis=3)
    medoid = distances.sum(axis=2).argmin(axis=1)
    d = distances[np.arange(len(anchors)), medoid]
    weights = 1 / (1 + d**4)
    weights /= weights.sum(axis=1, keepdims=True)
    return np.einsum("ia,iad->id", weights, anchors)


def _umap(points: Array, initial_layout: Array, progress: Progress) -> Array:
    progress(0, "finding neighbours")
    rows = np.arange(len(points))
    nearest, distances = neighbours(points, rows, NEIGHBOURS - 1)
    # UMAP counts each point as its own first neighbour.
    nearest = np.column_stack([rows, nearest])
    distances = np.pad(distances, ((0, 0), (1, 0)))

    progress(0.1, "laying out the map")
    model = import_umap().UMAP(
        n_neighbors=NEIGHBOURS,
        precomputed_knn=(nearest, distances),
        init=initial_layout,
        n_epochs=EPOCHS,
        min_dist=0.3,
        compatibility_layout=True,
        random_state=SEED,
        n_jobs=1,
    )
    with warnings.catch_warnings():
        # It warns that it cannot place new points without a search index, and is never asked to.
        warnings.filterwarnings("ignore", r"precomputed_knn\[2\]")
        return model.fit_transform(points)
