"""One set of invented orders, in other shops' columns and layouts: read right, or asked about."""

import io
import json
import random
import tarfile
import uuid
import zipfile
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.data.reading import Ambiguous, ReadOptions, Sources, files, read, read_scores, summarise
from core.errors import WundtError


def invented_orders():
    rng = random.Random(1)
    lines = []
    for user in range(1, 31):
        items = rng.sample(range(1, 41), 9)
        for size in rng.sample([1, 2, 2, 4], 4):
            order = len(lines)
            time = 1_700_000_040 + 60 * rng.randrange(100_000)
            for line in range(1, size + 1):
                item = items.pop()
                stars = rng.choice([1, 2, 3, 3, 4, 4, 5, 5])
                yes = int(rng.random() < 0.25)
                about_order = {"u": user, "order": order, "line": line, "n": len(lines) + 1}
                about_time = {
                    "t": time,
                    "minute": time // 60,
                    "date": datetime.fromtimestamp(time, UTC),
                }
                about_item = {"i": item, "kind": "ABCD"[item % 4], "grams": 10 * item}
                feedback = {"stars": stars, "yes": yes, "sign": 2 * yes - 1}
                feedback["plays"] = int(rng.paretovariate(0.7))
                feedback["or_99"] = 99 if yes else stars
                feedback["or_0"] = stars if len(lines) % 2 else 0
                about_order["or_guest"] = user if user % 2 else 0
                about_order["or_kiosk"] = user if len(lines) % 2 else "kiosk"
                lines.append(about_order | about_time | about_item | feedback)
    return lines


LINES = invented_orders()
PAIRS = [(str(line["u"]), str(line["i"])) for line in LINES]
ITEMS = list({line["i"]: line for line in LINES}.values())
BY_USER = {
    str(user): [item for owner, item in PAIRS if owner == str(user)] for user in range(1, 31)
}
N_YES = sum(line["yes"] for line in LINES)


def table(header, row, lines=LINES):
    return "".join(
        f"{text}\n" for text in [header, *(row.format(**each) for each in lines)] if text
    )


def pairs(tables):
    rows = tables.interactions
    return list(zip(rows["user"].to_pylist(), rows["item"].to_pylist(), strict=True))


def per_user(row):
    return "".join(row(user, items) + "\n" for user, items in BY_USER.items())


SAME_PAIRS = {
    "line numbers": table("Customer ID,Billing Email,Item #,SKU", "{or_guest},{u},{line},{i}"),
    "line ids": table("item_id,customer_group_id,customer_email,product_id", "{n},1,{u},{i}"),
    "an id for each order": table("order_id,customer_id,buyer_key,sku", "{order},c{order},{u},{i}"),
    "rounded ids": table("user,ean,title", "{u},9.78E+12,{i}"),
    "German": table("Bestellnummer;Kundennummer;Artikelnummer", "{order};{u};{i}"),
    "time first": table(None, "{date},{u},{i},{stars}"),
    "row numbers": table(None, "{n},{u},{i},{stars}"),
    "written lists": "user,history\n" + per_user(lambda user, items: f'{user},"{items}"'),
    "lists side by side": "uid,item_ids,ratings\n"
    + per_user(lambda user, items: f"{user},{'|'.join(items)},{'|'.join('123454321')}"),
    "bare lists": per_user(lambda user, items: f"{user}\t{','.join(items)}"),
    "an object of lists": json.dumps(BY_USER),
    "nested lines": per_user(
        lambda user, items: json.dumps(
            {"customer": {"id": user}, "line_items": [{"product_id": item} for item in items]}
        )
    ),
}


@pytest.mark.parametrize("name", SAME_PAIRS)
def test_the_ids_are_found(load, name):
    assert pairs(load(SAME_PAIRS[name])) == PAIRS


@pytest.mark.parametrize(
    ("names", "row", "expected"),
    [
        ("rating", "{or_99}", {"rows": 270, "rating_max": 5}),
        ("rating", "{or_0}", {"rows": 270, "rating_min": 1}),
        ("value", "{stars}", {"rating_max": 5}),
        ("Purchased", "{yes}", {"rows": N_YES}),
        ("label", "{sign}", {"rows": N_YES, "labels": 0}),
        ("score", "{grams}", {"rating_max": None}),
        ("Warengruppe", "{kind}", {"labels": 4}),
    ],
)
def test_other_columns_are_told_by_their_values(load, names, row, expected):
    summary = summarise(load(table(f"user,item,{names}", "{u},{i}," + row)))
    assert {key: summary[key] for key in expected} == expected


