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


def test_the_default_lists_are_broader_and_more_accurate(films):
    """Looser than the measured figures, since the embedder's rounding differs between CPUs."""
    settings = films.settings()
    ours = measure(films.panel.judge(settings))
    backbone = measure(films.panel.judge(settings.but(rule="base")))
    least = {"ndcg": 1.04, "breakouts": 2.2, "label_breakouts": 1.2, "discoveries": 2}
    least |= {"regions": 1.2, "labels": 1.05}
    assert all(ours[name] > factor * backbone[name] for name, factor in least.items())
