from playwright.sync_api import expect

from core.journey.histories import edited
from tests.browser.driving import choose, click_point, settle, traces, view

PROPOSED = ".w-proposed .w-title"


def expected(engine, history, rule="broaden", user=None):
    return engine.dataset.titles(
        engine.imagine(history, user).lists(engine.settings({"rule": rule})).items[0]
    )


def wait_for_history(page, length):
    """Until the map draws a history of this many items."""
    page.wait_for_function(
        """length => [...document.querySelectorAll(".js-plotly-plot")].some(plot =>
            plot.data?.some(trace => trace.name === "History" && trace.x.length === length))""",
        arg=length,
    )


def test_picks_give_a_curve_a_closure_and_a_list_and_store_nothing(page, site, site_cache, engine):
    dataset = engine.dataset
    given = site_cache / "planted" / "given"
    before = {path: path.stat().st_mtime_ns for path in given.glob("*.*")}
    picks = [dataset.item_index(f"i{n}") for n in (3, 6, 9, 12, 15)]
    top = view(page, "moves").locator(PROPOSED)
    page.goto(f'{site}/whatif?add=["i3","i6","i9","i12","gone"]')
    expect(page.get_by_text("no item with the id 'gone'")).to_be_visible()
    expect(top).to_have_text(expected(engine, edited(dataset, None, picks[:4]), "base"))
    expect(view(page, "moves")).to_contain_text("fewer than 5")
    settle(page)
    zone = traces(page, "curve")["Comfort Zone"]["x"]

    page.get_by_label("Add any item").fill("i15")
    page.keyboard.press("Enter")
    wait_for_history(page, 5)
    expect(top).to_have_text(expected(engine, edited(dataset, None, picks)))
    settle(page)
    assert traces(page, "curve")["Comfort Zone"]["x"] != zone
    today = view(page, "moves").locator("ol").first.locator(".w-title")
    expect(today).to_have_text(expected(engine, edited(dataset, None, picks), "base"))

    page.get_by_role("link", name="Re-rank").click()
    page.get_by_text("be shown, and why?").wait_for()
    page.get_by_role("link", name="Try it yourself").click()
    page.get_by_label("Add any item").wait_for()
    expect(top).to_have_text(expected(engine, edited(dataset, None, picks)))
    assert before == {path: path.stat().st_mtime_ns for path in given.glob("*.*")}


def test_a_real_history_can_lose_an_item(page, site, engine):
    user = engine.dataset.user_index("u1")
    history = engine.dataset.train.row(user)
    page.goto(f"{site}/whatif?user=u1&start=user")
    wait_for_history(page, len(history))
    choose(page, "Leave out", engine.dataset.titles(history[-1:])[0])
    page.keyboard.press("Escape")
    wait_for_history(page, len(history) - 1)
    without = edited(engine.dataset, user, drop=history[-1:])
    expect(view(page, "moves").locator(PROPOSED)).to_have_text(expected(engine, without, user=user))


def test_a_click_on_the_map_makes_the_first_pick(page, site):
    page.goto(f"{site}/whatif")
    settle(page)
    popular = traces(page, "catalogue")["Popular"]
    click_point(page, "catalogue", popular["x"][0], popular["y"][0])
    expect(view(page, "moves")).to_contain_text("With 1 item")
    wait_for_history(page, 1)
