"""Replacing a dataset's data loses nothing unasked, and can be undone."""

import pyarrow as pa
import pytest

from core.data.tables import Tables
from core.engine import Engine
from core.pipeline import replacement
from core.pipeline.store import Store
from tests.cli.given import QUICK, contents


def first_rows(ratings, share, out):
    header, *rows = ratings.read_text().splitlines()
    out.write_text("\n".join([header, *rows[: round(share * len(rows))]]))
    return out


def pairs(*words):
    return Tables(pa.table({"user": [w[0] for w in words], "item": [w[1] for w in words]}))


@pytest.mark.parametrize(
    ("new", "losses"),
    [
        (pairs("ax", "ay", "bx", "zz"), ()),
        (pairs("ax", "ax", "ay", "by"), ("The new rows hold 2 of its 4 user-item pairs.",)),
        (pairs("by", "cx", "az"), ("The new rows hold 0 of its 4 user-item pairs.",)),
    ],
)
def test_most_distinct_pairs_must_still_be_there(new, losses):
    store = Store.named("tiny")
    store.import_tables(pairs("ax", "ax", "ax", "ay", "bx", "cy"))
    assert replacement.compare(store, new).losses == losses


def test_a_small_part_replaces_nothing_even_from_the_same_path(wundt, shop, files, tmp_path):
    before = contents(shop.given)
    for out in (tmp_path / "part.csv", files[0]):
        with pytest.raises(SystemExit, match=r"new rows hold \d+ of its.*add --replace"):
            wundt("build", first_rows(files[0], 0.4, out), "--name", "shop", *QUICK)
    assert contents(shop.given) == before


def test_a_lost_column_needs_replace(wundt, shop, files):
    with pytest.raises(SystemExit, match="interactions would lose: timestamp"):
        wundt("build", files[0], "--name", "shop", "--role", "timestamp=ignore", *QUICK)


def test_tables_that_are_not_given_again_stay(wundt, shop, files, tmp_path):
    before = shop.manifest()
    newer = first_rows(files[0], 0.9, tmp_path / "newer.csv")
    wundt("build", newer, "--name", "shop", *QUICK)
    assert shop.manifest().tables["items"] == before.tables["items"]
    assert shop.manifest().tables["interactions"] != before.tables["interactions"]
    wundt("build", newer, "--name", "shop", "--replace", "--no-keep-tables", *QUICK)
    assert not len(shop.tables(shop.manifest()).items)


def test_the_last_replacement_is_undone_and_redone(wundt, shop, files, tmp_path):
    with pytest.raises(SystemExit, match="never been replaced"):
        wundt("undo", "shop")
    before = shop.manifest()
    part = first_rows(files[0], 0.3, tmp_path / "part.csv")
    for _ in range(2):  # The same data again is no replacement.
        wundt("build", part, "--name", "shop", "--replace", "--split", "random", *QUICK)
    after = shop.manifest()
    wundt("undo", "shop")
    assert shop.manifest().model_copy(update={"previous": None}) == before
    assert len(Engine.open("shop").dataset.users) == 30
    wundt("undo", "shop")
    assert shop.manifest() == after


def test_a_damaged_dataset_can_be_replaced_and_deleted(wundt, shop, files):
    imported = {path.name for path in shop.given.glob("*.parquet")}
    (shop.given / "dataset.json").write_text("{")
    with pytest.raises(SystemExit, match=r"damaged.*--replace"):
        wundt("build", files[0], "--name", "shop", *QUICK)
    wundt("build", files[0], "--name", "shop", "--replace", *QUICK)
    assert len(Engine(shop).dataset.users) == 30
    assert {path.name for path in shop.given.glob("damaged-*/*")} == {"dataset.json", *imported}

    (shop.given / "dataset.json").write_text("{")
    wundt("delete", "shop", "--yes")
    assert not shop.folder.exists()


@pytest.mark.parametrize(
    "flags",
    [
        ("--tune", "inf", "--backbones", "ease"),
        ("--split-seed", 10**30),
        ("--min-history", 10**30),
        ("--set", f"svd.seed={10**30}"),
    ],
)
def test_a_number_that_cannot_be_stored_is_refused(wundt, store, flags):
    before = store.manifest()
    with pytest.raises(SystemExit, match="will not do for"):
        wundt("build", "--name", "planted", *flags)
    assert store.manifest() == before


def test_an_export_does_not_overwrite_a_source(wundt, shop, files, tmp_path):
    before = contents(files[0].parent)
    link = tmp_path / "link"
    link.symlink_to(files[0].parent)
    for out in (*files, link / "ratings.csv"):
        with pytest.raises(SystemExit, match="'shop' was read from that file"):
            wundt("export", "shop", "train", out)
    for _ in range(2):
        wundt("export", "shop", "train", tmp_path / "ratings.csv")

    shop.update(lambda manifest: manifest.model_copy(update={"places": ()}))
    with pytest.raises(SystemExit, match="'shop' was read from that file"):
        wundt("export", "shop", "train", files[1])
    assert contents(files[0].parent) == before
