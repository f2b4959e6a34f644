"""Figures on the bundled sample that no change may spoil."""

import pytest

from core.data import sample
from core.engine import Engine
from core.evaluation.metrics import measure
from core.pipeline.store import Store


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("sample") / "films")
    plan = {"backbones": ("ease", "popular"), "map": False}
    store.import_tables(sample.load(), lambda manifest: manifest.planning(**plan))
    engine = Engine(store)
    engine.ensure_built(engine.stages)
    return engine


@pytest.mark.parametrize(("backbone", "floor"), [("ease", 0.1), ("popular", 0.055)])
def test_accuracy_has_a_floor(films, backbone, floor):
    judged = films.panel.judge(films.settings({"backbone": backbone, "rule": "base"}))
    assert measure(judged, ["ndcg"])["ndcg"] > floor
