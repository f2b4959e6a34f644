"""Home, Curiosity, Re-rank and Closures, driven as a visitor would."""

import csv
import re

from playwright.sync_api import expect

from tests.browser.driving import choose, settle, traces, view


def visit(page, address):
    page.goto(address)
    settle(page)


def user_box(page):
    return page.get_by_role("textbox", name="User", exact=True)


def u4(engine):
    return engine.user(engine.dataset.user_index("u4"))


def test_user_and_dials_follow_the_visitor_and_the_back_button(page, site):
    visit(page, f"{site}/rerank?user=u7&alpha=1.5")
    choose(page, "Backbone", "SVD")
    expect(page.get_by_role("link", name="Curiosity")).to_have_attribute(
        "href", re.compile("backbone=svd")
    )
    page.get_by_role("link", name="Curiosity").click()
    expect(view(page, "curve")).to_contain_text("User u7")
    expect(page.locator('[data-dial="alpha"] output')).to_have_text("1.5")
    assert "backbone=svd" in page.url and "alpha=1.5" in page.url
    page.go_back()
    expect(view(page, "moves")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("combobox", name="Backbone")).to_have_value("EASE")


def test_the_picker_searches_and_offers_examples(page, site, engine):
    visit(page, f"{site}/curiosity?overlay=user&other=u3")
    assert "User u3" in traces(page, "curve")
    page.get_by_role("button", name="Most curious").click()
    curious = engine.examples(engine.settings())["curious"]
    expect(user_box(page)).to_have_value(engine.dataset.user_ids([curious])[0])
    user_box(page).fill("nobody")
    user_box(page).press("Enter")
    expect(page.get_by_text("Nothing matches “nobody”")).to_be_visible()
    user_box(page).fill("8")
    user_box(page).press("Enter")
    choose(page, "Matches", "u18")
    expect(view(page, "curve")).to_contain_text("User u18")
    expect(user_box(page)).to_have_value("u18")


def test_rerank_shows_and_downloads_the_engines_list(page, site, engine):
    visit(page, f"{site}/rerank?user=u4&theta=3&k=20")
    judged = u4(engine).judge(engine.settings({"theta": 3, "k": 20}))
    titles = engine.dataset.titles(judged.lists.items[0])
    expect(page.locator(".w-proposed .w-title")).to_have_text(titles)
    assert page.locator(".w-proposed .w-liked").count() == judged.hits.sum() > 0
    expect(view(page, "effects")).to_contain_text("Over all 90 users")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this list").click()
    rows = csv.DictReader(download.value.path().read_text().splitlines())
    assert [row["title"] for row in rows] == titles
    choose(page, "Rule", "Li & Tuzhilin")
    expect(page.get_by_text("needs a rating backbone")).to_be_visible()


def test_a_protocol_in_the_address_changes_no_list_and_is_not_passed_on(page, site, engine):
    visit(page, f"{site}/rerank?user=u4&protocol=rated")
    titles = engine.dataset.titles(u4(engine).lists(engine.settings()).items[0])
    expect(page.locator(".w-proposed .w-title")).to_have_text(titles)
    link = page.get_by_role("link", name="Curiosity").get_attribute("href")
    assert "user=u4" in link
    assert "protocol" not in link


def test_nonsense_in_the_url_is_named_and_ignored(page, site):
    visit(
        page,
        f"{site}/rerank?user=<i>x&alpha=nan&lambda=-1&k=1e9&rule=best&backbone=../x&theta=2&junk=1",
    )
    expect(page.locator(".w-warning")).to_have_count(6)
    expect(page.get_by_text("There is no user with the id '<i>x'")).to_be_visible()
    expect(page.locator(".w-proposed")).to_have_count(10)
    expect(page.locator('[data-dial="theta"] output')).to_have_text("2")
    page.goto(f"{site}/curiosity?dataset=../etc")
    expect(page.get_by_role("alert")).to_contain_text("will not do as a name")
