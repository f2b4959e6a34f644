"""What is deleted leaves the disk, and what is in use stays."""

import gc
import os
import subprocess
import sys

import psutil
import pytest

from core.data.split import Split
from core.data.writing import write_table
from core.engine import Engine, released
from core.errors import WundtError
from core.pipeline import artifacts, plans, recipes
from core.pipeline.stages import CURIOSITY, VERSIONS, StageId
from core.pipeline.store import Store
from tests.planted import planted


def on_disk(store):
    gc.collect()
    store.tidy()
    return {path.parent.name for path in store.folder.glob("built/*/*/checksums.json")}


def planned(store):
    return {stage.folder_name for stage in Engine(store).stages.values()}


def remove(store, name):
    store.update(lambda manifest: plans.without(manifest, "backbone", name))


def refit(store, backbone):
    """Build it, and return the names of its stages."""
    engine = Engine(store).replanned(split=Split(kind="none"))
    stages = [StageId("dataset"), StageId("backbone", backbone), StageId("scores", backbone)]
    engine.ensure_built(stages)
    return {engine.stages[stage].folder_name for stage in stages}


def test_a_build_removes_the_stages_of_an_earlier_release(store):
    (folder,) = store.folder.glob("built/*")
    artifacts.write(folder / "backbone-0123456789abcdef", artifacts.Artifact())
    (folder / "backbone-0123456789abcdef.lock").touch()
    (folder / "map-0123456789abcdef.draft").mkdir()
    Engine.open("planted")
    assert not list(folder.glob("*0123456789abcdef*"))
    assert on_disk(store) == planned(store)


def test_a_side_plan_stays_for_as_long_as_what_it_stands_in_for(store, monkeypatch):
    ease = refit(store, "ease")
    popular = refit(store, "popular")
    remove(store, "svd")
    assert on_disk(store) == planned(store) | ease | popular
    remove(store, "popular")
    assert on_disk(store) == planned(store) | ease
    monkeypatch.setitem(VERSIONS, "map", VERSIONS["map"] + 1)
    assert on_disk(store) == planned(store)


def test_a_program_keeps_its_stages_until_it_lets_go(store):
    before = planned(store)
    engine = Engine.open("planted")
    remove(store, "ease")
    assert on_disk(store) == before
    assert len(engine.panel.lists(engine.settings({"backbone": "ease"})).items) == 90
    del engine
    assert on_disk(store) == planned(store) < before


def test_a_killed_process_holds_no_lease(store):
    (folder,) = store.folder.glob("built/*")
    (folder / "dead.lease").write_text(" ".join(planned(store)))
    remove(store, "ease")
    assert on_disk(store) == planned(store)
    assert not list(folder.glob("*.lease"))


def test_a_deleted_import_leaves_nothing_that_was_made_from_it(wundt, store, tmp_path):
    scores = tmp_path / "mine.csv"
    scores.write_text("user,item,score\n" + "".join(f"u{n % 7},i{n},{n}\n" for n in range(60)))
    wundt("import-scores", "planted", scores, "--trained-on", "train")
    wundt("export", "planted", "embeddings", tmp_path / "own.csv")
    wundt("import-vectors", "planted", tmp_path / "own.csv", "--trained-on", "train")
    Engine(store).ensure_built([StageId("scores", "mine"), StageId("embedder", "own")])
    engine = Engine(store)
    assert engine.is_built(StageId("scores", "mine"), StageId("embedder", "own"))
    engine.panel.candidates(engine.settings({"backbone": "ease", "embedder": "own"}))
    assert list(store.folder.glob("built/*/*/derived-*"))
    gc.collect()

    wundt("delete", "planted", "--backbone", "mine", "--embedder", "own", "--yes")
    assert {path.name for path in store.folder.glob("built/*/*/")} == planned(store)
    assert not list(store.folder.glob("built/*/*/derived-*"))


def test_what_a_killed_delete_or_export_left_goes_with_the_next(store, cache, tmp_path):
    (cache / ".deleted-1" / "given").mkdir(parents=True)
    store.tidy()
    assert [path.name for path in cache.iterdir()] == ["planted"]

    out = tmp_path / "out"
    out.mkdir()
    (out / f".wundt-{2**22 + 1}-a.part").touch()  # No process has an id this high.
    living = out / f".wundt-{os.getpid()}-b.part"
    living.touch()
    write_table(planted().users, out / "users.csv")
    assert set(out.iterdir()) == {living, out / "users.csv"}


SHORT_WRITE = """
import resource, sys, pathlib, numpy
from core.pipeline import artifacts
resource.setrlimit(resource.RLIMIT_FSIZE, (36864, 36864))
artifacts.write(pathlib.Path(sys.argv[1]), artifacts.Artifact({"a": numpy.ones(4650)}))
"""


@pytest.mark.skipif(not psutil.POSIX, reason="needs a limit on the size of files")
def test_a_write_that_fails_in_its_last_bytes_is_an_error(tmp_path):
    command = [sys.executable, "-B", "-c", SHORT_WRITE, tmp_path / "stage"]
    assert "File too large" in subprocess.run(command, capture_output=True, text=True).stderr
    assert not artifacts.exists(tmp_path / "stage")


def test_a_short_file_under_a_valid_checksum_is_built_again(store, monkeypatch):
    save = artifacts._save

    def short(path, array):
        save(path, array)
        os.truncate(path, path.stat().st_size - 1)

    built = Engine(store)._built
    arrays = {name: array.copy() for name, array in built.load(CURIOSITY).arrays.items()}
    with monkeypatch.context() as patch:
        patch.setattr(artifacts, "_save", short)
        artifacts.write(built.path(CURIOSITY), artifacts.Artifact(arrays))
    assert Engine.open("planted").default_decay == built.population.default_decay


@pytest.mark.parametrize(
    ("meanwhile", "cause"),
    [
        (Store.delete, "'planted' was renamed or deleted during this build"),
        (lambda store: store.rename("other"), "'planted' was renamed or deleted during this build"),
        (lambda store: store.import_tables(planted(seed=1)), "was replaced during this build"),
    ],
)
def test_a_build_says_what_became_of_its_dataset(store, monkeypatch, meanwhile, cause):
    def interrupted(job):
        meanwhile(store)
        return artifacts.Artifact()

    monkeypatch.setitem(recipes._RECIPES, "scores", interrupted)
    with pytest.raises(WundtError, match=cause):
        Engine(store).replanned(pool=20).ensure_built([StageId("scores", "ease")])
    assert store.folder.exists() == ("replaced" in cause)


@pytest.mark.skipif(not psutil.LINUX, reason="reads the process's mapped files")
def test_no_file_of_a_released_dataset_is_open(store):
    def open_files():
        process = psutil.Process()
        paths = [each.path for each in (*process.memory_maps(), *process.open_files())]
        return [path for path in paths if path.startswith(str(store.folder))]

    engine = Engine.open("planted")
    before = engine.panel.lists(engine.settings()).items.tolist()
    assert open_files()
    with released(store):
        assert open_files() == []
    assert engine.panel.lists(engine.settings()).items.tolist() == before
