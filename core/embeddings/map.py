"""The catalogue on a plane, for looking at. Distances are never measured on it."""

import warnings
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np

from ..arrays import Array
from ..models import Progress, silent
from .neighbours import nearest, neighbours

NEIGHBOURS = 15
EPOCHS = 200
MAX_FITTED = 20_000
MIN_FITTED = 2 * NEIGHBOURS
ANCHORS = 5
SEED = 0


def seconds(n_items: int) -> float:
    """A rough estimate of `lay_out`'s time on two cores, compilation included."""
    return 9 + min(n_items, MAX_FITTED) * 6e-4 + max(0, n_items - MAX_FITTED) * 1.3e-4


def lay_out(vectors: Array, popularity: Array, progress: Progress = silent) -> Array:
    """float32 (items, 2) by UMAP, from finite (items, any width) vectors and each item's training rows.

    UMAP sees each distinct vector once, and at most MAX_FITTED of them, drawn with odds 1 + popularity. Every other
    item goes beside its nearest fitted ones. Too few vectors for a neighbour graph get their principal components.
    """
    rng = np.random.default_rng(SEED)
    vectors = np.ascontiguousarray(vectors, np.float32)
    as_bytes = vectors.view(np.dtype((np.void, vectors.shape[1] * vectors.itemsize))).ravel()
    _, distinct, twin = np.unique(as_bytes, return_index=True, return_inverse=True)
    order = np.argsort(
        rng.exponential(size=len(distinct)) / np.bincount(twin, 1 + popularity), kind="stable"
    )
    fitted, others = order[:MAX_FITTED], order[MAX_FITTED:]
    points = vectors[distinct[fitted]]
    centre = points.mean(axis=0)
    points -= centre

    places = np.empty((len(distinct), 2), np.float32)
    places[fitted] = plane = (
        _principal(points) if len(points) < MIN_FITTED else _umap(points, progress)
    )
    done = 0
    for found, _ in nearest(vectors[distinct[others]] - centre, points, ANCHORS):
        progress(0.5 + 0.5 * done / len(others), "placing the remaining items")
        places[others[done : done + len(found)]] = _among(plane[found])
        done += len(found)
    return places[twin]


def _principal(points: Array) -> Array:
    """Centred points along their first two principal axes, scaled to ±10."""
    from sklearn.utils.extmath import randomized_svd

    left, spread, _ = randomized_svd(points, 2, random_state=SEED)
    plane = np.pad(left * spread, ((0, 0), (0, 2 - len(spread))))
    return plane * (10 / (np.abs(plane).max() or 1))


def _among(anchors: Array) -> Array:
    """A place among each row of (items, anchors, 2): their mean, weighted towards the most central anchor.

    A plain mean would put an item whose anchors lie on two islands in the sea between them.
    """
    gaps = np.linalg.norm(anchors[:, :, None] - anchors[:, None], axis=3)
    weights = 1 / (1 + gaps[np.arange(len(anchors)), gaps.sum(axis=2).argmin(axis=1)] ** 4)
    return np.einsum("ia,iad->id", weights / weights.sum(axis=1, keepdims=True), anchors)


def _umap(points: Array, progress: Progress) -> Array:
    progress(0, "finding neighbours")
    rows = np.arange(len(points))
    found, distances = neighbours(points, rows, NEIGHBOURS - 1)
    progress(0.1, "laying out the map")
    model = _import_umap().UMAP(
        n_neighbors=NEIGHBOURS,
        precomputed_knn=(np.column_stack([rows, found]), np.pad(distances, ((0, 0), (1, 0)))),
        init=_principal(points),
        n_epochs=EPOCHS,
        min_dist=0.3,
        compatibility_layout=True,
        random_state=SEED,
        n_jobs=1,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"precomputed_knn\[2\]")
        return model.fit_transform(points)


def _import_umap() -> Any:
    """Importing umap compiles every kernel that declares a signature, in it and in pynndescent: most of a minute
    on a new installation, for kernels that the map never calls. Without signatures, each compiles when first used.
    """
    import numba

    njit = numba.njit

    def on_first_use(*args: Any, **options: Any) -> Callable[..., Any]:
        return njit(*(arg for arg in args if hasattr(arg, "__code__")), **options)

    with mock.patch.object(numba, "njit", on_first_use):
        import umap
    return umap
