import re
from dataclasses import replace
from html import unescape
from urllib.parse import parse_qsl

import orjson
import pyarrow.compute as pc
import pytest

from core.data.split import Split
from core.engine import Engine
from core.evidence.findings import Answer, Finding
from core.evidence.goals import Aim
from core.evidence.verdict import Verdict
from core.figures.curve import CurvePicture
from core.pipeline.store import Store
from core.report.document import report_html
from core.report.examples import examples
from core.report.story import TITLES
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
    page = report_html(private, private.settings(), user_ids=True)
    shown = [each.user_index for each in examples(private, private.settings())]
    assert set(re.findall(r"secret-u\d+", page)) == set(private.dataset.user_ids(shown))


def test_titles_stay_text_and_figures_name_no_item(private):
    page = report_html(private, private.settings())
    assert MARKUP not in page
    assert "&lt;/script&gt;&lt;img src=x&gt;Title" in page
    # A region is named after its best-known item, which says nothing of any one user.
    traces = [trace for figure in figures(page) for trace in figure["data"]]
    assert "Title " not in str([trace for trace in traces if trace.get("name") != "Regions"])


def test_it_tells_its_chapters_in_order_with_the_pages_figures(private):
    settings = private.settings({"rule": "blend", "alpha": 0, "theta": 3})
    page = report_html(private, settings, users=[4, 5])
    *_, curve = figures(page)
    on_page = CurvePicture(private.user(4), settings).draw(settings).figure
    assert [trace["x"] for trace in curve["data"]] == [trace["x"] for trace in on_page["data"]]
    parts = [*(f"</span>{title}<" for title in TITLES.values()), "User B", ">Method<"]
    assert sorted(parts, key=page.index) == parts
    assert "<b>Surprise.</b>" in page and "<b>Distance.</b>" not in page

    map_ = figures(report_html(private, settings.but(alpha=3, theta=0)))[-1]
    assert {"History", "Today", "Proposal"} <= {trace.get("name") for trace in map_["data"]}
    assert {trace["type"] for trace in map_["data"]} == {"scatter"}


def test_a_baseline_is_explained_without_either_papers_measures(private):
    page = report_html(private, private.settings({"rule": "mmr", "tradeoff": 0.7}))
    text = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", page)
    assert len(figures(page)) == 2  # The gain and the cost.
    assert not re.findall("Comfort Zone|stretch|<b>Forecast", text)


def test_the_ask_links_to_the_test_of_this_setting_unless_the_answer_is_no(engine, monkeypatch):
    settings = engine.settings({"beta": 1.5, "keep_top": 1})
    aim = Aim("variety", 0.5)
    with monkeypatch.context() as patched:
        patched.setattr(Verdict, "findings", [Finding(Answer.WORTH_A_TEST, "A clear gain.")])
        page = report_html(engine, settings, aim, dashboard="http://127.0.0.1:1/")
    (query,) = re.findall(r'href="http://127.0.0.1:1/experiment\?(.*?)"', page)
    given = dict(parse_qsl(unescape(query)))
    assert given.pop("dataset") == "planted"
    assert Aim.read(given.pop("goal"), given.pop("budget")) == aim
    assert engine.settings(given) == settings
    assert "/experiment?" not in report_html(engine, settings.but(rule="base"), aim)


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
    settings = engine.settings({"rule": "blend", "alpha": 3})
    assert "still being built" in report_html(engine.replanned(map=True), settings)


def test_bare_data_gets_an_inconclusive_report_that_says_what_is_missing(tmp_path):
    engine = Engine(built(tmp_path / "bare", flat(), embedders=(), split=Split(kind="none")))
    page = report_html(engine, engine.settings({"rule": "shuffle"}))
    for words in (
        "Inconclusive.",
        "no held-out rows",
        "This is a control",
        "User A is a typical user",
    ):
        assert words in page


def test_the_command(store, wundt, tmp_path):
    flags = ("--theta", "2.75", "--budget", "7", "--user-ids", "--example", "u9", "--example", "u2")
    wundt("report", "planted", tmp_path / "out.html", *flags)
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert all(
        words in page
        for words in ("<dd>2.75</dd>", "the 7% allowed", "User u9 is", "<h2>User u2: ")
    )
    with pytest.raises(SystemExit, match="nobody"):
        wundt("report", "planted", tmp_path / "out.html", "--example", "nobody")
    for out, words in (
        (tmp_path / "ratings.csv", "end its name with .html"),
        (tmp_path / "no" / "a.html", "no folder"),
    ):
        with pytest.raises(SystemExit, match=words):
            wundt("report", "planted", out)
