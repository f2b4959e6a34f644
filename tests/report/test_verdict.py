import numpy as np
import pytest

from core import palette
from core.errors import WundtError
from core.evaluation.metrics import METRICS
from core.evidence.assessment import Assessment
from core.evidence.significance import non_inferiority, paired
from core.figures.theme import View
from core.report import verdict
from core.report.verdict import Answer
from core.report.views import stakes_view, verdict_view


def assessment(ndcg, over_placebo, over_backbone, users=2_000, noise=0.1):
    """Each argument is a true relative change."""
    rng = np.random.default_rng(0)
    base = rng.uniform(0.5, 1.5, users)
    jitter = rng.normal(0, noise, users)
    own = [
        base * (1 + change) + jitter - jitter.mean()
        for change in (ndcg, over_placebo, over_backbone)
    ]
    return Assessment(
        {"discoveries": paired(own[2], base)},
        non_inferiority(own[0], base, 0.02),
        paired(own[1], base),
    )


@pytest.mark.parametrize(
    ("case", "answer", "words"),
    [
        (assessment(0, 0.2, 0.2), Answer.WORTH_A_TEST, "stays within the 2%"),
        (assessment(-0.1, 0.2, 0.2), Answer.NOT_WORTH_A_TEST, "loses more accuracy"),
        (assessment(0, -0.2, 0.2), Answer.NOT_WORTH_A_TEST, "fewer discoveries than a placebo"),
        (assessment(0, 0.2, -0.2), Answer.NOT_WORTH_A_TEST, "fewer discoveries than the backbone"),
        (assessment(0, 0.01, 0.01), Answer.NOT_WORTH_A_TEST, "under 5% more"),
        (assessment(0, 0.2, -0.001), Answer.INCONCLUSIVE, "no more than the backbone"),
        (assessment(-0.019, 0.2, 0.2), Answer.INCONCLUSIVE, "cannot tell whether"),
        (assessment(0.5, 0.05, 0.05, users=30, noise=0.5), Answer.INCONCLUSIVE, "cannot be shown"),
        (assessment(0, 0.2, 0.2, users=1), Answer.INCONCLUSIVE, "can be measured"),
    ],
)
def test_the_verdict(case, answer, words):
    found, reason = verdict.decide(case)
    assert found == answer
    assert words in reason


def test_the_tests_size_is_for_two_separate_groups(engine, monkeypatch):
    monkeypatch.setattr(verdict, "decide", lambda assessment: (Answer.WORTH_A_TEST, ""))
    settings = engine.settings({"rule": "blend", "theta": 3})
    own, base = (
        METRICS["discoveries"].values(engine.panel.judge(settings.but(rule=rule)))
        for rule in ("blend", "base")
    )
    textbook = (
        (1.96 + 0.8416) ** 2
        * (own.var(ddof=1) + base.var(ddof=1))
        / (own.mean() - base.mean()) ** 2
    )
    advice = verdict.advise(engine, settings)
    assert textbook <= advice.per_group <= 1.1 * textbook
    assert f"{advice.per_group:,} users in each group" in advice.headline


def test_a_setting_that_changes_nothing_is_not_worth_a_test(engine):
    assert (
        verdict.advise(engine, engine.settings({"rule": "blend", "alpha": 0, "theta": 0})).answer
        == Answer.NOT_WORTH_A_TEST
    )


def test_dials_that_the_rule_does_not_use_cannot_sway_the_verdict(engine):
    pcm = {"rule": "pcm", "tradeoff": 0.3}
    plain = verdict.advise(engine, engine.settings(pcm), 0.2)
    turned = verdict.advise(engine, engine.settings({**pcm, "alpha": 1.5, "theta": 2}), 0.2)
    assert (turned.answer, turned.reason) == (plain.answer, plain.reason)
    assert stakes_view(turned) == stakes_view(plain) != View()


@pytest.mark.parametrize(
    ("answer", "words", "colour"),
    [
        (Answer.WORTH_A_TEST, "Worth an A/B test.", palette.STRETCH),
        (Answer.NOT_WORTH_A_TEST, "Not worth an A/B test.", palette.LOSS),
        (Answer.INCONCLUSIVE, "Inconclusive.", palette.UNEXPECTED),
    ],
)
def test_an_answer_has_its_words_and_its_colour(answer, words, colour):
    html = verdict_view(verdict.Advice(answer, "", assessment(0, 0, 0))).html
    assert f"<b>{words}</b>" in html
    assert colour in html


def test_a_budget_is_a_share(engine):
    with pytest.raises(WundtError, match="budget"):
        verdict.advise(engine, engine.settings(), float("nan"))
