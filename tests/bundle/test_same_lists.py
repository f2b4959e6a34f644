"""A bundle gives the lists of `export lists`."""

import random
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from core.engine import Engine
from core.errors import Unavailable
from core.pipeline.store import Store
from core.ranking.reasons import Reasons
from core.ranking.rules import RULES
from tests.planted import planted

NO_CONTROLS = [name for name, rule in RULES.items() if rule.kind != "control"]


def served(shipped, table=None):
    """With each history's rows, and the scores, in an order of their own."""
    rng = random.Random(0)
    histories = shipped.histories()
    lists = {}
    for user, scores in shipped.scores(table).items():
        history = rng.sample(histories[user], len(histories[user]))
        shuffled = dict(rng.sample(list(scores.items()), len(scores)))
        lists[user] = shipped.reranker.rerank(history, shuffled)
    return lists


@pytest.mark.parametrize("rule", NO_CONTROLS)
def test_every_rule(shop, ship, rule):
    shipped = ship(shop, rule=rule, backbone="svd" if rule == "li-tuzhilin" else "ease")
    assert served(shipped) == shipped.lists()
    assert len(shipped.lists()) == 60


@pytest.mark.parametrize(
    "given",
    [
        {"backbone": "popular"},
        {"backbone": "svd", "closure": "sphere", "alpha": 1},
        {"closure": "cube", "familiarity": "then", "lambda": 0.037, "theta": 2, "k": 25},
        {"embedder": ""},
        {"keep_top": 2, "max_changes": 3, "beta": 3},
        {"block_items": "i3,i4", "block_labels": "genre b", "cap": "year:2"},
    ],
    ids=str,
)
def test_other_settings(shop, ship, shipped, given):
    other = ship(shop, **given)
    assert served(other) == other.lists() != shipped.lists()
    assert shop.settings(other.reranker.settings) == other.settings


@pytest.mark.parametrize("rule", ["base", "broaden", "fu-niu"])
def test_imported_scores_are_given_as_they_were_imported(shop, ship, own_scores, rule):
    """More than a pool, with the user's own, unknown, untrained, unavailable and masked items."""
    shipped = ship(shop, backbone="mine", rule=rule)
    assert served(shipped, own_scores) == shipped.lists()


def without(tables, *columns):
    return replace(tables, interactions=tables.interactions.drop_columns(list(columns)))


def with_early_times(tables):
    """Milliseconds that look like seconds."""
    rows = tables.interactions
    times = pc.multiply(pc.rank(rows["timestamp"]).cast(pa.int64()), 1001_000)
    return replace(tables, interactions=rows.set_column(3, "timestamp", times))


def with_events(tables):
    liked = pc.greater(tables.interactions["rating"], 3)
    rows = without(tables, "rating").interactions
    return replace(tables, interactions=rows.append_column("liked", liked))


@pytest.mark.parametrize(
    "change", [lambda tables: without(tables, "rating", "timestamp"), with_early_times, with_events]
)
def test_other_kinds_of_data(ship, change):
    store = Store.named("other")
    store.import_tables(change(planted(users=45, items=90)))
    shipped = ship(Engine.open("other"))
    assert served(shipped) == shipped.lists()


def test_reasons_are_the_dashboards(shipped):
    user = shipped.dataset.user_index("u7")
    lists = shipped.source.user(user).lists(shipped.settings)
    expected = Reasons(RULES["broaden"], lists, shipped.dataset.titles).listed()
    found = shipped.reranker.explain(shipped.histories()["u7"], shipped.scores()["u7"])
    assert [entry["item"] for entry in found] == shipped.lists()["u7"]
    assert [entry["reason"] for entry in found] == [reason.sentence for reason in expected]
    assert any("Up from" in entry["reason"] for entry in found)


def test_a_control_is_random_by_history_and_repeatable(shop, ship):
    shipped = ship(shop, rule="shuffle")
    scores = {f"i{item}": 1.0 for item in range(100, 160)}
    first = shipped.reranker.rerank(["i1", "i2"], scores)
    assert first == shipped.reranker.rerank(["i1", "i2"], scores)
    assert first != shipped.reranker.rerank(["i1", "i3"], scores)


def test_a_rule_that_cannot_work_gets_no_bundle(shop, ship):
    with pytest.raises(Unavailable, match="needs a rating backbone"):
        ship(shop, rule="li-tuzhilin")
