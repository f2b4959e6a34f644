import json

import numpy as np
import orjson
import pandas as pd
import pytest

import core
from core.errors import WundtError
from tests.planted import planted


@pytest.fixture
def lab(store):
    return core.open_dataset("planted")


def test_recommend_gives_the_engines_list(lab, engine):
    expected = engine.user(0).lists(engine.settings({"theta": 2, "k": 5}))
    found = lab.recommend(lab.users[0], as_judged=True, theta=2, k=5)
    assert found["item"].tolist() == engine.dataset.item_ids(expected.items[0])
    with pytest.raises(WundtError, match="no dial called 'colour'"):
        lab.recommend("u1", colour=1)


def test_compare_takes_a_protocol(lab):
    full = lab.compare().set_index(["backbone", "method"])["ndcg"]
    rated = lab.compare(protocol="rated").set_index(["backbone", "method"])["ndcg"]
    assert full["ease", "base"] > full["ease", "shuffle"]
    # Among held-out items alone, even a random order finds the liked ones.
    assert rated["ease", "shuffle"] > full["ease", "base"]
    with pytest.raises(WundtError, match="'all'"):
        lab.compare(protocol="all")


def test_only_evaluation_takes_a_protocol(lab):
    with pytest.raises(WundtError, match="goes only with evaluation"):
        lab.recommend("u1", protocol="rated")
    with pytest.raises(WundtError, match="goes only with evaluation"):
        lab.figure("curve", "u1", protocol="rated")


def test_figures(lab):
    assert "Comfort Zone" in [trace.name for trace in lab.figure("curve", "u1", decay=0.02).data]
    assert len(lab.figure("users", "u1").data[0].x) > 0
    with pytest.raises(WundtError, match="built without a map"):
        lab.figure("map", "u1")


def as_json(document):
    return json.loads(orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY))


def test_evidence_is_that_of_the_commands(lab, wundt):
    def printed(*words):
        return json.loads(wundt(words[0], "planted", "--json", *words[1:]))

    assert as_json(lab.diagnose(keep_top=2)) == printed("diagnose", "--keep-top", 2)
    assert as_json(lab.verdict(budget=5, theta=1)) == printed(
        "verdict", "--budget", 5, "--theta", 1
    )
    assert as_json(lab.verdict(challenger="svd")) == printed("verdict", "--challenger", "svd")
    tuned = lab.tune(rule="mmr", goal="long-tail")
    assert as_json(tuned) == printed("tune", "--rule", "mmr", "--goal", "long-tail")
    assert lab.verdict(settings=tuned)["settings"] == tuned["settings"]
    with pytest.raises(WundtError, match="chooses θ itself"):
        lab.tune(theta=1)


def test_user_metrics_average_to_the_verdicts_figures(lab):
    metrics = lab.user_metrics(rule="blend")
    assert metrics.index.tolist() == lab.users
    ndcg = lab.verdict(rule="blend")["differences"]["ndcg"]
    assert metrics["ndcg"].mean() == pytest.approx(ndcg["value"])


def test_lists_and_settings_are_those_of_export(lab, wundt, tmp_path):
    lab.export_settings(tmp_path / "saved.json", theta=2, k=3)
    out = tmp_path / "lists.parquet"
    wundt("export", "planted", "lists", out, "--as-judged", "--settings", tmp_path / "saved.json")
    pd.testing.assert_frame_equal(lab.lists(as_judged=True, theta=2, k=3), pd.read_parquet(out))


QUICK = {"backbones": ["popular"], "embedders": []}


@pytest.fixture
def frames():
    tables = planted(users=30, items=60)
    rows = tables.interactions.to_pandas()
    rows["timestamp"] = pd.to_datetime(rows["timestamp"], unit="us")
    return rows, tables.items.to_pandas()


def test_frames_give_the_dataset_that_files_give(frames, wundt, tmp_path):
    rows, items = frames
    rows.to_csv(tmp_path / "rows.csv", index=False)
    as_text = items.assign(labels=items["labels"].map("|".join))
    as_text.to_csv(tmp_path / "items.csv", index=False)
    flags = ["--items", tmp_path / "items.csv", "--backbones", "popular", "--embedders", "none"]
    wundt("build", tmp_path / "rows.csv", *flags)
    from_files = core.open_dataset("rows")

    # As a notebook leaves them: categories, ids in the index, and row numbers that mean nothing.
    rows = rows.astype({"user": "category"}).set_axis(range(len(rows), 0, -1))
    made = core.create_dataset("shop", rows, items.set_index("item"), **QUICK)
    assert "user (user), item (item), rating (rating)" in made.notes[0]
    pd.testing.assert_frame_equal(made.train_rows(), from_files.train_rows())
    pd.testing.assert_frame_equal(made.test_rows(), from_files.test_rows())
    pd.testing.assert_frame_equal(made.lists(as_judged=True), from_files.lists(as_judged=True))


def test_frames_meet_the_checks_of_files_and_replace_no_data_unasked(frames):
    rows, items = frames
    with pytest.raises(WundtError, match="must be a DataFrame"):
        core.create_dataset("shop", "rows.csv")
    with pytest.raises(WundtError, match="items: none of its items occurs"):
        core.create_dataset("shop", rows, items.assign(item="x" + items["item"]))
    spoiled = rows.astype({"rating": object})
    spoiled.loc[7, "rating"] = "good"
    with pytest.raises(WundtError, match="'good' in the column 'rating'"):
        core.create_dataset("shop", spoiled)

    core.create_dataset("shop", rows, items, **QUICK)
    assert len(core.create_dataset("shop", rows, items).users) == 30  # The cell is run again.
    few = rows[rows["user"].isin(["u1", "u2", "u3"])]
    with pytest.raises(WundtError, match="holds other data"):
        core.create_dataset("shop", few)
    assert len(core.open_dataset("shop").users) == 30
    assert len(core.create_dataset("shop", few, replace=True).users) == 3


def test_scores_and_vectors_come_from_frames(lab):
    liked = lab.test_rows().query("rating >= 4")
    oracle = liked[["user", "item"]].assign(hunch=1.0)
    lab.add_scores("oracle", oracle, trained_on="train", roles={"hunch": "score"})
    assert lab.user_metrics(backbone="oracle", rule="base")["ndcg"].median() == pytest.approx(1)
    with pytest.raises(WundtError, match="imported before"):
        lab.add_scores("oracle", oracle)

    item_ids = pd.Index([f"i{item}" for item in range(240)], name="item")
    vectors = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 4)), item_ids)
    assert "content alone" in lab.add_vectors("noise", vectors, trained_on="content")[-1]
    own, usual = (
        lab.recommend("u1", as_judged=True, rule="base", embedder=name)
        for name in ("noise", "hine")
    )
    assert own["distance"].notna().all() and (own["distance"] != usual["distance"]).all()


def test_a_bundle_from_the_api_keeps_its_business_rules(lab, tmp_path):
    lab.export_bundle(tmp_path / "bundle", rule="base", backbone="popular", block_items=["i1"])
    reranker = core.Reranker.load(tmp_path / "bundle")
    assert reranker.rerank([], {"i1": 3, "i2": 2, "i3": 1}) == ["i2", "i3"]