def test_minutes_are_not_read_as_1970(load):
    rows = load(table("user,item,time", "{u},{i},{minute}")).interactions
    assert rows["timestamp"].to_pylist() == [line["t"] * 10**6 for line in LINES]


@pytest.mark.parametrize(
    ("header", "row", "finding", "rows"),
    [
        ("user,item,engaged", "{u},{i},{yes}", "'engaged' may say", [N_YES, 270]),
        ("user,item,rating", "{u},{i},{plays}", "almost nothing", [270] * 3),
        ("user,item", "{or_kiosk},{i}", "'kiosk' has 50%", [135, 270]),
        ("user,item,action", "{u},{i},{yes}", r"which event types.*1 \(\d+\)", [270] * 3),
        ("user,name,ref", "{u},#{order},{i}", "never shared", [270] * 2),
        ("user,date,price,ref", "{u},{date},{i}.99,{i}", "holds the item", [270]),
    ],
)
def test_every_choice_settles_its_question(save, header, row, finding, rows):
    sources = Sources(interactions=save("log.csv", table(header, row)))
    with pytest.raises(Ambiguous, match=finding) as doubt:
        read(sources)
    answers = [choice.applied_to(ReadOptions()) for choice in doubt.value.choices]
    assert [len(read(sources, options).interactions) for options in answers] == rows


def test_event_types_are_known_in_any_spelling(load):
    tables = load("user,item,event\nu,a,ＢＵＹ\nu,b,PageView\nu,c,removeFromCart\n")
    assert tables.interactions["liked"].to_pylist() == [True, False]


def test_rounded_ids_are_refused(load):
    with pytest.raises(WundtError, match=r"row 2: '9\.78E\+12'.*rounded"):
        load(table("user,isbn", "{u},9.78E+12"))


def test_two_keys_that_both_match_are_asked_about(load):
    items = "id,book_id,title\n" + "".join(f"{n},{41 - n},Book {n}\n" for n in range(1, 41))
    with pytest.raises(Ambiguous, match="'book_id' and 'id' both"):
        load(table("user,book_id", "{u},{i}"), items=items)


def test_scores_beside_a_list_outrank_its_order(save):
    scores = {user: {"a": 0.1, "b": 0.9} for user in ("u1", "u2", "u3")}
    found = read_scores(save("scores.json", json.dumps(scores, indent=1)))
    assert found.slice(0, 2).to_pydict() == {
        "user": ["u1"] * 2,
        "item": ["a", "b"],
        "score": [0.1, 0.9],
    }


def test_labels_come_by_support_with_their_names(save, tmp_path):
    save("plays.csv", "user,artist_id,plays\nu,1,5\nv,2,1\n")
    save("artists.csv", "id,name\n1,One\n2,Two\n")
    save("tagged.csv", "user,artist_id,tag_id\nu,1,7\nu,1,8\nv,1,8\nv,2,7\n")
    save("tags.csv", "tag_id,value\n7,jazz\n8,rock\n")
    tables = read(Sources(interactions=tmp_path))
    assert tables.items.to_pylist() == [
        {"item": "1", "title": "One", "labels": ["rock", "jazz"]},
        {"item": "2", "title": "Two", "labels": ["jazz"]},
    ]
    paths = {"item_labels": tmp_path / "tagged.csv", "label_names": tmp_path / "tags.csv"}
    one_by_one = read(Sources(interactions=tmp_path / "plays.csv", **paths))
    assert one_by_one.items["labels"] == tables.items["labels"]
    unnamed = save("other/moods.csv", "user,item,mood\nu,1,calm\n")
    moods = read(Sources(interactions=tmp_path / "plays.csv", item_labels=unnamed))
    assert moods.items["labels"].to_pylist() == [["calm"]]


def test_tables_are_found_by_their_ids_and_the_rest_is_named(save, tmp_path):
    save("sold.csv", table("client_id,sku", "{u},S{i}"))
    save("stock.csv", table("id,code,name,category,status", "{n},S{i},T{i},{kind},archived", ITEMS))
    save("stores.csv", "id,name,city\n1,North,Oslo\n2,South,Rome\n")
    tables = read(Sources(interactions=tmp_path))
    assert tables.items.to_pylist()[0]["title"] == f"T{ITEMS[0]['i']}"
    assert not any(tables.items["available"].to_pylist())
    assert tables.usage[-1] == "Not used: stores.csv."


