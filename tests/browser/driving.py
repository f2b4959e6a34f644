"""Starting the real app, and driving it in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def chromium():
    """The browser's path: WUNDT_CHROMIUM, or the first found on PATH."""
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    return os.environ.get("WUNDT_CHROMIUM") or next(filter(None, found), None)


def launch(playwright, profile=None):
    """A browser; or with a `profile` folder, one context whose tabs share compiled scripts."""
    options = {"executable_path": chromium(), "args": [*QUIET, "--enable-unsafe-swiftshader"]}
    if profile is None:
        return playwright.chromium.launch(**options)
    return playwright.chromium.launch_persistent_context(
        profile, viewport={"width": 1440, "height": 900}, **options
    )


@contextmanager
def serving(cache, *flags, script=ROOT / "app.py", command=None, cwd=ROOT):
    """Run the app on a free loopback port. Yields its address and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    if command:
        arguments = [*command, "--no-browser", f"--port={port}"]
    else:
        streamlit = [sys.executable, "-m", "streamlit", "run", script]
        arguments = [*streamlit, "--server.headless=true", f"--server.port={port}"]
    environment = {**os.environ, "WUNDT_CACHE": str(cache)}
    address = f"http://127.0.0.1:{port}"
    with subprocess.Popen(
        [*arguments, *flags], cwd=cwd, env=environment, stdout=subprocess.DEVNULL
    ) as process:
        try:
            for _ in range(3000):
                assert process.poll() is None, "the server ended"
                with suppress(OSError), urllib.request.urlopen(f"{address}/_stcore/health"):
                    break
                time.sleep(0.02)
            yield address, process
        finally:
            process.kill()


def view(page, key):
    """The view that a page shows under this key."""
    return page.locator(f'[data-view="{key}"]')


def traces(page, key):
    """The named traces of a view's figure, as they are on screen."""
    plot = view(page, key).locator(".js-plotly-plot")
    return plot.evaluate("plot => Object.fromEntries(plot.data.map(trace => [trace.name, trace]))")


def settle(page):
    """Wait until the script has run and every figure is drawn."""
    page.wait_for_function(
        """() => {
            const all = (selector) => [...document.querySelectorAll(selector)];
            const mounted = (keyed) => keyed.querySelector('.w-view, input, button, canvas');
            return document.querySelector('[data-test-script-state="notRunning"] .w-heading')
                && all('.stElementContainer[class*=st-key-]').every(mounted)
                && all('.w-view [role=img]:not([hidden])').every((plot) => plot._fullLayout);
        }"""
    )


def point(page, key, x, y):
    """The place on screen of a point of a view's figure."""
    plot = view(page, key).locator(".js-plotly-plot")
    return plot.evaluate(
        """(plot, [x, y]) => {
            const box = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
            const left = box.left + xaxis._offset, top = box.top + yaxis._offset;
            return [left + xaxis.l2p(x), top + yaxis.l2p(y)];
        }""",
        [x, y],
    )


def click_point(page, key, x, y):
    page.mouse.move(*point(page, key, x, y))
    view(page, key).locator(".hovertext").first.wait_for()
    page.mouse.down()
    page.mouse.up()


def choose(page, label, option):
    """Pick an option of a select box. Scrolling to reach the box can close its list again."""
    from playwright.sync_api import TimeoutError

    box = page.get_by_role("combobox", name=label)
    wanted = page.get_by_role("option", name=option, exact=True)
    for _ in range(10):
        if box.get_attribute("aria-expanded") != "true":
            box.click()
        with suppress(TimeoutError):
            return wanted.click(timeout=3000)
    raise AssertionError(f"{label} offers no {option}")
