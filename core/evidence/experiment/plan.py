"""How many users and days a test takes, for a metric that is a share of users."""

import math
from dataclasses import dataclass

from pydantic import BaseModel, Field

from ...errors import WundtError
from ..significance import sample_size

WEEK = 7


class Assumptions(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """What only the analyst knows. Rates and changes are in percent."""

    base_rate: float = Field(gt=0, lt=100)
    """The share of users who reach the online goal today, such as those who buy."""
    change: float = Field(ge=0.001, le=1000)
    """The smallest gain that matters, relative to the base rate."""
    daily_users: int = Field(ge=1)
    """Users who enter the test each day, in both arms together. Each counts once."""
    guard_rate: float | None = Field(None, gt=0, lt=100)
    """The base rate of the metric that must not fall; by default that of the goal."""


@dataclass(frozen=True)
class Size:
    users_per_arm: int
    days: int


@dataclass(frozen=True)
class Plan:
    goal: Size
    guard: Size | None
    """None for a budget of 0: no test can show that nothing at all is lost."""

    @property
    def days(self) -> int:
        """For both, in whole weeks, since people behave differently on each day of one."""
        longest = max(self.goal.days, self.guard.days if self.guard else 0)
        return math.ceil(longest / WEEK) * WEEK

    def words(self) -> str:
        if self.guard is None:
            return (
                f"Run it for {self.days:,} days to see the gain. "
                "No test can rule out every loss, so allow some accuracy to be lost."
            )
        decisive = "Ruling out a loss" if self.guard.days > self.goal.days else "Seeing the gain"
        return f"Run it for {self.days:,} days. {decisive} takes the longer."


def plan_test(assumed: Assumptions, budget: float) -> Plan:
    """Two equal arms, judged by 95% intervals, with four chances in five of a clear answer.

    The goal is to see p rise to p·(1 + change). The guard is to show, if nothing has changed,
    that its rate has not fallen by the share `budget`.
    """
    p = assumed.base_rate / 100
    improved = p * (1 + assumed.change / 100)
    if improved >= 1:
        raise WundtError(
            f"A rate of {assumed.base_rate:g}% cannot rise by {assumed.change:g}% of itself."
        )
    for_goal = sample_size(improved - p, p * (1 - p) + improved * (1 - improved))
    if for_goal is None:
        raise WundtError("That change is too small for any test to show.")

    q = (assumed.guard_rate or assumed.base_rate) / 100
    for_guard = sample_size(budget * q, q * (1 - q) * (1 + (1 - budget) ** 2))

    def size(users_per_arm: int) -> Size:
        return Size(users_per_arm, math.ceil(2 * users_per_arm / assumed.daily_users))

    return Plan(size(for_goal), size(for_guard) if for_guard else None)
