"""What earlier releases stored must open whole.

Never edit these folders: add one for each new format.
"""

import shutil
from pathlib import Path

from core.engine import Engine
from core.scenarios import Scenarios


def test_format_1(cache):
    shutil.copytree(Path(__file__).with_name("format-1"), cache)
    engine = Engine.open("shop")
    dataset = engine.dataset
    assert (len(dataset.users), len(dataset.train.items), len(dataset.test.items)) == (12, 218, 68)
    assert dataset.segments == ["plan"] and "Dropped 2 rows without a user." in dataset.facts.notes
    assert dataset.titles([dataset.item_index("i7")]) == ["Title 7"]
    assert "cluster 1" in dataset.labels_of(dataset.item_index("i7"))

    (scenario,), faults = Scenarios(engine.store).read()
    user, choices = scenario.resolve(engine)
    settings = choices.settings
    assert (scenario.name, faults, dataset.user_ids([user])) == ("Bold / spring", [], ["u1"])
    assert (settings.backbone, settings.embedder) == ("mine", "ring")
    assert (settings.dials["alpha"], settings.decay) == (1.5, 0.05)

    engine.ensure_built(engine.stages_for(settings))
    candidates = engine.user(user).candidates(settings)
    assert engine.user(user).truth(settings).known
    assert len(candidates.items) == 20 and candidates.vectors.shape == (45, 2)
    assert [f"i{score:.0f}" for score in candidates.scores] == dataset.item_ids(candidates.items)
