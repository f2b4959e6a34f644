"""What earlier releases stored must open whole.

Never edit these folders: add one for each new format.
"""

import json
import shutil
from pathlib import Path

from core.engine import Engine
from core.pipeline.store import Store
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


def test_format_1_is_migrated_on_reading_and_stored_with_the_next_change(cache):
    shutil.copytree(Path(__file__).with_name("format-1"), cache)
    store = Store.named("shop")
    path = store.given / "dataset.json"
    read = store.manifest()
    assert (read.format, read.plan.split.version) == (2, 1)
    assert read.training == read.scores["mine"].training == "271b247f675962aa"
    assert json.loads(path.read_bytes())["format"] == 1

    store.update(lambda manifest: manifest.planning(pool=10))
    assert json.loads(path.read_bytes())["format"] == 2
    assert store.manifest() == read.planning(pool=10)
