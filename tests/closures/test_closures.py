import numpy as np
import pytest
from scipy.optimize import nnls

from core import closures
from core.closures import CLOSURES, distances
from core.data.histories import Histories

SQUARE = np.array([[0.0, 0], [2, 0], [0, 2], [2, 2]])


def unit(rng, count, dim):
    points = rng.normal(size=(count, dim)) + 1
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def naive_hull(history, query):
    """With u ≥ 0 minimising ‖[(H − q)ᵀ; 1]u − e‖, the nearest point has the weights u / Σu."""
    system = np.vstack([(history - query).T, np.ones(len(history))])
    u, _ = nnls(system, np.eye(len(system))[-1], maxiter=10_000)
    return np.linalg.norm(history.T @ u / u.sum() - query)


def naive_sphere(history, query):
    a, b = max(
        ((a, b) for a in history for b in history),
        key=lambda pair: np.linalg.norm(pair[0] - pair[1]),
    )
    return np.linalg.norm(query - (a + b) / 2) - max(
        np.linalg.norm(h - (a + b) / 2) for h in history
    )


def naive_cube(history, query):
    low, high = history.min(0), history.max(0)
    outside = np.linalg.norm(query - np.clip(query, low, high))
    return outside or -min(*(query - low), *(high - query))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hull", [0, 1, 5]),
        ("cube", [-0.5, 1, 5]),
        ("sphere", [0.5 - 2**0.5, 2 - 2**0.5, 41**0.5 - 2**0.5]),
    ],
)
def test_hand_worked_square(name, expected):
    assert CLOSURES[name].distance(SQUARE, np.array([[1, 0.5], [3, 1], [5, 6]])) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("name", "naive"), [("hull", naive_hull), ("sphere", naive_sphere), ("cube", naive_cube)]
)
@pytest.mark.parametrize(
    ("count", "dim"), [(1, 128), (2, 3), (40, 2), (60, 5), (57, 128), (150, 128)]
)
def test_equals_naive(name, naive, count, dim):
    rng = np.random.default_rng(count)
    history = unit(rng, count, dim)
    queries = np.vstack([unit(rng, 4, dim), history.mean(0), 0.9 * unit(rng, 2, dim)])
    assert CLOSURES[name].distance(history, queries) == pytest.approx(
        [naive(history, q) for q in queries], abs=1e-6
    )


@pytest.mark.parametrize("seed", range(10))
def test_hull_with_duplicate_and_collinear_items(seed):
    rng = np.random.default_rng(seed)
    history = rng.integers(0, 3, (30, 4)).astype(float)
    queries = rng.integers(-2, 8, (20, 4)) / 2
    expected = [naive_hull(history, query) for query in queries]
    assert CLOSURES["hull"].distance(history, queries) == pytest.approx(expected, abs=1e-6)


def test_the_tight_sphere_has_half_the_diameter_as_radius():
    triangle = np.array([[-3.0, 0], [3, 0], [0, 4]])
    queries = np.array([[0.0, 0], [0, 4], [6, 8]])
    assert CLOSURES["tight-sphere"].distance(triangle, queries) == pytest.approx([-3, 1, 7])
    assert CLOSURES["sphere"].distance(triangle, queries) == pytest.approx([-4, 0, 6])


@pytest.mark.parametrize("name", ["hull", "cube", "sphere"])
def test_a_history_lies_within_its_own_closure(name):
    history = unit(np.random.default_rng(0), 80, 128)
    assert CLOSURES[name].distance(history, history).max() <= 1e-12


def test_batch_handles_empty_and_capped_histories(monkeypatch):
    monkeypatch.setattr(closures, "MAX_HISTORY", 2)
    found = distances(
        "hull", SQUARE, Histories.of([[], [0, 1, 3]]), np.array([0, 1, 2]), np.array([0, 0])
    )
    assert found == pytest.approx([0, 2])
