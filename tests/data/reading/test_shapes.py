"""Times, numbers, labels and other columns as real exports have them."""

import pytest

from core.data.reading import Ambiguous, read_scores, read_vectors
from core.errors import WundtError

NOON = 1585137600  # 25 March 2020, 12:00 UTC


def column(name, *values):
    return f"user;item;{name}\n" + "".join(f"u;i{n};{value}\n" for n, value in enumerate(values))


@pytest.mark.parametrize(
    "written",
    [
        *(NOON * 1000**power for power in range(4)),
        f"{NOON}.0",
        "1.585.137.600",
        "1.5851376e9",
        "43915.5",
        "20200325120000",
        "2020-03-25T12:00:00Z",
        "2020-03-25 13:00:00+01:00",
        "2020-03-25 12:00:00.000000001",
        "2020-03-25 12:00:00 UTC",
        "2020/03/25 12:00",
        "25/03/2020 12:00",
        "25.3.20 12:00:00",
        "3/25/2020 12:00 PM",
        "25 Mar 2020 12:00",
        "March 25, 2020 12:00",
        "Wed Mar 25 12:00:00 +0000 2020",
    ],
)
def test_spellings_of_one_time(load, written):
    assert load(column("time", written)).interactions["timestamp"].to_pylist() == [NOON * 10**6]


def test_times_in_two_columns_or_two_units(load):
    assert load(column("time;date", "12:00;25/03/2020")).interactions["timestamp"].to_pylist() == [
        NOON * 10**6
    ]
    assert (
        load(column("time", NOON, NOON * 1000)).interactions["timestamp"].to_pylist()
        == [NOON * 10**6] * 2
    )
    assert load(column("time", 5), time_unit="ms").interactions["timestamp"].to_pylist() == [5000]


def test_day_and_month_are_asked_for_unless_a_row_tells(load):
    def days(*dates, **options):
        return [
            at // 86_400_000_000
            for at in load(column("date", *dates), **options).interactions["timestamp"].to_pylist()
        ]

    with pytest.raises(Ambiguous, match="row 3: '02/01/1970'"):
        days("01/01/1970", "02/01/1970")
    assert days("02/01/1970", day_first=True) == [1]
    assert days("02/01/1970", day_first=False) == [31]
    assert days("02/01/1970", "13/01/1970") == [1, 12]
    assert days("02/01/1970", "01/13/1970") == [31, 12]
    with pytest.raises(WundtError, match=r"row 4: '01/13/1970'.*not a date"):
        days("13/01/1970", "14/01/1970", "01/13/1970")


@pytest.mark.parametrize(
    ("written", "options", "expected"),
    [
        (("4,5", "1.234,5", "1 234"), {}, [4.5, 1234.5, 1234]),
        (("4.5", "1,234"), {}, [4.5, 1234]),
        (("1,234",), {"decimal": ","}, [1.234]),
        (("1.234",), {"decimal": ","}, [1234]),
        (("４", "−1", "1e1"), {}, [4, -1, 10]),
    ],
)
def test_numbers(load, written, options, expected):
    assert (
        load(column("rating", *written), **options).interactions["rating"].to_pylist() == expected
    )


def test_an_unclear_comma_is_asked_about(load):
    with pytest.raises(WundtError, match=r"row 2: '1,234'.*decimal comma or a thousands"):
        load(column("rating", "1,234"))


def test_a_shop_export(load):
    tables = load(
        "InvoiceNo,StockCode,Description,Quantity,UnitPrice,CustomerID,Country\n"
        "1,85123A,lantern?,6,2.5,17850,Spain\n"
        "2,85123A,LANTERN,1,2.5,17850,Spain\n"
        "3,85123A,LANTERN,2,2.5,12000,Peru\n"
        "C4,85123A,damaged,-1,2.5,17850,Spain\n"
        "5,22423,CAKESTAND,3,9.0,,Peru\n"
    )
    assert tables.interactions.to_pydict() == {
        "user": ["17850", "17850", "12000"],
        "item": ["85123A"] * 3,
        "count": [6, 1, 2],
    }
    assert tables.items.to_pylist() == [{"item": "85123A", "title": "LANTERN"}]
    assert tables.users.to_pydict() == {"user": ["17850", "12000"], "Country": ["Spain", "Peru"]}
    assert tables.notes == (
        "interactions.csv: dropped 1 row without a user (first: row 6).",
        "interactions.csv: dropped 1 row with a negative count, as returns have (first: row 5).",
    )


