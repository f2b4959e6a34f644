"""What an odd request gets."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest

from core import Reranker
from core.bundle.answers import histories_of
from core.bundle.requests import one_request
from core.data.histories import AFTER_ALL_DATA
from core.errors import WundtError


@pytest.fixture
def asked(shipped):
    """`rerank`, and one user's history and scores."""
    return shipped.reranker.rerank, shipped.histories()["u7"], shipped.scores()["u7"]


def by_score(scores):
    return sorted(scores, key=lambda item: -scores[item])[:10]


def test_a_short_or_unknown_history_keeps_the_order_of_the_scores(asked):
    rerank, history, scores = asked
    assert rerank(history, scores) != by_score(scores)
    for short in ([], history[:4], history[:4] * 2, ["x", "y", "z", *history[:4]]):
        assert rerank(short, scores) == by_score(scores)


def test_what_cannot_be_shown_is_left_out_and_changes_nothing(asked):
    rerank, history, scores = asked
    others = {"never seen": 9, "i8": 9, "i20": 9, history[0]["item"]: 9}
    assert rerank([*history, "never seen either"], scores | others) == rerank(history, scores)
    assert rerank(history, others) == rerank(history, {}) == []


@pytest.mark.parametrize("missing", [math.nan, None, -math.inf, -1e9])
def test_a_candidate_without_a_score_is_left_out(asked, missing):
    rerank, history, scores = asked
    first = rerank(history, scores)[0]
    found = rerank(history, scores | {first: missing})
    del scores[first]
    assert found == rerank(history, scores)


def test_fewer_candidates_than_a_list_are_all_shown(asked):
    rerank, history, scores = asked
    few = dict(list(scores.items())[:3])
    assert sorted(rerank(history, few)) == sorted(few)


def test_scores_that_differ_in_their_last_digits_keep_their_order(asked):
    rerank, _, scores = asked
    assert rerank([], {item: 1e9 + score for item, score in scores.items()}) == by_score(scores)


def test_a_repeat_keeps_its_earliest_time_and_latest_rating(shipped):
    bundle = shipped.reranker.bundle
    history = [
        "i3",
        {"item": "i1", "timestamp": 30, "rating": 2},
        {"item": "i1", "timestamp": 40, "liked": True},
        {"item": "i2", "timestamp": 20, "rating": 3},
        {"item": "i1", "timestamp": 10, "rating": 5},
    ]
    found = histories_of(bundle, one_request(bundle, history, {}))
    assert shipped.dataset.item_ids(found.items) == ["i1", "i2", "i3"]
    assert found.times.tolist() == [10 * 10**6, 20 * 10**6, AFTER_ALL_DATA]
    assert found.ratings == pytest.approx([2, 3, math.nan], nan_ok=True)
    assert found.liked.tolist() == [True, False, False]


def test_plain_ids_are_oldest_first_and_end_now(shipped):
    bundle = shipped.reranker.bundle
    found = histories_of(bundle, one_request(bundle, ["i7", "i2", "i5", "i7"], {}))
    assert shipped.dataset.item_ids(found.items) == ["i7", "i2", "i5"]
    assert (found.times - AFTER_ALL_DATA).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "written",
    [
        lambda ms: ms / 1000,
        lambda ms: ms * 1000,
        lambda ms: np.int64(ms * 10**6),
        str,
        lambda ms: np.datetime64(ms, "ms"),
        lambda ms: pd.Timestamp(ms, unit="ms"),
        lambda ms: datetime.fromtimestamp(ms / 1000, timezone(timedelta(hours=-11))),
        lambda ms: datetime.fromtimestamp(ms / 1000, UTC).isoformat(),
    ],
)
def test_a_time_may_be_written_in_any_usual_way(shipped, written):
    history = shipped.histories()["u7"]
    rewritten = [row | {"timestamp": written(row["timestamp"])} for row in history]
    found = one_request(shipped.reranker.bundle, rewritten, {}).times
    assert found.tolist() == [row["timestamp"] * 1000 for row in history]


def test_ids_come_back_as_they_were_given(shipped):
    bundle = shipped.reranker.bundle
    numbered = replace(bundle, item_ids=tuple(item[1:] for item in bundle.item_ids))
    scores = pd.Series([3.0, 2.0, 1.0], [11, 12, 13])
    assert Reranker(numbered).rerank([12.0], scores) == [11, 13]
    assert Reranker(numbered).rerank([], {"11": 1, 11: 3, " 12 ": 2}) == [11, " 12 "]


def test_new_items_can_keep_their_places(shipped, asked):
    rerank, history, scores = asked
    best = sorted(scores.values(), reverse=True)
    new = {"new": best[0] + 1, "i8": (best[1] + best[2]) / 2, "low": -9, "had": 9, "i20": 9}
    found = Reranker.of_files(shipped.files, True).rerank([*history, "had"], scores | new)
    usual = rerank(history, scores)
    assert found == ["new", *usual[:2], "i8", *usual[2:8]]


def test_new_items_cannot_be_kept_under_business_rules(shop, ship):
    with pytest.raises(WundtError, match="business rules"):
        Reranker.of_files(ship(shop, block_labels="genre b").files, keep_new_items=True)


@pytest.mark.parametrize(
    ("history", "scores", "cause"),
    [
        ("i1", {}, "list of item ids"),
        (None, {}, "list of item ids"),
        (pd.DataFrame({"item": ["i1"]}), {}, "to_dict"),
        ([("i1", 5)], {}, "neither an item id nor a record"),
        ([{"id": "i1"}], {}, "needs the key 'item'"),
        ([{"item": "i1", "rating": "good"}], {}, "rating is not a number.*good"),
        ([{"item": "i1", "timestamp": "3/4/2020"}], {}, "'3/4/2020' is neither"),
        ([{"item": "i1", "timestamp": math.inf}], {}, "out of range"),
        ([], ["i1"], "mapping"),
        ([], {"i1": [1]}, "score is not a number"),
        ([], {"i1": math.inf}, "score is infinite"),
    ],
)
def test_bad_input_is_refused_with_its_cause(shipped, history, scores, cause):
    with pytest.raises(WundtError, match=cause):
        shipped.reranker.rerank(history, scores)


def test_threads_share_one_reranker(shipped):
    histories = shipped.histories()
    scores = shipped.scores()
    users = list(scores) * 3
    with ThreadPoolExecutor(8) as threads:
        requests = ([histories[user] for user in users], [scores[user] for user in users])
        found = list(threads.map(shipped.reranker.rerank, *requests))
    expected = shipped.lists()
    assert found == [expected[user] for user in users]
