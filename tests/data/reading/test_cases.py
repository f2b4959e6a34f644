"""Invented rows in the layouts of real exports, in `cases/`, each with its right reading."""

from pathlib import Path

import pytest

from core.data.reading import (
    Ambiguous,
    ReadOptions,
    Sources,
    preview,
    read,
    read_scores,
    read_vectors,
    summarise,
)
from core.errors import WundtError

CASES = Path(__file__).parent / "cases"
WHOLE = {"rows": 96, "users": 12, "items": 20}
START = "2023-11-15T22:45:52+00:00"
SUMMARIES = {
    "shopify": WHOLE,
    "olist": WHOLE | {"labels": 4},
    "ga4-flat": WHOLE | {"labels": 4},
    "label-zero-one": {"rows": 24, "labels": 0},
    "clicked-zero": {"rows": 24},
    "event-type": {"rows": 72},
    "personalize-event-value": {"rating_min": 1, "rating_max": 10},
    "taobao": WHOLE | {"rating_max": None, "first_time": START},
    "unrated-minus-one": WHOLE | {"rating_min": 6, "rating_max": 10},
    "unrated-zero": WHOLE | {"rating_min": 6, "rating_max": 10},
    "weight-as-count": {"rows": 4},
    "guest-zero": {"rows": 48, "users": 12},
    "missing-as-label": {"labels": 4},
    "constant-time": {"rows": 400, "first_time": None},
    "shards-one-read/export": WHOLE,
    "shards-one-read/split": WHOLE,
    "items-file-missed/a": {"labels": 4},
    "items-file-missed/b": {"labels": 4},
    "spark-folder/events.parquet": WHOLE,
    "spark-folder/hive": WHOLE,
    "checkins": WHOLE | {"rating_max": None, "first_time": START},
    "mind": {"users": 6, "items": 3},
    "ga4-nested": WHOLE | {"labels": 0},
    "adjacency": {"rows": 72, "users": 12},
    "segment": WHOLE | {"labels": 4},
    "ymd-columns": {"first_time": "2020-11-15T00:00:00+00:00"},
    "comment-lines": WHOLE | {"rating_max": 5},
}


def case(name, options=None):
    return read(Sources(interactions=CASES / name), options or ReadOptions())


def by_item(tables, column):
    return {row["item"]: row[column] for row in tables.items.to_pylist()}


@pytest.mark.parametrize("name", SUMMARIES)
def test_summaries(name):
    summary = summarise(case(name))
    assert {key: summary[key] for key in SUMMARIES[name]} == SUMMARIES[name]


def test_shopify_has_its_roles_and_no_tags_of_orders():
    roles = preview(Sources(interactions=CASES / "shopify"))["interactions"].roles
    assert {name: role for name, role in roles.items() if role != "ignore"} == {
        "Email": "user",
        "Created at": "timestamp",
        "Lineitem quantity": "count",
        "Lineitem name": "title",
        "Lineitem sku": "item",
        "Vendor": "labels",
    }


def test_titles_reach_their_own_items():
    assert by_item(case("books-two-ids"), "title")["2"] == "Amber Lamp"
    assert by_item(case("segment"), "title")["K13"] == "Dune Kettle"
    assert by_item(case("quoted-title"), "title")["1"] == '"Tiny" Marlow'


def test_event_types_are_counted_and_can_be_chosen():
    tables = case("event-type")
    assert [(each.name, each.rows, each.use) for each in tables.events] == [
        ("view", 48, "seen"),
        ("purchase", 24, "liked"),
        ("remove_from_cart", 24, "ignore"),
    ]
    assert sum(tables.interactions["liked"].to_pylist()) == 24
    assert sum(case("retailrocket").interactions["liked"].to_pylist()) == 48
    chosen = case("retailrocket", ReadOptions(events={"view": "ignore", "addtocart": "seen"}))
    assert chosen.interactions["liked"].to_pylist() == [False, True] * 24
    with pytest.raises(WundtError, match="no event type 'veiw'"):
        case("retailrocket", ReadOptions(events={"veiw": "ignore"}))


def test_counts_with_a_point_are_counts():
    assert (
        case("float-counts/visits.txt").interactions
        == case("float-counts/visits-int.txt").interactions
    )
    assert case("weight-as-count").interactions["count"].to_pylist() == [1, 1, 2, 1]


def test_other_tables_and_columns_are_found():
    assert by_item(case("closed-business"), "available")["b1"] is False
    assert case("friend-pairs").users.to_pylist()[0] == {"user": "1", "friends": ["3", "4"]}
    assert sum(case("shards-one-read/split").interactions["held_out"].to_pylist()) == 48


def test_what_was_assumed_can_be_overruled():
    assert summarise(case("unrated-zero", ReadOptions(unrated=[""])))["rating_min"] == 0
    assert summarise(case("guest-zero", ReadOptions(placeholder=[""])))["users"] == 13


@pytest.mark.parametrize(
    ("name", "shape"), [("wide-matrix", (15, 10, 9.74)), ("wide-matrix-named", (10, 6, 5))]
)
def test_a_matrix_is_asked_about(name, shape):
    with pytest.raises(Ambiguous) as doubt:
        case(name)
    (matrix,) = [choice for choice in doubt.value.choices if "matrix" in choice.label]
    summary = summarise(case(name, matrix.applied_to(ReadOptions())))
    assert (summary["users"], summary["items"], summary["rating_max"]) == shape


@pytest.mark.parametrize(
    "name", ["bare.csv", "batch.json.out", "columns.csv", "spaced.csv", "spark.parquet"]
)
def test_lists_of_scores(name):
    path = CASES / "wide-scores" / name
    options = ReadOptions()
    if name == "bare.csv":
        with pytest.raises(Ambiguous) as doubt:
            read_scores(path)
        options = doubt.value.choices[0].applied_to(options)
    table = read_scores(path, options)
    first = table.slice(0, 10).sort_by([("score", "descending")])
    assert len(table) == 300
    assert " ".join(first["item"].to_pylist()) == "17 32 2 27 38 4 23 9 33 5"


@pytest.mark.parametrize("name", ["extra.csv", "frame.csv", "item2vec.txt", "spark.parquet"])
def test_vectors_have_only_their_dimensions(name):
    first = read_vectors(CASES / "vectors" / name).to_pylist()[0]
    assert first["item"] == "1"
    assert first["vector"] == pytest.approx([0.126, -0.132, 0.64, 0.105, -0.536, 0.362])


@pytest.mark.parametrize("name", ["savetxt.csv", "factors.npy"])
def test_vectors_without_ids_are_refused(name):
    with pytest.raises(WundtError, match=r"which column holds the item|binary"):
        read_vectors(CASES / "vectors" / name)


@pytest.mark.parametrize(
    ("name", "advice"),
    [("instacart", "Join .* with orders.csv on 'order_id'"), ("netflix", "Repeat that id")],
)
def test_refusals_say_what_to_do(name, advice):
    with pytest.raises(WundtError, match=advice):
        case(name)
