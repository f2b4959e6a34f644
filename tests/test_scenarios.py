from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest

from core.errors import WundtError
from core.evidence.goals import GOALS, Aim
from core.report.views import duel_view
from core.scenarios import Scenarios
from tests.planted import planted


def test_a_scenario_comes_back_whole_and_survives_a_new_import(engine, store):
    choices = engine.choices(
        {"backbone": "svd", "lambda": 0.0123456789, "alpha": 2, "k": 7, "closure": "cube"}
    )
    Scenarios(store).save("  Bold   one ", "u7", choices, Aim("variety", 0.05))
    store.import_tables(planted(items=240))
    (found,), faults = Scenarios(store).read()
    assert (found.name, faults) == ("Bold one", [])
    assert found.aim == Aim("variety", 0.05)
    user, reopened = found.resolve(engine)
    assert (user, reopened.settings) == (engine.dataset.user_index("u7"), choices.settings)


@pytest.mark.parametrize("rule", ["blend", "li-tuzhilin", "pcm"])
@pytest.mark.parametrize("turned", [{}, {"alpha": 2}, {"rating_alpha": 0.4, "gamma": 1.5}])
def test_the_dials_of_other_rules_come_back_too(engine, store, rule, turned):
    choices = engine.choices(turned).but(rule=rule)
    Scenarios(store).save("all", "u7", choices)
    (found,), _ = Scenarios(store).read()
    _, reopened = found.resolve(engine)
    assert reopened.settings == choices.settings
    assert choices.turned.items() <= reopened.turned.items()


def test_dials_left_at_their_defaults_are_saved_as_numbers(engine, store):
    saved = Scenarios(store).save("plain", "u7", engine.choices())
    assert saved.dials == engine.settings().document()


def test_a_file_with_every_dial_and_a_protocol_opens_whole(engine, store):
    selected = {"backbone": "svd", "rule": "li-tuzhilin", "protocol": "rated"}
    dials = {"lambda": 0.05, "alpha": 0.07, "theta": 2.0, "gamma": 1.5, "tradeoff": 0.6, "k": 5}
    fields = {"format": 1, "name": "old", "saved": "2027-01-02T17:37:16Z", "user": "u1"}
    shelf = Scenarios(store)
    shelf.folder.mkdir()
    (shelf.folder / "old.json").write_bytes(orjson.dumps({**fields, "dials": selected | dials}))
    (found,), _ = shelf.read()
    _, choices = found.resolve(engine)
    assert choices.settings.dials == {"decay": 0.05, "rating_alpha": 0.07, "k": 5}
    assert found.aim == Aim("long-tail", 0.02)
    assert choices.for_rule("pcm").dials["tradeoff"] == 0.6
    shortlist = choices.for_rule("shortlist").dials
    assert (shortlist["alpha"], shortlist["theta"], shortlist["gamma"]) == (0.25, 2, 1.5)


def test_any_name_stays_text_and_inside_the_folder(engine, store, tmp_path):
    names = [
        "../../dataset",
        "a/b\\c",
        "CON",
        "con",
        ".",
        "<b>*x*</b>",
        "=1+1",
        "日本語 🙂",
        "x" * 100,
    ]
    before, shelf = set(tmp_path.rglob("*")), Scenarios(store)
    for name in names:
        shelf.save(name, "u1", engine.choices())
    assert {each.name for each in shelf.read()[0]} == set(names)
    assert {path.parent for path in set(tmp_path.rglob("*")) - before - {shelf.folder}} == {
        shelf.folder
    }


@pytest.mark.parametrize("name", ["", "  ", "x" * 101])
def test_a_name_is_needed(engine, store, name):
    with pytest.raises(WundtError, match="needs a name"):
        Scenarios(store).save(name, "u1", engine.choices())


def test_of_simultaneous_saves_under_one_name_one_wins_and_the_rest_are_told(engine, store):
    shelf = Scenarios(store)
    choices = engine.choices()
    with ThreadPoolExecutor(4) as pool:
        tries = [
            pool.submit(shelf.save, name, f"u{n}", choices)
            for n, name in enumerate(["café", "cafe\u0301"] * 2)
        ]
    assert [each.result() for each in tries if not each.exception()] == shelf.read()[0]
    assert sum("already a scenario" in str(each.exception()) for each in tries) == 3


def test_unreadable_and_newer_files_are_named_and_left_alone(engine, store):
    shelf = Scenarios(store)
    shelf.save("first", "u1", engine.choices())
    (path,) = shelf.folder.glob("*.json")
    for content, words in (
        (b'{"format": 3}', "newer release"),
        (b'{"form', "cannot be read"),
        (b"[]", "cannot be"),
    ):
        path.write_bytes(content)
        found, (fault,) = shelf.read()
        assert not found
        assert words in fault
        with pytest.raises(WundtError):
            shelf.save("first", "u2", engine.choices())
        assert path.read_bytes() == content


def test_a_deleted_scenario_can_be_put_back(engine, store):
    shelf = Scenarios(store)
    kept, gone = (shelf.save(name, "u1", engine.choices()) for name in ("kept", "gone"))
    shelf.delete("gone")
    assert shelf.read()[0] == [kept]
    (path,) = (shelf.folder / "deleted").iterdir()
    path.rename(shelf.folder / path.name)
    assert {each.name: each for each in shelf.read()[0]} == {"kept": kept, "gone": gone}
    with pytest.raises(WundtError, match="already"):
        shelf.save("gone", "u2", engine.choices())


def test_a_scenario_that_no_longer_fits_says_why(engine, store):
    scenario = Scenarios(store).save("old", "u1", engine.choices().but(backbone="retired"))
    with pytest.raises(WundtError, match=r"“old” no longer fits.*retired"):
        scenario.resolve(engine)


def test_scenarios_of_different_lengths_are_compared_at_the_shorter(engine):
    def duel(left, right):
        return duel_view(engine, engine.settings(left), engine.settings(right), GOALS["taste"])

    uneven = duel({"rule": "base", "k": 20}, {"rule": "shuffle", "k": 5})
    even = duel({"rule": "base", "k": 5}, {"rule": "shuffle", "k": 5})
    assert uneven.takeaway == even.takeaway and "accuracy −" in even.takeaway
    assert "have 20 and 5 items" in uneven.note and "K = 5" in uneven.note and not even.note
    assert "differ only in the length" in duel({"k": 20}, {"k": 5}).takeaway
    assert "the same setting" in duel({}, {}).note


def test_removing_a_model_names_the_scenarios_that_need_it(engine, store, wundt, monkeypatch):
    shelf = Scenarios(store)
    shelf.save("Plain", "u1", engine.choices())
    shelf.save("Factors", "u1", engine.choices({"backbone": "svd"}))
    store.update(lambda manifest: manifest.planning(seeds=2))
    shelf.save("Again", "u1", engine.choices().but(backbone="svd@seed=1"))
    warning = "The scenarios “Again”, “Factors” will not open without the backbone 'svd'."
    assert shelf.removal_warning("backbone", "svd") == warning
    assert "“Plain”" in shelf.removal_warning("embedder", "hine")
    assert not shelf.removal_warning("backbone", "hine")
    said = []
    monkeypatch.setattr("core.cli.datasets.note", said.append)
    with pytest.raises(SystemExit, match="Nothing was deleted"):
        wundt("delete", "planted", "--backbone", "svd")
    assert said == [warning]
