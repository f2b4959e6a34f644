"""The Data page: from an upload to a curve, own scores, upkeep, and a read-only server."""

import re
import shutil
from pathlib import Path

from playwright.sync_api import expect

from core.engine import Engine
from core.pipeline.store import Store
from pages.datasets import actions
from tests.browser.driving import choose, serving, settle, view
from tests.cli.given import contents, write_files

MARKUP = "**b** <i>x</i> ![i](/i.png)"


def upload(page, kind, name, text):
    box = page.locator(f'[class*="st-key-upload_{kind}"] input[type=file]')
    box.set_input_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def test_from_an_upload_to_the_first_curve(page, site, site_cache, tmp_path):
    ratings, items = write_files(tmp_path)
    rows = [line.split(",") for line in ratings.read_text().splitlines()[1:]]
    lines = [f"{user};{item};{n % 12 + 1:02}/02/2024" for n, (user, item, *_) in enumerate(rows)]
    page.goto(f"{site}/data?tab=add")
    upload(page, "interactions", "empty.csv", "")
    expect(page.get_by_role("alert")).to_contain_text("empty.csv")
    upload(
        page,
        "interactions",
        "log.csv",
        "\n".join([f"{MARKUP};item;date", *lines, ";i1;03/02/2024"]),
    )
    expect(page.get_by_text("cannot tell which column holds the user")).to_be_visible()
    expect(page.get_by_text(MARKUP, exact=True)).to_be_visible()
    choose(page, "Role of column 1 of the interactions", "user")
    expect(page.get_by_text("may have the day or the month first")).not_to_contain_text("--day")
    expect(page.get_by_text("Day first: 01/02 is 1 February")).to_be_visible()
    page.get_by_role("button", name="Choose", exact=True).first.click()
    expect(page.get_by_text("1 Feb 2024 – 12 Feb 2024")).to_be_visible()
    upload(page, "items", "items.csv", items.read_text())
    expect(page.get_by_text("Items: items.csv")).to_be_visible()
    expect(page.get_by_text("dropped 1 row without a user")).to_be_visible()
    expect(page.get_by_text("Not possible on this data")).to_contain_text("SVD")

    name = page.get_by_role("textbox", name="Name", exact=True)
    name.fill("planted")
    name.press("Enter")
    expect(page.get_by_role("button", name="Build", exact=True)).to_be_disabled()
    name.fill("uploaded")
    name.press("Enter")
    expect(page.get_by_role("button", name="Build", exact=True)).to_be_enabled()
    page.get_by_role("spinbutton", name="Minimum history").fill("15")
    press(page, "Build")
    press(page, "Cancel the build")
    expect(page.get_by_text("What it finished is kept")).to_be_visible()
    manifest = Store(site_cache / "uploaded").manifest()
    assert (manifest.sources, manifest.plan.split.min_history) == (("log.csv", "items.csv"), 15)
    assert manifest.plan.backbones == ("ease", "popular", "ials")

    press(page, "Resume")
    expect(page.get_by_role("button", name="Cancel the build")).to_be_visible()
    page.get_by_role("link", name="See a user's curve").click()
    expect(view(page, "curve")).to_contain_text("is comfortable")
    page.get_by_role("link", name="Data").click()
    page.get_by_role("button", name="Delete").click()
    assert (site_cache / "uploaded").exists()
    press(page, "Yes, delete it")
    expect(page.locator(".w-heading")).to_contain_text("planted")
    assert not (site_cache / "uploaded").exists()


