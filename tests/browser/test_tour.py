from urllib.parse import parse_qs, urlsplit

import orjson
from playwright.sync_api import expect

from core.report.examples import examples
from tests.browser.driving import choose, view


def test_the_tour_leads_from_home_through_five_steps_to_trying_it(page, site, engine):
    first, *_, last = examples(engine, engine.settings())
    first_id, last_id = engine.dataset.user_ids([first.user_index, last.user_index])
    page.goto(site)
    page.get_by_role("link", name="Take the tour").click()
    stops = {
        "bubble": "went on to like",
        "parts": "Items outside their usual tastes",
        "moves": "The proposal, and why",
        "cost": "budget −2.0%",
        "verdict": "Offline logs cannot show engagement",
    }
    for number, (key, words) in enumerate(stops.items(), 1):
        expect(page.get_by_text(f"step {number} of 5")).to_be_visible()
        expect(view(page, key)).to_contain_text(words)
        if key == "moves":
            expect(page.get_by_text(f"User {first_id} is {first.role}.")).to_be_visible()
            choose(page, "Example", f"{last_id}: {last.role}")
            expect(view(page, "person")).to_contain_text(f"User {last_id}")
        page.get_by_role("button", name="Next" if number < 5 else "Try it yourself").click()
    page.get_by_role("button", name="Fill in five for me").click()
    expect(view(page, "person")).to_contain_text("5 choices")
    assert len(orjson.loads(parse_qs(urlsplit(page.url).query)["add"][0])) == 5
