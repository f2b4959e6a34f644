import numpy as np
import pytest

from core.errors import WundtError
from core.evidence.assessment import Assessment, judged
from core.evidence.significance import non_inferiority, paired
from core.report import verdict


def assessment(ndcg, over_placebo, over_backbone, users=2_000, noise=0.1):
    """Each argument is a true relative change."""
    rng = np.random.default_rng(0)
    base, jitter = rng.uniform(0.5, 1.5, users), rng.normal(0, noise, users)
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
        (assessment(0, 0.2, 0.2), "Worth an A/B test", "stays within the 2%"),
        (assessment(-0.1, 0.2, 0.2), "Not worth an A/B test", "loses more accuracy"),
        (assessment(0, -0.2, 0.2), "Not worth an A/B test", "fewer discoveries than a placebo"),
        (assessment(0, 0.2, -0.2), "Not worth an A/B test", "fewer discoveries than the backbone"),
        (assessment(0, 0.01, 0.01), "Not worth an A/B test", "under 5% more"),
        (assessment(0, 0.2, -0.001), "Inconclusive", "no more than the backbone"),
        (assessment(-0.019, 0.2, 0.2), "Inconclusive", "cannot tell whether"),
        (assessment(0.5, 0.05, 0.05, users=30, noise=0.5), "Inconclusive", "cannot be shown"),
        (assessment(0, 0.2, 0.2, users=1), "Inconclusive", "can be measured"),
    ],
)
def test_the_verdict(case, answer, words):
    found, reason = verdict.decide(case)
    assert found == answer
    assert words in reason


def test_the_tests_size_is_for_two_separate_groups(engine, monkeypatch):
    monkeypatch.setattr(verdict, "decide", lambda assessment: ("Worth an A/B test", ""))
    settings = engine.settings({"theta": 3})
    own, base = (
        judged(engine.panel, settings.but(rule=rule)).values("discoveries")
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
        verdict.advise(engine, engine.settings({"alpha": 0, "theta": 0})).answer
        == "Not worth an A/B test"
    )


def test_no_other_protocol_can_flatter_the_verdict(engine):
    full, probe = (
        verdict.advise(engine, engine.settings({"protocol": name})) for name in ("full", "probe")
    )
    assert probe.assessment.verdict.cost.value == full.assessment.verdict.cost.value


def test_a_budget_is_a_share(engine):
    with pytest.raises(WundtError, match="budget"):
        verdict.advise(engine, engine.settings(), float("nan"))