def test_missing_constant_and_ignored_ratings(load):
    ratings = load(column("rating", 4, "n/a", 5)).interactions["rating"].to_pylist()
    assert ratings == pytest.approx([4, float("nan"), 5], nan_ok=True)
    assert load(column("rating", 4, *[""] * 9)).interactions.shape == (10, 2)
    assert "Every rating is the same" in load(column("rating", 1, 1)).notes[0]
    assert load(
        column("rating", 4), options={"interactions": {"roles": {"rating": "ignore"}}}
    ).interactions.shape == (
        1,
        2,
    )


def test_columns_that_only_sound_right_are_left_alone(load):
    assert load(
        column("note;time_on_page;active;name", "gift;12;no;Ann")
    ).interactions.column_names == ["user", "item"]


def test_a_headerless_long_tail_is_a_count(load):
    assert load("u,a,1\nu,b,2\nv,a,90\n").interactions.column_names[2] == "count"
    assert load("u,a,70\nu,b,20\nv,a,90\n").interactions.column_names[2] == "rating"


@pytest.mark.parametrize(
    "items",
    [
        "item,genres\na,Drama|War\nb,War\nc,\n",
        'item,genres\na,"Drama, War"\nb,war\nb,War\nc,unknown\n',
        "item,tags\na,Drama; War\nb,War\nc\n",
        "item,category\na,Drama > War\nb,War\nc,\n",
        "item,genres\na,\"['Drama', 'War']\"\nb,['War']\nc,[]\n",
        "item,genres\na,['Drama' 'War']\nb,['War']\nc,[]\n",
        "item,label\na,Drama\na,War\nb,War\nc,\n",
        "item,Drama,War\na,1,1\nb,0,1\nc,0,0\n",
        "item,category,brand\na,Drama,War\nb,,War\nc,,\n",
        "item,genre_1,genre_2\na,Drama,War\nb,War,\nc,,\n",
        '{"id": "a", "genres": ["Drama", "War"]}\n{"id": "b", "genres": "War"}\n{"id": "c"}',
    ],
)
def test_shapes_of_labels(load, items):
    assert load(items=items).items["labels"].to_pylist() == [["Drama", "War"], ["War"], []]


def test_a_comma_inside_one_label_stays_unless_asked(load):
    items = 'item,category\na,"Food, Wine"\nb,Cars\n'
    assert load(items=items).items["labels"].to_pylist() == [["Food, Wine"], ["Cars"]]
    assert load(items=items, label_separator=",").items["labels"].to_pylist() == [
        ["Food", "Wine"],
        ["Cars"],
    ]


def test_text_that_was_not_scraped_stays_as_it_is(load):
    item = load(items="item,title,genres\na,<b>R&amp;B</b>,<i>|=1+1\n").items.to_pylist()[0]
    assert item == {"item": "a", "title": "<b>R&amp;B</b>", "labels": ["<i>", "=1+1"]}


def test_features_of_items(load):
    items = (
        "item,name,description,release_date,In stock,emb_0,emb_1\n"
        "a,A,Long,1995-03-01,yes,1,2\n"
        "b,B,,,0,,\n"
        "c,C,,,,3,4\n"
    )
    assert load(items=items).items.to_pydict() == {
        "item": ["a", "b", "c"],
        "title": ["A", "B", "C"],
        "year": [1995, None, None],
        "available": [True, False, None],
        "text": ["Long", None, None],
        "vector": [[1, 2], None, [3, 4]],
    }


