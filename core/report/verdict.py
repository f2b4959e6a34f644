"""Is a setting worth an A/B test?

Its benefit is discoveries beyond its placebo's. Its cost is NDCG, judged by non-inferiority.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ..engine import Engine
from ..errors import WundtError
from ..evaluation.metrics import METRICS
from ..evidence.assessment import BUDGET, Assessment, assess
from ..evidence.significance import Verdict, sample_size
from ..settings import Settings

SHOWN = (
    "ndcg",
    "recall",
    "discoveries",
    "stretch_share",
    "unexpectedness",
    "diversity",
    "novelty",
    "coverage",
)
WORTHWHILE = 0.05
"""A gain in discoveries that is surely smaller than this is not worth a test."""
BLIND_SPOT = (
    "Offline logs cannot show engagement. They record what people chose without these lists, "
    "not whether surprise would keep them coming back. Only a live test can show that."
)


class Answer(Enum):
    WORTH_A_TEST = auto()
    NOT_WORTH_A_TEST = auto()
    INCONCLUSIVE = auto()


ANSWER_WORDS = {
    Answer.WORTH_A_TEST: "Worth an A/B test",
    Answer.NOT_WORTH_A_TEST: "Not worth an A/B test",
    Answer.INCONCLUSIVE: "Inconclusive",
}


@dataclass(frozen=True)
class Advice:
    answer: Answer
    reason: str
    assessment: Assessment
    per_group: int | None = None
    """The size of each arm of a test that is worth running."""

    @property
    def headline(self) -> str:
        words = ANSWER_WORDS[self.answer]
        if self.per_group:
            return f"{words}, with about {self.per_group:,} users in each group."
        return f"{words}."


def advise(engine: Engine, settings: Settings, budget: float = BUDGET) -> Advice:
    """It takes no protocol: only `full` judges the lists that people would be shown."""
    if not 0 <= budget <= 1:
        raise WundtError("The budget is the share of NDCG that may be lost, from 0% to 100%.")
    assessment = assess(engine.panel, settings, budget=budget, names=SHOWN)
    own = engine.panel.judge(settings)
    backbone = engine.panel.judge(settings.but(rule="base"))
    if np.array_equal(own.lists.positions, backbone.lists.positions):
        reason = "This setting leaves every list as the backbone made it."
        return Advice(Answer.NOT_WORTH_A_TEST, reason, assessment)

    answer, reason = decide(assessment)
    if answer is not Answer.WORTH_A_TEST:
        return Advice(answer, reason, assessment)
    # A live test cannot show one user both lists, so the two variances add.
    per_user = [METRICS["discoveries"].values(judged) for judged in (own, backbone)]
    variance = float(np.nanvar(per_user, axis=1, ddof=1).sum())
    gain = assessment.differences["discoveries"].change
    return Advice(answer, reason, assessment, sample_size(gain, variance))


def decide(assessment: Assessment) -> tuple[Answer, str]:
    """The answer and its reason. Benefit and cost must both say yes, and either can say no."""
    if np.isnan(assessment.verdict.cost.low) or np.isnan(assessment.against_placebo.low):
        reason = "Neither gain nor cost can be measured: there are too few liked items to judge by."
        return Answer.INCONCLUSIVE, reason
    by_benefit, benefit_words = _judge_benefit(assessment)
    by_cost, cost_words = _judge_cost(assessment.verdict)
    reason = f"{benefit_words} {cost_words}"
    if Answer.NOT_WORTH_A_TEST in (by_benefit, by_cost):
        return Answer.NOT_WORTH_A_TEST, reason
    if Answer.INCONCLUSIVE in (by_benefit, by_cost):
        return Answer.INCONCLUSIVE, reason
    return Answer.WORTH_A_TEST, reason


def _judge_benefit(assessment: Assessment) -> tuple[Answer, str]:
    over_placebo = assessment.against_placebo
    over_backbone = assessment.differences["discoveries"]
    than_placebo = "discoveries than a placebo that shakes up the lists at random"
    if over_placebo.direction < 0:
        return Answer.NOT_WORTH_A_TEST, f"It finds fewer {than_placebo}."
    if over_backbone.direction < 0:
        return Answer.NOT_WORTH_A_TEST, "It finds fewer discoveries than the backbone alone."
    # An interval of no width means that no user differed, which rules nothing out.
    if over_placebo.low < over_placebo.high and over_placebo.relative_high < WORTHWHILE:
        words = f"At best, it finds under {WORTHWHILE:.0%} more {than_placebo}."
        return Answer.NOT_WORTH_A_TEST, words
    if over_placebo.direction == 0:
        return Answer.INCONCLUSIVE, f"It cannot be shown to find more {than_placebo}."
    finding = f"It finds more {than_placebo}"
    if over_backbone.change > 0:
        return Answer.WORTH_A_TEST, f"{finding}, and more than the backbone alone."
    return Answer.INCONCLUSIVE, f"{finding}, but no more than the backbone alone."


def _judge_cost(verdict: Verdict) -> tuple[Answer, str]:
    limit = f"the {100 * verdict.budget:g}% allowed"
    if verdict.answer == "within budget":
        return Answer.WORTH_A_TEST, f"The loss of accuracy stays within {limit}."
    if verdict.answer == "over budget":
        return Answer.NOT_WORTH_A_TEST, f"It loses more accuracy than {limit}."
    words = f"The data cannot tell whether the loss of accuracy stays within {limit}."
    if verdict.users_needed:
        words += (
            f" That would take about {verdict.users_needed:,} users with a liked item;"
            f" there are {verdict.cost.users:,}."
        )
    return Answer.INCONCLUSIVE, words
