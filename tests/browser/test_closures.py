import numpy as np
from playwright.sync_api import expect

from tests.browser.driving import click_point, point, settle, traces, view


def test_the_map_follows_a_drag_a_search_a_click_a_lasso_and_back(page, site, engine):
    page.goto(f"{site}/closures?user=u4&closure=sphere&rule=blend")
    person = engine.user(engine.dataset.user_index("u4"))
    settings = engine.settings({"closure": "sphere", "rule": "blend"})
    alpha = page.locator('input[name="alpha"]')
    expect(alpha).to_be_enabled()
    settle(page)
    assert not page.locator(".gl-canvas").count()

    # The slider is not released, so the server has not heard of it.
    alpha.evaluate("input => { input.value = input.max; input.dispatchEvent(new Event('input')) }")
    far = person.lists(settings.but(alpha=3))
    listed = view(page, "listing").locator(".w-title")
    expect(listed).to_have_text(engine.dataset.titles(far.items[0]))
    shown = traces(page, "map")
    assert shown["Proposal"]["customdata"] == far.items[0].tolist()
    alpha.dispatch_event("change")
    page.wait_for_url("**/*alpha=3*")
    settle(page)

    inspector = view(page, "inspector")
    (item_id,) = engine.dataset.item_ids(far.items[0, :1])
    page.get_by_role("textbox", name="Find an item").fill(item_id)
    page.keyboard.press("Enter")
    expect(inspector).to_contain_text(f"{abs(far.gather(far.candidates.distance)[0, 0]):.2f}")
    settle(page)

    # The loneliest dot of the picture can be clicked, though it is no point of Plotly's.
    everything = np.column_stack([shown["Catalogue"]["x"], shown["Catalogue"]["y"]])
    lone = int(np.argmax([np.sort(np.hypot(*(everything - xy).T))[1] for xy in everything]))
    click_point(page, "map", *everything[lone].tolist())
    clicked = f"{engine.dataset.titles([lone])[0]} is "
    expect(inspector).to_contain_text(clicked)
    settle(page)

    left, bottom = everything.min(0) - 0.02 * np.ptp(everything, axis=0)
    right, top = everything.max(0) + 0.02 * np.ptp(everything, axis=0)
    page.mouse.move(*point(page, "map", left, bottom))
    page.mouse.down()
    for corner in ((left, top), (right, top), (right, bottom), (left, bottom)):
        page.mouse.move(*point(page, "map", *corner), steps=2)
    page.mouse.up()
    lassoed = f"The lasso holds {len(everything)} items"
    expect(inspector).to_contain_text(lassoed)
    assert "lasso=" in page.url
    settle(page)

    page.go_back()
    expect(inspector).to_contain_text(clicked)
    settle(page)
    assert "Lasso" not in traces(page, "map")
    assert not page.locator(".selectionlayer path").count()
    page.go_forward()
    expect(inspector).to_contain_text(lassoed)
