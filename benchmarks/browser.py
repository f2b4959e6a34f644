"""Input to paint in Chromium, beside a minimal Streamlit app; then ten tabs at once.

python -m benchmarks.browser [NAME]       on a built dataset with a map and two backbones
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, Locator, Page, ViewportSize, expect, sync_playwright

from core.engine import Engine
from core.pipeline import background
from core.pipeline.store import cache_folder
from pages.ui.navigation import SCREENS
from tests.browser.driving import launch, serving, settle

MINIMAL_APP = Path(__file__).with_name("minimal_app.py")
REPEATS = 9
SCREEN: ViewportSize = {"width": 1440, "height": 900}
# Probes: JavaScript expressions whose value changes when that part of the page does.
PLOT = """JSON.stringify(
    document.querySelector('.js-plotly-plot')?._fullData?.map(trace => trace.x?.[0]))"""
MAP = """document.querySelector('.w-ruler')?.innerHTML"""
MOVES = "document.querySelector('[data-view=moves]')?.innerHTML"
EFFECTS = "document.querySelector('[data-view=effects]')?.innerHTML"
FRAMES = "document.querySelector('.w-dials')?.dataset.ready"
ARRIVED = """!!document.querySelector('[data-test-script-state=notRunning] .st-key-page_%s')
    && [...document.querySelectorAll('.w-view [role=img]:not([hidden])')]
        .every(plot => plot._fullData)"""
STOPWATCH = """([event, probe]) => {
    const read = new Function(`return ${probe}`), before = read();
    window.lap = new Promise((resolve) => addEventListener(event, (input) => {
        const look = () => read() === before
            ? requestAnimationFrame(look)
            : setTimeout(() => resolve(performance.now() - input.timeStamp));
        requestAnimationFrame(look);
    }, {capture: true, once: true}));
}"""


def lap(page: Page, event: str, probe: str, act: Callable[[], None]) -> float:
    """Milliseconds from the input event that `act` causes until a changed `probe` is painted.

    NaN if nothing changes, as when two stops give the same list.
    """
    page.wait_for_timeout(700)
    page.evaluate(f"arguments_ => {{ ({STOPWATCH})(arguments_) }}", [event, probe])
    act()
    return page.evaluate(
        "Promise.race([window.lap, new Promise(late => setTimeout(late, 5000, NaN))])"
    )


def along(track: Locator, share: float) -> tuple[float, float]:
    box = track.bounding_box()
    assert box
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def minimal(page: Page) -> list[float]:
    page.wait_for_function(PLOT)
    track = page.locator("[data-testid=stSlider] [data-orientation=horizontal]").last
    laps = []
    for share in np.linspace(0.2, 0.8, REPEATS + 1):
        page.mouse.move(*along(track, share))
        page.mouse.down()
        laps.append(lap(page, "pointerup", PLOT, page.mouse.up))
    return laps


def drags(page: Page, probe: str) -> list[float]:
    track = page.locator("[data-dial=decay] input")
    page.mouse.move(*along(track, 0.3))
    page.mouse.down()
    stops = np.linspace(0.4, 0.95, REPEATS + 1)
    laps = [
        lap(page, "pointermove", probe, partial(page.mouse.move, *along(track, share)))
        for share in stops
    ]
    page.mouse.up()
    return laps


def releases(page: Page, probe: str) -> list[float]:
    laps = []
    for share in np.linspace(0.2, 0.8, REPEATS + 1):
        page.wait_for_timeout(300)
        page.mouse.move(*along(page.locator("[data-dial=decay] input"), share))
        page.mouse.down()
        laps.append(lap(page, "pointerup", probe, page.mouse.up))
    return laps


def users(page: Page, probe: str, engine: Engine) -> list[float]:
    box = page.get_by_role("textbox", name="User", exact=True)
    drawn = np.random.default_rng().choice(len(engine.dataset.users), REPEATS + 1, replace=False)
    laps = []
    for user_id in engine.dataset.user_ids(drawn):
        page.wait_for_timeout(400)
        box.fill(user_id)
        laps.append(lap(page, "keydown", probe, partial(box.press, "Enter")))
    return laps


def backbones(page: Page, probe: str, engine: Engine) -> list[float]:
    titles = [engine.runs[name].title for name in engine.built_backbones()[:3]]
    laps = []
    for repeat in range(1, REPEATS + 2):
        page.wait_for_timeout(400)
        page.get_by_role("combobox", name="Backbone").click()
        option = page.get_by_role("option", name=titles[repeat % len(titles)], exact=True)
        laps.append(lap(page, "pointerup", probe, option.click))
    return laps


def switches(page: Page) -> dict[str, list[float]]:
    """Until the page's script has ended and its figures are drawn."""
    laps: dict[str, list[float]] = {}
    for screen in [screen for screen in SCREENS.values() if screen.listed] * 4:
        link = page.locator(".st-key-menu").get_by_role("link", name=screen.title)
        milliseconds = lap(page, "click", ARRIVED % screen.name, link.click)
        laps.setdefault(f"open {screen.title}", []).append(milliseconds)
    return laps


