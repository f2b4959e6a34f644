"""Visits stay whole, nothing later leaks into training, and items' names play no part."""

from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest

from core.backbones.validation import Validation
from core.data.hindsight import DAY
from core.data.histories import Histories
from core.data.prepare import prepare
from core.data.split import Split
from core.data.tables import Tables
from core.data.visits import are_enough, last_visits
from core.errors import WundtError
from core.evidence.conditions import split_words
from core.pipeline.imports import split_data
from tests.planted import planted


def tables(names, rows):
    return Tables(pa.table(list(zip(*rows, strict=True)), names=names.split()))


def with_column(rows, name, values):
    return rows.set_column(rows.column_names.index(name), name, pa.array(values))


def baskets(days=4):
    """The planted rows, with each user's rows of so many days in one visit."""
    rows = planted().interactions
    return with_column(rows, "timestamp", rows["timestamp"].to_numpy() // (days * DAY) * DAY)


def visits_of(rows):
    return set(zip(rows.owners.tolist(), rows.times.tolist(), strict=True))


@pytest.mark.parametrize(
    ("visits", "wanted", "taken"),
    [
        ([6, 2, 1, 1], 2, 2),
        ([6, 3, 1], 2, 1),
        ([7, 2, 1], 2, 1),  # 1 and 3 are equally near.
        ([4, 4, 1, 1], 5, 2),  # 6 is nearer, but more than half.
        ([5, 5], 2, 5),
        ([4, 6], 2, 0),
        ([10], 2, 0),
        ([3, 7], 7, 7),
        ([1, 1], 0, 0),
    ],
)
def test_the_cut_by_hand(visits, wanted, taken):
    n = sum(visits)
    times = np.repeat(np.arange(len(visits)), visits)
    rows = Histories(np.array([0, n]), np.arange(n), times=times)
    assert last_visits(rows, np.array([wanted])).tolist() == [False] * (n - taken) + [True] * taken


def test_neither_the_split_nor_the_validation_slice_cuts_a_visit():
    data = prepare(Tables(baskets()), Split())
    assert data.test.lengths.all() and not visits_of(data.train) & visits_of(data.test)
    assert data.facts.split == "last 20% of each history held out, to the nearest whole visit"
    slices = Validation.of(data.training, of_ratings=False, seed=0)
    assert slices.hidden.lengths.all()
    assert not visits_of(slices.rest.histories) & visits_of(slices.hidden)


def test_one_time_for_all_is_split_at_random_and_says_so():
    rows = Tables(baskets(days=10**6))
    data = prepare(rows, Split())
    assert data.facts.split == (
        "a random 20% of each history held out (seed 0), "
        "because only 0 of 90 histories can be cut between two visits"
    )
    assert np.array_equal(data.test.items, prepare(rows, Split(kind="random")).test.items)
    assert Validation.of(data.training, of_ratings=False, seed=0).hidden.lengths.all()


def test_users_with_nothing_held_out_are_counted():
    rows = [(user, str(n), n * (user == "a")) for user in "ab" for n in range(5)]
    data = prepare(tables("user item timestamp", rows), Split())
    assert data.test.lengths.tolist() == [1, 0]
    assert data.facts.notes[0].startswith("Nothing is held out for 1 of 2 users")


@pytest.mark.parametrize(
    ("judged", "users", "enough"),
    [(6, 12, True), (99, 500, False), (100, 500, True), (900, 10_000, False)],
)
def test_enough_users(judged, users, enough):
    assert are_enough(judged, users) == enough


@pytest.mark.parametrize(
    ("rows", "split"),
    [
        (baskets(), Split()),
        (baskets(), Split(kind="random")),
        (baskets(), Split(cutoff=datetime(1981, 11, 21))),
        (baskets(days=10**6), Split()),
        (baskets().select(["user", "item"]), Split()),
    ],
)
def test_renaming_items_and_reordering_the_file_changes_no_array(rows, split):
    """Whatever comes after sees only these arrays, so none of its ties can go by name."""
    rng = np.random.default_rng(0)
    names = {f"i{n}": f"s{new}" for n, new in enumerate(rng.permutation(150))}
    renamed = with_column(rows, "item", [names[item] for item in rows["item"].to_pylist()])
    before = prepare(Tables(rows), split)
    after = prepare(Tables(renamed.take(rng.permutation(len(rows)))), split)
    assert len(before.test.items) > 100
    assert [names[item] for item in before.items["item"].to_pylist()] == after.item_ids(
        np.arange(150)
    )
    for old, new in [(before.train, after.train), (before.test, after.test)]:
        assert np.array_equal(old.indptr, new.indptr) and np.array_equal(old.items, new.items)
    assert (before.labels != after.labels).nnz == 0


def test_the_same_basket_ends_in_another_item_for_each_user():
    """Its end is what the closure's cap, the probes and the sequence models take."""
    rows = [(f"u{user}", f"i{item}", 0) for user in range(200) for item in range(10)]
    train = prepare(tables("user item timestamp", rows), Split(kind="none")).train
    assert np.bincount(train.items[train.indptr[1:] - 1]).max() < 40  # 20 each, on average


def test_training_holds_a_pair_as_it_stood_at_the_cutoff():
    rows = [
        ("u", "a", 1.0, "dull", 1),
        ("u", "a", 2.0, "fair", 3),
        ("u", "a", 5.0, "superb", 9),
        ("u", "b", 3.0, "new", 8),
        ("u", "b", 4.0, "newer", 9),
    ]
    cutoff = datetime(1970, 1, 1, microsecond=3)
    data = prepare(tables("user item rating text timestamp", rows), Split(cutoff=cutoff))
    assert (data.train.ratings.tolist(), data.train.times.tolist()) == ([2.0], [1])
    assert data.reviews.to_pylist() == ["fair"]
    assert (data.item_ids(data.test.items), data.test.ratings.tolist()) == (["b"], [4.0])


@pytest.mark.parametrize(
    ("test_row", "cause"),
    [
        (("7", "b", True), "such as '007', and the test rows such as '7'"),
        (("007", "a", True), "No test"),
    ],
)
def test_a_test_file_that_judges_nobody_is_refused(test_row, cause):
    with pytest.raises(WundtError, match=cause):
        split_data(tables("user item held_out", [("007", "a", False), test_row]), Split())


def test_later_rows_are_told_of_and_the_suggested_cutoff_leaves_none():
    starts = {"early": 0, "late": 3}
    rows = [
        (user, str(n), (start + n) * DAY + 1) for user, start in starts.items() for n in range(5)
    ]
    given = tables("user item timestamp", rows)
    facts = prepare(given, Split()).facts
    # Days 4 and 7 are held out. Of the eight training rows, two come after day 4.
    assert facts.later_share == (2 / 8 + 0) / 2
    assert "other users' later rows (12% of training" in split_words(facts)
    cutoff = facts.suggested_cutoff
    assert (cutoff.moment, cutoff.n_users) == (datetime(1970, 1, 6, tzinfo=UTC), 1)
    dated = prepare(given, Split(cutoff=cutoff.moment)).facts
    assert split_words(dated) == "Split: rows after 1970-01-06 00:00 held out."
