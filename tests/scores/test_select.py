import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from core import arrays
from core.scores.select import best_unseen


def lists(scores, allowed, popularity, seen, wanted):
    indptr = arrays.offsets(np.array([len(row) for row in seen]))
    flat = np.concatenate(seen).astype(np.int32)
    lengths, items = best_unseen(
        np.float32(scores), np.array(allowed), np.array(popularity), indptr, flat, np.array(wanted)
    )
    return [row.tolist() for row in np.split(items, np.cumsum(lengths)[:-1])]


def test_ties_break_by_popularity_then_index():
    scores = [[1, 2, 2, 2, 9, 8]] * 2
    allowed = [True] * 5 + [False]
    assert lists(scores, allowed, [9, 1, 5, 1, 1, 1], [[4], []], [9, 2]) == [[2, 1, 3, 0], [4, 2]]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(1, 300), st.sampled_from([1, 3, 10**6]))
def test_equals_a_naive_sort(seed, n_items, levels):
    rng = np.random.default_rng(seed)
    scores = -rng.integers(levels, size=(4, n_items))
    allowed, popularity = rng.random(n_items) < 0.9, rng.integers(4, size=n_items)
    seen = [rng.permutation(n_items)[: rng.integers(n_items + 1)] for _ in scores]
    wanted = rng.integers(40, size=4)
    expected = [
        sorted(
            set(np.flatnonzero(allowed)) - set(own),
            key=lambda i, row=row: (-row[i], -popularity[i], i),
        )[:want]
        for row, own, want in zip(scores, seen, wanted, strict=True)
    ]
    assert lists(scores, allowed, popularity, seen, wanted) == expected
