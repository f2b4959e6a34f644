"""`labels`: listing, dropping and merging, and what is kept when labels change."""

import json
from dataclasses import replace

import numpy as np
import pytest

from core.data.label_plan import LabelEdit, LabelPlan, edited
from core.engine import Engine
from core.errors import WundtError
from core.pipeline import plans
from core.pipeline.manifest import migrated
from core.pipeline.stages import graph
from tests.planted import planted


def listed(wundt, *flags):
    document = json.loads(wundt("labels", "planted", "--json", *flags))
    return {row["label"]: row for row in document["labels"]}


def test_labels_are_listed_with_counts_and_their_most_popular_items(store, wundt):
    dataset = Engine(store).dataset
    items = [item for item in range(len(dataset.items)) if "genre c" in dataset.labels_of(item)]
    (row,) = listed(wundt, "--find", "RE C").values()
    assert row["items"] == sum(item < dataset.facts.n_catalogue for item in items)
    assert row["share"] == pytest.approx(np.isin(dataset.train.items, items).mean())
    assert row["examples"] == dataset.titles(
        sorted(items, key=lambda i: -dataset.popularity[i])[:3]
    )
    assert list(listed(wundt, "--top", 1)) == ["genre a"]
    assert "genre h" in wundt("labels", "planted")


def test_drops_and_merges_are_stored_and_undone_in_order(store, wundt):
    before = listed(wundt)
    wundt("labels", "planted", "--merge", "genre a", "--merge", "genre b", "--into", "a, b")
    wundt("labels", "planted", "--drop", "genre c")
    after = listed(wundt)
    assert set(before) ^ set(after) == {"genre a", "genre b", "genre c", "a, b"}

    dataset = Engine(store).dataset
    assert set(dataset.labels.data) == {1}
    for item in planted(items=240).items.to_pylist():
        names = {"a, b" if name in ("genre a", "genre b") else name for name in item["labels"]}
        assert dataset.labels_of(dataset.item_index(item["item"])) == sorted(names - {"genre c"})

    assert {"a, b", "genre c"} < set(listed(wundt, "--undo"))
    assert listed(wundt, "--undo") == before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--drop", "genre z"], "no label called 'genre z'. Labels like it: 'genre"),
        (["--merge", "genre a", "--into", "b", "--drop", "genre a"], "no label called 'genre a'"),
        (["--merge", "genre a"], "Choose another label"),
        (["--merge", "genre a", "--into", " "], "needs a name"),
        (["--into", "x"], "goes with --merge"),
        (["--undo"], "nothing to undo"),
        (["--themes", "--text-model", "./nowhere"], "no folder ./nowhere"),
    ],
)
def test_a_bad_request_changes_nothing(store, wundt, flags, message):
    before = store.manifest()
    with pytest.raises(SystemExit, match=message):
        wundt("labels", "planted", *flags)
    assert store.manifest() == before


@pytest.mark.parametrize(
    ("labels", "also_rebuilt"),
    [
        (LabelPlan(edits=(LabelEdit(labels=("genre a",)),)), set()),
        (LabelPlan(clean=False), {"dataset"}),
        (LabelPlan(themes="a/model"), {"dataset"}),
    ],
)
def test_only_what_reads_labels_is_built_again(engine, labels, also_rebuilt):
    before = engine.manifest.planning(backbones=("ease", "fm"))
    after = before.planning(labels=labels)
    changed = {
        str(stage.id) for stage in graph(before).values() if graph(after)[stage.id].key != stage.key
    }
    assert changed == {"curiosity", "embedder hine", "backbone fm", "scores fm"} | also_rebuilt
    assert after.training == before.training


def test_curves_follow_an_edit_and_the_held_out_rows_stay(engine, store, wundt):
    wundt("labels", "planted", "--drop", "genre h", "--no-clean")
    after = Engine.open("planted")
    assert after.built_backbones() == engine.built_backbones()
    np.testing.assert_array_equal(after.dataset.test.items, engine.dataset.test.items)
    assert after.dataset.items.equals(engine.dataset.items)
    peaks = after.curiosity.surprise.pairs
    assert peaks.max() == len(after.dataset.facts.label_names) - 1 == 9


def test_dropping_every_label_turns_curiosity_off(store, wundt):
    flags = [word for label in listed(wundt) for word in ("--drop", label)]
    assert listed(wundt, *flags) == {}
    assert "Curiosity is off" in Engine.open("planted").curiosity.surprise.fault


def test_a_merged_label_is_inferred_if_a_part_is_and_lost_labels_are_passed_over(engine):
    marks = {"inferred_labels": ("genre a", "genre c"), "behaviour_labels": ("genre a",)}
    dataset = replace(engine.dataset, facts=engine.dataset.facts.model_copy(update=marks))
    edits = [
        LabelEdit(labels=("genre a", "genre b", "gone"), into="x"),
        LabelEdit(labels=("gone",)),
    ]
    facts = edited(dataset, edits).facts
    assert facts.inferred_labels == ("genre c", "x") and facts.behaviour_labels == ("x",)


def test_a_change_made_elsewhere_is_not_overwritten(store):
    plans.replace_labels(store, LabelPlan(), LabelPlan(clean=False))
    with pytest.raises(WundtError, match="changed elsewhere"):
        plans.replace_labels(store, LabelPlan(), LabelPlan(themes="a/model"))


def test_a_dataset_of_format_1_keeps_all_its_tags():
    assert not migrated({"format": 1, "tables": {}}).plan.labels.clean
