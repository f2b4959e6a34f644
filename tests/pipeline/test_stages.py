import errno
import re
import shutil

import numpy as np
import pyarrow as pa
import pytest

from core.backbones import BACKBONES
from core.data.split import Split
from core.data.tables import Tables
from core.engine import Engine
from core.errors import NotBuilt, Unavailable, WundtError
from core.pipeline import artifacts, recipes, runner
from core.pipeline.built import Built
from core.pipeline.runner import run_all, schedule
from core.pipeline.stages import CURIOSITY, DATASET, VERSIONS, StageId, graph
from core.pipeline.store import Store, dataset_names
from tests.planted import planted


def reopened(store):
    return Built(store, store.manifest())


def ran(built, wanted=None):
    started = []
    run_all(built, wanted or built.stages, lambda stage, *_: started.append(stage.id))
    return list(dict.fromkeys(started))


def given_files(store):
    return {
        path.name: path.read_bytes()
        for path in store.given.rglob("*")
        if path.is_file() and path.name != ".lock"
    }


def changed_stages(before, after):
    """Of two graphs, the names of the stages whose keys differ."""
    return {str(stage.id) for stage in after.values() if stage.key != before[stage.id].key}


def test_a_change_gives_new_keys_only_downstream(store):
    manifest = store.manifest()

    def changed(**plan):
        return changed_stages(graph(manifest), graph(manifest.planning(**plan)))

    assert changed(options={"svd": {"seed": 1}}) == {"backbone svd", "scores svd"}
    assert changed(split=Split(share=0.3)) == set(map(str, graph(manifest)))
    assert changed(pool=50) == {"scores ease", "scores popular", "scores svd"}


@pytest.mark.parametrize(
    ("kind", "rebuilt"),
    [
        ("dataset", {"dataset", "curiosity", "search", "backbone", "scores", "embedder", "map"}),
        ("curiosity", {"curiosity"}),
        ("search", {"search", "backbone", "scores"}),
        ("backbone", {"backbone", "scores"}),
        ("scores", {"scores"}),
        ("embedder", {"embedder", "map"}),
        ("map", {"map"}),
        ("distances", set()),
    ],
)
def test_a_new_version_gives_new_keys_to_its_kind_and_what_follows(
    store, monkeypatch, kind, rebuilt
):
    manifest = store.manifest().planning(backbones=("svd",), tuning={"svd": 1}, map=True)
    before = graph(manifest)
    monkeypatch.setitem(VERSIONS, kind, VERSIONS[kind] + 1)
    assert {name.split()[0] for name in changed_stages(before, graph(manifest))} == rebuilt


def test_a_new_version_of_scores_trains_nothing(store, monkeypatch):
    monkeypatch.setitem(VERSIONS, "scores", VERSIONS["scores"] + 1)
    assert ran(reopened(store)) == [StageId("scores", run) for run in ("ease", "popular", "svd")]


def test_first_pages_come_first_then_the_cheapest_models(store):
    built = Built(store, store.manifest().planning(backbones=tuple(BACKBONES), map=True))
    order = schedule(built)
    assert order[:4] == [DATASET, CURIOSITY, StageId("backbone", "ease"), StageId("scores", "ease")]
    later = [built.stages[stage] for stage in order[order.index(StageId("map", "hine")) :]]
    models = [
        stage.model for stage in later if stage.model and not built.runs[stage.id.subject].options
    ]
    costs = [model.seconds(built.dataset.training.shape) for model in models]
    assert len(costs) == len(BACKBONES) - 3 and costs == sorted(costs)
    for place, stage in enumerate(order):
        assert set(built.stages[stage].needs) <= set(order[:place])


def test_nothing_is_built_twice(store):
    assert ran(reopened(store)) == []


@pytest.mark.parametrize("damage", ["truncate", "flip", "remove", "empty the checksums"])
def test_a_damaged_result_is_rebuilt_and_the_analysts_files_stay(store, engine, damage):
    (store.given / "scenarios").mkdir()
    (store.given / "scenarios" / "kept.json").write_text("{}")
    before = given_files(store)
    path = reopened(store).path(StageId("scores", "ease")) / "items.npy"
    content = path.read_bytes()
    if damage == "remove":
        path.unlink()
    elif damage == "empty the checksums":
        path.with_name("checksums.json").write_text("")
    elif damage == "truncate":
        path.write_bytes(content[:200])
    else:
        path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    with pytest.raises(NotBuilt):
        reopened(store).load(StageId("scores", "ease"))
    opened = Engine.open("planted")
    lists = opened.panel.lists(opened.built_choices({}).settings)
    assert (lists.items == engine.panel.lists(engine.settings()).items).all()
    assert given_files(store) == before


