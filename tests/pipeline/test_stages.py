import errno
import shutil

import numpy as np
import pyarrow as pa
import pytest
from core.opening import open_engine, ready

from core.backbones import BACKBONES
from core.data.split import Split
from core.data.tables import Tables
from core.engine import Engine
from core.errors import NotBuilt, Unavailable, WundtError
from core.pipeline import artifacts, recipes, runner
from core.pipeline.built import Built
from core.pipeline.runner import run_all, schedule
from core.pipeline.stages import graph
from core.pipeline.store import Store, dataset_names
from tests.planted import planted


def reopened(store):
    return Built(store, store.manifest())


def ran(built, wanted=None):
    started = []
    run_all(built, wanted or built.stages, lambda stage, *_: started.append(stage.name))
    return list(dict.fromkeys(started))


def given_files(store):
    return {
        path.name: path.read_bytes()
        for path in store.given.rglob("*")
        if path.is_file() and path.name != ".lock"
    }


def test_a_change_gives_new_keys_only_downstream(store):
    before = store.manifest()

    def changed(after):
        return {
            name for name, stage in graph(after).items() if stage.key != graph(before)[name].key
        }

    assert changed(before.planning(options={"svd": {"seed": 1}})) == {
        "backbone:svd",
        "scores:svd",
        "distances:svd:hine",
    }
    assert changed(before.planning(split=Split(share=0.3))) == set(graph(before))
    assert {name.split(":")[0] for name in changed(before.planning(pool=50))} == {
        "scores",
        "distances",
    }


def test_first_pages_come_first_then_the_cheapest_models(store):
    built = Built(store, store.manifest().planning(backbones=tuple(BACKBONES), map=True))
    order = schedule(built)
    assert order[:4] == ["dataset", "curiosity", "backbone:ease", "scores:ease"]
    later = [
        built.stages[name].model for name in order[order.index("map:hine") :] if "@" not in name
    ]
    costs = [model.seconds(built.dataset.training.shape) for model in later if model]
    assert len(costs) == len(BACKBONES) - 3 and costs == sorted(costs)
    assert all(
        order.index(need) < order.index(name) for name in order for need in built.stages[name].needs
    )


def test_nothing_is_built_twice(store):
    assert ran(reopened(store)) == []


@pytest.mark.parametrize("damage", ["truncate", "flip", "remove", "empty the checksums"])
def test_a_damaged_result_is_rebuilt_and_the_analysts_files_stay(store, engine, damage):
    (store.given / "scenarios").mkdir()
    (store.given / "scenarios" / "kept.json").write_text("{}")
    before, path = given_files(store), reopened(store).path("scores:ease") / "items.npy"
    content = path.read_bytes()
    if damage == "remove":
        path.unlink()
    elif damage == "empty the checksums":
        path.with_name("checksums.json").write_text("")
    else:
        path.write_bytes(
            content[:200] if damage == "truncate" else content[:-1] + bytes([content[-1] ^ 1])
        )
    with pytest.raises(NotBuilt):
        reopened(store).load("scores:ease")
    opened = open_engine("planted")
    assert (
        opened.panel.lists(ready(opened, {})).items == engine.panel.lists(engine.settings()).items
    ).all()
    assert given_files(store) == before


def test_a_damaged_input_of_a_stage_is_rebuilt_first(store):
    built = reopened(store)
    shutil.rmtree(built.path("scores:popular"))
    (built.path("backbone:popular") / "popularity.npy").write_bytes(b"junk")
    assert set(ran(built, ["scores:popular"])) == {"backbone:popular", "scores:popular"}
    assert built.status("scores:popular").state == "done"


def test_a_damaged_imported_table_is_named(store):
    shutil.rmtree(store.folder / "built")
    file = store.manifest().tables["items"]
    (store.given / file).write_bytes(b"junk")
    with pytest.raises(WundtError, match=f"{file}.*damaged"):
        ready(open_engine("planted"), {})


def test_a_failing_model_takes_no_other_down_and_is_retried(store, monkeypatch):
    built = Built(
        store, store.manifest().planning(options={"svd": {"seed": 5}, "popular": {"seed": 5}})
    )
    with monkeypatch.context() as patch:
        patch.setattr(BACKBONES["popular"], "fit", lambda *_: 1 / 0)
        ran(built)
    assert "division by zero" in built.status("distances:popular:hine").note
    assert Engine(built).backbones() == ["ease", "svd"]
    assert ran(built) == ["backbone:popular", "scores:popular", "distances:popular:hine"]


def test_a_model_that_cannot_apply_is_declined_with_the_reason():
    tables, store = planted(), Store.named("implicit")
    manifest = store.import_tables(Tables(tables.interactions.drop_columns("rating"), tables.items))
    built = Built(store, manifest.planning(backbones=("svd", "popular"), embedders=()))
    ran(built)
    assert Engine(built).settings().backbone == "popular"
    with pytest.raises(Unavailable, match="rating"):
        built.load("scores:svd")


def test_a_full_disk_loses_nothing(store, monkeypatch):
    def full(path, *arguments, **keywords):
        with path.open("wb") as file:
            file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    before, built = given_files(store), Built(store, store.manifest().planning(pool=20))
    with monkeypatch.context() as patch:
        patch.setattr(artifacts.np, "save", full)
        patch.setattr("pyarrow.parquet.write_table", lambda table, path: full(path))
        ran(built, ["scores:ease"])
        with pytest.raises(OSError, match="No space"):
            store.import_tables(planted(seed=1))
    assert "No space left" in built.status("scores:ease").note
    assert not list(built.folder.glob("*.draft"))
    assert given_files(store) == before
    assert ran(built, ["scores:ease"]) == ["scores:ease"]


def test_one_changed_value_rebuilds_and_clears_the_old_results(store):
    tables, old = planted(items=240), reopened(store)
    ratings = tables.interactions["rating"].to_numpy().copy()
    ratings[777] = 0.5
    store.import_tables(
        Tables(tables.interactions.set_column(2, "rating", pa.array(ratings)), tables.items)
    )
    assert open_engine("planted").dataset.facts.rating_range[0] == 0.5
    assert not old.folder.exists()
    with pytest.raises(WundtError, match="replaced"):
        runner.run_stage(old, "curiosity")


def test_a_dataset_deleted_during_its_build_stays_deleted(store, monkeypatch):
    built = Built(store, store.manifest().planning(pool=20))
    monkeypatch.setitem(
        recipes._RECIPES,
        "scores",
        lambda *_: store.delete() or artifacts.Artifact({"a": np.ones(1)}),
    )
    with pytest.raises((WundtError, OSError)):
        ran(built)
    assert not store.folder.exists() and dataset_names() == []


@pytest.mark.parametrize("action", ["open", "import", "delete", "rename"])
def test_a_newer_format_is_refused_by_name_and_untouched(store, action):
    (store.given / "dataset.json").write_text('{"format": 2, "layout": "unknown"}')
    before = {path: path.read_bytes() for path in store.folder.rglob("*") if path.is_file()}
    actions = {
        "open": lambda: open_engine("planted"),
        "import": lambda: store.import_tables(planted()),
        "delete": store.delete,
        "rename": lambda: store.rename("other"),
    }
    with pytest.raises(WundtError, match=r"'planted'.*format 2"):
        actions[action]()
    assert {path: path.read_bytes() for path in store.folder.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    "name", ["", "..", "../x", "a/b", "a\\b", "/etc", ".hidden", "x.", "NUL", "a\n", "x" * 65]
)
def test_names_stay_inside_the_cache(name):
    with pytest.raises(WundtError, match="will not do as a name"):
        Store.named(name)
