import json
from dataclasses import replace

import numpy as np
import pytest

from core import palette
from core.data.split import Split
from core.errors import WundtError
from core.evaluation.metrics import METRICS
from core.evidence.findings import Answer, benefit
from core.evidence.goals import BREADTH, GOALS, Aim
from core.evidence.significance import non_inferiority, paired
from core.evidence.verdict import Basis, Verdict, verdict
from core.figures.effects import effects_view
from core.figures.evidence.verdict import verdict_view


def invented(ndcg, over_placebo, over_backbone, regions=0.1, users=2_000, noise=0.1, aim=None):
    """The first four are the relative changes that are observed."""
    aim = aim or Aim()
    rng = np.random.default_rng(0)
    base = rng.uniform(0.5, 1.5, users)
    jitter = rng.normal(0, noise, users)

    def changed(change):
        return base * (1 + change) + jitter - jitter.mean()

    differences = {name: paired(changed(0), base) for name in BREADTH}
    differences["regions"] = paired(changed(regions), base)
    differences[aim.goal.metric] = paired(changed(over_backbone), base)
    lead = paired(changed(over_placebo), base)
    accuracy = non_inferiority(changed(ndcg), base, aim.budget)
    return Verdict(aim, aim.goal, Basis.GIVEN, differences, lead, accuracy)


@pytest.mark.parametrize(
    ("case", "answer", "words"),
    [
        (invented(0, 0.2, 0.2), Answer.WORTH_A_TEST, "any loss is within the 2%"),
        (invented(-0.1, 0.2, 0.2), Answer.NOT_WORTH_A_TEST, "loses more than the 2%"),
        (invented(0, -0.2, 0.2), Answer.NOT_WORTH_A_TEST, "loss in breakouts against the placebo"),
        (invented(0, 0.2, -0.2), Answer.NOT_WORTH_A_TEST, "loss in breakouts against the backbone"),
        (invented(0, 0.01, 0.01), Answer.NOT_WORTH_A_TEST, "At best a gain under 5%"),
        (invented(0, 0.2, 0.2, regions=-0.1), Answer.TRADE_OFF, "A clear fall in regions"),
        (invented(-0.019, 0.2, 0.2), Answer.INCONCLUSIVE, "cannot tell whether"),
        (
            invented(0.5, 0.5, 0.017, users=100, noise=0.5),
            Answer.INCONCLUSIVE,
            "Chance could explain the change in breakouts against the backbone: +1.7%",
        ),
        (invented(0, 0.2, 0.2, users=1), Answer.INCONCLUSIVE, "Too few users"),
        (invented(0, -0.2, -0.2, aim=Aim("ius")), Answer.WORTH_A_TEST, "A clear gain in IUS"),
    ],
)
def test_the_answer_and_its_reason(case, answer, words):
    assert case.answer is answer
    assert words in " ".join(case.reasons)


def test_chance_is_not_blamed_beside_an_interval_that_excludes_zero():
    lead = paired(1.0 + (np.arange(60) < 5), np.ones(60))
    assert lead.low > 0 and lead.p == 1 / 16
    finding = benefit("breakouts", lead, "the backbone")
    assert finding.answer is Answer.INCONCLUSIVE
    assert finding.words.startswith("Too few users differ")


def test_every_sentence_follows_from_its_figures():
    rng = np.random.default_rng(1)
    answers = set()
    for _ in range(600):
        changes = rng.normal(0.1, 0.15, 4)
        aim = Aim(budget=rng.choice([0, 0.02, 0.1]))
        found = invented(*changes, rng.choice([20, 200]), rng.uniform(0.05, 0.8), aim)
        answers.add(found.answer)
        *benefits, cost_words, side_words = found.reasons
        leads = [found.gain, found.against_placebo]
        for lead, words in zip(leads, benefits, strict=True):
            assert lead.words() in words
            assert ("A clear gain" in words) == (lead.low > 0 and lead.relative_high >= 0.05)
            assert ("A clear loss" in words) == (lead.high < 0)
            assert ("At best" in words) == (0 <= lead.relative_high < 0.05)
            assert ("Chance" in words) == (lead.low <= 0 and lead.relative_high >= 0.05)

        cost = found.accuracy.cost
        affordable = cost.relative_low >= -aim.budget
        too_dear = cost.relative_high < -aim.budget
        assert cost.words() in cost_words
        assert ("so any loss is within" in cost_words) == affordable
        assert ("loses more" in cost_words) == too_dear
        assert ("cannot tell" in cost_words) == (not affordable and not too_dear)

        narrows = found.guards["regions"].high < 0
        assert ("A clear fall in regions" in side_words) == narrows
        assert ("No other measure" in side_words) == (not narrows)

        ruled_out = too_dear or any(lead.relative_high < 0.05 for lead in leads)
        earned = affordable and not ruled_out and all(lead.low > 0 for lead in leads)
        assert (found.answer is Answer.NOT_WORTH_A_TEST) == ruled_out
        assert (found.answer is Answer.WORTH_A_TEST) == (earned and not narrows)
        assert (found.answer is Answer.TRADE_OFF) == (earned and narrows)
    assert answers == set(Answer)


