import json

import pytest


def test_lists_take_no_protocol(wundt, store, tmp_path):
    with pytest.raises(SystemExit, match="not recommendations"):
        wundt("export", "planted", "lists", tmp_path / "lists.csv", "--protocol", "rated")
    assert not (tmp_path / "lists.csv").exists()
    assert "--protocol" not in wundt("export", "--help")


@pytest.mark.parametrize(
    ("rule", "dials"),
    [
        ("blend", {"lambda": 0.02, "alpha": 1.5, "theta": 2, "k": 10}),
        ("li-tuzhilin", {"lambda": 0.02, "alpha": 1.5, "k": 10}),
        ("mmr", {"lambda": 0.02, "tradeoff": 0.3, "k": 10}),
    ],
)
def test_settings_hold_only_the_dials_of_their_rule(wundt, store, tmp_path, rule, dials):
    flags = ["--backbone", "svd", "--rule", rule, "--lambda", 0.02, "--alpha", 1.5, "--theta", 2]
    wundt("export", "planted", "settings", tmp_path / "chosen.json", *flags)
    written = json.loads((tmp_path / "chosen.json").read_text("utf-8"))
    assert {key: value for key, value in written.items() if not isinstance(value, str)} == dials
    assert written["rule"] == rule and "protocol" not in written
