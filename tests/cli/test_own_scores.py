import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from core.opening import open_engine, ready

from core.data.split import microseconds
from core.data.writing import write_table
from core.errors import Unavailable
from core.exports import interactions
from core.pipeline import imports, plans
from core.pipeline.store import Store
from tests.cli.given import contents, run_examples
from tests.planted import planted


def pools(name, backbone, **dials):
    engine = open_engine(name)
    return engine.panel.pools(ready(engine, {"backbone": backbone, "embedder": "", **dials}))


@pytest.fixture
def oracle(store, engine, tmp_path):
    """A file whose lists are each user's held-out items."""
    rows = interactions(engine.dataset, engine.dataset.test).select(["user", "item"])
    write_table(rows.append_column("score", [np.ones(len(rows))]), tmp_path / "oracle.csv")
    return tmp_path / "oracle.csv"


@pytest.mark.filterwarnings("ignore:OpenBLAS")
def test_the_round_trip_of_the_manual_keeps_ids_as_text(wundt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables, odd = planted(), {"u0": "15", "u1": "015", "u2": "NA", "u3": "=1+1", "u4": "é"}
    users = [odd.get(user, user) for user in tables.interactions["user"].to_pylist()]
    padded = lambda table: [[f"{int(item[1:]):05}" for item in table["item"].to_pylist()]]  # noqa: E731
    rows = tables.interactions.set_column(0, "user", [users]).set_column(
        1, "item", padded(tables.interactions)
    )
    tables = replace(
        tables, interactions=rows, items=tables.items.set_column(0, "item", padded(tables.items))
    )
    imports.import_data(Store.named("sample"), tables, plans.Request((), (), map=False), [])

    outputs = {}
    for words, output in run_examples("own-models.md", wundt):
        outputs[words[0]] = output
        if words[0] == "user":
            found = pools("sample", "als")
            assert found.judged and np.diff(found.indptr).tolist() == [100] * 90
            first = found.dataset.item_ids(found.items[found.indptr[:-1]])
            clusters = [
                int({new: old for old, new in odd.items()}.get(user, user)[1:]) % 3
                for user in sorted(set(users))
            ]
            assert (
                np.mean(
                    [
                        int(item) % 3 == cluster
                        for item, cluster in zip(first, clusters, strict=True)
                    ]
                )
                > 0.8
            )
    assert "Unknown" not in outputs["import-scores"] + outputs["import-vectors"]
    assert "Comfort Zone" in outputs["user"]
    assert Store.named("sample").manifest().scores == {}


def test_an_unknown_training_gives_lists_but_no_accuracy(wundt, oracle):
    assert "no accuracy figures" in wundt("import-scores", "planted", oracle)
    found = pools("planted", "oracle")
    assert len(found.items) and not found.judged and not found.liked.any()


def test_our_training_rows_are_judged_until_the_split_changes(wundt, oracle):
    wundt("import-scores", "planted", oracle, "--trained-on", "train")
    found = pools("planted", "oracle")
    assert found.judged and found.liked.sum() == found.relevant.sum() > 0
    imports.replan(Store.named("planted"), plans.Request(split={"share": 0.4}))
    assert not pools("planted", "oracle").judged


def test_a_date_means_its_whole_day_and_only_later_rows_are_judged(wundt, oracle, engine, store):
    wundt("import-scores", "planted", oracle, "--trained-on", "2017-08-05")
    dataset, midnight = engine.dataset, 1_501_977_600 * 10**6
    assert microseconds(store.manifest().scores["oracle"].until) == midnight - 1
    liked = dataset.liked(dataset.test)
    assert (
        0
        < pools("planted", "oracle").relevant.sum()
        == (liked & (dataset.test.times >= midnight)).sum()
        < liked.sum()
    )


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
    notes = " ".join(
        json.loads(wundt("import-scores", "planted", tmp_path / "top.parquet", *flags))["notes"]
    )
    assert (
        "such as 'ghost'" in notes
        and "Training items found in the lists, and left out: 1." in notes
    )
    assert dataset.item_ids(pools("planted", "prod").items) == [fresh[1], fresh[2], fresh[0]]
    assert (
        json.loads(wundt("user", "planted", "u1", "--backbone", "prod", "--json"))["candidates"]
        == []
    )
    with pytest.raises(Unavailable, match="needs a score for every held-out item"):
        pools("planted", "prod", protocol="probe")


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