def test_only_an_unqualified_yes_is_green():
    def colour(found):
        return verdict_view(found).html.partition("--colour:")[2].partition('"')[0]

    assert colour(invented(0, 0.2, 0.2)) == palette.STRETCH
    assert colour(invented(0, 0.2, 0.2, regions=-0.1)) == palette.UNEXPECTED
    assert colour(invented(-0.1, 0.2, 0.2)) == palette.LOSS


def test_a_setting_that_changes_nothing_is_not_worth_a_test(engine):
    found = verdict(engine, engine.settings({"rule": "blend", "alpha": 0, "theta": 0}))
    assert found.answer is Answer.NOT_WORTH_A_TEST
    assert found.reasons == ["Every list is as the backbone made it."]


def test_dials_that_the_rule_does_not_use_cannot_sway_the_verdict(engine):
    pcm = {"rule": "pcm", "tradeoff": 0.3}
    plain = verdict(engine, engine.settings(pcm))
    turned = verdict(engine, engine.settings({**pcm, "alpha": 1.5, "theta": 2}))
    assert plain.against_placebo.users == 90
    assert repr(plain) == repr(turned)


def test_only_the_sample_is_said_to_have_chosen_the_defaults(engine, twin):
    assert verdict(engine, engine.settings()).basis is Basis.DEFAULTS
    sample = twin()
    sample.manifest = sample.manifest.model_copy(update={"origin": "sample"})
    assert verdict(sample, sample.settings()).basis is Basis.SAMPLE_DEFAULTS
    assert verdict(sample, sample.settings({"rule": "mmr"})).basis is Basis.DEFAULTS
    assert verdict(sample, sample.settings({"beta": 2.9})).basis is Basis.GIVEN


def test_lists_that_cannot_be_judged_say_why(made, imported):
    unknown = imported("unknown")
    found = verdict(unknown, unknown.settings({"backbone": "mine", "rule": "shuffle"}))
    assert found.answer is Answer.INCONCLUSIVE
    assert "may have seen the held-out rows" in found.reasons[0]
    whole = made(split=Split(kind="none"))
    assert "no held-out rows" in verdict(whole, whole.settings()).reasons[0]


def test_without_an_embedder_labels_stand_in_for_regions(engine):
    settings = engine.settings({"embedder": ""})
    metrics = [verdict(engine, settings, Aim(name)).goal.metric for name in GOALS]
    assert metrics == ["label_breakouts", "labels", "discoveries"]


@pytest.mark.parametrize("name", GOALS)
def test_the_panel_leads_with_the_goal_and_shows_its_guards(engine, name):
    html = effects_view(engine, engine.settings(), Aim(name)).html
    goal = GOALS[name]
    places = [html.index(f">{METRICS[each].title}<") for each in (goal.metric, *goal.guards)]
    assert places == sorted(places)


def test_a_registered_goal_reaches_the_command(store, wundt, monkeypatch):
    monkeypatch.setitem(GOALS, "rare", replace(GOALS["long-tail"], metric="novelty"))
    found = json.loads(wundt("verdict", "planted", "--goal", "rare", "--json"))
    assert (found["goal"], found["metric"]) == ("rare", "novelty")


def test_an_aim_is_read_back_from_its_parameters():
    for aim in (Aim(), Aim("long-tail", 0.07), Aim("stretch_share", 0.005), Aim("variety", 0)):
        assert Aim.read(**aim.parameters()) == aim
    assert Aim.read("Stretch-Share").goal.metric == "stretch_share"
    for budget in ("nan", "-1", "101", "2%", ""):
        with pytest.raises(WundtError, match="from 0% to 100%"):
            Aim.read(budget=budget)
