"""The one-click cut-off, and the way back."""

import re

from playwright.sync_api import expect

from core.pipeline import background
from tests.browser.driving import serving


def test_a_click_splits_at_a_date_and_another_goes_back(page, store, cache):
    before = store.manifest().training
    with serving(cache) as (address, _):
        page.goto(address)
        expect(page.get_by_text("other users' later rows")).to_be_visible()
        page.get_by_role("button", name=re.compile(r"Split at \d+ \w+ 2017")).click()
        expect(page.get_by_text("Split: rows after 2017-")).to_be_visible()
        expect(page.get_by_text("other users' later rows")).to_have_count(0)
        page.get_by_role("button", name="Go back to the earlier split").click()
        expect(page.get_by_text("other users' later rows")).to_be_visible()
    background.halt(store)
    assert store.manifest().training == before
