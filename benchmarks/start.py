"""From `streamlit run` to the first curve and the map, with nothing cached or compiled; then warm.

python -m benchmarks.start [--everything]        --everything waits until every model is trained
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from core.engine import Engine
from core.pipeline import background
from core.pipeline.store import Store
from tests.browser.driving import launch, serving


def wait_for(page: Page, url: str, view: str) -> None:
    page.goto(url)
    drawn = f"document.querySelector('[data-view={view}] .js-plotly-plot')?._fullData"
    page.wait_for_function(drawn, timeout=600_000)


def cold_start(browser: Browser, cache: Path, everything: bool) -> None:
    page = browser.new_page()
    start = time.perf_counter()
    with serving(cache) as (address, _):
        for path, view in (("", "users"), ("curiosity", "curve"), ("closures", "map")):
            wait_for(page, f"{address}/{path}", view)
            print(f"empty cache to /{path}: {time.perf_counter() - start:.1f} s")
        if everything:
            engine = Engine(Store(cache / "sample"))
            while any(engine.status(stage).pending for stage in engine.stages):
                time.sleep(2)
            done = sum(map(engine.is_built, engine.stages))
            seconds = time.perf_counter() - start
            print(f"{done} of {len(engine.stages)} stages done: {seconds:.0f} s")
    page.close()


def warm_start(browser: Browser, cache: Path) -> None:
    page = browser.new_page()
    start = time.perf_counter()
    with serving(cache) as (address, _):
        wait_for(page, address, "users")
        seconds = time.perf_counter() - start
        print(f"warm start to the first chart, in a new browser profile: {seconds:.1f} s")
    page.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, "compiled"))
        cache = Path(scratch, "cache")
        browser = launch(playwright)
        cold_start(browser, cache, everything="--everything" in sys.argv)
        background.cancel(Store(cache / "sample"))  # Training would share the cores.
        for _ in range(3):
            warm_start(browser, cache)


if __name__ == "__main__":
    main()
