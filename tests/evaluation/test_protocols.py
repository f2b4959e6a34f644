import numpy as np
import pytest

from core.data.histories import Histories
from core.evaluation.metrics import METRICS
from core.evaluation.protocols import is_among, sought_rows, top_of, with_held_out
from core.scores.table import ScoreTable

# Held out: 2 (liked, in the table), 3 (disliked), 8 (liked, far down) and 9 (liked, unscorable).
TABLE = ScoreTable(
    np.array([0, 5]), np.arange(1, 6), np.array([9.0, 8, 7, 6, 5]), np.array([np.nan, 8, 7, 1])
)
HELD_OUT = Histories(np.array([0, 4]), np.array([9, 2, 3, 8]))
LIKED = np.array([True, True, False, True])


@pytest.mark.parametrize(
    ("protocol", "items", "hits"),
    [
        ("full", [1, 2], [2]),
        ("probe", [1, 2, 4, 8, 9], [2, 8, 9]),
        ("rated", [2, 3, 8, 9], [2, 8, 9]),
    ],
)
def test_candidates_by_hand(protocol, items, hits):
    pools = top_of(TABLE, 2)
    if protocol != "full":
        pools = with_held_out(protocol, TABLE, HELD_OUT, LIKED, pool=2)
    found = is_among(pools.indptr, pools.items, HELD_OUT.where(LIKED))
    assert (pools.items.tolist(), pools.items[found].tolist()) == (items, hits)


def test_probe_takes_each_users_first_ten_liked_items():
    held_out = Histories(np.array([0, 12, 12, 14]), np.array([*range(30, 18, -1), 7, 8]))
    table = ScoreTable(np.array([0, 1, 2, 3]), np.zeros(3, int), np.ones(3), np.zeros(14))
    sought = sought_rows("probe", held_out, np.ones(14, bool))
    assert held_out.where(sought).lengths.tolist() == [10, 0, 2]
    pools = with_held_out("probe", table, held_out, sought, pool=1)
    assert pools.items.tolist() == [0, *range(21, 31), 0, 0, 7, 8]


def test_under_probe_a_shuffle_scores_k_over_the_length(engine):
    judged = engine.panel.judge(engine.settings({"rule": "shuffle", "k": 50}), "probe")
    expected = np.mean(50 / judged.candidates.pool_sizes)
    assert METRICS["recall"].value(judged) == pytest.approx(expected, abs=0.08)


def test_judging_under_a_protocol_leaves_the_lists_that_people_see_alone(engine):
    settings = engine.settings()
    person = engine.cohort(np.array([15]))
    before = person.lists(settings).items.tolist()
    rated = person.judge(settings, "rated").lists
    assert set(rated.items[rated.filled]) <= set(person.held_out.items)
    assert person.lists(settings).items.tolist() == before
    assert not set(before[0]) <= set(person.held_out.items)
