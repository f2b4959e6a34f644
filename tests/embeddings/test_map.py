import numba
import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from core.embeddings import map as catalogue_map
from core.embeddings import neighbours as search
from core.embeddings.map import lay_out
from core.embeddings.umap_import import import_umap


def test_a_sample_is_fitted_and_the_rest_placed_among_their_own(monkeypatch):
    monkeypatch.setattr(catalogue_map, "MAX_FITTED", 200)
    rng = np.random.default_rng(0)
    kinds = np.arange(900) % 6
    vectors = 500 + 40 * (rng.normal(size=(6, 37))[kinds] + rng.normal(0, 0.4, (900, 37)))
    vectors[6:300:6] = vectors[0]
    popularity, shares = rng.integers(0, 50, 900), []
    places = lay_out(vectors, popularity, lambda share, step: shares.append(share))
    assert places.shape == (900, 2) and places.dtype == np.float32
    nearest, _ = search.neighbours(places, np.arange(900), 10)
    assert np.mean(kinds[nearest] == kinds[:, None]) > 0.95  # Chance is a sixth.
    assert (places[6:300:6] == places[0]).all() and len(np.unique(places, axis=0)) > 800
    assert shares == sorted(shares) and len(shares) >= 3
    assert lay_out(vectors, popularity).tobytes() == places.tobytes()


@pytest.mark.parametrize(
    ("items", "distinct", "width"), [(1, 1, 128), (2, 2, 128), (5, 5, 1), (500, 1, 3), (500, 4, 2)]
)
def test_tiny_and_repetitive_catalogues(items, distinct, width):
    vectors = np.random.default_rng(0).normal(size=(distinct, width))[np.arange(items) % distinct]
    places = lay_out(vectors, np.zeros(items, int))
    assert places.shape == (items, 2)
    assert np.isfinite(places).all()
    assert len(np.unique(places, axis=0)) == distinct
    if distinct > 2:
        np.testing.assert_allclose(
            np.ptp(pdist(places[:distinct]) / pdist(vectors[:distinct])), 0, atol=1e-3
        )


def test_an_item_between_two_islands_lands_on_one():
    anchors = np.array([[[0, 0], [0, 0.2], [20, 0], [0.2, 0], [20, 0.2]]])
    assert np.linalg.norm(catalogue_map._place_among(anchors)) < 0.2


def test_neighbours_match_a_naive_search(monkeypatch):
    monkeypatch.setattr(search, "BLOCK_CELLS", 500)
    points, rows = np.random.default_rng(0).normal(size=(70, 5)), np.arange(0, 70, 2)
    points[1:9] = points[0]
    naive = cdist(points[rows], points)
    naive[np.arange(len(rows)), rows] = np.inf
    found, distances = search.neighbours(points, rows, 4)
    np.testing.assert_allclose(distances, np.sort(naive, axis=1)[:, :4])
    np.testing.assert_allclose(np.take_along_axis(naive, found, 1), distances)


def test_importing_umap_compiles_no_unused_kernel_and_leaves_numba_as_it_was():
    umap = import_umap()
    assert numba.njit is numba.core.decorators.njit
    # This kernel declares a signature, and only a plain import compiles it.
    assert umap.utils.tau_rand.signatures == []
