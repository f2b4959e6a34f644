"""The sliders redraw during a drag, and what they show is what the engine returns."""

import re

from playwright.sync_api import expect

from core.figures.curve import CurvePicture
from tests.browser.driving import settle, traces, view


def slider(page, dial):
    return page.locator(f'[data-dial="{dial}"] input')


def drag(page, dial, share):
    box = slider(page, dial).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=3)
    return int(slider(page, dial).input_value())


def ranges(page):
    return (
        view(page, "curve")
        .locator(".js-plotly-plot")
        .evaluate("p => [p._fullLayout.xaxis.range, p._fullLayout.yaxis.range]")
    )


def test_the_curve_follows_the_thumb_and_release_commits(page, site, engine):
    page.goto(f"{site}/curiosity?user=u4")
    settle(page)
    person, settings = engine.user(engine.dataset.user_index("u4")), engine.settings()
    plot = view(page, "curve").locator(".js-plotly-plot")
    box = plot.bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 250)
    page.mouse.down()
    page.mouse.move(box["x"] + 600, box["y"] + 250, steps=3)
    page.mouse.up()
    zoomed = ranges(page)
    assert zoomed[0] != [0, 1]

    decay = engine.stops("decay", settings)[drag(page, "decay", 0.85)]
    expected = CurvePicture(person, settings, "User u4").draw(settings.but(decay=decay))
    expect(view(page, "curve").locator(".w-takeaway")).to_have_text(expected.takeaway)
    shown = traces(page, "curve")
    for trace in expected.figure["data"]:
        if "name" in trace:
            assert (shown[trace["name"]]["x"], shown[trace["name"]]["y"]) == (
                trace["x"],
                trace["y"],
            )
    assert "lambda" not in page.url and ranges(page) == zoomed
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"lambda={decay}"))
    settle(page)
    assert (
        traces(page, "curve")["Candidates"]["x"] == shown["Candidates"]["x"]
        and ranges(page) == zoomed
    )


def test_quick_moves_of_two_sliders_by_mouse_and_keyboard_both_count(page, site, engine):
    page.goto(f"{site}/rerank?user=u4")
    settle(page)
    person, settings = engine.user(engine.dataset.user_index("u4")), engine.settings()
    titles = page.locator(".w-entry div .w-title")

    alpha = engine.stops("alpha", settings)[drag(page, "alpha", 0.95)]
    expect(titles).to_have_text(
        engine.dataset.titles(person.lists(settings.but(alpha=alpha)).items[0])
    )
    page.mouse.up()
    for key in ("End", "ArrowLeft"):
        slider(page, "theta").press(key)
    expect(page).to_have_url(re.compile(rf"(?=.*alpha={alpha})(?=.*theta=3\.75)"))
    expect(titles).to_have_text(
        engine.dataset.titles(person.lists(settings.but(alpha=alpha, theta=3.75)).items[0])
    )

    settle(page)
    page.get_by_role("textbox", name="User", exact=True).fill("u5")
    page.keyboard.press("Enter")
    other = engine.user(engine.dataset.user_index("u5")).lists(
        settings.but(alpha=alpha, theta=3.75)
    )
    expect(titles).to_have_text(engine.dataset.titles(other.items[0]))


def test_figures_follow_the_theme(page, site):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{site}/curiosity")
    settle(page)
    assert traces(page, "curve")["Top 10"]["marker"]["color"] == "#e8e6e1"
    box = view(page, "curve").bounding_box()
    assert box["y"] + box["height"] < 900