def test_files_with_the_same_columns_can_be_joined(save, tmp_path):
    save("april.csv", table("user,item", "{u},{i}", LINES[:100]))
    save("may.csv", table("user,item", "{u},{i}", LINES[100:]))
    with pytest.raises(Ambiguous) as doubt:
        read(Sources(interactions=tmp_path))
    options = doubt.value.choices[-1].applied_to(ReadOptions())
    assert pairs(read(Sources(interactions=tmp_path), options)) == PAIRS


def test_a_bad_value_is_traced_to_its_part(save, tmp_path):
    save("log_1.csv", "user,item,rating\nu,a,1\nu,b,2\n")
    save("log_2.csv", "user,item,rating\nv,a,1\nv,b,good\n")
    with pytest.raises(WundtError, match=r"^log_2\.csv, row 3: 'good'"):
        read(Sources(interactions=tmp_path))


def test_hive_folders_give_a_column_and_uuids_are_text(tmp_path):
    user = uuid.UUID(int=7)
    for event in ("purchase", "view"):
        (tmp_path / f"event={event}").mkdir()
        part = pa.table({"user": pa.array([user.bytes], pa.uuid()), "item": [event[0]]})
        pq.write_table(part, tmp_path / f"event={event}" / "000000_0")
    assert read(Sources(interactions=tmp_path)).interactions.to_pydict() == {
        "user": [str(user)] * 2,
        "item": ["p", "v"],
        "liked": [True, False],
    }


def test_a_json_field_that_appears_late(load):
    early = [{"user": user, "item": item} for user, item in PAIRS * 5]
    late = [{"user": "1", "item": "2", "rating": 1 + n % 5} for n in range(500)]
    assert summarise(load("\n".join(map(json.dumps, early + late))))["rating_max"] == 5


def test_a_workbook_of_three_tables_with_a_picture(save):
    book = openpyxl.Workbook()
    sheets = {
        "Customers": "Customer ID,Country\n1,Peru\n",
        "Products": table("Product ID,Category,Discontinued", "{i},{kind},1", ITEMS),
        "Orders": table("Customer ID,Product ID", "{u},{i}"),
    }
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    path = save("shop.xlsx", "")
    book.save(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/drawings/drawing1.xml", '<cNvPr descr="logo2024.png"/>')
    tables = read(Sources(interactions=path))
    assert pairs(tables) == PAIRS
    assert summarise(tables)["labels"] == 4
    assert not any(tables.items["available"].to_pylist())
    assert tables.users.to_pylist() == [{"user": "1", "Country": "Peru"}]


def test_a_tar_inside_a_zip(tmp_path):
    contents = {
        "business.csv": table("business_id,categories", "{i},{kind}", ITEMS),
        "review.csv": table("user_id,business_id", "{u},{i}"),
    }
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    with zipfile.ZipFile(tmp_path / "yelp.zip", "w") as archive:
        archive.writestr("Yelp JSON/yelp_dataset.tar", packed.getvalue())
    tables = read(Sources(interactions=tmp_path / "yelp.zip"))
    assert (pairs(tables), summarise(tables)["labels"]) == (PAIRS, 4)


def test_zipped_genres_beside_the_tracks(save, tmp_path):
    plays = save("train_triplets.txt", "u\tSOA\t2\n")
    tracks = save("unique_tracks.txt", "TRA<SEP>SOA<SEP>Band<SEP>Night\n")
    with zipfile.ZipFile(tmp_path / "msd_tagtraum_cd2.cls.zip", "w") as archive:
        archive.writestr("msd_tagtraum_cd2.cls", "TRA\tRock\n")
    items = read(Sources(interactions=plays, items=tracks)).items
    assert items["labels"].to_pylist() == [["Band", "Rock"]]


@pytest.mark.parametrize("row", [2, 150, 272])
def test_a_stray_byte_is_named_wherever_it_stands(load, monkeypatch, row):
    monkeypatch.setattr(files, "HEAD_BYTES", 100)
    monkeypatch.setattr(files, "BLOCK_BYTES", 100)
    lines = table("user,item", "José {u},{i}").encode().splitlines(keepends=True)
    lines[row - 1 : row - 1] = [b"caf\xe9," + b"1" * 300 + b"\n"]
    with pytest.raises(WundtError, match=f"row {row}: the byte 0xE9 is not utf-8"):
        load(b"".join(lines))


def test_a_guessed_encoding_is_named(load):
    tables = load(table("user,item", "José,{i}").encode("cp1252"))
    assert pairs(tables)[0][0] == "José"
    assert "read as cp1252" in tables.usage[0]
