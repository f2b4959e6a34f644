"""The sliders redraw during a drag, and what they show is what the engine returns."""

import re

from playwright.sync_api import expect

from core.figures.curve import CurvePicture
from core.ranking.dials import DECAY
from core.ranking.signals.unexpectedness import ALPHA
from tests.browser.driving import choose, settle, traces, view


def slider(page, dial):
    return page.locator(f'[data-dial="{dial}"] input')


def drag(page, dial, share):
    box = slider(page, dial).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=3)
    return int(slider(page, dial).input_value())


def ranges(page):
    plot = view(page, "curve").locator(".js-plotly-plot")
    return plot.evaluate("plot => [plot._fullLayout.xaxis.range, plot._fullLayout.yaxis.range]")


def listed_titles(engine, user_id, **dials):
    person = engine.user(engine.dataset.user_index(user_id))
    return engine.dataset.titles(person.lists(engine.settings(dials)).items[0])


def test_the_curve_follows_the_thumb_and_release_commits(page, site, engine):
    page.goto(f"{site}/curiosity?user=u4")
    settle(page)
    person = engine.user(engine.dataset.user_index("u4"))
    settings = engine.settings()
    plot = view(page, "curve").locator(".js-plotly-plot")
    box = plot.bounding_box()
    fitted = ranges(page)
    assert fitted[0] != [0, 1]
    page.mouse.move(box["x"] + 200, box["y"] + 250)
    page.mouse.down()
    page.mouse.move(box["x"] + 600, box["y"] + 250, steps=3)
    page.mouse.up()
    zoomed = ranges(page)
    assert zoomed != fitted

    decay = engine.stops(DECAY, settings)[drag(page, "decay", 0.85)]
    expected = CurvePicture(person, settings, "User u4").draw(settings.but(decay=decay))
    expect(view(page, "curve").locator(".w-takeaway")).to_have_text(expected.takeaway)
    shown = traces(page, "curve")
    for trace in expected.figure["data"]:
        if "name" in trace:
            assert shown[trace["name"]]["x"] == trace["x"]
            assert shown[trace["name"]]["y"] == trace["y"]
    assert "lambda" not in page.url
    assert ranges(page) == zoomed
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"lambda={decay}"))
    settle(page)
    assert traces(page, "curve")["Candidates"]["x"] == shown["Candidates"]["x"]
    assert ranges(page) == zoomed


def test_quick_moves_of_two_sliders_by_mouse_and_keyboard_both_count(page, site, engine):
    page.goto(f"{site}/rerank?user=u4")
    settle(page)
    titles = page.locator(".w-proposed .w-title")

    alpha = engine.stops(ALPHA, engine.settings())[drag(page, "alpha", 0.95)]
    expect(titles).to_have_text(listed_titles(engine, "u4", alpha=alpha))
    page.mouse.up()
    for key in ("End", "ArrowLeft"):
        slider(page, "theta").press(key)
    expect(page).to_have_url(re.compile(rf"(?=.*alpha={alpha})(?=.*theta=3\.75)"))
    expect(titles).to_have_text(listed_titles(engine, "u4", alpha=alpha, theta=3.75))

    settle(page)
    page.get_by_role("textbox", name="User", exact=True).fill("u5")
    page.keyboard.press("Enter")
    expect(titles).to_have_text(listed_titles(engine, "u5", alpha=alpha, theta=3.75))


def test_a_dial_keeps_its_value_while_other_rules_are_tried(page, site, engine):
    page.goto(f"{site}/rerank?user=u4&backbone=svd&rule=blend&lambda=0.02&alpha=1.5&theta=2")
    values = page.locator(".w-dials output")
    titles = page.locator(".w-proposed .w-title")
    expect(values).to_have_text(["0.02", "1.5", "2"])

    choose(page, "Rule", "Li & Tuzhilin")  # Its α is in rating points, and so another dial.
    expect(values).to_have_text(["0.03"])
    slider(page, "rating_alpha").press("End")
    expect(page).to_have_url(re.compile("rating_alpha=3"))
    expect(titles).to_have_text(
        listed_titles(engine, "u4", backbone="svd", rule="li-tuzhilin", alpha=3)
    )

    for rule, expected in (
        ("MMR", ["0.3"]),
        ("Blend", ["0.02", "1.5", "2"]),
        ("Li & Tuzhilin", ["3"]),
    ):
        settle(page)
        choose(page, "Rule", rule)
        expect(values).to_have_text(expected)


def test_figures_follow_the_theme(page, site):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{site}/curiosity")
    settle(page)
    assert traces(page, "curve")["Today"]["marker"]["color"] == "#e8e6e1"
    box = view(page, "curve").bounding_box()
    assert box["y"] + box["height"] < 900


def test_a_refused_rule_leaves_the_curve_and_a_way_back(page, site):
    page.goto(f"{site}/curiosity?user=u4&backbone=ease&rule=li-tuzhilin")
    expect(page.get_by_text("needs a rating backbone")).to_be_visible()
    expect(view(page, "curve")).to_contain_text("User u4 is comfortable")
    settle(page)
    choose(page, "Rule", "Broaden")
    expect(view(page, "top").locator("li")).to_have_count(10)

    page.set_viewport_size({"width": 1024, "height": 768})
    names = page.locator(".w-dials label > :first-child")
    expect(names).to_have_count(5)
    assert names.evaluate_all("all => all.every(name => name.scrollWidth <= name.clientWidth)")
