"""Going from page to page: the address, Back, and what follows the visitor."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from core.evidence.bubble import diagnose
from core.evidence.goals import Aim
from core.evidence.tuning import tune
from tests.browser.driving import click_point, settle, view


def params(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def menu(page, name):
    return page.locator(".st-key-menu").get_by_role("link", name=name)


def test_home_leads_to_the_most_stuck_user_and_back_undoes_one_click(page, site, engine):
    page.goto(f"{site}/?k=7")
    settle(page)
    bubble = diagnose(engine, engine.settings({"k": 7}))
    expect(view(page, "bubble")).to_contain_text(bubble.words())
    expect(view(page, "offer")).to_contain_text("Broaden")
    page.get_by_role("link", name="Meet the most stuck user").click()
    (stuck,) = engine.dataset.user_ids([bubble.most_stuck[0].user_index])
    expect(page.locator(".w-heading")).to_contain_text(f"user {stuck} ")
    settle(page)
    page.go_back()
    view(page, "users").wait_for()
    settle(page)
    view(page, "users").scroll_into_view_if_needed()

    curves = engine.panel.curves(engine.settings())
    user = int(curves.middle.argmax())
    click_point(page, "users", curves.middle[user], curves.width[user])
    view(page, "curve").wait_for()
    assert params(page)["user"] == engine.dataset.user_ids([user])[0]
    page.go_back()
    assert page.url == f"{site}/?k=7"


def test_a_link_clicked_at_once_takes_the_new_choice_along(page, site):
    page.goto(f"{site}/curiosity?user=u3")
    settle(page)
    page.get_by_role("textbox", name="User", exact=True).fill("u7")
    menu(page, "Re-rank").click()
    view(page, "moves").wait_for()
    settle(page)
    expect(page.locator(".w-heading")).to_contain_text("user u7 ")
    assert params(page)["user"] == "u7"

    page.locator('input[name="beta"]').press("Home")
    menu(page, "Curiosity").click()
    view(page, "curve").wait_for()
    settle(page)
    expect(page.get_by_test_id("stSidebar")).to_contain_text(re.compile(r"β\s0(?![.\d])"))
    assert params(page)["beta"] == "0"


def test_a_tuned_setting_survives_a_detour_and_is_what_ships(page, site, engine):
    page.goto(f"{site}/compare?tab=tune&goal=ius&budget=20&rule=base")
    page.get_by_role("button", name="Use this setting").first.click()
    menu(page, "Re-rank").click()
    view(page, "moves").wait_for()
    page.get_by_role("button", name="Most curious").click()
    menu(page, "Ship").click()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the setting").click()
    shipped = json.loads(started.value.path().read_text(encoding="utf-8"))
    tuned = tune(engine, engine.settings(), Aim("ius", 0.2)).proposals[0].settings
    assert {name: shipped[name] for name in tuned.document()} == tuned.document()


def test_a_refused_rule_can_be_undone_and_dark_mode_lasts(page, site):
    page.goto(f"{site}/curiosity?rule=li-tuzhilin&k=7")
    settle(page)
    expect(page.get_by_text("needs a rating backbone")).to_be_visible()
    page.get_by_role("button", name="Reset", exact=True).click()
    view(page, "top").wait_for()
    expect(page).not_to_have_url(re.compile("rule="))
    assert params(page) == {"k": "7"}

    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    try:
        page.goto(f"{site}/ship")
        settle(page)
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(20, 23, 29)")
    finally:
        page.evaluate("localStorage.clear()")  # The other tests share this profile.
