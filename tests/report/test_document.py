import re
from dataclasses import replace

import orjson
import pyarrow.compute as pc
import pytest

from core.data.split import Split
from core.engine import Engine
from core.figures.curve import CurvePicture
from core.pipeline.store import Store
from core.report.document import report_html
from core.report.views import setting_facts
from tests.browser.conftest import with_flat_map
from tests.journey.flat import flat
from tests.planted import planted

MARKUP = "</script><img src=x>"


def prefixed(table, column, prefix):
    return table.set_column(
        table.column_names.index(column),
        column,
        pc.binary_join_element_wise(prefix, table[column], ""),
    )


def built(folder, tables, **plan):
    store = Store(folder)
    store.import_tables(tables, lambda each: each.planning(map=False, backbones=("ease",), **plan))
    engine = Engine(store)
    engine.ensure_built(engine.stages)
    return store


def figures(page):
    return [
        orjson.loads(text)
        for text in re.findall(r'<script type="application/json">(.*?)</script>', page)
    ]


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """Telling user ids, one of them in a note, and markup in every title."""
    tables = planted(users=40)
    tables = replace(
        tables,
        interactions=prefixed(tables.interactions, "user", "secret-"),
        users=prefixed(tables.users, "user", "secret-"),
        items=prefixed(tables.items, "title", MARKUP),
        notes=("Skipped a row of secret-u3.",),
    )
    store = built(tmp_path_factory.mktemp("report") / "private", tables)
    with_flat_map(store)
    return Engine(store)


def test_ids_appear_only_when_asked_for(private):
    assert "secret-" not in report_html(private, private.settings())
    named = set(re.findall(r"secret-u\d+", report_html(private, private.settings(), user_ids=True)))
    assert named == set(
        private.dataset.user_ids(list(private.examples(private.settings()).values()))
    )


def test_titles_stay_text_and_figures_name_no_item(private):
    page = report_html(private, private.settings())
    assert MARKUP not in page
    assert "&lt;/script&gt;&lt;img src=x&gt;Title" in page
    # A region is named after its best-known item, which says nothing of any one user.
    traces = [trace for figure in figures(page) for trace in figure["data"]]
    assert "Title " not in str([trace for trace in traces if trace.get("name") != "Regions"])


def test_it_holds_the_pages_figures_in_a_form_that_prints(private):
    settings = private.settings({"theta": 2})
    page = report_html(private, settings)
    _, typical, _, _, map_ = drawn = figures(page)
    on_page = (
        CurvePicture(private.user(private.examples(settings)["typical"]), settings)
        .draw(settings)
        .figure
    )
    assert [trace["x"] for trace in typical["data"]] == [trace["x"] for trace in on_page["data"]]
    assert {"History", "Today", "Proposal"} <= {trace.get("name") for trace in map_["data"]}
    assert {trace["type"] for figure in drawn for trace in figure["data"]} == {"scatter", "bar"}
    parts = [
        '<div class="w-verdict"',
        "cannot show engagement",
        ">The setting<",
        "could really be (95% interval)",
        "User C",
        ">Method<",
    ]
    assert sorted(parts, key=page.index) == parts


@pytest.mark.parametrize(
    ("rule", "titles"),
    [
        ("pcm", ["λ · familiarity", "Trade-off"]),
        ("shortlist", ["λ · familiarity", "α · unexpectedness", "θ · stretch", "γ · rarity"]),
        ("shuffle", []),
    ],
)
def test_the_setting_shows_the_dials_of_its_rule_and_no_others(engine, rule, titles):
    facts = setting_facts(engine, engine.settings({"rule": rule, "theta": 2, "k": 1000}))
    assert [fact.title for fact in facts[2:-4]] == titles
    assert (facts[-4].short_title, facts[-4].value) == ("K", "1000")


def test_a_map_that_is_still_being_built_is_said_to_be(engine):
    assert "still being built" in report_html(engine.replanned(map=True), engine.settings())


def test_bare_data_gets_an_inconclusive_report_that_says_what_is_missing(tmp_path):
    engine = Engine(built(tmp_path / "bare", flat(), embedders=(), split=Split(kind="none")))
    page = report_html(engine, engine.settings({"rule": "shuffle"}))
    for words in (
        "Inconclusive.",
        "no held-out rows",
        "has no embedder",
        "User B: the longest history",
    ):
        assert words in page


def test_the_command(store, wundt, tmp_path):
    wundt(
        "report", "planted", tmp_path / "out.html", "--theta", "2.75", "--budget", "7", "--user-ids"
    )
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert all(
        words in page
        for words in ("<dd>2.75</dd>", "the 7% allowed", "User u", "built without a map")
    )
    for out, words in (
        (tmp_path / "ratings.csv", "end its name with .html"),
        (tmp_path / "no" / "a.html", "no folder"),
    ):
        with pytest.raises(SystemExit, match=words):
            wundt("report", "planted", out)
