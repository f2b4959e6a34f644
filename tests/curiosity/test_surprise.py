import tracemalloc
from itertools import combinations
from math import log2

import numpy as np
import pytest
from scipy import sparse

from core.curiosity.surprise import measure_surprise
from core.data.labels import usable_labels


def matrix(rows, n_labels):
    return sparse.csr_array(
        np.array([[label in row for label in range(n_labels)] for row in rows], np.float32)
    )


def surprise_of(labels, n_catalogue):
    return measure_surprise(labels, usable_labels(labels, n_catalogue), n_catalogue)


def naive(rows):
    def having(*labels):
        return sum(all(label in row for label in labels) for row in rows)

    labelled = sum(map(bool, rows))
    for row in rows:
        usable = sorted(label for label in row if 1 < having(label) <= 0.9 * labelled)
        pairs = [(having(a) * having(b) / having(a, b), (a, b)) for a, b in combinations(usable, 2)]
        odds, pair = max(pairs, key=lambda entry: entry[0], default=(np.nan, (-1, -1)))
        yield log2(odds), pair


def test_hand_worked():
    # n = 3, 3, 2. The pairs (0, 1), (0, 2) and (1, 2) occur 2, 1 and 1 times.
    found = surprise_of(matrix([{0, 1}, {0, 1, 2}, {0}, {1}, {2}], 3), 5)
    assert found.values[:2] == pytest.approx([log2(9 / 2), log2(6)])
    # (0, 2) ties with (1, 2), and comes first.
    assert found.pairs[:3].tolist() == [[0, 1], [0, 2], [-1, -1]]
    assert np.isnan(found.values[2:]).all()


@pytest.mark.parametrize("seed", range(8))
def test_equals_naive(seed):
    rng = np.random.default_rng(seed)
    rows = [
        set(np.flatnonzero(rng.random(12) < [0.97, 0.02, *[0.25] * 10]).tolist()) for _ in range(40)
    ]
    found = surprise_of(matrix(rows, 12), 40)
    values, pairs = zip(*naive(rows), strict=True)
    assert found.values == pytest.approx(values, nan_ok=True)
    assert list(map(tuple, found.pairs)) == list(pairs)


def test_items_with_thousands_of_labels_take_little_memory():
    # Label k is on the items k and k + 1 of 20, round the circle: 2,000 labels to an item.
    label = np.arange(20_000)
    cells = (np.r_[label, label + 1] % 20, np.r_[label, label])
    labels = sparse.csr_array((np.ones(40_000, np.float32), cells))
    surprise_of(labels[:, :40], 20)  # Compiling takes memory of its own.
    tracemalloc.start()
    found = surprise_of(labels, 20)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found.values.tolist() == [log2(2 * 2 / 1)] * 20
    assert peak < 20e6  # The 30 million distinct pairs would take many times that.


def test_items_outside_the_catalogue_are_not_counted():
    rows = [{0, 1}, {0, 1}, {0, 2}, {1, 2}]
    alone, listed = (surprise_of(matrix(rows + extra, 3), 4) for extra in ([], [{0, 2}] * 5))
    assert listed.values[:4].tolist() == alone.values.tolist()


@pytest.mark.parametrize(
    ("rows", "reason"),
    [([set(), set()], "two labels"), ([{0, 1}, {0, 1}, {2, 3}, {2, 3}], "equally surprising")],
)
def test_curiosity_is_off_with_the_reason(rows, reason):
    assert reason in surprise_of(matrix(rows, 4), len(rows)).fault
