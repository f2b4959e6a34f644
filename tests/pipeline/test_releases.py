"""A dataset outlives the release that made it, whose built-in models may have been others."""

import json

import numpy as np
import pyarrow as pa
import pytest

from core import own_models
from core.backbones import BACKBONES
from core.data.writing import write_table
from core.embeddings import EMBEDDERS
from core.engine import Engine
from core.errors import WundtError
from core.pipeline import plans
from core.pipeline.runs import missing_models
from core.pipeline.stages import StageId

ITEMS = [f"i{number}" for number in range(40)]


def scores(sign=1):
    return pa.table({"user": ["u0"] * 40, "item": ITEMS, "score": sign * np.arange(40.0)})


def vectors(dimensions):
    values = np.random.default_rng(0).normal(size=(40, dimensions))
    return pa.table({"item": ITEMS, **{f"d{axis}": row for axis, row in enumerate(values.T)}})


@pytest.fixture
def overtaken(wundt, store, tmp_path, monkeypatch):
    """The imports `als` and `sbert`, after a release that has built-in models of those names."""
    write_table(scores(), tmp_path / "als.csv")
    write_table(vectors(3), tmp_path / "sbert.csv")
    wundt("import-scores", "planted", tmp_path / "als.csv")
    wundt("import-vectors", "planted", tmp_path / "sbert.csv")
    monkeypatch.setitem(BACKBONES, "als", BACKBONES["popular"])
    monkeypatch.setitem(EMBEDDERS, "sbert", EMBEDDERS["hine"])
    return store


def in_use():
    """u0's scores from `als`, each over its item's number, and the dimensions of `sbert`."""
    engine = Engine.open("planted")
    settings = engine.built_choices({"backbone": "als", "embedder": "sbert"}).settings
    pool = engine.user(engine.dataset.user_index("u0")).candidates(settings)
    numbers = [int(item[1:]) for item in engine.dataset.item_ids(pool.items)]
    return pool.scores / np.maximum(numbers, 1), engine.vectors("sbert").shape[1]


def plan_both(manifest):
    return manifest.planning(backbones=("ease", "als"), embedders=("hine", "sbert"), seeds=2)


@pytest.mark.parametrize("planning", ["nothing", "by name", "everything", "stored before"])
def test_a_new_built_in_model_does_not_take_over_an_import(wundt, overtaken, planning):
    if planning == "by name":
        flags = ["--backbones", "als", "--embedders", "sbert", "--tune", 1, "--no-map"]
        wundt("build", "--name", "planted", *flags)
    if planning == "everything":  # As the server does to the sample.
        plans.plan_everything(overtaken)
    if planning == "stored before":
        overtaken.update(plan_both)
    ratios, dimensions = in_use()
    assert set(ratios) <= {0, 1} and len(ratios) > 20 and dimensions == 3
    engine = Engine(overtaken)
    assert [name for name, run in engine.runs.items() if run.backbone == "als"] == ["als"]
    assert (engine.runs["als"].title, engine.embedders["sbert"].title) == ("als", "sbert")
    assert engine.manifest.plan.tuning == {}


def test_an_overtaken_import_can_be_renewed(wundt, overtaken, tmp_path):
    write_table(scores(sign=-1), tmp_path / "als.csv")
    write_table(vectors(5), tmp_path / "sbert.csv")
    wundt("import-scores", "planted", tmp_path / "als.csv", "--replace")
    wundt("import-vectors", "planted", tmp_path / "sbert.csv", "--replace")
    ratios, dimensions = in_use()
    assert set(ratios) <= {0, -1} and dimensions == 5


def test_removing_an_overtaken_import_puts_nothing_in_its_place(wundt, overtaken):
    overtaken.update(plan_both)
    wundt("delete", "planted", "--backbone", "als", "--embedder", "sbert", "--yes")
    engine = Engine(overtaken)
    assert "als" not in engine.runs and "sbert" not in engine.embedders
    with pytest.raises(WundtError, match="taken by a built-in model"):
        own_models.add_scores(engine, "als", scores(), "unknown")

    wundt("build", "--name", "planted", "--backbones", "als", "--embedders", "none", "--no-map")
    engine = Engine(overtaken)
    assert engine.runs["als"].model is BACKBONES["als"]
    assert engine.is_built(StageId("scores", "als"))


def test_a_dataset_that_planned_a_model_which_is_gone_opens_and_builds(wundt, store, monkeypatch):
    plan = {"tuning": {"svd": 1}, "options": {"svd": {"seed": 3}}, "pool": 30}
    store.update(lambda manifest: manifest.planning(**plan))
    monkeypatch.delitem(BACKBONES, "svd")
    monkeypatch.delitem(EMBEDDERS, "hine")
    assert missing_models(store.manifest()) == [("backbone", "svd"), ("embedder", "hine")]

    notes = []
    monkeypatch.setattr("core.cli.build.note", notes.append)
    wundt("build", "--name", "planted", "--no-map")
    assert [sum(name in note for note in notes) for name in ("svd", "hine")] == [1, 1]
    assert len(json.loads(wundt("user", "planted", "u1", "--json"))["candidates"]) == 30
    (listed,) = json.loads(wundt("datasets", "--json"))["datasets"]
    assert (listed["backbones"], listed["state"]) == (["ease", "popular"], "built")
    assert "svd" in store.manifest().plan.backbones  # It may come back.

    wundt("delete", "planted", "--backbone", "svd", "--embedder", "hine", "--yes")
    assert missing_models(store.manifest()) == []
