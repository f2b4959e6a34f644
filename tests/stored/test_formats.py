"""What earlier releases stored must open whole.

Never edit these folders: add one for each new format.
"""

import json
import shutil
from pathlib import Path

from core.data.prepare import prepare
from core.data.split import Split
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
    # The scores keep their answer. The vectors were never asked, so they may have seen anything.
    assert engine.user(user).truth(settings.but(embedder="")).known
    assert engine.suspect_vectors(settings) == "ring"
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


def test_format_2(cache):
    """Visits of four, split at a date after its scores were imported under the default split."""
    shutil.copytree(Path(__file__).with_name("format-2"), cache)
    store = Store.named("shop")
    manifest = store.manifest()
    tables = store.tables(manifest)
    dated = prepare(tables, manifest.plan.split)
    assert (len(dated.train.items), len(dated.test.items)) == (215, 71)
    assert manifest.can_judge(manifest.vectors["ring"]) and not manifest.trained_on_these_rows
    assert len(store.table(manifest.previous.tables["interactions"])) == 100
    (scenario,), faults = Scenarios(store).read()
    assert (scenario.name, scenario.user, faults) == ("Bold", "u1", [])

    def held_out_of_u1(split):
        dataset = prepare(tables, split)
        return sorted(dataset.item_ids(dataset.test.row(dataset.user_index("u1"))))

    # Imported scores depend on these exact rows, so to change them takes a new `Split.version`.
    assert manifest.planning(split=manifest.before_cutoff).trained_on_these_rows == ["mine"]
    assert held_out_of_u1(manifest.before_cutoff) == ["i25", "i30", "i5"]
    assert held_out_of_u1(Split(kind="random")) == ["i30", "i33", "i4", "i40"]
