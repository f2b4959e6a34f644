import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from core.data.split import microseconds
from core.data.writing import write_table
from core.engine import Engine
from core.errors import Unavailable
from core.exports import interactions
from core.pipeline import imports, plans
from core.pipeline.store import Store
from tests.cli.given import contents, run_examples
from tests.planted import planted


def judged(name, backbone, protocol="full"):
    engine = Engine.open(name)
    settings = engine.built_choices({"backbone": backbone, "embedder": ""}).settings
    return engine.panel.judge(settings, protocol)


@pytest.fixture
def oracle(store, engine, tmp_path):
    """A file whose lists are each user's held-out items."""
    rows = interactions(engine.dataset, engine.dataset.test).select(["user", "item"])
    write_table(rows.append_column("score", [np.ones(len(rows))]), tmp_path / "oracle.csv")
    return tmp_path / "oracle.csv"


@pytest.mark.filterwarnings("ignore:OpenBLAS")
def test_the_round_trip_of_the_manual_keeps_ids_as_text(wundt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = planted()
    odd = {"u0": "15", "u1": "015", "u2": "NA", "u3": "=1+1", "u4": "é"}
    new_ids = {f"u{number}": f"u{number}" for number in range(90)} | odd
    cluster_of = {new: int(old[1:]) % 3 for old, new in new_ids.items()}

    def padded_items(table):
        return [[f"{int(item[1:]):05}" for item in table["item"].to_pylist()]]

    rows = tables.interactions
    rows = rows.set_column(0, "user", [[new_ids[user] for user in rows["user"].to_pylist()]])
    rows = rows.set_column(1, "item", padded_items(rows))
    items = tables.items.set_column(0, "item", padded_items(tables.items))
    tables = replace(tables, interactions=rows, items=items)
    imports.import_data(Store.named("sample"), tables, plans.Request((), (), map=False), [])

    outputs = {}
    for words, output in run_examples("own-models.md", wundt):
        outputs[words[0]] = output
        if words[0] == "user":
            found = judged("sample", "als")
            pools = found.candidates
            assert found.truth.known and pools.pool_sizes.tolist() == [100] * 90
            first_items = found.dataset.item_ids(pools.items[pools.indptr[:-1]])
            item_clusters = np.array([int(item) % 3 for item in first_items])
            user_clusters = [cluster_of[user] for user in found.dataset.user_ids(pools.users)]
            assert np.mean(item_clusters == user_clusters) > 0.8
    assert "Unknown" not in outputs["import-scores"] + outputs["import-vectors"]
    assert "Comfort Zone" in outputs["user"]
    assert Store.named("sample").manifest().scores == {}


def test_an_unknown_training_gives_lists_but_no_accuracy(wundt, oracle):
    assert "no accuracy figures" in wundt("import-scores", "planted", oracle)
    found = judged("planted", "oracle")
    assert len(found.candidates.items) and not found.truth.known and not found.truth.liked.any()


def test_our_training_rows_are_judged_until_the_split_changes(wundt, oracle):
    wundt("import-scores", "planted", oracle, "--trained-on", "train")
    truth = judged("planted", "oracle").truth
    assert truth.known and truth.liked.sum() == truth.n_liked.sum() > 0
    imports.replan(Store.named("planted"), plans.Request(split={"share": 0.4}))
    assert not judged("planted", "oracle").truth.known


def test_a_date_means_its_whole_day_and_only_later_rows_are_judged(wundt, oracle, engine, store):
    wundt("import-scores", "planted", oracle, "--trained-on", "2017-08-05")
    dataset = engine.dataset
    midnight = 1_501_977_600 * 10**6
    assert microseconds(store.manifest().scores["oracle"].until) == midnight - 1
    liked = dataset.liked(dataset.test)
    liked_later = (liked & (dataset.test.times >= midnight)).sum()
    assert 0 < liked_later < liked.sum()
    assert judged("planted", "oracle").truth.n_liked.sum() == liked_later


def test_ranks_order_the_pool_and_other_protocols_are_unavailable(wundt, store, engine, tmp_path):
    dataset = engine.dataset
    seen = dataset.item_ids(
        np.concatenate([dataset.train.take(np.array([0])).items, dataset.test.items[:9]])
    )
    fresh = [item for item in dataset.item_ids(np.arange(50)) if item not in seen][:3]
    table = pa.table(
        {"who": ["u0"] * 5, "item": [*fresh, seen[0], "ghost"], "rank": [3, 1, 2, 0, 4]}
    )
    write_table(table, tmp_path / "top.parquet")
    flags = ["--as", "prod", "--role", "who=user", "--json"]
    report = json.loads(wundt("import-scores", "planted", tmp_path / "top.parquet", *flags))
    notes = " ".join(report["notes"])
    assert "such as 'ghost'" in notes
    assert "Training items found in the lists, and left out: 1." in notes
    pool = judged("planted", "prod").candidates.items
    assert dataset.item_ids(pool) == [fresh[1], fresh[2], fresh[0]]
    unscored = json.loads(wundt("user", "planted", "u1", "--backbone", "prod", "--json"))
    assert unscored["candidates"] == []
    with pytest.raises(Unavailable, match="needs a score for every held-out item"):
        judged("planted", "prod", protocol="probe")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "imported before"),
        (["--as", "EASE"], "built-in"),
        (["--as", "a:b"], "will not do as a name"),
        (["--replace", "--trained-on", "last week"], "will not do for --trained-on"),
        (["--replace", "--trained-on", "2030-01-01"], "No held-out row comes after"),
        (["--replace", "--role", "user=item", "--role", "item=user"], "None of these scores"),
    ],
)
def test_a_refused_import_changes_nothing(wundt, oracle, store, flags, cause):
    wundt("import-scores", "planted", oracle, "--trained-on", "train")
    before = contents(store.given)
    with pytest.raises(SystemExit, match=cause):
        wundt("import-scores", "planted", oracle, *flags)
    assert contents(store.given) == before


def test_compare_includes_scores_that_were_just_imported(wundt, oracle):
    wundt("import-scores", "planted", oracle, "--trained-on", "train")
    rows = json.loads(wundt("compare", "planted", "--json"))["rows"]
    own = {row["method"]: row for row in rows if row["backbone"] == "oracle"}
    assert own["base"]["recall"] > 0.5
    assert own["blend"]["unexpectedness"] > 0
