import pytest

import core
from core.errors import WundtError


def test_recommend_compare_and_figure(store, engine):
    lab = core.open_dataset("planted")
    expected = engine.user(0).lists(engine.settings({"theta": 2, "k": 5}))
    assert lab.recommend(lab.users[0], theta=2, k=5)["item"].tolist() == engine.dataset.item_ids(
        expected.items[0]
    )
    table = lab.compare().set_index(["backbone", "method"])
    assert table.loc[("ease", "base"), "ndcg"] > table.loc[("ease", "shuffle"), "ndcg"]
    assert "Comfort Zone" in [trace.name for trace in lab.figure("curve", "u1", decay=0.02).data]
    assert len(lab.figure("users", "u1").data[0].x) > 0
    with pytest.raises(WundtError, match="will not do for colour"):
        lab.recommend("u1", colour=1)