def test_segments_band_numbers_and_leave_out_personal_columns(load):
    users = (
        "user,email,region,age\n"
        + "".join(f"u{n},{n}@x,NA,{n}\n" for n in range(1, 41))
        + "u0,,EU,n/a\n"
    )
    table = load(users=users).users
    assert table.column_names == ["user", "region", "age"]
    assert table["region"].unique().to_pylist() == ["NA", "EU"]
    assert table["age"].unique().to_pylist() == [
        "1 to 10",
        "11 to 20",
        "21 to 30",
        "31 to 40",
        None,
    ]


def test_a_test_file_is_marked(load):
    rows = load("user,item,rating\nu,a,2\nu,b,5\n", test="item,user\nc,v\n").interactions
    assert rows.to_pydict() == {
        "user": ["u", "u", "v"],
        "item": ["a", "b", "c"],
        "rating": [2, 5, 5],
        "held_out": [False, False, True],
    }


@pytest.mark.parametrize(
    ("text", "source", "scores"),
    [
        ("user,item,score\nu,007,0.5\n\nu,b,-2\n", b"score", [0.5, -2]),
        ("user,item,score\nu,007,3\nu,b,2\nTotal,,5\n", b"score", [3, 2]),
        ("user,item,rank\nu,007,1\nu,b,2\n", b"rank", [-1, -2]),
        ("user,item,rank,score\nu,007,1,9\nu,b,2,3\n", b"score", [9, 3]),
        ("user,item,rank,score\nu,007,1,3\nu,b,2,9\n", b"rank", [-1, -2]),
        ("u,007,1\nu,b,2\n", b"rank", [-1, -2]),
        ("u,007,0.9\nu,b,0.2\n", b"score", [0.9, 0.2]),
    ],
)
def test_scores(save, text, source, scores):
    table = read_scores(save("scores.csv", text))
    assert table.to_pydict() == {"user": ["u", "u"], "item": ["007", "b"], "score": scores}
    assert table.schema.metadata[b"from"] == source


@pytest.mark.parametrize(
    "text",
    [
        "item,0,1\n007,1,0.5\nb,-2,0\n",
        "item,x,y,\n007,1,0.5,\nb,-2,0,\n",
        ",item,x,y\n0,007,1,0.5\n1,b,-2,0\n",
        ",0,1\n007,1,0.5\nb,-2,0\n",
        'item,embedding\n007,"[1, 0.5]"\nb,[-2. 0.]\nc,\n',
        "2 2\n007 1 0.5\nb -2 0\n",
        '{"item": "007", "v": [1, 0.5]}\n{"item": "b", "v": [-2, 0]}',
    ],
)
def test_vectors(save, text):
    assert read_vectors(save("vectors.csv", text)).to_pydict() == {
        "item": ["007", "b"],
        "vector": [[1, 0.5], [-2, 0]],
    }


@pytest.mark.parametrize(
    ("reader", "text", "cause"),
    [
        (read_scores, "user,item,score\nu,a,1\nu,b,\n", "row 3.*without its score"),
        (read_scores, "user,item\nu,a\n", "score or rank"),
        (read_vectors, "item,vector\na,1 2\nb,1\n", "row 3.*does not have 2 numbers"),
        (read_vectors, "item,x,y\na,1,\n", "row 2.*missing"),
        (read_vectors, "item,x,y\na,1,2\na,3,4\n", "'a' has several rows"),
    ],
)
def test_bad_scores_and_vectors(save, reader, text, cause):
    with pytest.raises(WundtError, match=cause):
        reader(save("own.csv", text))


def test_a_row_of_familiar_words_is_not_taken_for_the_header(load):
    assert load("uid,iid,who,what,did\nu1,a,member,movie,review\n").interactions.to_pylist() == [
        {"user": "u1", "item": "a"}
    ]


def test_a_rating_in_words_is_refused_rather_than_ignored(load):
    with pytest.raises(WundtError, match="'four' in the column 'stars' is not a number"):
        load(column("stars", "four"))


def test_times_of_day_in_mixed_spellings(load):
    rows = load(
        column("date", "25/03/2020 12:00", "25/03/2020 9:00:01", "25/03/2020 1:00 PM", "")
    ).interactions
    assert [at // 10**6 - NOON for at in rows["timestamp"].to_pylist()] == [0, -10_799, 3600]
