from playwright.sync_api import expect

from core.pipeline.store import Store
from core.scenarios import Scenarios
from tests.browser.driving import settle, view

NAME = "<b>*bold*</b> ../x"


def test_scenarios_are_saved_compared_reopened_and_deleted(page, site, site_cache, engine):
    shelf = Scenarios(Store(site_cache / "planted"))
    shelf.save("Cautious", "u1", engine.choices({"theta": 0.25, "closure": "cube"}))
    page.goto(f"{site}/share?user=u2&theta=3&gamma=2")
    for name, answer in (("Cautious", "There is already a scenario"), (NAME, f"Saved “{NAME}”")):
        page.get_by_label("Save this user").fill(name)
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_text(answer)).to_be_visible()
    for side, scenario in zip(("right", "left"), shelf.read()[0], strict=True):
        user, choices = scenario.resolve(engine)
        titles = engine.dataset.titles(engine.user(user).lists(choices.settings).items[0])
        expect(view(page, f"{side}_top").locator(".w-title")).to_have_text(titles)
    assert [(each.user, each.dials["theta"]) for each in shelf.read()[0]] == [
        ("u2", 3),
        ("u1", 0.25),
    ]
    expect(view(page, "duel")).to_contain_text("Right against left")

    page.get_by_role("button", name="Delete").last.click()
    page.get_by_role("button", name="Yes, delete it").dblclick(delay=150)
    expect(view(page, "right_top")).to_have_count(0)
    assert [each.name for each in shelf.read()[0]] == ["Cautious"]
    page.get_by_role("button", name="Reopen").click()
    expect(page.get_by_text("What would user u1 be shown")).to_be_visible()
    assert {"theta=0.25", "closure=cube"} <= set(page.url.partition("?")[2].split("&"))
    assert "gamma=2" not in page.url


def test_dials_that_the_rule_does_not_use_leave_the_verdict_alone(page, site):
    verdicts = []
    for unused in ("", "&alpha=1.5&theta=2&protocol=rated"):
        page.goto(f"{site}/share?rule=pcm&tradeoff=0.3&budget=20{unused}")
        expect(view(page, "verdict")).to_contain_text("the 20% allowed")
        verdicts.append(view(page, "verdict").inner_text())
    assert verdicts[0] == verdicts[1]


def test_the_tuners_answer_survives_every_click_on_the_way_to_the_report(page, site):
    page.goto(f"{site}/tune?rule=shuffle&goal=variety&budget=20&k=15")
    page.get_by_role("button", name="Use this setting").first.click()
    link = page.get_by_role("link", name="Get its report")
    link.wait_for()
    settle(page)
    answer = view(page, "verdict").inner_text()
    assert "the 20% allowed" in answer
    link.click()
    page.get_by_text("Include user ids").click()
    settle(page)
    page.get_by_role("link", name="Re-rank").click()
    expect(view(page, "effects").locator(".w-small").first).to_have_text("Regions")
    page.get_by_role("link", name="Share").click()
    page.get_by_text("Include user ids").wait_for()
    expect(view(page, "verdict")).to_have_text(answer, use_inner_text=True)


def test_the_report_downloads_and_draws_itself_offline(page, site, tmp_path):
    page.goto(f'{site}/share?theta=2.75&examples=["u7"]')
    settle(page)
    page.get_by_role("combobox", name="Example users").fill("u88")
    page.get_by_role("option", name="Add: u88").click()
    page.wait_for_url("**u88*")
    page.keyboard.press("Escape")
    page.get_by_text("Include user ids").click()
    settle(page)
    verdict = view(page, "verdict").locator("b").inner_text()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    download.value.save_as(tmp_path / "report.html")

    offline = page.context.browser.new_page(offline=True)
    requests = []
    offline.on("request", lambda request: requests.append(request.url))
    offline.goto((tmp_path / "report.html").as_uri())
    figures = offline.locator('script[type="application/json"]').count()
    expect(offline.locator(".js-plotly-plot:has(.point)")).to_have_count(max(figures, 2))
    expect(offline.locator(".w-verdict b")).to_have_text([verdict, verdict])
    expect(offline.locator(".w-who b")).to_have_text(["User u7", "User u88"])
    expect(offline.locator(".w-facts")).to_contain_text("2.75")
    assert (offline.locator("canvas").count(), requests) == (0, [offline.url])
    offline.close()
