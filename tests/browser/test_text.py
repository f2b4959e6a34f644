"""Titles, labels and ids that hold HTML, Markdown or formulas stay text on every page."""

from urllib.parse import urlencode

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from playwright.sync_api import expect

from core.data.tables import Tables
from core.engine import Engine
from core.pipeline.store import Store
from pages.ui.navigation import SCREENS
from tests.browser.conftest import with_flat_map
from tests.browser.driving import point, settle, traces, view
from tests.planted import planted

MARKUP = '=1 <a href="/bait">x</a><img src=/bait> ![y](/bait) **z** '


@pytest.fixture(scope="module")
def marked(site_cache):
    def mark(table, *names):
        for name in names:
            values = pc.binary_join_element_wise(MARKUP, table[name], "")
            table = table.set_column(table.column_names.index(name), name, values)
        return table

    tables = planted(users=30)
    items = mark(tables.items, "item", "title")
    labels = [[MARKUP + label for label in row] for row in items["labels"].to_pylist()]
    tables = Tables(
        mark(tables.interactions, "user", "item"),
        items.set_column(2, "labels", pa.array(labels)),
        mark(tables.users, "user", "plan"),
        notes=(MARKUP,),
    )
    store = Store(site_cache / "text")
    store.import_tables(tables, lambda manifest: manifest.planning(map=False))
    engine = Engine(store)
    engine.ensure_built(engine.stages)
    with_flat_map(store)
    return urlencode(
        {"dataset": "text", "user": f"{MARKUP}u1", "item": f"{MARKUP}i2", "overlay": "curious"}
    )


def rendered_markup(page):
    """The elements that `MARKUP` would make if it were read as HTML or Markdown."""
    return page.evaluate(
        """() => {
            const target = (element) => element.src ?? element.href?.baseVal ?? element.href ?? '';
            // The app's own links carry the user's id in their query.
            const baited = (element) => /^[^?]*\\/bait$/.test(target(element));
            return [...document.querySelectorAll('a, img, strong')]
                .filter((element) => baited(element) || element.textContent === 'z')
                .map((element) => element.tagName);
        }"""
    )


def open_tab(page, tab):
    """Only the open tab is drawn, so anything in its panel comes from the run that follows."""
    panel = page.get_by_role("tabpanel", name=tab.inner_text(), exact=True)
    tab.click()
    expect(panel.get_by_test_id("stElementContainer").first).to_be_attached()
    settle(page)


def test_rendered_markup_would_be_noticed(page, site):
    page.goto(site)
    settle(page)
    page.evaluate(
        "html => document.body.insertAdjacentHTML('beforeend', html)", f"{MARKUP}<strong>z</strong>"
    )
    assert rendered_markup(page) == ["A", "IMG", "STRONG"]


def test_markup_stays_text_on_every_page(page, site, marked):
    for name in SCREENS:
        page.goto(f"{site}/{name.replace('home', '')}?{marked}")
        settle(page)
        expect(page.get_by_role("textbox", name="User", exact=True)).to_have_value(f"{MARKUP}u1")
        assert rendered_markup(page) == []
        for tab in page.get_by_role("tab").all()[1:]:
            open_tab(page, tab)
            assert rendered_markup(page) == []


def test_markup_stays_text_in_hovers_and_downloads(page, site, marked):
    page.goto(f"{site}/curiosity?{marked}")
    settle(page)
    top = traces(page, "curve")["Proposal"]
    page.mouse.move(*point(page, "curve", top["x"][0], top["y"][0]))
    expect(view(page, "curve").locator(".hovertext")).to_contain_text(MARKUP)
    assert rendered_markup(page) == []
    page.get_by_role("link", name="Re-rank").click()
    expect(page.locator(".w-proposed .w-title").first).to_contain_text(MARKUP)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this list").click()
    assert download.value.path().read_text().splitlines()[1].startswith("\"'=1 ")
