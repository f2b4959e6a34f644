"""What earlier releases stored must open whole. Never edit these folders: add one for each new format."""

import shutil
from pathlib import Path

from core.opening import open_engine, ready

from core.scenarios import Scenarios


def test_format_1(cache):
    shutil.copytree(Path(__file__).with_name("format-1"), cache)
    engine = open_engine("shop")
    dataset = engine.dataset
    assert (len(dataset.users), len(dataset.train.items), len(dataset.test.items)) == (12, 218, 68)
    assert dataset.segments == ["plan"] and "Dropped 2 rows without a user." in dataset.facts.notes
    assert dataset.titles([dataset.item_index("i7")]) == ["Title 7"]
    assert "cluster 1" in dataset.labels_of(dataset.item_index("i7"))

    (scenario,), faults = Scenarios(engine.built.store).read()
    user, settings = scenario.resolve(engine)
    assert (scenario.name, faults, dataset.user_ids([user])) == ("Bold / spring", [], ["u1"])
    assert (settings.backbone, settings.embedder, settings.alpha, settings.decay) == (
        "mine",
        "ring",
        1.5,
        0.05,
    )

    pools = engine.user(user).pools(ready(engine, settings.model_dump()))
    assert pools.judged and len(pools.items) == 20 and pools.vectors.shape == (45, 2)
    assert [f"i{score:.0f}" for score in pools.scores] == dataset.item_ids(pools.items)
