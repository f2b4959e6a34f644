import pyarrow as pa
import pytest

from core.data.prepare import prepare
from core.data.split import Split
from core.data.tables import Tables
from core.engine import Engine
from core.errors import WundtError
from core.evidence.papers import PAPERS
from core.evidence.papers.experiment import Experiment

ITEMS = {
    "diner": ["Restaurants", "Bars"],
    "pub": ["Bars"],
    "sushi": ["Restaurants"],
    "garage": ["Cars"],
    "shed": None,
    "unopened": ["Hotels"],
}
VISITS = {"ann": ["diner", "sushi", "pub"], "bo": ["diner", "garage", "shed"], "cy": ["unlisted"]}


def town(encode=False):
    users = pa.array([user for user, items in VISITS.items() for _ in items])
    items = pa.array([item for items in VISITS.values() for item in items])
    if encode:
        users = users.dictionary_encode()
        items = items.dictionary_encode()
    return Tables(
        pa.table({"user": users, "item": items}),
        pa.table({"item": list(ITEMS), "labels": list(ITEMS.values())}),
    )


@pytest.mark.parametrize("encode", [False, True])
@pytest.mark.parametrize(
    ("choices", "users", "items"),
    [
        ({"only_labels": ["restaurants"]}, {"ann", "bo"}, {"diner", "sushi"}),
        ({"only_labels": ["Bars", "Cars"]}, {"ann", "bo"}, {"diner", "pub", "garage"}),
        ({"only_labels": ["Restaurants"], "min_history": 2}, {"ann"}, {"diner", "sushi"}),
    ],
)
def test_only_labelled_items_stay_and_the_minimums_count_those(encode, choices, users, items):
    dataset = prepare(town(encode), Split(kind="none", **choices))
    assert set(dataset.users["user"].to_pylist()) == users
    assert set(dataset.items["item"].to_pylist()) == items


@pytest.mark.parametrize(
    ("tables", "label", "cause"),
    [
        (town(), "Restaurant", "The nearest are: Restaurants"),
        (town(), "Hotels", "No item labelled Hotels has an interaction"),
        (Tables(town().interactions), "Bars", "this data has no labels"),
    ],
)
def test_a_label_that_keeps_nothing_is_refused(tables, label, cause):
    with pytest.raises(WundtError, match=cause):
        prepare(tables, Split(only_labels=[label]))


def test_the_filter_reaches_the_presets_and_can_be_lifted(store, wundt):
    before = store.manifest()
    assert "only_labels" not in before.plan.split.identity
    dataset = Engine(store).dataset
    label = dataset.facts.label_names[dataset.common_labels[0]]
    flags = ("build", "--name", "planted", "--backbones", "popular", "--embedders", "none")

    wundt(*flags, "--only-label", label)
    assert store.manifest().training != before.training
    narrowed = Engine(store).dataset
    assert all(label in narrowed.labels_of(item) for item in range(len(narrowed.items)))
    preset = Experiment(Engine(store), PAPERS["li-tuzhilin"], "hine")
    assert preset.engine.manifest.plan.split.only_labels == (label,)

    wundt(*flags, "--only-label", "")
    assert store.manifest().training == before.training
