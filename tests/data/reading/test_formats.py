"""The same three rows, however they were saved."""

import io
import json
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.data.reading import ReadOptions, Sources, delimited, files, preview, raw, read, summarise
from core.errors import WundtError

ROWS = [
    ("007", "NA", 4.5, 1584180000),
    ("7", "null", 3.0, 1585134000),
    ("007", "é", 1.0, 1585827000),
]
EXPECTED = [{"user": u, "item": i, "rating": r, "timestamp": t * 10**6} for u, i, r, t in ROWS]
NAMES = ("user", "item", "rating", "timestamp")


def lines(separator=",", header=NAMES, rows=ROWS, end="\n"):
    return "".join(
        separator.join(map(str, row)) + end for row in [*([header] if header else []), *rows]
    )


def records(write=json.dumps):
    return [write(dict(zip(NAMES, row, strict=True))) for row in ROWS]


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def parquet(table):
    buffer = io.BytesIO()
    pq.write_table(table, buffer)
    return buffer.getvalue()


SAVED = {
    "clean.csv": lines(),
    "clean.csv.gz": lines(),
    "tabs.txt": lines("\t"),
    "pipes.txt": lines("|"),
    "spaces.txt": lines(" "),
    "colons.dat": lines("::", header=None),
    "headerless.csv": lines(header=None),
    "decimal-comma.csv": lines(";").replace(".", ","),
    "padded.csv": lines(", "),
    "quoted.csv": '"' + lines('","', end='"\n"')[:-1],
    "windows.csv": b"\xef\xbb\xbf" + lines(end="\r\n").encode(),
    "mac.csv": lines(end="\r"),
    "unended.csv": lines().rstrip(),
    "latin.csv": lines().encode("cp1252"),
    "wide.csv": lines("\t").encode("utf-16"),
    "decomposed.csv": lines().replace("é", "e\u0301"),
    "spelled.csv": lines(header=("Customer ID ", "PRODUCT_CODE", "Stars (1-5)", "createdAt")),
    "titled.csv": "Ratings export,,,\nMade on: 1 May\n\n" + lines(),
    "excel.csv": "sep=;\n" + lines(";"),
    "gaps.csv": lines(end="\n\n") + ",,,\n  \n",
    "trailing.csv": lines(end=",\n"),
    "totals.csv": lines() + "Total,3,8.5,\n",
    "indexed.csv": lines(header=("", *NAMES), rows=[(n, *row) for n, row in enumerate(ROWS)]),
    "reversed.csv": lines(header=NAMES[::-1], rows=[row[::-1] for row in ROWS]),
    "lines.json.gz": "\n".join(records()),
    "commented.jsonl": "// export\n" + "\n\n".join(records()),
    "literals.json": "\n".join(records(repr)),
    "array.json": "[\n" + ",\n".join(records()) + "\n]",
    "wrapped.json": '{"data": [' + ",".join(records()) + "]}",
    "table.parquet": parquet(pa.table(list(zip(*ROWS, strict=True)), names=NAMES)),
    "book.xlsx": workbook(about=[["Read me"]], data=[["Ratings"], [], NAMES, *ROWS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_form_gives_the_same_rows(save, name):
    assert read(Sources(interactions=save(name, SAVED[name]))).interactions.to_pylist() == EXPECTED


def test_summary(load):
    assert summarise(load(lines(), items="item,genres\nNA,A|B\nnull,B\né,C\n")) == {
        "rows": 3,
        "users": 2,
        "items": 3,
        "labels": 3,
        "first_time": "2020-03-14T10:00:00+00:00",
        "last_time": "2020-04-02T11:30:00+00:00",
        "rating_min": 1.0,
        "rating_max": 4.5,
        "notes": [],
        "events": [],
        "usage": [
            "interactions.csv (interactions): used user (user), item (item), rating (rating), "
            "timestamp (timestamp).",
            "items.csv (items): used item (item), genres (labels).",
        ],
    }


@pytest.mark.parametrize(
    "content",
    [
        workbook(data=[("user", "item"), (17850, 1234567890123), (None, 5)]),
        parquet(pa.table({"user": [17850.0, float("nan")], "item": [1234567890123.0, 5.0]})),
        '{"user": 17850.0, "item": 1234567890123.0}\n{"user": null, "item": 5.0}',
        "user,item\n17850.0,1234567890123\n,5\n",
    ],
    ids=["workbook", "parquet", "json", "csv"],
)
def test_whole_numbers_are_ids_without_a_point(load, content):
    assert load(content).interactions.to_pylist() == [{"user": "17850", "item": "1234567890123"}]


def test_typed_times_are_kept(load):
    moment = datetime(2020, 3, 14, 10)
    table = pa.table({"user": ["u"], "item": ["i"], "date": pa.array([moment], pa.timestamp("ns"))})
    for content in (parquet(table), workbook(data=[table.column_names, ("u", "i", moment)])):
        assert load(content).interactions["timestamp"].to_pylist() == [1584180000 * 10**6]


def test_a_sheet_is_chosen_by_its_columns_or_asked_for(load):
    both = workbook(films=[("item", "title"), ("a", "Alien")], rated=[("user", "item"), ("u", "a")])
    assert load(both, items=both).items.to_pylist() == [{"item": "a", "title": "Alien"}]
    twins = workbook(may=[("user", "item"), ("u", "a")], june=[("user", "item"), ("u", "b")])
    with pytest.raises(WundtError, match=r"which table holds.*\[may\].*\[june\]"):
        load(twins)
    assert load(twins, options={"interactions": {"sheet": "june"}}).interactions[
        "item"
    ].to_pylist() == ["b"]


@pytest.mark.parametrize("size", [7, 40, 300])
def test_rows_survive_any_block_boundary(load, monkeypatch, size):
    rows = [
        (f"u{n % 7}", f"i{n}", f'says "hi",\nline {n}' if n % 3 else "plain") for n in range(60)
    ]
    text = "user,item,review\n" + "".join(
        '{},{},"{}"\n'.format(u, i, t.replace('"', '""')) for u, i, t in rows
    )
    monkeypatch.setattr(files, "HEAD_BYTES", 100)
    monkeypatch.setattr(files, "BLOCK_BYTES", size)
    monkeypatch.setattr(raw, "_RUN_BYTES", 200)
    monkeypatch.setattr(delimited, "_SLOW_BYTES", 50)
    assert [tuple(row.values()) for row in load(text).interactions.to_pylist()] == rows


def test_quotes_in_a_tab_separated_file_can_be_plain_text(load):
    titles = (
        load(items='item\ttitle\na\t"Unclosed\nb\tPlain\nc\t12" single\n')
        .items["title"]
        .to_pylist()
    )
    assert titles == ['"Unclosed', "Plain", '12" single']


def test_preview_works_where_roles_cannot_be_guessed(save):
    sources = Sources(interactions=save("odd.csv", "wer,was,wieviel\nann,007,4\nbob,x,5\n"))
    shown = preview(sources)["interactions"]
    assert shown.rows.to_pydict() == {
        "wer": ["ann", "bob"],
        "was": ["007", "x"],
        "wieviel": ["4", "5"],
    }
    assert set(shown.roles.values()) == {"ignore"}
    assert "which column holds the user" in shown.problem
    options = ReadOptions(interactions={"roles": {"WER": "user", "2": "item", "wieviel": "rating"}})
    assert preview(sources, options)["interactions"].problem is None
    assert read(sources, options).interactions.to_pylist()[0] == {
        "user": "ann",
        "item": "007",
        "rating": 4.0,
    }


def test_preview_reads_only_the_start(save):
    sources = Sources(interactions=save("long.csv", "user,item\n" + "u,i\n" * 400_000 + "a,b,c\n"))
    assert preview(sources)["interactions"].roles == {"user": "user", "item": "item"}
    with pytest.raises(WundtError, match="row 400002"):
        read(sources)
