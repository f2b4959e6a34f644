"""The sentences of a verdict. Each is made from one comparison, and carries its own answer."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from ..evaluation.metrics import METRICS
from .significance import Difference, NonInferiority
from .sweep import better_sign

WORTHWHILE = 0.05
"""A gain that is surely smaller than this share is not worth a test."""


class Answer(Enum):
    """From best to worst."""

    WORTH_A_TEST = "Worth an A/B test"
    TRADE_OFF = "A trade-off"
    INCONCLUSIVE = "Inconclusive"
    NOT_WORTH_A_TEST = "Not worth an A/B test"


@dataclass(frozen=True)
class Finding:
    answer: Answer
    """The best verdict that this finding allows."""
    words: str


def worst(findings: Iterable[Finding]) -> Answer:
    return max((finding.answer for finding in findings), key=list(Answer).index)


def benefit(metric: str, lead: Difference, rival: str) -> Finding:
    """Is the main metric clearly better than under `rival`, such as 'the backbone'?"""
    subject = f"{METRICS[metric].phrase} against {rival}"
    if math.isnan(lead.low):
        return Finding(Answer.INCONCLUSIVE, f"Too few users to measure {subject}.")
    # An interval of no width means that no user differed, which rules nothing out.
    if lead.low == lead.high == 0:
        return Finding(Answer.INCONCLUSIVE, f"No difference in {subject}.")
    sign = better_sign(metric)
    best_case = max(sign * lead.relative_low, sign * lead.relative_high)
    figures = f"{subject}: {lead.words()}."
    if lead.direction == -sign:
        return Finding(Answer.NOT_WORTH_A_TEST, f"A clear loss in {figures}")
    if best_case < WORTHWHILE:
        return Finding(
            Answer.NOT_WORTH_A_TEST, f"At best a gain under {WORTHWHILE:.0%} in {figures}"
        )
    if lead.direction == sign:
        return Finding(Answer.WORTH_A_TEST, f"A clear gain in {figures}")
    if lead.low > 0 or lead.high < 0:  # The interval, unlike p, trusts a handful who differ.
        words = f"Too few users differ to trust the change in {figures}"
        return Finding(Answer.INCONCLUSIVE, words)
    return Finding(Answer.INCONCLUSIVE, f"Chance could explain the change in {figures}")


def cost(test: NonInferiority) -> Finding:
    """Is the loss of NDCG within the budget?"""
    if math.isnan(test.cost.low):
        words = "Too few users have a liked held-out item to measure accuracy."
        return Finding(Answer.INCONCLUSIVE, words)
    change = f"Accuracy changes by {test.cost.words()}"
    limit = f"the {100 * test.budget:g}% allowed"
    if test.answer == "within budget":
        return Finding(Answer.WORTH_A_TEST, f"{change}, so any loss is within {limit}.")
    if test.answer == "over budget":
        return Finding(Answer.NOT_WORTH_A_TEST, f"{change}, so it loses more than {limit}.")
    words = f"{change}, so the data cannot tell whether any loss is within {limit}."
    if test.users_needed and test.users_needed > test.cost.users:
        words += (
            f" That would take about {test.users_needed:,} users with a liked item;"
            f" there are {test.cost.users:,}."
        )
    return Finding(Answer.INCONCLUSIVE, words)


def side_effects(guards: dict[str, Difference]) -> list[Finding]:
    """One for each other measure of breadth that clearly falls, or one to say that none does."""
    falls = [
        Finding(Answer.TRADE_OFF, f"A clear fall in {METRICS[name].phrase}: {change.words()}.")
        for name, change in guards.items()
        if change.direction == -better_sign(name)
    ]
    if falls or all(math.isnan(change.low) for change in guards.values()):
        return falls
    return [Finding(Answer.WORTH_A_TEST, "No other measure of breadth clearly falls.")]
