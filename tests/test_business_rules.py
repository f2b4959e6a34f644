"""Business rules, from the analyst's flags and files to every list that Wundt makes."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from core.data.reading import ReadOptions, Sources, read
from core.engine import Engine
from core.errors import WundtError
from core.evidence.tuning import tune
from core.evidence.verdict import trial
from core.journey.planner import plan
from core.pipeline.store import Store
from core.ranking.business import BusinessRules
from core.ranking.rules import RULES
from core.scenarios import Scenarios
from tests.planted import planted

BLOCKED = [f"i{number}" for number in range(0, 150, 7)]
RULES_GIVEN = {
    "block_items": BLOCKED,
    "block_labels": "genre b",
    "cap": "brand:2",
    "keep_top": 2,
    "max_changes": 3,
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Item n has the brand n % 8, in one of two spellings. The first users are newcomers."""
    tables = planted()
    brands = [f"{('brand', 'BRAND')[item // 8 % 2]} {item % 8}" for item in range(150)]
    rows = tables.interactions.to_pandas()
    is_kept = ~rows["user"].isin(["u0", "u1"]) | (rows.groupby("user").cumcount() < 3)
    tables = replace(
        tables,
        interactions=tables.interactions.filter(is_kept.to_numpy()),
        items=tables.items.append_column("brand", [brands]),
    )
    store = Store(tmp_path_factory.mktemp("shop") / "shop")
    store.import_tables(tables, lambda manifest: manifest.planning(map=False, backbones=("svd",)))
    engine = Engine(store)
    engine.ensure_built(engine.stages)
    return engine


def id_lists(engine, lists):
    rows = zip(lists.items, lists.filled, strict=True)
    return [engine.dataset.item_ids(items[filled]) for items, filled in rows]


def assert_obeyed(engine, lists, backbone):
    dataset = engine.dataset
    for own, before in zip(id_lists(engine, lists), id_lists(engine, backbone), strict=True):
        assert len(set(own)) == 10 and not set(own) & set(BLOCKED)
        assert all("genre b" not in dataset.labels_of(dataset.item_index(item)) for item in own)
        assert max(Counter(int(item[1:]) % 8 for item in own).values()) <= 2
        assert own[:2] == before[:2] and len(set(own) - set(before)) <= 3


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_and_its_placebo_obey(shop, rule):
    settings = shop.settings({"rule": rule, **RULES_GIVEN})
    backbone = shop.panel.lists(settings.but(rule="base"))
    lists = shop.panel.lists(settings)
    assert lists.candidates.newcomers.any()
    assert (lists.backbone_positions == backbone.positions).all()
    assert_obeyed(shop, lists, backbone)
    assert_obeyed(shop, shop.panel.judge(settings, placebo=True).lists, backbone)
    assert shop.user(5).lists(settings).items.tolist() == lists.items[5:6].tolist()


def test_rules_that_do_not_bind_change_no_list(shop):
    for rule in RULES:
        free = shop.settings({"rule": rule})
        loose = free.but(cap={"brand": 10}, max_changes=10)
        assert np.array_equal(shop.panel.lists(free).positions, shop.panel.lists(loose).positions)


def test_a_single_change_goes_to_the_pick_with_the_highest_total(shop):
    free = shop.panel.lists(shop.settings())
    limited = shop.panel.lists(shop.settings({"max_changes": 1}))
    rows = zip(free.backbone_positions, free.positions, limited.positions, strict=True)
    overtaken = 0
    for before, wanted, taken in rows:
        new = [position for position in wanted if position not in before]
        best = sorted(new, key=lambda position: -free.terms.total[position])[:1]
        assert [position for position in taken if position not in before] == best
        overtaken += best != new[:1]
    assert overtaken


def test_a_journey_steps_on_nothing_blocked(shop):
    free = shop.settings()
    target = shop.dataset.item_index("i149")
    users = [user for user in range(2, 12) if target not in shop.dataset.train.row(user)]
    routes = {user: plan(shop, user, target, free) for user in users}
    user = max(routes, key=lambda user: len(routes[user]))
    steps = routes[user][:-1]
    blocking = free.but(block_items=shop.dataset.item_ids(steps))
    assert steps and not set(steps) & set(plan(shop, user, target, blocking))


