from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from core.breadth.main_labels import main_labels
from core.breadth.regions import find_regions
from core.data.histories import Histories
from core.data.prepare import prepare
from core.data.split import Split
from core.data.tables import Tables
from core.engine import Engine
from core.ranking.partition import Homes, Partition
from tests.planted import planted


@pytest.mark.parametrize(
    ("counts", "away"),
    [
        ([8, 1, 1, 0], [1, 2, 3]),  # Exactly 80% is enough.
        ([7, 2, 1, 0], [2, 3]),
        ([6, 2, 2, 0], [3]),  # A tie with the last home part is home too.
        ([0, 0, 1, 0], [0, 1, 3]),
        ([0, 0, 0, 0], []),
    ],
)
def test_home_by_hand(counts, away):
    # Item n is in part n % 5, and part 4 stands for none.
    parts = np.tile([0, 1, 2, 3, -1], 10)
    history = [part + 5 * turn for part, count in enumerate(counts) for turn in range(count)]
    homes = Homes.of(Partition(parts, tuple("abcd")), Histories.of([[*history, 4, 9]]))
    assert np.flatnonzero(homes.away(np.zeros(5, int), np.arange(5))).tolist() == away


def test_the_main_label_is_the_rarest_common_one_and_never_a_year():
    labels = [["Drama", "War", "1990s"], ["Drama", "1994"], ["Drama", "War"], ["1990s"], ["Drama"]]
    items = pa.table({"item": list("abcde"), "labels": labels})
    rows = pa.table({"user": ["u"] * 5, "item": list("abcde")})
    dataset = prepare(Tables(rows, items), Split(kind="none"))
    found = main_labels(dataset)
    parts = found.parts[[dataset.item_index(item) for item in "abcde"]]
    names = [*found.names, None]
    assert [names[part] for part in parts] == ["War", "Drama", "War", None, "Drama"]


def test_labels_inferred_from_behaviour_are_no_main_labels():
    dataset = prepare(Tables(planted().interactions), Split())
    assert tuple(sorted(dataset.facts.behaviour_labels)) == dataset.facts.label_names != ()
    assert main_labels(dataset).names == ()


def test_regions_follow_planted_clusters_and_are_named_after_them(engine):
    regions = engine.regions
    ids = engine.dataset.items["item"].to_pylist()
    clusters = np.array([int(item_id[1:]) % 3 for item_id in ids])
    assert len(set(regions.names)) == engine.dataset.facts.n_trained // 20
    named = [
        f"cluster {cluster}" in regions.names[regions.parts[item]]
        for item, cluster in enumerate(clusters)
    ]
    assert np.mean(named) > 0.8


def test_equal_vectors_make_one_region(engine):
    vectors = np.ones((len(engine.dataset.items), 4), np.float32) / 2
    assert len(find_regions(engine.dataset, vectors).names) == 1


def test_no_dial_moves_the_regions(store):
    plan = replace(Engine(store).settings(), embedder="autoencoder")
    store.update(lambda manifest: manifest.planning(embedders=("hine", "autoencoder")))
    engine = Engine(store)
    engine.ensure_built(engine.stages_for(plan))
    assert engine.user(0).candidates(plan).regions is engine.regions
