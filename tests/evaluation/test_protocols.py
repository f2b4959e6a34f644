import numpy as np
import pytest

from core.data.histories import Histories
from core.evaluation.metrics import METRICS
from core.evaluation.protocols import select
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
    chosen = select(protocol, TABLE, HELD_OUT, LIKED, pool=2)
    ranked = np.concatenate([TABLE.items, HELD_OUT.items])[chosen.sources]
    assert (ranked.tolist(), ranked[chosen.liked].tolist(), chosen.relevant.tolist()) == (
        items,
        hits,
        [3],
    )


def test_probe_takes_each_users_first_ten_liked_items():
    held_out = Histories(np.array([0, 12, 12, 14]), np.array([*range(30, 18, -1), 7, 8]))
    table = ScoreTable(np.array([0, 1, 2, 3]), np.zeros(3, int), np.ones(3), np.zeros(14))
    chosen = select("probe", table, held_out, np.ones(14, bool), pool=1)
    assert chosen.relevant.tolist() == [10, 0, 2]
    assert np.concatenate([table.items, held_out.items])[chosen.sources].tolist() == [
        0,
        *range(21, 31),
        0,
        0,
        7,
        8,
    ]


def test_under_probe_a_shuffle_scores_k_over_the_length(engine):
    lists = engine.panel.lists(engine.settings({"protocol": "probe", "rule": "shuffle", "k": 50}))
    expected = np.mean(50 / np.diff(lists.scene.pools.indptr))
    assert METRICS["recall"].value(lists) == pytest.approx(expected, abs=0.08)
