from collections import Counter
from types import SimpleNamespace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from core import arrays
from core.ranking.limits import Limits


def limited(pools, utilities, k, blocked=(), caps=(), n_items=12, priorities=None, **rest):
    """Lists of items. `caps` holds pairs of each item's code, and the most."""
    items = np.array([item for pool in pools for item in pool], np.int64)
    indptr = arrays.offsets(np.array([len(pool) for pool in pools]))
    candidates = type("Pools", (SimpleNamespace,), {})(indptr=indptr, items=items)
    limits = Limits(
        np.isin(np.arange(n_items), blocked),
        np.array([codes for codes, _ in caps], np.int32).reshape(len(caps), n_items),
        np.array([most for _, most in caps], np.int64),
        **rest,
    )
    utility = np.array([utilities[item] for item in items], float)
    priority = priorities and np.array([priorities[item] for item in items], float)
    positions = limits.positions(candidates, utility, k, priority)
    return [items[row[row >= 0]].tolist() for row in positions]


def naive(pool, utilities, priorities, k, blocked, caps, keep_top, max_changes):
    def obeys(items):
        for codes, most in caps:
            counts = Counter(codes[item] for item in items if codes[item] >= 0)
            if max(counts.values(), default=0) > most:
                return False
        return len(items) <= k and not set(items) & set(blocked)

    before = []
    for item in pool:
        if obeys([*before, item]):
            before.append(item)
    after = before[:keep_top]
    for item in sorted(pool, key=lambda item: -(priorities or utilities)[item]):
        longer = [*after, item]
        few_changes = max_changes is None or len(set(longer) - set(before)) <= max_changes
        if item not in after and obeys(longer) and few_changes:
            after = longer
    after[keep_top:] = sorted(
        after[keep_top:], key=lambda item: (-utilities[item], pool.index(item))
    )
    return after if len(after) >= len(before) else before


ITEMS = st.integers(0, 11)
CAP = st.tuples(st.lists(st.integers(-1, 3), min_size=12, max_size=12), st.integers(1, 3))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    pools=st.lists(st.lists(ITEMS, unique=True), min_size=1, max_size=3),
    utilities=st.lists(st.sampled_from([-np.inf, 0, 1, 2, 3, 4]), min_size=12, max_size=12),
    rules=st.fixed_dictionaries(
        {
            "priorities": st.none() | st.permutations(range(12)),
            "k": st.integers(1, 7),
            "blocked": st.lists(ITEMS, max_size=4),
            "caps": st.lists(CAP, max_size=2),
            "keep_top": st.integers(0, 4),
            "max_changes": st.none() | st.integers(0, 4),
        }
    ),
)
def test_lists_are_those_of_a_naive_version(pools, utilities, rules):
    expected = [naive(pool, utilities, **rules) for pool in pools]
    assert limited(pools, utilities, **rules) == expected


def reversed_six(**rules):
    """The rule wants the pool 0 to 5 backwards."""
    return limited([range(6)], range(6), 3, n_items=6, **rules)[0]


def test_each_rule_by_hand():
    assert reversed_six() == [5, 4, 3]
    assert reversed_six(keep_top=2) == [0, 1, 5]
    assert reversed_six(blocked=[4]) == [5, 3, 2]
    assert reversed_six(caps=[([0, 0, 0, 1, 1, 1], 2)]) == [5, 4, 2]
    assert reversed_six(max_changes=1) == [5, 2, 1]
    assert reversed_six(max_changes=0) == [2, 1, 0]


def test_blocks_and_caps_come_before_the_kept_top_and_cost_no_change():
    assert reversed_six(blocked=[0], keep_top=1, max_changes=0) == [1, 3, 2]
    assert reversed_six(caps=[([0, 0, -1, -1, -1, -1], 1)], keep_top=2) == [0, 2, 5]


def test_a_pool_that_runs_out_gives_a_short_list():
    assert reversed_six(blocked=[0, 1, 2, 3, 5]) == [4]
    assert reversed_six(caps=[([0] * 6, 1)]) == [5]


def test_no_list_is_shorter_than_the_backbones():
    # Item 2 shares its brand with item 0 and its colour with item 1.
    caps = [([0, 1, 0], 1), ([0, 1, 1], 1)]
    assert limited([range(3)], range(3), 2, caps=caps, n_items=3) == [[0, 1]]
