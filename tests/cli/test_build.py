import errno

import pytest

from core import own_models
from core.data.prepare import prepare
from core.data.split import Split
from core.data.tables import Tables
from core.engine import Engine
from core.errors import WundtError
from core.pipeline import imports, plans
from core.pipeline.stages import StageId
from core.pipeline.store import Store, dataset_names
from tests.cli.given import QUICK, contents, write_files
from tests.planted import planted


def opened(name="shop"):
    return Engine(Store.named(name))


def test_a_build_takes_the_reading_flags_and_the_split(wundt, tmp_path, files):
    odd = tmp_path / "my log (2).txt"
    odd.write_text(files[0].read_text().replace('"user","item"', "p,q", 1))
    roles = ["--role", "p=user", "--role", "q=item"]
    wundt("build", odd, *roles, "--share", 0.5, "--min-history", 20, *QUICK)
    engine = opened("my log 2")
    expected = prepare(planted(users=30, items=60), Split(share=0.5, min_history=20))
    assert engine.dataset.users["user"] == expected.users["user"] and len(expected.users) < 30
    assert engine.dataset.test.items.tolist() == expected.test.items.tolist()
    assert engine.manifest.plan.backbones == ("popular",)
    assert engine.is_built(StageId("scores", "popular"))


def test_without_a_file_the_plan_is_extended(wundt, shop):
    wundt("build", "--name", "shop", "--backbones", "ease", "--no-map")
    assert opened().manifest.plan.backbones == ("popular", "ease")
    assert opened().is_built(StageId("scores", "ease"))
    with pytest.raises(SystemExit, match=r"--day-first.* goes with an interactions FILE"):
        wundt("build", "--name", "shop", "--day-first")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--min-history", 999], "minimum history"),
        (["--split", "file"], "needs a test file"),
        (["--cutoff", "2030-01-01"], "No row comes after 2030"),
        (["--cutoff", "1990-01-01"], "Nothing is left to train on"),
        (["--cutoff", "2017-07-25", "--split", "last"], "cut-off goes with"),
        (["--share", 2], "will not do for share"),
        (["--set", "svd.nothing=1"], "no option"),
        (["--role", "user=ignore"], "which column holds the user"),
    ],
)
def test_a_failed_import_makes_nothing_and_changes_nothing(
    wundt, shop, tmp_path, cache, flags, cause
):
    before = contents(cache)
    ratings, items = write_files(tmp_path / "second", seed=1)
    for name in ("shop", "new"):
        with pytest.raises(SystemExit, match=cause):
            wundt("build", ratings, "--items", items, "--name", name, *QUICK, *flags)
    assert contents(cache) == before and [path.name for path in cache.iterdir()] == ["shop"]


def test_an_impossible_split_is_not_stored(wundt, shop):
    before = shop.manifest()
    with pytest.raises(SystemExit, match="minimum history"):
        wundt("build", "--name", "shop", "--min-history", 999)
    assert shop.manifest() == before


def test_a_full_disk_leaves_no_half_made_dataset(wundt, files, cache, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Store, "_commit", full)
    with pytest.raises(SystemExit, match="No space"):
        wundt("build", files[0], *QUICK)
    assert list(cache.iterdir()) == []


@pytest.mark.parametrize("name", ["../out", "a/b", "", "con"])
def test_a_name_stays_in_the_cache(wundt, files, name):
    with pytest.raises(SystemExit, match="will not do as a name"):
        wundt("build", files[0], "--name", name, *QUICK)
    assert dataset_names() == []


def test_another_file_of_the_same_name_replaces_nothing(wundt, files, tmp_path):
    wundt("build", files[0], *QUICK)
    before = opened("ratings").manifest
    with pytest.raises(SystemExit, match="holds other data"):
        wundt("build", write_files(tmp_path / "second", seed=1)[0], *QUICK)
    assert opened("ratings").manifest == before

    write_files(files[0].parent, users=20)
    wundt("build", files[0], *QUICK)
    assert len(opened("ratings").dataset.users) == 20


