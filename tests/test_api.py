import pytest

import core
from core.errors import WundtError


@pytest.fixture
def lab(store):
    return core.open_dataset("planted")


def test_recommend_gives_the_engines_list(lab, engine):
    expected = engine.user(0).lists(engine.settings({"theta": 2, "k": 5}))
    found = lab.recommend(lab.users[0], as_judged=True, theta=2, k=5)
    assert found["item"].tolist() == engine.dataset.item_ids(expected.items[0])
    with pytest.raises(WundtError, match="no dial called 'colour'"):
        lab.recommend("u1", colour=1)


def test_compare_takes_a_protocol(lab):
    full = lab.compare().set_index(["backbone", "method"])["ndcg"]
    rated = lab.compare(protocol="rated").set_index(["backbone", "method"])["ndcg"]
    assert full["ease", "base"] > full["ease", "shuffle"]
    # Among held-out items alone, even a random order finds the liked ones.
    assert rated["ease", "shuffle"] > full["ease", "base"]
    with pytest.raises(WundtError, match="'all'"):
        lab.compare(protocol="all")


def test_only_evaluation_takes_a_protocol(lab):
    with pytest.raises(WundtError, match="goes only with evaluation"):
        lab.recommend("u1", protocol="rated")
    with pytest.raises(WundtError, match="goes only with evaluation"):
        lab.figure("curve", "u1", protocol="rated")


def test_figures(lab):
    assert "Comfort Zone" in [trace.name for trace in lab.figure("curve", "u1", decay=0.02).data]
    assert len(lab.figure("users", "u1").data[0].x) > 0
    with pytest.raises(WundtError, match="built without a map"):
        lab.figure("map", "u1")
