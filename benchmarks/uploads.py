"""Seconds from choosing files on the Data page to the first curve, in Chromium.

    python -m benchmarks.uploads FOLDER [--shots FOLDER]

Each subfolder of FOLDER holds one dataset as downloaded. Each gets a fresh server, and a cache that
holds only a small built dataset. Afterwards every page is opened, and one that shows an error, or
never fills in, fails the run.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Page, expect, sync_playwright

from core.data.reading import Sources, preview
from core.engine import Engine
from core.pipeline.store import Store
from pages import compare, research, tune
from pages.ui.navigation import SCREENS
from tests.browser.driving import launch, serving, settle, view
from tests.planted import planted

PATIENCE_MS = 600_000


def upload(page: Page, address: str, folder: Path) -> dict[str, float]:
    """Seconds until the files are read, the first curve and list are drawn, and all is built."""
    files = {
        kind: folder / table.file for kind, table in preview(Sources(interactions=folder)).items()
    }
    page.goto(f"{address}/data?tab=add")
    settle(page)
    start = time.perf_counter()
    for kind, path in files.items():
        page.locator(f'[class*="st-key-upload_{kind}"] input[type=file]').set_input_files(path)
    for kind, path in files.items():
        page.get_by_text(f"{kind.capitalize()}: {path.name}").wait_for()
    settle(page)
    seconds = {"read": time.perf_counter() - start}
    page.get_by_role("button", name="Build", exact=True).click()
    page.get_by_role("link", name="See a user's curve").click()
    view(page, "curve").locator(".main-svg").first.wait_for()
    seconds["first curve"] = time.perf_counter() - start
    view(page, "top").wait_for()
    seconds["first list"] = time.perf_counter() - start
    expect(page.get_by_role("progressbar")).to_have_count(0, timeout=PATIENCE_MS)
    return seconds | {"whole build": time.perf_counter() - start}


def tour(page: Page, shots: Path | None, name: str) -> list[str]:
    """What goes wrong on any page."""
    address, _, query = page.url.partition("/curiosity?")
    paths = {screen.name: f"{screen.address}?{query}" for screen in SCREENS.values()}
    for screen, tabs in {
        "tune": tune.TABS,
        "compare": compare.TABS,
        "research": research.TABS,
    }.items():
        del paths[screen]
        paths |= {f"{screen}-{tab}": f"{screen}?{query}&tab={tab}" for tab in tabs}
    faults = []
    for screen, path in paths.items():
        page.goto(f"{address}/{path}")
        settle(page)
        expect(page.get_by_test_id("stSkeleton")).to_have_count(0, timeout=PATIENCE_MS)
        settle(page)
        wrong = page.locator('.w-error, [data-testid="stException"]')
        faults += [f"{name}, {screen}: {text}" for text in wrong.all_inner_texts()]
        if shots:
            page.screenshot(path=shots / f"{name}-{screen}.png")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shots", type=Path, help="Save a screenshot of every page here.")
    arguments = parser.parse_args()
    faults: list[str] = []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        start = Store(Path(scratch, "start", "planted"))
        start.import_tables(planted(), lambda manifest: manifest.planning(map=False))
        engine = Engine(start)
        engine.ensure_built(engine.stages)
        browser = launch(playwright)
        for folder in sorted(filter(Path.is_dir, arguments.folder.iterdir())):
            cache = shutil.copytree(start.folder.parent, Path(scratch, f"for {folder.name}"))
            with serving(cache) as (address, _):
                page = browser.new_page(viewport={"width": 1440, "height": 900})
                page.set_default_timeout(PATIENCE_MS)
                page.on("pageerror", lambda error: faults.append(error.message))
                seconds = upload(page, address, folder)
                times = ", ".join(f"{step} {taken:.1f} s" for step, taken in seconds.items())
                machine = f"load {psutil.getloadavg()[0]:.1f}, {os.cpu_count()} cores"
                print(f"{folder.name}: {times} ({machine})", flush=True)
                faults.extend(tour(page, arguments.shots, folder.name))
                page.close()
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
