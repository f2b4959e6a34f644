import json
import shlex

import pytest

from core.data.reading import ReadOptions, Sources, TableOptions


def inspected(wundt, tmp_path, text, *flags):
    (tmp_path / "log.csv").write_text(text, encoding="utf-8")
    return json.loads(wundt("inspect", tmp_path / "log.csv", *flags, "--json"))


def test_the_keys_of_a_hand_worked_file(wundt, tmp_path, cache):
    (tmp_path / "items.csv").write_text("item,genres\na,x|y\nb,y|z\n")
    text = (
        "user,item,rating,date\n"
        "007,a,4,2020-01-02\n"
        "7,a,1.5,2020-03-04\n"
        "7,a,2,2020-03-05\n"
        ",b,5,2021-01-01\n"
    )
    found = inspected(wundt, tmp_path, text, "--items", tmp_path / "items.csv")
    (note,) = found.pop("notes")
    assert "1 row without a user" in note
    assert found.pop("usage")[1] == "items.csv (items): used item (item), genres (labels)."
    assert found.pop("events") == []
    assert found.pop("columns")["items"] == {"item": "item", "genres": "labels"}
    assert found == {
        **{"rows": 3, "users": 2, "items": 1, "labels": 3, "rating_min": 1.5, "rating_max": 4},
        **{"first_time": "2020-01-02T00:00:00+00:00", "last_time": "2020-03-05T00:00:00+00:00"},
    }
    assert not cache.exists()


def test_what_a_file_lacks_is_null(wundt, tmp_path):
    found = inspected(wundt, tmp_path, "user,item\nu,a\n")
    for key in ("first_time", "last_time", "rating_min", "rating_max"):
        assert found[key] is None


def test_unclear_dates_name_the_flags_that_settle_them(wundt, tmp_path):
    text = "user,item,date\nu,a,01/02/2024\n"
    with pytest.raises(SystemExit, match=r"log.csv, row 2.*\n  --day-first .*\n  --month-first "):
        inspected(wundt, tmp_path, text)
    assert inspected(wundt, tmp_path, text, "--day-first")["first_time"].startswith("2024-02-01")
    assert inspected(wundt, tmp_path, text, "--month-first")["first_time"].startswith("2024-01-02")


def test_flags_reach_their_own_table(wundt, tmp_path):
    (tmp_path / "things.txt").write_text("x+y#a\nz#b\n")
    items = ["--items", tmp_path / "things.txt", "--items-separator", "#", "--items-header-row", 0]
    items += ["--items-role", "1=labels", "--items-role", "2=item", "--label-separator", "+"]
    flags = ["--separator", "tab", "--decimal", ",", "--time-unit", "ms"]
    flags += ["--role", "a=b=User", "--role", "2=item", "--role", "p=rating"]
    found = inspected(wundt, tmp_path, "a=b\tthing\tp\tts\nu\ta\t1,250\t86400000\n", *flags, *items)
    assert (found["labels"], found["rating_max"]) == (3, 1.25)
    assert found["first_time"].startswith("1970-01-02")


@pytest.mark.parametrize("command", ["inspect", "build"])
def test_every_reading_choice_has_a_flag(wundt, command):
    shown = wundt(command, "--help")
    names = [
        f"{table}{name}" for table in ("", "items_", "users_") for name in TableOptions.model_fields
    ]
    for name in {*names, *Sources.model_fields, *ReadOptions.model_fields} - {"interactions"}:
        flag = name.replace("_", "-").replace("roles", "role").replace("events", "event")
        assert f"--{flag} " in shown


@pytest.mark.parametrize(
    "text",
    [
        "who,what,item\nann,x,a\nbob,y,b\n",
        "user,item,action\nu,a,code 1\nu,b,code 2\n",
        "1,5,6,7,8\n2,6,7,8,9\n3,9,5,7,6\n",
    ],
)
def test_each_offered_flag_answers_its_question(wundt, tmp_path, text):
    with pytest.raises(SystemExit, match="Add one of") as stop:
        inspected(wundt, tmp_path, text)
    offers = str(stop.value).splitlines()[1:]
    assert len(offers) > 1
    for offer in offers:
        flags = shlex.split(offer.strip().split("    ")[0])
        assert inspected(wundt, tmp_path, text, *flags)["rows"] >= 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--role", "user"], "COLUMN=ROLE"),
        (["--role", "user=person"], "'person' will not do"),
        (["--role", "who=user"], "no column 'who'"),
        (["--header-row", "-1"], "-1 will not do"),
        (["--items", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_flags_are_named(wundt, tmp_path, flags, cause):
    with pytest.raises(SystemExit, match=cause):
        inspected(wundt, tmp_path, "user,item\nu,a\n", *flags)


def test_the_plain_report_shows_roles_and_drives_no_terminal(wundt, tmp_path):
    (tmp_path / "log.csv").write_text("customer,sku,note\nu,a,[red]\x1b[2J\n")
    shown = wundt("inspect", tmp_path / "log.csv")
    assert ["sku", "item", "a"] in [line.split() for line in shown.splitlines()]
    assert "[red]" in shown and "\x1b" not in shown and "No ratings." in shown
