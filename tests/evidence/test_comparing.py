import json
import math
from datetime import UTC, datetime

import numpy as np
import pytest

from core.data.split import Split
from core.evaluation.metrics import METRICS
from core.evidence.compare import compare, rows_of
from core.evidence.conditions import caveats
from core.evidence.seeds import over_seeds
from core.evidence.significance import holm
from core.figures.evidence.backbones import backbones_view
from core.figures.evidence.tables import metrics_table
from core.figures.evidence.training import training_view


def row(rows, backbone, method):
    return next(each for each in rows if (each.backbone, each.method) == (backbone, method))


def test_p_values_are_corrected_over_the_whole_table(engine):
    choices = engine.choices()
    rows = compare(engine, choices)
    raw = [
        each
        for name in engine.built_backbones()
        for each in rows_of(engine, choices.but(backbone=name))
    ]
    before, after = (
        np.array([d.p for each in table for d in each.differences.values()])
        for table in (raw, rows)
    )
    assert after == pytest.approx(holm(before))
    assert row(rows, "ease", "shuffle").differences["ius"].direction == -1
    assert row(rows, "ease", "blend").differences["stretch_share"].direction == 1
    assert row(rows, "ease", "placebo").differences["stretch_share"].direction == 0


def test_the_blends_own_placebo_is_the_placebo_rule(engine):
    settings = engine.settings({"rule": "blend"})
    own = engine.panel.judge(settings, placebo=True)
    rule = engine.panel.judge(settings.but(rule="placebo"))
    assert (own.lists.positions == rule.lists.positions).all()


def test_dials_of_other_rules_reach_their_rows(store, engine, wundt):
    document = json.loads(wundt("compare", "planted", "--gamma", 1, "--tradeoff", 0.5, "--json"))
    novelty = {r["method"]: r["novelty"] for r in document["rows"] if r["backbone"] == "ease"}
    for rule, dial in {"shortlist": {"gamma": 1}, "mmr": {"tradeoff": 0.5}}.items():
        judged = engine.panel.judge(engine.settings({"rule": rule, **dial}))
        assert novelty[rule] == pytest.approx(METRICS["novelty"].value(judged))


def test_the_command_keeps_its_keys(store, wundt):
    document = json.loads(wundt("compare", "planted", "--k", 5, "--protocol", "probe", "--json"))
    rows = {(each["backbone"], each["method"]): each for each in document["rows"]}
    assert {"base", "shuffle", "placebo", "blend", "fu-niu", "li-tuzhilin"} <= {
        m for b, m in rows if b == "svd"
    }
    assert {"ndcg", "recall", "precision", "rmse", "ius", "stretch_share"} <= set(
        rows["ease", "base"]
    )
    assert rows["ease", "base"]["rmse"] is None
    assert rows["svd", "base"]["rmse"] > 0
    change = rows["ease", "shuffle"]["differences"]["recall"]
    assert (
        change["low"]
        < rows["ease", "shuffle"]["recall"] - rows["ease", "base"]["recall"]
        < change["high"]
    )
    assert all(
        words in document["conditions"]
        for words in ("last 20%", "untouched", "K = 5", "rated 4", "90 users")
    )
    assert "*" in wundt("compare", "planted").split("shuffle")[1].splitlines()[0]


def test_imported_scores_trained_on_the_training_rows_are_judged_like_any(imported):
    engine = imported("train")
    rows = compare(engine, engine.choices(), backbones=["ease", "mine"])
    assert row(rows, "mine", "base").values["ndcg"] == pytest.approx(
        row(rows, "ease", "base").values["ndcg"]
    )
    assert caveats(engine, engine.settings()) == {}
    assert rows_of(engine, engine.choices({"backbone": "mine"}), "probe") == []
    assert (
        "needs a score for every held-out item"
        in caveats(engine, engine.settings(), "probe")["mine"]
    )


def test_imported_scores_for_only_some_users_are_marked(imported):
    engine = imported("train", rows=300)
    assert "no scores for 60 users" in caveats(engine, engine.settings())["mine"]


def test_imported_scores_of_unknown_training_get_no_accuracy(imported):
    engine = imported("unknown")
    rows, notes = compare(engine, engine.choices()), caveats(engine, engine.settings())
    values = row(rows, "mine", "blend").values
    assert all(
        math.isnan(values[name])
        for name in ("ndcg", "recall", "precision", "discoveries", "serendipity")
    )
    assert values["stretch_share"] > 0
    assert "no accuracy figures" in notes["mine"]
    assert notes["mine"] in metrics_table(engine, rows, engine.settings(), notes)


def test_imported_scores_judged_on_later_rows_are_marked_and_never_called_the_best(imported):
    engine = imported("until", datetime(2017, 8, 8, tzinfo=UTC))
    rows, notes = compare(engine, engine.choices()), caveats(engine, engine.settings())
    assert (
        0 < row(rows, "mine", "base").users_with_likes < row(rows, "ease", "base").users_with_likes
    )
    assert "only on rows after 2017-08-08" in notes["mine"]
    view = backbones_view(engine, rows, "ndcg", notes, 10)
    assert "mine" not in view.takeaway
    assert "mine †" in view.figure["layout"]["yaxis"]["ticktext"]


def test_with_nothing_held_out_there_are_no_discoveries_to_count(made):
    engine = made(split=Split(kind="none"))
    assert math.isnan(row(compare(engine, engine.choices()), "ease", "base").values["discoveries"])


def test_seeds_are_summarised(made):
    engine = made(backbones=("svd", "ease"), seeds=2)
    found = {(r.backbone, r.method, r.metric): r for r in over_seeds(engine, engine.choices())}
    values = [
        METRICS["ius"].value(engine.panel.judge(engine.settings({"backbone": run})))
        for run in ("svd", "svd@seed=1")
    ]
    assert found["svd", "broaden", "ius"].mean == pytest.approx(np.mean(values))
    assert found["svd", "blend", "ius"].sd > found["ease", "blend", "ius"].sd == 0


def test_a_declined_model_is_shown_with_its_reason(made):
    view = training_view(made(without=["rating"], backbones=("ease", "svd")))
    assert "1 model ready" in view.takeaway
    assert "1 declined" in view.takeaway
    assert "SVD predicts ratings" in view.html