def time_pages(page: Page, address: str, engine: Engine) -> dict[str, list[float]]:
    laps = {}
    for name, shown, committed in (("curiosity", PLOT, FRAMES), ("rerank", MOVES, EFFECTS)):
        page.goto(f"{address}/{name}?dataset={engine.name}")
        settle(page)
        laps[f"{name}: drag step"] = drags(page, shown)
        laps[f"{name}: release"] = releases(page, committed)
        laps[f"{name}: another user"] = users(page, shown, engine)
        laps[f"{name}: another backbone"] = backbones(page, shown, engine)
    laps |= switches(page)
    page.goto(f"{address}/closures?dataset={engine.name}")
    settle(page)
    laps["map: drag step"] = drags(page, MAP)
    laps["map: another user"] = users(page, PLOT, engine)
    return laps


def ten_tabs(browser: Browser, address: str, server: psutil.Process, engine: Engine) -> None:
    """Each tab has its own user and θ, all move α at once, and each must end on its own list."""
    before = server.memory_info().rss
    tabs = [browser.new_page(viewport=SCREEN) for _ in range(10)]
    for user, tab in enumerate(tabs):
        query = f"dataset={engine.name}&user={engine.dataset.user_ids([user])[0]}&theta={user / 4}"
        tab.goto(f"{address}/rerank?{query}", wait_until="commit")
    for tab in tabs:
        settle(tab)
    for tab in tabs:
        tab.locator("[data-dial=alpha] input").press("End")
    for user, tab in enumerate(tabs):
        tab.wait_for_function(f"{FRAMES}.includes('\"alpha\":3')")
        items = engine.user(user).lists(engine.settings({"alpha": 3, "theta": user / 4})).items[0]
        expect(tab.locator(".w-proposed .w-title")).to_have_text(engine.dataset.titles(items))
        expect(tab.get_by_role("alert")).to_have_count(0)
    after = server.memory_info().rss
    print(f"ten tabs: each right; server {before / 1e6:.0f} MB before, {after / 1e6:.0f} MB after")


def main(name: str = "sample") -> None:
    engine = Engine.open(name)
    background.cancel(engine.store)  # Background training would share the cores.
    with sync_playwright() as playwright:
        browser = launch(playwright)
        page = browser.new_page(viewport=SCREEN)
        page.set_default_timeout(120_000)
        with serving(cache_folder(), script=MINIMAL_APP) as (address, _):
            page.goto(f"{address}/?dataset={name}")
            yardstick = float(np.median(minimal(page)[1:]))
        print(f"minimal app: {yardstick:.0f} ms")
        with serving(cache_folder()) as (address, server):
            time.sleep(2)
            for action, laps in time_pages(page, address, engine).items():
                median = float(np.nanmedian(laps[1:]))
                ratio = median / yardstick
                print(f"{action}: {median:.0f} ms, {ratio:.2f}x (first time {laps[0]:.0f} ms)")
            page.close()
            ten_tabs(browser, address, psutil.Process(server.pid), engine)
    engine.resume_building()


if __name__ == "__main__":
    main(*sys.argv[1:])
