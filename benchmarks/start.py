"""From `streamlit run` to the first curve and the map, with an empty cache and nothing compiled; then a warm start.

python -m benchmarks.start [--everything]        --everything waits until every model has been trained
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from core.pipeline.built import Built
from core.pipeline.store import Store
from tests.browser.driving import launch, serving


def wait_for(page: Page, url: str, view: str) -> None:
    page.goto(url)
    page.wait_for_function(
        f"document.querySelector('[data-view={view}] .js-plotly-plot')?._fullData", timeout=600_000
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, "compiled"))
        browser, cache = launch(playwright), Path(scratch, "cache")
        page = browser.new_page()
        start = time.perf_counter()
        with serving(cache) as (address, _):
            for path, view in (("", "users"), ("curiosity", "curve"), ("closures", "map")):
                wait_for(page, f"{address}/{path}", view)
                print(f"empty cache to /{path}: {time.perf_counter() - start:.1f} s")
            if "--everything" in sys.argv:
                built = Built(store := Store(cache / "sample"), store.manifest())
                while any(built.status(name).pending for name in built.stages):
                    time.sleep(2)
                done = sum(map(built.has, built.stages))
                print(
                    f"{done} of {len(built.stages)} stages done: {time.perf_counter() - start:.0f} s"
                )
        page.close()
        (cache / "sample" / "cancelled").touch()
        for _ in range(3):
            page = browser.new_page()
            start = time.perf_counter()
            with serving(cache) as (address, _):
                wait_for(page, address, "users")
                print(
                    f"warm start to the first chart, in a new browser profile: {time.perf_counter() - start:.1f} s"
                )
            page.close()


if __name__ == "__main__":
    main()
