"""What the analyst wants from a setting, and how much accuracy they will pay for it."""

from dataclasses import dataclass, replace

from ..errors import WundtError
from ..evaluation.metrics import METRICS
from ..ranking.candidates import Candidates

BREADTH = ("breakouts", "label_breakouts", "regions", "labels", "discoveries")
"""The measures of breadth. Each is a mean over users."""
BUDGET = 0.02
"""The share of NDCG that may be lost, unless the analyst says otherwise."""


@dataclass(frozen=True)
class Goal:
    title: str
    metric: str
    """The main metric, by which benefit is judged."""
    stand_in: str = ""
    """The main metric for data on which `metric` cannot be measured."""
    watched: tuple[str, ...] = BREADTH
    """Metrics that may not clearly fall. Each must be a mean over users."""

    @property
    def guards(self) -> tuple[str, ...]:
        """The watched metrics other than the main one."""
        return tuple(name for name in self.watched if name != self.metric)

    def on(self, candidates: Candidates) -> "Goal":
        """The goal with the main metric that these candidates allow."""
        if not self.stand_in or METRICS[self.stand_in].lack(candidates):
            return self
        if METRICS[self.metric].lack(candidates):
            return replace(self, metric=self.stand_in)
        return self


DEFAULT_GOAL = "taste"
GOALS = {
    "taste": Goal("Broaden each person's taste", "breakouts", stand_in="label_breakouts"),
    "variety": Goal("More varied lists", "regions", stand_in="labels"),
    "long-tail": Goal("More long-tail exposure", "discoveries"),
}


def goal_named(name: str) -> Goal:
    """One of `GOALS`, or else the goal of improving the metric of that name."""
    if name in GOALS:
        return GOALS[name]
    if name in METRICS:
        return Goal(f"Improve {METRICS[name].phrase}", name)
    raise WundtError(
        f"There is no goal and no metric called {name!r}. "
        f"The goals are {', '.join(GOALS)}. The metrics are {', '.join(METRICS)}."
    )


@dataclass(frozen=True)
class Aim:
    """A goal and a budget. Every verdict is for one aim."""

    goal_name: str = DEFAULT_GOAL
    budget: float = BUDGET
    """The share of NDCG that may be lost."""

    def __post_init__(self) -> None:
        goal_named(self.goal_name)
        if not 0 <= self.budget <= 1:
            raise WundtError(_BAD_BUDGET)

    @classmethod
    def read(cls, goal: str | None = None, budget: str | float | None = None) -> "Aim":
        """From flags or an address, where the budget is in percent."""
        name = (goal or DEFAULT_GOAL).strip().lower()
        if name not in GOALS and name.replace("-", "_") in METRICS:
            name = name.replace("-", "_")
        if budget is None:
            return cls(name)
        try:
            return cls(name, float(budget) / 100)
        except ValueError:
            raise WundtError(_BAD_BUDGET) from None

    @property
    def goal(self) -> Goal:
        return goal_named(self.goal_name)

    @property
    def percent(self) -> str:
        """The budget, as flags and addresses write it."""
        return f"{100 * self.budget:g}"

    def parameters(self) -> dict[str, str]:
        """What `read` reads."""
        return {"goal": self.goal_name, "budget": self.percent}


_BAD_BUDGET = "The budget is the share of NDCG that may be lost, from 0% to 100%."
DEFAULT_AIM = Aim()
