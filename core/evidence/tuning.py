"""Tune for me: choose a setting on one half of the users, and report on the other half."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..engine import Engine
from ..errors import Unavailable, WundtError
from ..evaluation.judging import JudgedLists
from ..evaluation.metrics import METRICS
from ..evaluation.protocols import Protocol
from ..ranking.rules import RULES
from ..settings import Settings
from .assessment import BUDGET, Assessment, assess, difference
from .conditions import caveat
from .significance import Difference
from .sweep import grid, sweep, untuned

TUNED_BASELINES = ("dpp", "mmr")
PLACEBO = "placebo"
"""The key of the chosen setting's own placebo among its rivals."""


@dataclass(frozen=True)
class Rival:
    """What the chosen setting has to beat: its own placebo, or a baseline that is tuned alike."""

    settings: Settings
    lead: Difference
    """The chosen setting's difference from this one, on the goal."""
    cost: Difference
    """This one's change in NDCG from the backbone."""

    def document(self) -> dict[str, Any]:
        return {
            "settings": self.settings.document(),
            "lead": asdict(self.lead),
            "cost": asdict(self.cost),
        }


@dataclass(frozen=True)
class Tuned:
    """Every figure is for the users who took no part in the choice."""

    goal: str
    settings: Settings
    tried: int
    tuned_on: int
    reported_on: int
    assessment: Assessment
    rivals: dict[str, Rival]

    def words(self) -> str:
        goal = METRICS[self.goal].title
        if self.settings.rule == "base":
            budget = f"{100 * self.assessment.verdict.budget:g}% of NDCG"
            return f"Keep the backbone's list: no setting improved {goal} safely within {budget}."
        change = self.assessment.differences[self.goal].words()
        return f"Try {self.settings.words()}. It changes {goal} by {change} for users not tuned on."

    def placebo_words(self) -> str:
        found = self.assessment.against_placebo
        answer = {1: "beat", 0: "cannot be told from", -1: "fall short of"}[found.direction]
        return f"Its discoveries {answer} its placebo's: {found.words()}."

    def document(self) -> dict[str, Any]:
        verdict = self.assessment.verdict
        differences = self.assessment.differences
        return {
            "goal": self.goal,
            "budget": verdict.budget,
            "settings": self.settings.document(),
            "tried": self.tried,
            "users": {"tuned_on": self.tuned_on, "reported_on": self.reported_on},
            "verdict": verdict.answer,
            "users_needed": verdict.users_needed,
            "differences": {name: asdict(found) for name, found in differences.items()},
            "discoveries_against_placebo": asdict(self.assessment.against_placebo),
            "rivals": {name: rival.document() for name, rival in self.rivals.items()},
        }


def halves(users: Array, seed: int) -> list[Array]:
    shuffled = np.random.default_rng(seed).permutation(users)
    return [np.sort(half) for half in np.array_split(shuffled, 2)]


def tune(
    engine: Engine,
    settings: Settings,
    goal: str,
    budget: float = BUDGET,
    rule: str | None = None,
    seed: int = 0,
    protocol: Protocol = "full",
) -> Tuned:
    """Improve `goal` most while losing at most the share `budget` of NDCG.

    Without `rule`, every rule is tried that is no control or baseline.
    """
    plain = untuned(engine, settings)
    user_halves = halves(engine.panel.users, seed)
    _check_request(engine, plain, goal, budget, rule, protocol)
    _check_likes(engine, plain, user_halves, protocol)
    choosing, reporting = map(engine.cohort, user_halves)

    rules = [rule] if rule else [name for name, each in RULES.items() if each.kind == "rule"]
    baselines = [name for name in TUNED_BASELINES if name not in rules]
    swept = sweep(choosing, grid(engine, plain, [*rules, *baselines]), protocol, [goal])
    if np.isnan(swept.values[goal][0]):
        raise Unavailable(f"{METRICS[goal].title} cannot be measured on these lists.")

    def best(*among: str) -> Settings:
        return swept.settings[swept.best(goal, budget, swept.of(*among))]

    def report(settings: Settings, placebo: bool = False) -> JudgedLists:
        return reporting.judge(settings, protocol, placebo=placebo, decay=plain.decay)

    chosen = best(*rules)
    own = report(chosen)
    base = report(plain)

    def rival(settings: Settings, placebo: bool = False) -> Rival:
        other = report(settings, placebo)
        return Rival(settings, difference(own, other, goal), difference(other, base, "ndcg"))

    rivals = {}
    if chosen.rule != "base":
        rivals[PLACEBO] = rival(chosen, placebo=True)
    for name in baselines:
        if swept.of(name).any():
            rivals[name] = rival(best(name))
    return Tuned(
        goal=goal,
        settings=chosen,
        tried=int(swept.of(*rules).sum()),
        tuned_on=len(choosing.users),
        reported_on=len(reporting.users),
        assessment=assess(reporting, chosen, budget, protocol=protocol, decay=plain.decay),
        rivals=rivals,
    )


def _check_request(
    engine: Engine, plain: Settings, goal: str, budget: float, rule: str | None, protocol: Protocol
) -> None:
    if goal not in METRICS:
        raise WundtError(f"There is no metric called {goal!r}. Choose from: {', '.join(METRICS)}.")
    if not 0 <= budget <= 1:
        raise WundtError("The budget is the share of NDCG that may be lost, from 0% to 100%.")
    candidates = engine.panel.judged_candidates(plain, protocol)
    if rule and (refusal := RULES[rule].refusal(candidates)):
        raise Unavailable(refusal)
    if lack := METRICS[goal].lack(candidates):
        raise Unavailable(lack)


def _check_likes(
    engine: Engine, plain: Settings, user_halves: list[Array], protocol: Protocol
) -> None:
    truth = engine.panel.truth(plain, protocol)
    if not truth.known:
        why = caveat(engine, plain, plain.backbone, protocol) or "There are no held-out rows."
        raise Unavailable(f"There is nothing to tune against. {why}")
    with_likes = engine.panel.users[truth.n_liked > 0]
    if any(np.isin(with_likes, half).sum() < 2 for half in user_halves):
        raise Unavailable(
            "Too few users have a liked held-out item to tune on one half and report on the other."
        )