def test_a_renamed_source_file_retrains_nothing(wundt, files, cache):
    ratings, items = files
    with ratings.open("a") as file:
        file.write(",i1,4,1500000000000000\n")  # The note on a dropped row names its file.
    wundt("build", ratings, "--items", items, "--name", "shop", *QUICK)
    before = contents(cache / "shop" / "built")
    assert "ratings.csv" in " ".join(opened().dataset.facts.notes)

    renamed = ratings.rename(ratings.with_name("march.csv"))
    wundt("build", renamed, "--items", items, "--name", "shop", *QUICK)
    assert contents(cache / "shop" / "built") == before
    notes = " ".join(opened().dataset.facts.notes)
    assert "march.csv" in notes and "ratings.csv" not in notes


def test_unrelated_files_need_replace(wundt, shop, files, tmp_path):
    before = shop.manifest()
    other = tmp_path / "other.csv"
    other.write_text(files[0].read_text().replace('"u', '"visitor').replace("visitorser", "user"))
    with pytest.raises(SystemExit, match="holds other data"):
        wundt("build", other, "--items", files[1], "--name", "shop", *QUICK)
    with pytest.raises(WundtError, match="already a dataset"):
        imports.import_data(shop, planted(), plans.Request(), [])
    assert shop.manifest() == before
    wundt("build", other, "--name", "shop", "--replace", *QUICK)
    assert opened().dataset.user_ids([0]) == ["visitor0"]


def test_a_newer_export_keeps_the_plan_scenarios_and_own_scores(wundt, shop, files, tmp_path):
    wundt("build", "--name", "shop", "--min-history", 13, "--cutoff", "2017-07-25", "--no-map")
    (tmp_path / "mine.csv").write_text(
        "user,item,score\n" + "".join(f"u{n % 7},i{n},{n}\n" for n in range(60))
    )
    wundt("import-scores", "shop", tmp_path / "mine.csv", "--trained-on", "train")
    (shop.given / "scenarios.json").write_text("{}")
    before = shop.manifest()
    ratings, items = write_files(tmp_path / "second", users=40)
    wundt("build", ratings, "--items", items, "--name", "shop", "--no-map")
    after = shop.manifest()
    assert after.tables != before.tables
    assert (after.plan, after.scores) == (before.plan, before.scores)
    assert (shop.given / "scenarios.json").exists() and opened().is_built(StageId("scores", "mine"))
    assert "have changed" in own_models.standing(after, "mine")


@pytest.mark.parametrize(
    ("old", "change", "words"),
    [
        (Split(kind="file"), "", "last 20%"),
        (Split(kind="last"), "no times", "a random 20%"),
        (Split(cutoff="2017-07-25"), "no times", "a random 20%"),
        (Split(kind="date", cutoff="2001-01-01"), "", "last 20%"),
        (Split(kind="date", cutoff="2030-01-01"), "", "last 20%"),
        (Split(cutoff="2017-07-25"), "", "rows after 2017-07-25"),
        (Split(kind="random", share=0.3), "", "a random 30%"),
        (Split(kind="random"), "test file", "supplied test file"),
    ],
)
def test_a_leftover_split_stays_only_where_it_suits_the_new_files(old, change, words):
    tables = planted(users=12, items=40)
    rows = tables.interactions
    if change == "no times":
        rows = rows.drop_columns("timestamp")
    if change == "test file":
        rows = rows.append_column("held_out", [[n % 5 == 0 for n in range(len(rows))]])
    store = Store.named("shop")
    store.import_tables(tables, lambda manifest: manifest.planning(split=old))
    imports.import_data(store, Tables(rows, tables.items), plans.Request(), [], replace=True)
    assert Engine(store).dataset.facts.split.startswith(words)


def test_the_estimate_leaves_out_declined_models(engine):
    shape = engine.dataset.training.shape
    plan = plans.BLANK.planning
    unrated = shape.model_copy(update={"has_ratings": False})
    with_svd = plan(backbones=("ease", "svd"))
    without = plan(backbones=("ease",))
    assert plans.estimate(with_svd, shape) > plans.estimate(without, shape) > 0
    assert plans.estimate(with_svd, unrated) == plans.estimate(without, unrated)


def test_a_share_that_would_do_nothing_is_refused(wundt, store):
    with pytest.raises(SystemExit, match="--share goes with"):
        wundt("build", "--name", "planted", "--split", "none", "--share", 0.3)
