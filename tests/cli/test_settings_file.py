import json

import pytest

from core.ranking.rules import RULES
from core.settings_file import Given

RELEASE_0_1 = {
    "dataset": "planted",
    "backbone": "svd",
    "embedder": "hine",
    "closure": "cube",
    "rule": "li-tuzhilin",
    "familiarity": "today",
    "lambda": 0.02,
    "alpha": 0.04,
    "theta": 1.0,
    "gamma": 0.5,
    "tradeoff": 0.3,
    "k": 5,
    "protocol": "probe",
    "summary": "As published: the estimated rating plus α times unexpectedness.",
}


@pytest.fixture
def file(store, tmp_path):
    path = tmp_path / "settings.json"
    path.write_text(json.dumps(RELEASE_0_1), "utf-8-sig")
    return path


def setting(wundt, *flags):
    return json.loads(wundt("user", "planted", "u1", "--json", *flags))["settings"]


@pytest.mark.parametrize("rule", RULES)
def test_a_document_gives_back_its_setting(engine, rule):
    settings = engine.settings({"rule": rule, "alpha": 0.7, "tradeoff": 0.9, "cap": "title:1"})
    assert engine.settings(Given({}, settings.document())) == settings


def test_an_exported_file_stands_for_its_flags(wundt, file):
    flags = ["--rule", "blend", "--theta", 2, "--k", 4, "--block-labels", "genre a"]
    wundt("export", "planted", "settings", file, *flags)
    assert setting(wundt, "--settings", file) == setting(wundt, *flags)
    assert "block_labels" not in setting(wundt, "--settings", file, "--block-labels", "")


def test_a_file_of_the_first_release_is_read_without_a_warning(wundt, file, monkeypatch):
    notes = []
    monkeypatch.setattr("core.cli.dials.note", notes.append)
    unused = ("dataset", "theta", "gamma", "tradeoff", "protocol", "summary")
    expected = {key: value for key, value in RELEASE_0_1.items() if key not in unused}
    assert setting(wundt, "--settings", file) == expected and not notes
    assert setting(wundt, "--alpha", 0.5, "--settings", file) == expected | {"alpha": 0.5}


def test_another_rule_takes_no_dial_that_only_shares_a_flag(wundt, file):
    found = setting(wundt, "--settings", file, "--rule", "blend")
    assert (found["alpha"], found["lambda"], found["k"]) == (0.25, 0.02, 5)


def test_tune_takes_a_file_and_its_answer_is_one(wundt, file):
    answer = wundt("tune", "planted", "--settings", file, "--rule", "mmr", "--json")
    tuned = json.loads(answer)["settings"]
    assert (tuned["backbone"], tuned["k"]) == ("svd", 5)
    file.write_text(answer, "utf-8")
    assert setting(wundt, "--settings", file) == tuned


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "is not JSON"),
        ("[1]", "one JSON object"),
        ('{"block_item": ["i1"]}', "settings.json: There is no dial called 'block_item'"),
        ('{"rule": "best"}', "no rule called 'best'"),
        ('{"rule": ["blend"]}', "takes a name"),
        ('{"alpha": "much"}', "will not do for alpha"),
        (None, "Cannot read"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(wundt, file, text, message):
    file.unlink()
    if text:
        file.write_text(text)
    with pytest.raises(SystemExit, match=message):
        setting(wundt, "--settings", file)
