"""Titles, labels and ids that hold HTML, Markdown or formulas stay text on every page, and fetch nothing."""

from urllib.parse import urlencode

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from playwright.sync_api import expect

from core.data.tables import Tables
from core.pipeline.built import Built
from core.pipeline.runner import run_all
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

    tables, store = planted(users=30), Store(site_cache / "text")
    items = mark(tables.items, "item", "title")
    labels = [[MARKUP + label for label in row] for row in items["labels"].to_pylist()]
    tables = Tables(
        mark(tables.interactions, "user", "item"),
        items.set_column(2, "labels", pa.array(labels)),
        mark(tables.users, "user", "plan"),
        notes=(MARKUP,),
    )
    built = Built(store, store.import_tables(tables, lambda manifest: manifest.planning(map=False)))
    run_all(built, built.stages)
    with_flat_map(store)
    return urlencode(
        {"dataset": "text", "user": f"{MARKUP}u1", "item": f"{MARKUP}i2", "overlay": "curious"}
    )


def assert_no_markup(page):
    assert (
        page.evaluate(
            """() => [...document.querySelectorAll('a, img, strong')]
            .filter(each => /\\/bait$/.test(each.src ?? each.href?.baseVal ?? each.href ?? '') && !/[?]/.test(each.href)
                || each.textContent === 'z')
            .map(each => each.outerHTML)"""
        )
        == []
    )


def test_markup_stays_text_on_every_page(page, site, marked):
    for name in SCREENS:
        page.goto(f"{site}/{name.replace('home', '')}?{marked}")
        settle(page)
        expect(page.get_by_role("textbox", name="User", exact=True)).to_have_value(f"{MARKUP}u1")
        assert_no_markup(page)
        for tab in page.get_by_role("tab").all()[1:]:
            tab.click()
            expect(tab).to_have_attribute("aria-selected", "true")
            page.wait_for_timeout(200)
            settle(page)
            assert_no_markup(page)


def test_markup_stays_text_in_hovers_and_downloads(page, site, marked):
    page.goto(f"{site}/curiosity?{marked}")
    settle(page)
    top = traces(page, "curve")["Top 10"]
    page.mouse.move(*point(page, "curve", top["x"][0], top["y"][0]))
    expect(view(page, "curve").locator(".hovertext")).to_contain_text(MARKUP)
    assert_no_markup(page)
    page.get_by_role("link", name="Re-rank").click()
    expect(page.locator(".w-entry div .w-title").first).to_contain_text(MARKUP)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this list").click()
    assert download.value.path().read_text().splitlines()[1].startswith("\"'=1 ")
