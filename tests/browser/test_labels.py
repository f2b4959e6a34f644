"""The Labels tab: merging, dropping and undoing."""

import shutil

from playwright.sync_api import expect

from core.pipeline.store import Store
from tests.browser.driving import settle

MARKUP = "**b** <i>x</i>"


def pick(page, *labels):
    for label in labels:
        page.get_by_role("combobox", name="Labels").click()
        page.get_by_role("option", name=label, exact=True).click()
        page.keyboard.press("Escape")
        settle(page)


def test_labels_are_merged_dropped_and_brought_back(page, site, site_cache, engine):
    store = Store(shutil.copytree(engine.store.folder, site_cache / "relabelled"))
    store.update(lambda manifest: manifest.planning(embedders=()))  # Less to build again.
    page.goto(f"{site}/data?dataset=relabelled&tab=labels")
    pick(page, "genre a", "genre b")
    page.get_by_label("Merged name").fill(MARKUP)
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_text(f"Merged 'genre a', 'genre b' into '{MARKUP}'.")).to_be_visible()
    expect(page.get_by_placeholder("Search 10 labels")).to_be_visible()

    pick(page, MARKUP)
    page.get_by_role("button", name="Drop", exact=True).click()
    expect(page.get_by_placeholder("Search 9 labels")).to_be_visible()
    page.get_by_role("button", name="Undo the last").click()
    expect(page.get_by_placeholder("Search 10 labels")).to_be_visible()
    assert [edit.into for edit in store.manifest().plan.labels.edits] == [MARKUP]