def test_own_scores_go_in_and_come_out_again(page, site, site_cache):
    store = Store(shutil.copytree(site_cache / "planted", site_cache / "scored"))
    page.goto(f"{site}/data?dataset=scored&tab=own")
    with page.expect_download() as download:
        page.get_by_role("button", name="training rows").click()
    header, seen = Path(download.value.path()).read_text().splitlines()[:2]
    assert header == '"user","item","rating","timestamp"'
    lines = [
        "user,item,score",
        seen.rsplit(",", 1)[0],
        "ghost,i1,1",
        *(f"u1,i{n},{n}" for n in range(40)),
    ]
    upload(page, "scores", "mine.csv", "\n".join(lines))
    expect(page.get_by_text("Unknown user ids, left out: 1, such as 'ghost'")).to_be_visible()
    expect(page.get_by_text("Training items found in the lists")).to_be_visible()
    expect(page.get_by_role("button", name="Import the scores")).to_be_disabled()
    page.get_by_text("I do not know").click()
    press(page, "Import the scores")
    expect(page.get_by_text("Imported “mine”")).to_contain_text("no accuracy figures")
    assert store.manifest().scores["mine"].trained_on == "unknown" and "backbone=mine" in page.url

    upload(page, "vectors", "own.csv", "item,d0,d1\ni1,1,0\ni2,0,1")
    expect(page.get_by_role("button", name="Import the vectors")).to_be_disabled()
    page.get_by_text("Items' content alone").click()
    press(page, "Import the vectors")
    expect(page.get_by_text("Imported “own”")).to_contain_text("Made from content alone")
    assert store.manifest().vectors["own"].trained_on == "content"

    page.get_by_role("tab", name="This dataset").click()
    table = store.manifest().scores["mine"].file
    page.locator(".st-key-model_0").get_by_role("button", name="Trained on").click()
    page.get_by_text("The training rows from here").click()
    press(page, "Save the answer")
    expect(page.locator(".st-key-model_0")).to_contain_text("so every held-out row is judged")
    assert store.manifest().scores["mine"].file == table
    page.locator(".st-key-model_0").get_by_role("button", name="Remove").click()
    press(page, "Yes, remove it")
    expect(page.locator(".st-key-model_0")).to_have_text([re.compile("^EASE")])
    page.get_by_role("button", name="Rename").click()
    page.get_by_role("textbox", name="New name").fill("scored again")
    press(page, "Save the name")
    expect(page.locator(".w-heading")).to_contain_text("scored again")
    assert Store(site_cache / "scored again").manifest().scores == {} and not store.exists


def test_a_planned_model_that_is_gone_is_named_once_and_can_be_removed(page, site, site_cache):
    store = Store(shutil.copytree(site_cache / "planted", site_cache / "retired"))
    store.update(lambda manifest: manifest.planning(backbones=("ease", "slope-one")))
    page.goto(f"{site}/data?dataset=retired")
    expect(page.get_by_text("has no such backbone")).to_have_count(1)
    row = page.locator('[class*="st-key-model_"]', has_text="slope-one")
    row.get_by_role("button", name="Remove").click()
    press(page, "Yes, remove it")
    expect(row).to_have_count(0)
    assert store.manifest().plan.backbones == ("ease",)


def test_a_damaged_dataset_still_lets_one_add_data(page, site, site_cache):
    given = shutil.copytree(site_cache / "planted" / "given", site_cache / "torn" / "given")
    (given / "dataset.json").write_text("{")
    page.goto(f"{site}/data?dataset=torn")
    expect(page.get_by_role("alert")).to_contain_text("damaged")
    page.get_by_role("tab", name="Add your data").click()
    expect(page.get_by_text("Choose your files")).to_be_visible()


def test_data_is_replaced_and_comes_back(page, site, site_cache, tmp_path):
    store = Store(shutil.copytree(site_cache / "planted", site_cache / "replaced"))
    before = store.manifest()
    ratings, _ = write_files(tmp_path)
    page.goto(f"{site}/data?tab=add")
    upload(page, "interactions", "march.csv", ratings.read_text())
    name = page.get_by_role("textbox", name="Name", exact=True)
    name.fill("replaced")
    name.press("Enter")
    expect(page.get_by_text("The new rows hold")).to_be_visible()
    labels = page.locator(".w-facts div", has_text="labels").locator("dd")
    expect(labels).to_have_text(str(len(Engine(store).dataset.facts.label_names)))
    page.get_by_text("Replace its data with these files").click()
    expect(page.get_by_role("button", name="Build", exact=True)).to_be_enabled()
    press(page, "Build")
    page.get_by_role("button", name="Undo the replacement").click()
    assert store.manifest().sources == ("march.csv",)
    assert store.manifest().tables["items"] == before.tables["items"]
    press(page, "Yes, go back")
    expect(page.get_by_role("button", name="Yes, go back")).to_have_count(0)
    assert store.manifest().tables == before.tables
    page.get_by_role("button", name="Delete").click()
    press(page, "Yes, delete it")
    expect(page.locator(".w-heading")).to_contain_text("planted")


def test_a_shared_server_offers_nothing_that_writes(page, store, cache):
    engine = Engine(store)
    engine.panel.lists(engine.settings())  # What the server itself stores when it starts.
    before = contents(cache)
    with serving(
        cache, "--server.allowedHosts=127.0.0.1", "--server.allowedHosts=wundt.example"
    ) as (address, _):
        page.goto(f"{address}/data")
        for tab, panel in (
            ("This dataset", "Models"),
            ("Add your data", "read-only"),
            ("Add your model", "Download"),
        ):
            page.get_by_role("tab", name=tab).click()
            expect(page.get_by_role("tabpanel", name=tab)).to_contain_text(panel)
            expect(page.get_by_role("tabpanel", name=tab)).to_contain_text("so it is read-only")
            settle(page)
            buttons = page.get_by_role("tabpanel", name=tab).get_by_role("button").all_inner_texts()
            assert [label for label in buttons if "Download" not in label] == []
        page.goto(f"{address}/rerank?closure=cube&backbone=svd")
        expect(view(page, "effects")).to_contain_text("all 90 users")
        page.goto(f"{address}/?dataset=sample")
        expect(page.get_by_role("alert")).to_contain_text("no dataset called 'sample'")
        upload = page.request.put(f"{address}/_stcore/upload_file/a/b", data="x")
        assert upload.text() == "This server is read-only."
    assert contents(cache) == before


