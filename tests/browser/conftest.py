import os
import shutil

import numpy as np
import pytest

from core.pipeline import artifacts
from core.pipeline.built import Built
from core.pipeline.stages import StageId
from core.pipeline.store import Store
from tests.browser.driving import chromium, launch, serving


def with_flat_map(store):
    """Give a built dataset a map of its vectors' principal axes. UMAP takes long to compile."""
    built = Built(store, store.update(lambda manifest: manifest.planning(map=True)))
    vectors = built.vectors("hine")
    axes = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)[0][:, :2]
    flat_map = artifacts.Artifact({"coordinates": (50 * axes).astype(np.float32)})
    artifacts.write(built.path(StageId("map", "hine")), flat_map)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not chromium():
        reason = "No Chromium on PATH. Install it, or set WUNDT_CHROMIUM to its path."
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=40_000)
    with sync_playwright() as playwright:
        yield launch(playwright, tmp_path_factory.mktemp("profile"))


@pytest.fixture(scope="session")
def site_cache(tmp_path_factory, engine):
    """The cache of `site`. Datasets added to it need names after `planted` in the alphabet."""
    cache = tmp_path_factory.mktemp("site")
    with_flat_map(Store(shutil.copytree(engine.store.folder, cache / "planted")))
    return cache


@pytest.fixture(scope="session")
def site(browser, site_cache):
    """The address of one running app, whose default dataset is a copy of `engine`'s."""
    with serving(site_cache) as (address, _):
        yield address


@pytest.fixture
def page(browser):
    """A tab that must end without a script error, a failed page or a request to another host."""
    faults = []

    def note_blocked(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def note_foreign(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            faults.append(request.url)

    tab = browser.new_page()
    tab.set_default_timeout(60_000)
    tab.on("pageerror", lambda error: faults.append(error.message))
    tab.on("console", note_blocked)
    tab.on("request", note_foreign)
    yield tab
    faults += tab.get_by_test_id("stException").all_inner_texts()
    faults += tab.get_by_text("Wundt could not draw").all_inner_texts()
    for opened in browser.pages[1:]:
        opened.close()
    assert faults == []
