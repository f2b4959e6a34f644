import json
import math
from urllib.parse import parse_qs, urlsplit

import pandas as pd
from playwright.sync_api import expect

from core.evaluation.metrics import METRICS
from core.evidence.goals import Aim
from core.evidence.sweep import trade_offs
from core.evidence.tuning import tune
from tests.browser.driving import choose, click_point, point, settle, traces, view

OWN = ("dataset", "user", "tab", "goal")


def params(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def tab(page, label, key=None):
    page.get_by_role("tab", name=label).click()
    if key:
        view(page, key).wait_for()
    settle(page)


def screen(page, name, key=None):
    page.locator(".st-key-menu").get_by_role("link", name=name).click()
    expect(page.locator(".w-heading h1")).to_have_text(name)
    if key:
        view(page, key).wait_for()
    settle(page)


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path()


def test_the_tables_show_the_engines_figures_at_any_k(page, site, engine):
    page.goto(f"{site}/compare?tab=methods&k=7")
    settle(page)
    ndcg = METRICS["ndcg"].value(engine.panel.judge(engine.settings({"k": 7})))
    expect(view(page, "methods_table").locator("tr.w-chosen td").first).to_contain_text(
        f"{ndcg:.3f}"
    )
    expect(view(page, "methods_table")).to_contain_text("cut at K = 7")
    assert {"Placebo", "Shuffle"} < set(traces(page, "methods"))
    box = view(page, "methods").bounding_box()
    assert box["y"] + box["height"] < 900

    tab(page, "Summary", "rivals")
    expect(view(page, "rivals")).to_contain_text(f"{ndcg:.3f}")

    screen(page, "Backbones", "backbones")
    assert list(traces(page, "backbones")) == ["Backbone"]
    choose(page, "Lists", "With the proposal")
    expect(view(page, "table")).to_contain_text("Broaden")
    settle(page)
    assert len(traces(page, "backbones")["Backbone"]["x"]) == 3
    table = pd.read_csv(download(page, "Download the table")).set_index(
        ["backbone", "method", "metric"]
    )
    assert round(table.loc[("ease", "broaden", "ndcg"), "value"], 9) == round(ndcg, 9)
    screen(page, "Research")
    tab(page, "Model check", "checks")
    expect(view(page, "checks").locator(".w-answer")).to_have_count(7)
    tab(page, "Training", "training")
    expect(view(page, "training").locator("tr", has_text="SVD").locator("svg")).to_be_visible()
    assert (params(page)["tab"], params(page)["k"]) == ("training", "7")


def test_clicks_set_the_dials_and_open_a_user(page, site, engine):
    page.goto(f"{site}/tune?tab=tradeoff&goal=ius")
    settle(page)
    swept = trade_offs(engine, engine.settings(), names=["ius"])
    lone = int(swept.values["ius"].argmax())
    # The chart opens on what could be shipped. A double click shows all, and chooses nothing.
    page.mouse.dblclick(*point(page, "tradeoff", swept.values["ius"][0], swept.values["ndcg"][0]))
    page.wait_for_timeout(600)
    assert "rule" not in params(page)
    click_point(page, "tradeoff", swept.values["ius"][lone], swept.values["ndcg"][lone])
    page.wait_for_url("**rule=**")
    settle(page)
    used = engine.settings({name: value for name, value in params(page).items() if name not in OWN})
    assert round(METRICS["ius"].value(engine.panel.judge(used)), 3) == round(
        swept.values["ius"][lone], 3
    )

    tab(page, "Tune for me")
    choose(page, "Accuracy that may be lost", "20%")
    page.wait_for_url("**budget=20**")
    tuned = tune(engine, engine.settings(), Aim("ius", 0.2))
    expect(page.get_by_text(tuned.words())).to_be_visible()
    page.get_by_role("button", name="Use this setting").first.click()
    expect(page.get_by_role("link", name="In use. Ship it")).to_be_visible()
    settle(page)

    screen(page, "Compare")
    tab(page, "Who gains", "changes")
    assert params(page)["rule"] == tuned.proposals[0].settings.rule
    choose(page, "Group by", "plan")
    expect(view(page, "groups")).to_contain_text("paid")
    down = traces(page, "changes")["Down"]
    worst = down["y"].index(min(down["y"]))
    click_point(page, "changes", math.log10(down["x"][worst]), down["y"][worst])
    page.wait_for_url("**/curiosity?**")
    assert params(page)["user"] == engine.dataset.user_ids([down["customdata"][worst]])[0]


def test_the_protocol_does_not_follow_the_visitor(page, site, engine):
    page.goto(f"{site}/compare?tab=methods")
    settle(page)
    choose(page, "Protocol", "Rated")
    expect(view(page, "methods_table")).to_contain_text("held-out items only")
    settle(page)
    page.get_by_role("link", name="Re-rank").click()
    ndcg = METRICS["ndcg"].value(engine.panel.judge(engine.settings()))
    expect(view(page, "effects")).to_contain_text(f"{ndcg:.3f}")
    assert "protocol" not in params(page)


def test_a_preset_and_the_hand_off_build_in_the_background(page, site):
    page.goto(f"{site}/research?tab=papers&models=ease&alpha=1")
    page.get_by_role("button", name="Run the experiments").click()
    expect(view(page, "exhibit")).to_contain_text("EASE shuffle")
    assert pd.read_csv(download(page, "Download them all"))["exhibit"].nunique() == 9
    choose(page, "Paper", "Li & Tuzhilin")
    expect(page.get_by_text("trained on the rest: SVD.")).to_be_visible()
    settle(page)
    choose(page, "Paper", "Fu & Niu")
    expect(view(page, "exhibit")).to_contain_text("EASE shuffle")

    screen(page, "Ship")
    assert (
        json.loads(download(page, "Download the setting").read_text(encoding="utf-8"))["alpha"] == 1
    )
    page.get_by_role("button", name="Train on all rows").click()
    assert (
        pd.read_csv(download(page, "Download the lists")).groupby("user").size().tolist()
        == [10] * 90
    )