def test_an_action_is_refused_on_a_read_only_server(monkeypatch, store):
    monkeypatch.setattr(actions, "writable", lambda: False)
    monkeypatch.setattr(actions.st, "session_state", state := {})
    actions.attempt("delete", store.delete)
    assert store.exists and "read-only" in str(state)


def test_questions_and_event_types_are_answered_on_the_page(page, site):
    rows = [f"u{n % 5},i{n % 7},{'A' if n % 3 else 'B'}" for n in range(30)]
    page.goto(f"{site}/data?tab=add")
    upload(page, "interactions", "log.csv", "\n".join(["user,item,action", *rows]))
    expect(page.get_by_text("It has: A (20), B (10).")).to_be_visible()
    page.get_by_role("button", name="Choose", exact=True).nth(1).click()
    expect(page.get_by_text("Liked: B (10). History, but not liked: A (20).")).to_be_visible()
    choose(page, "Use of event type 1", "Left out")
    expect(page.get_by_text("Liked: B (10). Left out: A (20).")).to_be_visible()
    page.get_by_role("button", name="Undo", exact=True).last.click()
    expect(page.get_by_text("Liked: B (10). History, but not liked: A (20).")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_text("cannot tell which event types")).to_be_visible()


def test_a_draft_outlasts_errors_other_files_and_other_pages(page, site, site_cache):
    rows = [f"u{n % 11},i{n % 13},T{n % 13},c{n % 11 % 2},{n % 5 + 1}" for n in range(120)]
    log = "\n".join(["who,item,title,country,rating", *rows])
    name = page.get_by_role("textbox", name="Name", exact=True)
    minimum = page.get_by_role("spinbutton", name="Minimum history")
    usage = "used who (user), item (item), title (title), country (segment), rating (rating)"

    def enter(box, text):
        box.fill(text)
        box.press("Enter")

    page.goto(f"{site}/data?tab=add")
    spools = set(site_cache.glob(".uploads/*/"))
    upload(page, "interactions", "log.csv", log)
    choose(page, "Role of column 1 of the interactions", "user")
    choose(page, "Role of column 4 of the interactions", "segment")
    expect(page.get_by_text(usage)).to_be_visible()
    (spool,) = set(site_cache.glob(".uploads/*/")) - spools
    choose(page, "Hold out", "Nothing")
    page.get_by_text("Draw the map").click()
    enter(minimum, "99")
    expect(page.get_by_role("alert")).to_contain_text("No interactions are left")
    enter(minimum, "3")
    enter(name, "a/b")
    expect(page.get_by_role("alert")).to_contain_text("will not do as a name")
    enter(name, "survivor")
    expect(page.get_by_role("alert")).to_have_count(0)

    upload(page, "interactions", "wrong.csv", "a,b\nx,y")
    expect(page.get_by_text("Interactions: wrong.csv")).to_be_visible()
    upload(page, "interactions", "mended.csv", log)
    expect(page.get_by_text(f"mended.csv (interactions): {usage}")).to_be_visible()
    upload(page, "items", "items.csv", "item,genres\ni1,A|B\ni2,B|C")
    upload(page, "users", "users.csv", "user,plan\nu1,free\nu2,paid\nu3,free\nu4,paid")
    upload(page, "test", "test.csv", "who,item,rating\nu1,i99,4")
    expect(page.get_by_role("combobox", name="Role of column 1 of the test")).to_have_value("user")
    page.locator(".st-key-held_test").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Test: test.csv")).to_have_count(0)

    page.get_by_role("tab", name="Labels").click()
    page.get_by_role("link", name="Curiosity").click()
    expect(view(page, "curve")).to_be_visible()
    page.get_by_role("link", name="Data").click()
    page.get_by_role("tab", name="Add your data").click()
    expect(name).to_have_value("survivor")
    expect(page.get_by_role("combobox", name="Role of column 2 of the inter")).to_have_value("item")
    press(page, "Build")
    press(page, "Cancel the build")

    store = Store(site_cache / "survivor")
    plan = store.manifest().plan
    assert (plan.split.kind, plan.split.min_history, plan.map) == ("none", 3, False)
    tables = store.tables(store.manifest())
    assert {"title", "labels"} <= set(tables.items.column_names)
    assert {"country", "plan"} <= set(tables.users.column_names)
    assert not spool.exists()
