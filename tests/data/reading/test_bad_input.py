"""Bad files get a message naming the file and the cause, and nothing reaches outside its folder."""

import gzip
import io
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.data.reading import Sources, options, read
from core.errors import WundtError

GOOD = "user,item,rating,timestamp\n" + "".join(
    f"u{n},i{n},4,{1_500_000_000 + n}\n" for n in range(9)
)


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def cut_parquet():
    buffer = io.BytesIO()
    pq.write_table(pa.table({"user": ["u"], "item": ["i"]}), buffer)
    return buffer.getvalue()[:-20]


def far_cell():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "user", 1
    book.save(buffer)
    return buffer.getvalue()


BAD = {
    "is empty": "\n \n",
    "no data rows": "user,item",
    "binary": bytes(range(256)) * 4,
    "which column holds the item": "user,colour\nu,red\n",
    "row 11: it has 5 fields": GOOD + "u,i,4,1,extra\n",
    "row 12: 'good' in the column 'rating' is not a number": GOOD + "\nu,i,good,1500000000\n",
    "row 11: 'soon'": GOOD + "u,i,4,soon\n",
    "row 11: .*between the years": GOOD + "u,i,4,99999999999\n",
    "row 10: it ends after 2 of 4 fields": GOOD[:-15],
    "row 10: it ends in the middle of a time": GOOD[:-5],
    "row 3: a quote opens": 'user,item\nu,a\nu,"b\nu,c\n',
    "row 2: a quote opens": 'user,item\nu,"a\nu,b\nu,"c"\n',
    "no usable rows": "user,item\n,a\n",
    "row 2: it is not valid JSON": '{"user": "u", "item": "a"}\n{"user": "u", "it',
    "row 1: it is not valid JSON": "{'user': print('u'), 'item': 'a'}",
    "nested deeper": '{"user": "u", "item": "a", "x": ' + "[" * 40 + "]" * 40 + "}",
    "nested too deep": '{"user": ' + "[" * 100_000,
    "cannot be ids": '{"user": ["u"], "item": "a"}',
    "truncated or damaged .Compressed": gzip.compress(GOOD.encode())[:-12],
    "truncated or damaged .File is not": zipped(a=GOOD)[:-12],
    "Parquet file is truncated": cut_parquet(),
    "points outside": zipped(**{"../ratings.csv": GOOD}),
    "outside the archive": zipped(**{"C:\\ratings.csv": GOOD}),
    "cells; the limit": far_cell(),
    "6,001 columns": "a," * 6000 + "\n",
}


@pytest.mark.parametrize("cause", BAD)
def test_the_message_names_file_and_cause(load, cause):
    with pytest.raises(WundtError, match=rf"^interactions\.csv\b.*{cause}"):
        load(BAD[cause])


def test_bombs_are_refused(load):
    filler = b"user,item\n" + b"u" * (70 << 20)
    with pytest.raises(WundtError, match="200 times its size"):
        load(zipped(**{"ratings.csv": filler}))
    with pytest.raises(WundtError, match="line is longer than the limit"):
        load(gzip.compress(filler, 1))


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_ROWS", "more rows"),
        ("MAX_MEMORY_BYTES", "memory"),
        ("MAX_UNPACKED_BYTES", "when unpacked"),
    ],
)
def test_limits(load, monkeypatch, limit, cause):
    monkeypatch.setattr(options, limit, 5)
    with pytest.raises(WundtError, match=cause):
        load(GOOD)


@pytest.mark.parametrize("between", ["|", "\na,"])
def test_too_many_labels_on_an_item(load, between):
    with pytest.raises(WundtError, match=r"items\.csv.*more labels than the limit"):
        load(items="item,labels\na," + between.join(f"x{n}" for n in range(2001)))


def test_wrong_choices_and_wrong_files(load, tmp_path):
    for roles, cause in (
        ({"usr": "user"}, "no column 'usr'"),
        ({"item": "image"}, "cannot have the role 'image'"),
    ):
        with pytest.raises(WundtError, match=cause):
            load(options={"interactions": {"roles": roles}})
    with pytest.raises(WundtError, match=r"none of its items occurs.*like '1'.*like 'a'"):
        load(items="item,title\n1,One\n")
    with pytest.raises(WundtError, match="no file or folder"):
        read(Sources(interactions=tmp_path / "absent.csv"))


def test_media_are_read_only_from_their_folder(load, save, tmp_path):
    picture, secret = save("media/x/a.png", "."), save("secret.png", ".")
    items, media = "item,image\na,x\\a.png\nb,gone.png\n", tmp_path / "media"
    assert load(items=items, media=media).items["image"].to_pylist() == [
        str(picture.resolve()),
        None,
    ]
    assert "image" not in load(items=f"item,image\na,{picture}\n").items.column_names
    for name in ("../secret.png", secret):
        with pytest.raises(WundtError, match=r"row 2.*outside the media folder"):
            load(items=f"item,image\na,{name}\n", media=media)


def test_links_do_not_lead_out_of_a_folder(load, save, tmp_path):
    folder = save("data/ratings.csv", GOOD).parent
    try:
        (folder / "items.csv").symlink_to(save("secret.csv", "item,title\ni1,Secret\n"))
    except OSError:
        pytest.skip("this account cannot make links")
    assert not len(read(Sources(interactions=folder)).items)
    with pytest.raises(WundtError, match="outside the media folder"):
        load(items="item,image\na,items.csv\n", media=folder)
