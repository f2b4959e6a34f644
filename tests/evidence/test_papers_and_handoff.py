import json

import pytest


def test_the_exported_setting_gives_the_same_list_back(store, wundt, tmp_path):
    flags = ("--rule", "shortlist", "--gamma", 2, "--k", 4)
    wundt("export", "planted", "settings", tmp_path / "chosen.json", *flags)
    chosen = json.loads((tmp_path / "chosen.json").read_text(encoding="utf-8"))
    dials = [
        f"--{name}={value}" for name, value in chosen.items() if name not in ("dataset", "summary")
    ]
    assert wundt("user", chosen["dataset"], "u1", "--json", *dials) == wundt(
        "user", "planted", "u1", "--json", *flags
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["settings", "out.csv"], "end its name with .json"),
        (["lists", "nowhere/out.csv"], "there is no folder"),
        (["train", "out.csv", "--refit"], "goes with lists"),
        (["test", "out.csv", "--as-judged"], "goes with lists"),
    ],
)
def test_bad_exports_name_their_cause(imported, wundt, tmp_path, arguments, cause):
    imported("train")
    with pytest.raises(SystemExit, match=cause):
        wundt("export", "planted", arguments[0], tmp_path / arguments[1], *arguments[2:])
    assert not (tmp_path / arguments[1]).exists()


def test_a_paper_checks_its_destination_before_it_trains(store, wundt, tmp_path):
    before = set(store.folder.rglob("*"))
    with pytest.raises(SystemExit, match="there is no folder"):
        wundt(
            "paper", "planted", "fu-niu", tmp_path / "no" / "tables.csv", "--backbones", "popular"
        )
    assert set(store.folder.rglob("*")) == before
