import subprocess
import sys
from datetime import datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from core.data.ordering import stable_order
from core.data.prepare import prepare
from core.data.split import Split
from core.data.tables import Tables
from core.errors import WundtError
from tests.planted import planted


def tables(rows, names=("user", "item", "rating", "timestamp"), **others):
    return Tables(pa.table(list(zip(*rows, strict=True)), names=names), **others)


def items_of(dataset, part):
    return {
        user: dataset.item_ids(part.row(n))
        for n, user in enumerate(dataset.users["user"].to_pylist())
    }


HAND = tables(
    [
        ("u", "9", 1.0, 50),
        ("u", "10", 2.0, 50),
        ("u", "a", 5.0, 90),
        ("u", "a", 3.0, 10),
        ("u", "b", 4.0, 20),
        ("u", "c", 4.0, 30),
        ("t", "b", 2.0, 70),
    ],
    items=pa.table({"item": ["z", "a"], "title": ["Zed", "Ay"]}),
)


def test_repeats_merge_and_the_last_fifth_is_held_out():
    data = prepare(HAND, Split())
    # "10" and "9" have the same time, so they stay together.
    assert items_of(data, data.train) == {"t": ["b"], "u": ["a", "b", "c"]}
    assert sorted(items_of(data, data.test)["u"]) == ["10", "9"]
    # "a" was rated 5 only after the held-out visit.
    assert (data.train.times[1], data.train.ratings[1]) == (10, 3.0)
    titles = data.items["title"].to_pylist()
    assert (set(titles[:3]), set(titles[3:5]), titles[5]) == ({"Ay", "b", "c"}, {"9", "10"}, "Zed")
    assert (data.facts.n_trained, data.facts.n_catalogue, data.liked_from) == (3, 5, 4.0)


def test_other_splits():
    dated = prepare(HAND, Split(cutoff=datetime(1970, 1, 1, microsecond=30)))
    assert dated.test.times.tolist() == [70, 50, 50]
    assert not len(prepare(HAND, Split(kind="none")).test.items)
    rows = [("u", "a", 1.0, 9, False), ("u", "a", 5.0, 1, True), ("u", "b", 2.0, 2, True)]
    supplied = prepare(tables(rows, ("user", "item", "rating", "timestamp", "held_out")), Split())
    assert supplied.train.ratings.tolist() == [1.0]
    assert items_of(supplied, supplied.test) == {"u": ["b"]}


def test_the_random_split_follows_its_seed_and_not_the_file_order():
    rows = planted().interactions.drop_columns("timestamp")
    first = prepare(Tables(rows), Split(seed=0))
    backwards = prepare(Tables(rows[::-1]), Split(seed=0))
    reseeded = prepare(Tables(rows), Split(seed=1))
    assert items_of(first, first.test) == items_of(backwards, backwards.test)
    assert items_of(first, first.test) != items_of(reseeded, reseeded.test)
    assert (first.test.lengths == (first.test.lengths + first.train.lengths) // 5).all()


def test_minimums_apply_until_all_hold():
    pairs = [tuple(pair) for pair in ("ux", "uy", "vx", "vy", "wy", "wz")]
    data = prepare(
        tables(pairs, ("user", "item")), Split(kind="none", min_history=2, min_item_users=2)
    )
    assert data.users["user"].to_pylist() == ["u", "v"]
    assert sorted(data.items["item"].to_pylist()) == ["x", "y"]


@pytest.mark.parametrize(
    ("split", "cause"),
    [
        (Split(min_history=9), "minimum history"),
        (Split(kind="file"), "needs a test file"),
        (Split(kind="date"), "needs a cut-off"),
        (Split(cutoff=datetime(1960, 1, 1)), "Nothing is left"),
    ],
)
def test_impossible_splits(split, cause):
    with pytest.raises(WundtError, match=cause):
        prepare(HAND, split)


@pytest.mark.parametrize("seed", range(5))
def test_against_a_naive_version(seed):
    rng = np.random.default_rng(seed)
    rows = [
        (str(u), str(i), float(n), int(t), f"text {n}")
        for n, (u, i, t) in enumerate(rng.integers(-3, 12, (300, 3)))
    ]
    expected = []
    for user in sorted({row[0] for row in rows}):
        own = sorted((row for row in rows if row[0] == user), key=lambda row: row[3])
        first_seen = {item: time for _, item, _, time, _ in reversed(own)}
        times = list(first_seen.values())
        sizes = {cut: sum(time >= cut for time in times) for cut in times}
        allowed = [cut for cut, size in sizes.items() if size <= len(times) / 2]
        cut = min(allowed, key=lambda cut: (abs(sizes[cut] - len(times) // 5), -cut), default=99)
        as_it_stood = {
            item: (user, first_seen[item], item, rating, text)
            for _, item, rating, time, text in own
            if time < cut
        }
        expected += as_it_stood.values()
    data = prepare(tables(rows, ("user", "item", "rating", "timestamp", "text")), Split())
    found = zip(
        data.user_ids(data.train.owners),
        data.train.times,
        data.item_ids(data.train.items),
        data.train.ratings,
        data.reviews.to_pylist(),
        strict=True,
    )
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize("spread", [1, 5, 2**40, 2**62])
def test_stable_order_is_lexsort(spread):
    rng = np.random.default_rng(spread)
    keys = [rng.choice(rng.integers(-spread, spread, 9), 1000) for _ in range(3)]
    assert (stable_order(*keys) == np.lexsort(keys[::-1])).all()


def test_importing_stays_light():
    script = (
        "import sys, core.data.prepare, core.data.sample, core.data.reading;"
        "print('pandas' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2])
    assert printed.strip() == b"False"


def test_the_best_of_negative_ratings_is_liked():
    data = prepare(tables([("u", "a", -1.0, 1), ("u", "b", -3.0, 2)]), Split())
    assert data.liked(data.train).tolist() == [True, False]