def test_a_damaged_input_of_a_stage_is_rebuilt_first(store):
    built = reopened(store)
    trained = StageId("backbone", "popular")
    scored = StageId("scores", "popular")
    shutil.rmtree(built.path(scored))
    (built.path(trained) / "popularity.npy").write_bytes(b"junk")
    assert set(ran(built, [scored])) == {trained, scored}
    assert built.status(scored).state == "done"


def test_a_damaged_imported_table_is_named(store):
    shutil.rmtree(store.folder / "built")
    file = store.manifest().tables["items"]
    (store.given / file).write_bytes(b"junk")
    with pytest.raises(WundtError, match=f"{file}.*damaged"):
        Engine.open("planted").built_choices({})


def test_a_failing_model_takes_no_other_down_and_is_retried(store, monkeypatch):
    manifest = store.manifest().planning(options={"svd": {"seed": 5}, "popular": {"seed": 5}})
    built = Built(store, manifest)
    with monkeypatch.context() as patch:
        patch.setattr(BACKBONES["popular"], "fit", lambda *_: 1 / 0)
        ran(built)
    assert "division by zero" in built.status(StageId("scores", "popular")).note
    assert Engine(store, manifest).built_backbones() == ["ease", "svd"]
    assert ran(built) == [StageId("backbone", "popular"), StageId("scores", "popular")]


def test_a_failure_names_the_log_that_holds_its_traceback(wundt, store, cache, monkeypatch):
    def careless_fit(*_):
        return {}["b_u"]

    monkeypatch.setattr(BACKBONES["popular"], "fit", careless_fit)
    with pytest.raises(SystemExit, match="failed: KeyError: 'b_u'") as failure:
        wundt("build", "--name", "planted", "--set", "popular.seed=5", "--no-map")
    (log,) = re.findall(r"Details: (.+) in the cache", str(failure.value))
    logged = (cache / log).read_text(encoding="utf-8")
    assert logged.startswith("Traceback") and "in careless_fit" in logged


def test_a_model_that_cannot_apply_is_declined_with_the_reason():
    tables = planted()
    store = Store.named("implicit")
    manifest = store.import_tables(Tables(tables.interactions.drop_columns("rating"), tables.items))
    engine = Engine(store, manifest.planning(backbones=("svd", "popular"), embedders=()))
    engine.ensure_built(engine.stages)
    assert engine.settings().backbone == "popular"
    with pytest.raises(Unavailable, match="rating"):
        engine.require(StageId("scores", "svd"))


def test_a_full_disk_loses_nothing(store, monkeypatch):
    def full(path, *arguments, **keywords):
        with path.open("wb") as file:
            file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = given_files(store)
    built = Built(store, store.manifest().planning(pool=20))
    with monkeypatch.context() as patch:
        patch.setattr(artifacts, "_save", full)
        patch.setattr("pyarrow.parquet.write_table", lambda table, path: full(path))
        ran(built, [StageId("scores", "ease")])
        with pytest.raises(OSError, match="No space"):
            store.import_tables(planted(seed=1))
    assert "No space left" in built.status(StageId("scores", "ease")).note
    assert not list(built.folder.glob("*.draft"))
    assert given_files(store) == before
    assert ran(built, [StageId("scores", "ease")]) == [StageId("scores", "ease")]


def test_one_changed_value_rebuilds_and_clears_the_old_results(store):
    tables = planted(items=240)
    old = reopened(store)
    ratings = tables.interactions["rating"].to_numpy().copy()
    ratings[777] = 0.5
    store.import_tables(
        Tables(tables.interactions.set_column(2, "rating", pa.array(ratings)), tables.items)
    )
    assert Engine.open("planted").dataset.facts.rating_range[0] == 0.5
    assert not old.folder.exists()
    with pytest.raises(WundtError, match="replaced"):
        runner.run_stage(old, CURIOSITY)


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
    (store.given / "dataset.json").write_text('{"format": 99, "layout": "unknown"}')
    before = {path: path.read_bytes() for path in store.folder.rglob("*") if path.is_file()}
    actions = {
        "open": lambda: Engine.open("planted"),
        "import": lambda: store.import_tables(planted()),
        "delete": store.delete,
        "rename": lambda: store.rename("other"),
    }
    with pytest.raises(WundtError, match=r"'planted'.*format 99"):
        actions[action]()
    assert {path: path.read_bytes() for path in store.folder.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    "name", ["", "..", "../x", "a/b", "a\\b", "/etc", ".hidden", "x.", "NUL", "a\n", "x" * 65]
)
def test_names_stay_inside_the_cache(name):
    with pytest.raises(WundtError, match="will not do as a name"):
        Store.named(name)
