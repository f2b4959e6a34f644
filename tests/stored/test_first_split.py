"""Format 1's split. The rows and digests here are those that release 0.1.0 gives."""

import json
from datetime import datetime

import pyarrow as pa
import pytest

from core import own_models
from core.data.prepare import prepare
from core.data.split import Split
from core.data.tables import Tables
from core.engine import Engine
from core.pipeline import imports
from core.pipeline.manifest import Manifest, Plan
from core.pipeline.plans import Request
from core.pipeline.stages import DATASET
from core.pipeline.store import Store

ROWS = pa.Table.from_pylist(
    [
        {
            "user": f"u{user}",
            "item": f"i{(7 * user + 5 * step) % 13}",
            "rating": float(step),
            "timestamp": step // 4 * 10**6,
        }
        for user in range(3)
        for step in range(15)
    ]
)
"""Visits of four, and each user's first two items come again at the end."""
CUTOFF = datetime(1970, 1, 1, 0, 0, 2)


def stored_in_format_1(rows=ROWS, **split):
    store = Store.named("old")
    store.import_tables(Tables(rows), lambda manifest: manifest.planning(split=Split(**split)))
    path = store.given / "dataset.json"
    fields = json.loads(path.read_bytes()) | {"format": 1}
    del fields["plan"]["split"]["version"]
    path.write_text(json.dumps(fields))
    return store


def dataset_of(store):
    manifest = store.manifest()
    return prepare(store.tables(manifest), manifest.plan.split)


def held_out(dataset):
    return [" ".join(sorted(dataset.item_ids(dataset.test.row(user)))) for user in range(3)]


@pytest.mark.parametrize(
    ("rows", "split", "expected", "ratings", "digest"),
    [
        (ROWS, {}, ["i6 i8", "i2 i8", "i7 i9"], 250, "77f689c4813ea310"),
        (
            ROWS,
            {"kind": "random", "seed": 3},
            ["i0 i7", "i1 i10", "i10 i9"],
            261,
            "3d05215d30294ca7",
        ),
        (
            ROWS.drop_columns("timestamp"),
            {},
            ["i12 i4", "i12 i2", "i0 i11"],
            268,
            "77f689c4813ea310",
        ),
        (ROWS, {"cutoff": CUTOFF}, ["i8", "i2", "i9"], 276, "64330b7c70aff2d3"),
    ],
)
def test_the_rows_and_the_digest_stay(rows, split, expected, ratings, digest):
    store = stored_in_format_1(rows, **split)
    dataset = dataset_of(store)
    assert (held_out(dataset), dataset.train.ratings.sum()) == (expected, ratings)
    plan = Plan(split=store.manifest().plan.split)
    assert Manifest(tables={"interactions": "x"}, plan=plan).training == digest


def import_again(store, rows):
    imports.import_data(store, Tables(rows), Request(), ["rows.csv"], replace=True)


@pytest.mark.parametrize(
    ("change", "moves"),
    [
        (lambda store: imports.replan(store, Request(backbones=("bpr",), pool=5)), False),
        (lambda store: import_again(store, ROWS), False),
        (lambda store: import_again(store, ROWS.slice(1)), True),
        (lambda store: imports.replan(store, Request(split={"kind": "auto"})), True),
    ],
)
def test_it_moves_only_with_a_new_split_or_new_rows(change, moves):
    store = stored_in_format_1()
    training = store.manifest().training
    change(store)
    assert (store.manifest().training != training) == moves
    cuts = "cuts through a visit for 3 of 3 users" in dataset_of(store).facts.split
    assert cuts != moves


def test_going_back_from_a_cutoff_judges_imported_scores_again():
    store = stored_in_format_1()
    before = held_out(dataset_of(store))
    scores = pa.table({"user": ["u0"], "item": ["i6"], "score": [1.0]})
    engine = Engine(store)
    engine.ensure_built([DATASET])
    own_models.add_scores(engine, "mine", scores, "train")

    imports.replan(store, Request(split={"cutoff": CUTOFF}))
    dated = imports.replan(store, Request(split={"cutoff": CUTOFF.replace(second=1)}))
    assert (dated.plan.split.version, dated.trained_on_these_rows) == (2, [])

    back = imports.replan(store, Request(split=dated.before_cutoff.model_dump()))
    assert (back.before_cutoff, back.trained_on_these_rows) == (None, ["mine"])
    assert held_out(dataset_of(store)) == before
