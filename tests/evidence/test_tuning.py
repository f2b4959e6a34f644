import json
from dataclasses import replace

import numpy as np
import pytest

from core.data.split import Split
from core.errors import Unavailable
from core.evaluation.metrics import METRICS
from core.evidence.assessment import difference
from core.evidence.goals import Aim, Goal
from core.evidence.selection import FOLDS, deal_folds
from core.evidence.sweep import Sweep, baseline_backbones, grid, sweep, sweep_groups
from core.evidence.tuning import tune
from core.evidence.verdict import Basis, selection_for, verdict
from core.ranking.rules import RULES


def test_the_front_is_what_nothing_dominates():
    rng = np.random.default_rng(0)
    ndcg, ius = rng.integers(12, size=(2, 60)).astype(float)
    ius += ndcg
    front = Sweep([], {"ndcg": ndcg, "ius": ius}, {}).front("ndcg", "ius")
    points = set(zip(ndcg, ius, strict=True))
    best = {p for p in points if not any(q != p and q[0] >= p[0] and q[1] <= p[1] for q in points)}
    assert list(zip(ndcg[front], ius[front], strict=True)) == sorted(best, reverse=True)


def test_the_choice_keeps_a_margin_and_lets_no_guard_fall():
    values = {
        "ndcg": np.array([1, 0.99, 0.995, 0.99, 0.9, 1.1]),
        "discoveries": np.array([1.0, 2, 2, 3, 9, 20]),
        "regions": np.array([4, 4, 3.95, 4, 4, 3.8]),
        "labels": np.full(6, np.nan),
    }
    errors = {
        "ndcg": np.array([0, 0.002, 0.002, 0.01, 0, 0]),
        "regions": np.full(6, 0.1),
        "labels": np.full(6, np.nan),
    }
    swept = Sweep([], values, errors)
    goal = Goal("", "discoveries", watched=("regions", "labels"))
    assert [swept.best(goal, budget) for budget in (0, 0.02, 0.05, 0.2)] == [0, 2, 3, 4]
    assert swept.best(replace(goal, watched=()), 0) == 5


def test_slicing_a_sweep_equals_sweeping_each_group(engine):
    tried = grid(engine, engine.settings(), ["mmr"])[::4]
    groups = np.random.default_rng(0).random((2, 90)) < 0.6
    names = ["ndcg", "breakouts", "ius", "coverage"]
    sliced = sweep_groups(engine.panel, tried, groups, names=names)
    for group, swept in zip(groups, sliced, strict=True):
        judged = [engine.cohort(engine.panel.users[group]).judge(each) for each in tried]
        for name in names:
            assert swept.values[name] == pytest.approx([METRICS[name].value(j) for j in judged])
        changes = METRICS["breakouts"].values(judged[-1]) - METRICS["breakouts"].values(judged[0])
        error = changes.std(ddof=1) / np.sqrt(group.sum())
        assert swept.errors["breakouts"][-1] == pytest.approx(error)


def test_every_lambda_is_judged_against_one_zone(engine):
    tried, reference = (
        grid(engine, engine.settings({"lambda": 0.5}), ["fu-niu"]),
        engine.default_decay,
    )
    shares = sweep(engine.panel, tried, names=["stretch_share"]).values["stretch_share"]
    assert [each.decay == reference for each in tried] == [True, True, False, False]
    assert shares[1] > shares[2:].max()
    assert shares[3] < METRICS["stretch_share"].value(engine.panel.judge(tried[3])) - 0.1


def test_baselines_with_their_own_scores_are_swept_at_every_dial_value(made):
    engine = made(backbones=("ease", "spr"))
    assert [
        each.backbone for each in baseline_backbones(engine, engine.settings())
    ] == engine.built_backbones(variants=True)[1:]


def test_nobody_has_a_say_in_the_setting_that_they_are_judged_with(engine, twin):
    test = engine.dataset.test
    first_fold = deal_folds(90) == 0
    soured = np.isin(test.owners, engine.panel.users[first_fold]) & (test.items % 4 > 0)
    altered = twin(test=replace(test, ratings=np.where(soured, 1, test.ratings)))
    before, after = (
        selection_for(each, each.settings(), Aim("novelty", 0.2))
        .cross_validated(["shortlist"])
        .lists.items
        for each in (engine, altered)
    )
    assert (before[first_fold] == after[first_fold]).all()
    assert (before[~first_fold] != after[~first_fold]).any()


