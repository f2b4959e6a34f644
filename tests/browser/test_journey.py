from playwright.sync_api import expect

from core.journey import find_journey
from core.journey.targets import label_target
from tests.browser.driving import settle, traces, view


def test_a_journey_plays_on_the_map_and_the_curve_and_lives_in_the_url(page, site, engine):
    targets = [
        label_target(engine.dataset, engine.vectors("hine"), user, "cluster 1")
        for user in range(10)
    ]
    journeys = [
        find_journey(engine, user, target, engine.settings()) for user, target in enumerate(targets)
    ]
    user, journey = max(enumerate(journeys), key=lambda pair: len(pair[1].items))
    steps = len(journey.items)
    cards = view(page, "steps").locator(".w-card b")
    assert steps > 1
    (user_id,) = engine.dataset.user_ids([user])
    page.goto(f"{site}/journey?user={user_id}&towards=cluster 1&step={steps - 2}")
    expect(cards).to_have_text(engine.dataset.titles(journey.items))
    expect(page.get_by_text("This is a simulation")).to_be_visible()
    settle(page)

    page.get_by_role("button", name="Play").click()
    page.wait_for_url(f"**/*step={steps}*")
    expect(view(page, "journey_curve")).to_contain_text("The target is")
    expect(view(page, "journey_map")).to_contain_text(
        f"The target lies {journey.jumps[-1]:.2f} outside"
    )
    assert (
        len(traces(page, "journey_map")["History"]["x"])
        == engine.dataset.train.lengths[user] + steps - 1
    )

    other = next(
        item
        for item in range(len(engine.dataset.items))
        if item not in journey.before.row(steps - 1)
    )
    page.get_by_label("Or to an item").fill(item_id := engine.dataset.item_ids([other])[0])
    page.keyboard.press("Enter")
    expect(cards.last).to_have_text(engine.dataset.titles([other])[0])
    page.wait_for_url(f"**/*target={item_id}*")
    assert "step=" not in page.url


def test_a_change_of_user_during_play_leaves_nothing_of_the_old_journey(page, site, engine):
    dataset = engine.dataset
    target = label_target(dataset, engine.vectors("hine"), dataset.user_index("u0"), "cluster 1")
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{site}/journey?user=u0&target={dataset.item_ids([target])[0]}")
    expect(page.locator('input[name="step"]')).to_be_enabled()
    settle(page)
    page.evaluate("() => { window.setInterval = () => -1 }")  # Play stays on its first step.
    page.get_by_role("button", name="Play").click()
    pause = page.get_by_role("button", name="Pause")
    assert pause.evaluate("button => button.scrollWidth <= button.clientWidth")

    other = next(f"u{n}" for n in range(3, 30, 3) if target not in history_of(engine, f"u{n}"))
    page.get_by_role("textbox", name="User").fill(other)
    page.keyboard.press("Enter")
    expect(view(page, "person")).to_contain_text(f"User {other}")
    journey = find_journey(engine, dataset.user_index(other), target, engine.settings())
    expect(view(page, "steps").locator(".w-card b")).to_have_text(dataset.titles(journey.items))
    expect(view(page, "journey_map")).to_contain_text(
        f"Today, the target lies {journey.target_distances[0]:.2f} outside the hull"
    )
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def history_of(engine, user_id):
    return engine.dataset.train.row(engine.dataset.user_index(user_id))


def test_a_target_that_cannot_be_is_explained(page, site, engine):
    seen = engine.dataset.item_ids(engine.dataset.train.row(engine.dataset.user_index("u0")))[0]
    page.goto(f"{site}/journey?user=u0&target={seen}&step=99")
    expect(page.get_by_text("is already in this user's history")).to_be_visible()
    expect(view(page, "journey_curve")).to_contain_text("Today, the target")
