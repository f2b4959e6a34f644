from urllib.parse import parse_qs, urlsplit

import orjson
from playwright.sync_api import expect

from tests.browser.driving import view


def test_the_tour_leads_from_home_through_five_steps_to_trying_it(page, site, engine):
    typical = engine.dataset.user_ids([engine.examples(engine.settings())["typical"]])[0]
    page.goto(site)
    page.get_by_role("link", name="Take the tour").click()
    stops = {
        "bubble": f"User {typical} leans to cluster {int(typical[1:]) % 3}",
        "curve": f"User {typical} is comfortable",
        "moves": "The proposal, and why",
        "map": "Outside their usual tastes",
        "verdict": "Offline logs cannot show engagement",
    }
    for number, (key, words) in enumerate(stops.items(), 1):
        expect(page.get_by_text(f"step {number} of 5")).to_be_visible()
        expect(view(page, key)).to_contain_text(words)
        page.get_by_role("button", name="Next" if number < 5 else "Try it yourself").click()
    page.get_by_role("button", name="Fill in five for me").click()
    expect(view(page, "curve")).to_contain_text("This person is comfortable")
    assert len(orjson.loads(parse_qs(urlsplit(page.url).query)["add"][0])) == 5