def test_a_pick_is_judged_by_choosing_without_each_fold_in_turn(engine):
    aim = Aim("novelty", 0.3)
    best = tune(engine, engine.settings(), aim).proposals[0]
    assert best.verdict.basis is Basis.CROSS_VALIDATED

    rules = selection_for(engine, engine.settings(), aim).rules
    tried = grid(engine, engine.settings(), rules)
    folds = deal_folds(90)
    values = []
    for fold in range(FOLDS):
        choosers = engine.cohort(engine.panel.users[folds != fold])
        swept = sweep(choosers, tried, names=["novelty", *aim.goal.guards])
        chosen = tried[swept.best(aim.goal, aim.budget)]
        values += list(METRICS["novelty"].values(engine.panel.judge(chosen))[folds == fold])
    assert best.verdict.gain.users == 90
    assert best.verdict.gain.value == pytest.approx(np.mean(values))


@pytest.mark.parametrize(
    ("goal", "budget", "k"), [("variety", 20, 15), ("long-tail", 30, 10), ("ius", 25, 5)]
)
def test_tune_and_the_report_give_one_answer(store, wundt, tmp_path, goal, budget, k):
    asked = ("--goal", goal, "--budget", budget, "--k", k)
    proposals = json.loads(wundt("tune", "planted", *asked, "--json"))["proposals"]
    assert 1 < len({each["settings"]["rule"] for each in proposals}) == len(proposals) <= 3
    tuned = next(each for each in proposals if each["basis"] == "cross_validated")
    rule = tuned["settings"]["rule"]
    flags = [f"--rule={rule}"]
    # As the analyst would copy them from the screen.
    flags += [f"--{dial.flag}={tuned['settings'][dial.flag]:.3g}" for dial in RULES[rule].dials]
    again = json.loads(wundt("verdict", "planted", *asked, *flags, "--json"))
    for key in ("answer", "basis", "reasons", "differences"):
        assert again[key] == tuned[key]
    wundt("report", "planted", tmp_path / "report.html", *asked, *flags)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(reason in page for reason in tuned["reasons"])
    assert "cross-validated" in page


def test_baselines_compete_and_controls_do_not(engine):
    tuned = tune(engine, engine.settings(), Aim("variety", 0.2))
    assert {RULES[name].kind for name in tuned.rules} == {"rule", "baseline"}
    assert {"broaden", "dpp", "calibrated", "reserved-slot"} <= set(tuned.rules)
    for proposal in tuned.proposals:
        same = verdict(engine, proposal.settings, Aim("variety", 0.2))
        assert repr(same) == repr(proposal.verdict)


def test_with_nothing_to_gain_the_backbone_is_kept(engine):
    tuned = tune(engine, engine.settings(), Aim("ndcg", 0), rule="fu-niu")
    assert (tuned.proposals, tuned.best.settings.rule) == ([], "base")
    assert tuned.words().startswith("Keep the backbone")


def test_shortlist_is_the_best_k_in_the_backbones_order(engine):
    settings = engine.settings({"rule": "shortlist", "gamma": 1})
    lists = engine.panel.lists(settings)
    pools = lists.candidates
    merit = pools.z_score + (
        0.25 * pools.z_distance + lists.stimuli.zone_fit + ~engine.dataset.head[pools.items]
    )
    for start, end, positions in zip(pools.indptr, pools.indptr[1:], lists.positions, strict=False):
        assert positions.tolist() == sorted(
            start + np.argsort(-merit[start:end], kind="stable")[:10]
        )
    placebo = engine.panel.judge(settings, placebo=True)
    assert difference(engine.panel.judge(settings), placebo, "novelty").direction == 1
    idle = engine.panel.lists(settings.but(alpha=0, theta=0, gamma=0))
    assert (idle.positions == engine.panel.lists(settings.but(rule="base")).positions).all()


def test_any_metric_can_be_maximised(store, wundt):
    asked = ("tune", "planted", "--maximise", "stretch-share", "--budget", 30, "--rule", "blend")
    found = json.loads(wundt(*asked, "--json"))
    assert (found["goal"], found["budget"]) == ("stretch_share", 0.3)
    assert found["differences"]["stretch_share"]["low"] > 0
    assert found["against_placebo"]["low"] > 0
    assert "The best setting for stretch share is Blend, λ" in wundt(*asked)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--maximise", "fun"], "no metric called 'fun'"),
        (["--budget", "-1"], "from 0% to 100%"),
        (["--budget", "nan"], "from 0% to 100%"),
        (["--alpha", "1"], "chooses α itself"),
        (["--rule", "li-tuzhilin"], "needs a rating backbone"),
        (["--rule", "shuffle"], "only for comparison"),
        (["--maximise", "diversity", "--embedder", ""], "needs item embeddings"),
    ],
)
def test_bad_requests_name_their_cause(store, wundt, flags, cause):
    with pytest.raises(SystemExit, match=cause):
        wundt("tune", "planted", *flags)


def test_there_is_no_tuning_without_accuracy(made, imported):
    for engine, backbone in (
        (made(split=Split(kind="none")), "ease"),
        (imported("unknown"), "mine"),
    ):
        with pytest.raises(Unavailable, match="held-out"):
            tune(engine, engine.settings({"backbone": backbone}), Aim("novelty"))
