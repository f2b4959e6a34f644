import json

import numpy as np
import pyarrow as pa
import pytest

from core import own_models
from core.engine import Engine
from core.evaluation.metrics import METRICS
from core.evidence.challenger import challenge, placebo_positions
from core.evidence.findings import Answer


@pytest.fixture
def challenger(engine, store):
    """Imports the default rule's top five, for the first 60 users, as `theirs`."""
    lists = engine.panel.lists(engine.settings({"k": 5}))
    table = pa.table(
        {
            "user": engine.dataset.user_ids(engine.panel.users[:60].repeat(5)),
            "item": engine.dataset.item_ids(lists.items[:60].ravel()),
            "score": np.tile(-np.arange(5.0), 60),
        }
    )
    own_models.add_scores(Engine(store), "theirs", table, "train")
    opened = Engine(store)
    opened.ensure_scored()
    return opened


def test_both_are_judged_on_the_same_users_length_and_yardstick(engine, challenger):
    contest = challenge(challenger, "theirs", challenger.settings({"backbone": "ease"}))
    assert (contest.users, contest.k) == (60, 5)
    settings = engine.settings({"k": 5})
    own = engine.panel.judge(settings)
    base = engine.panel.judge(settings.but(rule="base"))
    for name in ("ndcg", "breakouts", "label_breakouts", "away_share", "regions"):
        found = contest.verdict.differences[name]
        expected = [np.nanmean(METRICS[name].values(each)[:60]) for each in (own, base)]
        assert [found.value, found.baseline] == pytest.approx(expected)


def test_the_placebo_keeps_what_the_challenger_keeps_and_no_more(engine):
    own = engine.panel.lists(engine.settings({"backbone": "svd", "rule": "base"}))
    backbone = engine.panel.lists(engine.settings({"rule": "base"}))
    placebo = backbone.candidates.items[placebo_positions(own, backbone)]
    assert (placebo != backbone.items).any()
    for theirs, before, after in zip(own.items, backbone.items, placebo, strict=True):
        assert len(set(after)) == 10
        assert set(after) & set(before) == set(theirs) & set(before)


def test_a_copy_of_the_backbone_gains_nothing(imported):
    engine = imported("train")
    found = challenge(engine, "mine", engine.settings({"backbone": "ease"})).verdict
    assert found.reasons == ["Every list is as the backbone made it."]


def test_unknown_training_on_either_side_gives_no_accuracy(imported):
    engine = imported("unknown")
    for own, other in (("mine", "svd"), ("svd", "mine")):
        found = challenge(engine, own, engine.settings({"backbone": other})).verdict
        assert found.answer is Answer.INCONCLUSIVE
        assert "may have seen the held-out rows" in found.reasons[0]
        assert found.differences["ndcg"].users == 0


def test_the_command(challenger, wundt):
    asked = ("verdict", "planted", "--challenger", "theirs", "--backbone", "svd")
    found = json.loads(wundt(*asked, "--json"))
    assert (found["backbone"], found["users"], found["basis"]) == ("svd", 60, "challenger")
    assert found["reasons"][0] in wundt(*asked)
    for flags, cause in (
        (["--challenger", "nobody"], "no backbone called 'nobody'"),
        (["--challenger", "ease"], "cannot challenge itself"),
        (["--challenger", "theirs", "--alpha", 1], "--alpha would do nothing"),
    ):
        with pytest.raises(SystemExit, match=cause):
            wundt("verdict", "planted", *flags)