def test_the_tuner_the_verdict_and_lists_for_use_obey(shop):
    settings = shop.settings(RULES_GIVEN)
    best = tune(shop, settings, rule="blend").best.settings
    assert best.business == settings.business
    for judged in (settings, best):
        lists = trial(shop, judged)
        for each in (lists.own, lists.placebo, lists.backbone):
            assert_obeyed(shop, each.lists, lists.backbone.lists)
    in_use = shop.built_for_use(settings)
    backbone = in_use.panel.lists(settings.but(rule="base"))
    assert_obeyed(in_use, in_use.panel.lists(settings), backbone)


def test_rules_are_put_in_words_and_kept_in_a_scenario(store):
    engine = Engine(store)
    choices = engine.choices({"rule": "base", **RULES_GIVEN, "cap": "title:1"})
    assert choices.settings.words() == (
        "Backbone, 22 items blocked, no genre b, at most 1 per title, top 2 kept, at most 3 changes"
    )
    saved = Scenarios(store).save("Strict", "u1", choices)
    assert saved.resolve(engine)[1].settings == choices.settings
    assert choices.but(rule="blend", theta=2).settings.business == choices.settings.business


def test_any_text_survives_an_address_and_a_file():
    names = ['a,"b"', "Sci-Fi, Fantasy", "x:y", "two\nlines", "007"]
    rules = BusinessRules().but({"block_items": names, "cap": {"a:b, c": 2}, "max_changes": 0})
    assert set(rules.block_items) == set(names) and rules.cap == (("a:b, c", 2),)
    assert BusinessRules().but(rules.parameters()) == rules
    assert BusinessRules().but(json.loads(json.dumps(rules.document()))) == rules
    assert not rules.but({"block_items": "", "cap": "", "max_changes": ""})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"block_items": "i1,i9999"}, "Cannot block 'i9999'"),
        ({"block_labels": "Genre B"}, "Nearest: 'genre b'"),
        ({"cap": "colour:1"}, "capped here: title, brand"),
        ({"cap": "brand"}, "like brand:2"),
        ({"cap": "brand:0"}, "whole number from 1"),
        ({"cap": "brand:1,brand:2"}, "two caps"),
        ({"keep_top": "1.5"}, "will not do for keep_top"),
        ({"max_changes": -1}, "will not do for max_changes"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(shop, given, message):
    with pytest.raises(WundtError, match=message):
        shop.settings(given)


def test_flags_reach_an_export(wundt, store, tmp_path):
    out = tmp_path / "lists.csv"
    wundt("export", "planted", "lists", out, "--as-judged")
    commonest = pd.read_csv(out)["item"].value_counts().index[:2]
    wundt("export", "planted", "lists", out, "--as-judged", "--block-items", ", ".join(commonest))
    lists = pd.read_csv(out)
    assert len(lists) == 900 and not lists["item"].isin(commonest).any()


@pytest.mark.parametrize("genres", ["Drama|Crime", "Drama"])
def test_a_brand_survives_import_whether_or_not_it_is_a_label(tmp_path, genres):
    (tmp_path / "rows.csv").write_text("user,item\nann,a\nann,b\nbob,a\n")
    (tmp_path / "items.csv").write_text(
        f'item,genres,Brand,shelf\na,{genres},"Smith, Inc.",top\nb,{genres},N/A,low\n'
    )
    sources = Sources(interactions=tmp_path / "rows.csv", items=tmp_path / "items.csv")
    items = read(sources, ReadOptions(items={"roles": {"shelf": "group"}})).items
    assert items["Brand"].to_pylist() == ["Smith, Inc.", None]
    assert items["shelf"].to_pylist() == ["top", "low"]


def test_a_brand_among_the_interactions_survives_too(tmp_path):
    (tmp_path / "rows.csv").write_text("user,item,tags,brand\nann,a,x|y,Acme\nbob,b,y|z,Bolt\n")
    items = read(Sources(interactions=tmp_path / "rows.csv")).items
    assert items.sort_by("item")["brand"].to_pylist() == ["Acme", "Bolt"]


def popover_page():
    from pages.ui import business
    from pages.ui.state import PageState

    business.popover(PageState())


def test_the_form_puts_rules_in_the_address_and_removes_them(store, monkeypatch):
    monkeypatch.setattr("pages.ui.state.engine_for", lambda name: Engine(store))
    app = AppTest.from_function(popover_page, default_timeout=60)
    app.query_params.update(dataset="planted", keep_top="2")
    app.run().multiselect[1].select("genre b")
    app.button[0].click().run()
    assert app.query_params["block_labels"] in ("genre b", ["genre b"])
    assert app.number_input[0].value == 2 and app.multiselect[1].value == ["genre b"]
    app.button[1].click().run()
    assert set(app.query_params) == {"dataset"} and not app.exception
