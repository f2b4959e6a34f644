import io
import json
import shutil

import pytest

from core.pipeline.store import Store, dataset_names
from tests.cli.given import contents, run_examples, write_files


def test_the_list_shows_built_unbuilt_and_damaged_datasets(wundt, store, cache):
    shutil.copytree(store.given, cache / "unbuilt" / "given")
    (shutil.copytree(store.given, cache / "broken" / "given") / "dataset.json").write_text("{")
    broken, whole, unbuilt = json.loads(wundt("datasets", "--json"))["datasets"]
    assert "damaged" in broken["state"] and unbuilt["state"].endswith("steps to go")
    assert (whole["users"], whole["state"]) == (90, "built")
    assert whole["backbones"] == ["ease", "popular", "svd"]
    assert "ease, popular, svd" in wundt("datasets")


def test_renaming_keeps_the_build_and_overwrites_nothing(wundt, store, cache):
    shutil.copytree(store.given, cache / "other" / "given")
    for name, cause in (("other", "already a dataset"), ("../up", "will not do")):
        with pytest.raises(SystemExit, match=cause):
            wundt("rename", "planted", name)
    wundt("rename", "planted", "Spring sale")
    listed = json.loads(wundt("datasets", "--json"))["datasets"]
    is_built = {row["name"]: row["state"] == "built" for row in listed}
    assert is_built == {"Spring sale": True, "other": False}


def test_deleting_needs_a_yes(wundt, store, cache, monkeypatch):
    def answering(text, terminal):
        stdin = io.StringIO(text)
        stdin.isatty = lambda: terminal
        monkeypatch.setattr("sys.stdin", stdin)

    before = contents(cache)
    for text, terminal in (("y\n", False), ("n\n", True), ("\n", True)):
        answering(text, terminal)
        with pytest.raises(SystemExit):
            wundt("delete", "planted")
    assert contents(cache) == before
    answering("y\n", True)
    wundt("delete", "planted")
    assert list(cache.iterdir()) == []


def test_one_model_can_be_deleted(wundt, store):
    with pytest.raises(SystemExit, match="no backbone called 'hine'"):
        wundt("delete", "planted", "--backbone", "hine", "--yes")
    with pytest.raises(SystemExit, match="no backbone called ''"):
        wundt("delete", "planted", "--backbone", "", "--yes")
    wundt("delete", "planted", "--backbone", "svd", "--yes")
    assert dataset_names() == ["planted"]
    assert Store.named("planted").manifest().plan.backbones == ("ease", "popular")


@pytest.mark.parametrize("name", ["..", ".", "absent"])
def test_only_a_dataset_can_be_deleted(wundt, store, name):
    with pytest.raises(SystemExit, match=r"will not do|no dataset called"):
        wundt("delete", name, "--yes")
    assert store.exists


def test_the_commands_of_the_manual(wundt, tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path)[0].parent)
    outputs = {words[0]: output for words, output in run_examples("data.md", wundt)}
    assert "30 users, 60 items" in outputs["inspect"] and "ease, popular" in outputs["datasets"]
    assert dataset_names() == []
