"""Is a setting worth an A/B test? Benefit is discoveries beyond the placebo's; cost is NDCG, by non-inferiority."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..engine import Engine
from ..errors import WundtError
from ..evidence.assessment import BUDGET, Assessment, assess, judged
from ..evidence.significance import sample_size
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
    "Offline logs cannot show engagement. They record what people chose without these lists, not whether surprise "
    "would keep them coming back. Only a live test can show that."
)
Answer = Literal["Worth an A/B test", "Not worth an A/B test", "Inconclusive"]


@dataclass(frozen=True)
class Advice:
    """`per_group` is the size of each arm of a test that is worth running."""

    answer: Answer
    reason: str
    assessment: Assessment
    per_group: int | None = None

    @property
    def headline(self) -> str:
        return self.answer + (
            f", with about {self.per_group:,} users in each group." if self.per_group else "."
        )


def advise(engine: Engine, settings: Settings, budget: float = BUDGET) -> Advice:
    """Always under the `full` protocol, the only one that judges the lists that people would be shown."""
    if not 0 <= budget <= 1:
        raise WundtError("The budget is the share of NDCG that may be lost, from 0% to 100%.")
    settings = settings.but(protocol="full")
    assessment = assess(engine.panel, settings, budget, names=SHOWN)
    own, base = (judged(engine.panel, each) for each in (settings, settings.but(rule="base")))
    if np.array_equal(own.lists.positions, base.lists.positions):
        return Advice(
            "Not worth an A/B test",
            "This setting leaves every list as the backbone made it.",
            assessment,
        )
    answer, reason = decide(assessment)
    if answer != "Worth an A/B test":
        return Advice(answer, reason, assessment)
    # A live test cannot show one user both lists, so the two variances add.
    variance = sum(float(np.nanvar(each.values("discoveries"), ddof=1)) for each in (own, base))
    return Advice(
        answer,
        reason,
        assessment,
        sample_size(assessment.differences["discoveries"].change, variance),
    )


def decide(assessment: Assessment) -> tuple[Answer, str]:
    cost, benefit, gain = (
        assessment.verdict,
        assessment.against_placebo,
        assessment.differences["discoveries"],
    )
    if np.isnan(cost.cost.low) or np.isnan(benefit.low):
        return (
            "Inconclusive",
            "Neither gain nor cost can be measured: there are too few liked items to judge by.",
        )
    limit = f"the {100 * cost.budget:g}% allowed"
    price = {
        "within budget": f"The loss of accuracy stays within {limit}.",
        "over budget": f"It loses more accuracy than {limit}.",
        "cannot tell": f"The data cannot tell whether the loss of accuracy stays within {limit}.",
    }[cost.answer]
    if cost.answer == "cannot tell" and cost.users_needed:
        price += f" That would take about {cost.users_needed:,} users with a liked item; there are {cost.cost.users:,}."
    than = "than a placebo that shakes up the lists at random"
    slight = benefit.low < benefit.high and benefit.relative_high < WORTHWHILE
    proven = benefit.direction > 0 and gain.change > 0
    if benefit.direction < 0 or gain.direction < 0:
        finding = f"It finds fewer discoveries {than if benefit.direction < 0 else 'than the backbone alone'}."
    elif slight:
        finding = f"At best, it finds under {WORTHWHILE:.0%} more discoveries {than}."
    elif proven:
        finding = f"It finds more discoveries {than}, and more than the backbone alone."
    elif benefit.direction > 0:
        finding = f"It finds more discoveries {than}, but no more than the backbone alone."
    else:
        finding = f"It cannot be shown to find more discoveries {than}."
    reason = f"{finding} {price}"
    if cost.answer == "over budget" or benefit.direction < 0 or gain.direction < 0 or slight:
        return "Not worth an A/B test", reason
    return (
        "Worth an A/B test" if proven and cost.answer == "within budget" else "Inconclusive",
        reason,
    )
