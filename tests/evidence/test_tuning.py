import json
from dataclasses import replace

import numpy as np
import pytest

from core.data.split import Split
from core.errors import Unavailable
from core.evaluation.metrics import METRICS
from core.evidence.assessment import difference
from core.evidence.sweep import Sweep, baseline_backbones, grid, sweep
from core.evidence.tuning import halves, tune


def test_the_front_is_what_nothing_dominates():
    rng = np.random.default_rng(0)
    ndcg, ius = rng.integers(12, size=(2, 60)).astype(float)
    ius += ndcg
    front = Sweep([], {"ndcg": ndcg, "ius": ius}, ndcg).front("ndcg", "ius")
    points = set(zip(ndcg, ius, strict=True))
    best = {p for p in points if not any(q != p and q[0] >= p[0] and q[1] <= p[1] for q in points)}
    assert list(zip(ndcg[front], ius[front], strict=True)) == sorted(best, reverse=True)


def test_the_choice_keeps_a_standard_error_in_hand():
    values = {
        "ndcg": np.array([1, 0.99, 0.995, 0.99, 0.9]),
        "discoveries": np.array([1.0, 2, 2, 3, 9]),
    }
    swept, among = Sweep([], values, np.array([0, 0.005, 0.005, 0.02, 0])), np.ones(5, bool)
    assert [swept.best("discoveries", budget, among) for budget in (0, 0.02, 0.05, 0.2)] == [
        0,
        2,
        3,
        4,
    ]
    no_better = Sweep([], {"ndcg": np.array([1, 1.1]), "discoveries": np.ones(2)}, np.zeros(2))
    assert no_better.best("discoveries", 0.02, among[:2]) == 0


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


def test_the_reported_half_has_no_say_in_the_choice(engine, twin):
    test = engine.dataset.test
    flipped = np.where(
        np.isin(test.owners, halves(engine.panel.users, 0)[1]) & (test.items % 2 == 0),
        1,
        test.ratings,
    )
    altered = twin(test=replace(test, ratings=flipped))
    first, second = (
        tune(each, each.settings(), "novelty", 0.2, "blend") for each in (engine, altered)
    )
    assert first.settings == second.settings
    assert first.settings.rule == "blend"
    assert first.assessment.verdict.cost.baseline != second.assessment.verdict.cost.baseline
    assert first.assessment.differences["novelty"].users == 45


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


def test_the_command_reports_the_setting_and_its_rivals(store, wundt):
    asked = ("tune", "planted", "--maximise", "stretch-share", "--budget", 30)
    found = json.loads(wundt(*asked, "--json"))
    assert (found["budget"], found["users"]) == (0.3, {"tuned_on": 45, "reported_on": 45})
    cost = found["differences"]["ndcg"]
    assert cost["relative_low"] < -0.3 < cost["relative_high"]
    assert found["verdict"] == "cannot tell"
    assert found["users_needed"] > cost["users"]
    assert found["differences"]["stretch_share"]["low"] > 0
    assert [name for name, rival in found["rivals"].items() if rival["lead"]["low"] > 0] == [
        "placebo",
        "dpp",
        "mmr",
    ]
    assert "Try Blend, λ" in wundt(*asked, "--rule", "blend")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--maximise", "fun"], "no metric called 'fun'"),
        (["--budget", "-1"], "from 0% to 100%"),
        (["--budget", "nan"], "from 0% to 100%"),
        (["--alpha", "1"], "chooses α itself"),
        (["--rule", "li-tuzhilin"], "needs a rating backbone"),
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
            tune(engine, engine.settings({"backbone": backbone}), "novelty")
