"""Tune for me: choose a setting on one half of the users, and report on the other half."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..cohort import Cohort
from ..engine import Engine
from ..errors import Unavailable, WundtError
from ..evaluation.metrics import METRICS
from ..ranking import RULES
from ..settings import Settings
from .assessment import BUDGET, Assessment, assess, judged, placebo
from .compare import caveat
from .significance import Difference
from .sweep import dial_words, grid, reference_decay, sweep

RIVALS = ("dpp", "mmr")


@dataclass(frozen=True)
class Rival:
    """`lead` is the chosen setting's difference from this one on the goal; `cost` is this one's NDCG change."""

    settings: Settings
    lead: Difference
    cost: Difference


@dataclass(frozen=True)
class Tuned:
    """Every figure is for the half that took no part in the choice. `rivals` hold the placebo, and tuned baselines."""

    goal: str
    settings: Settings
    tried: int
    halves: tuple[int, int]
    assessment: Assessment
    rivals: dict[str, Rival]

    def words(self) -> str:
        goal, verdict = METRICS[self.goal].title, self.assessment.verdict
        if self.settings.rule == "base":
            return f"Keep the backbone's list: no setting improved {goal} safely within {100 * verdict.budget:g}% of NDCG."
        change = self.assessment.differences[self.goal].words()
        return f"Try {dial_words(self.settings)}. It changes {goal} by {change} for users not tuned on."

    def placebo_words(self) -> str:
        found = self.assessment.against_placebo
        answer = {1: "beat", 0: "cannot be told from", -1: "fall short of"}[found.direction]
        return f"Its discoveries {answer} its placebo's: {found.words()}."

    def document(self) -> dict[str, Any]:
        verdict = self.assessment.verdict
        return {
            "goal": self.goal,
            "budget": verdict.budget,
            "settings": self.settings.model_dump(),
            "tried": self.tried,
            "users": dict(zip(("tuned_on", "reported_on"), self.halves, strict=True)),
            "verdict": verdict.answer,
            "users_needed": verdict.users_needed,
            "differences": {
                name: asdict(found) for name, found in self.assessment.differences.items()
            },
            "discoveries_against_placebo": asdict(self.assessment.against_placebo),
            "rivals": {
                name: {
                    "settings": rival.settings.model_dump(),
                    "lead": asdict(rival.lead),
                    "cost": asdict(rival.cost),
                }
                for name, rival in self.rivals.items()
            },
        }


def halves(users: Array, seed: int) -> list[Array]:
    return [
        np.sort(half) for half in np.array_split(np.random.default_rng(seed).permutation(users), 2)
    ]


def tune(
    engine: Engine,
    settings: Settings,
    goal: str,
    budget: float = BUDGET,
    rule: str | None = None,
    seed: int = 0,
) -> Tuned:
    """Improve `goal` most while losing at most the share `budget` of NDCG, under `rule` or else any of Wundt's."""
    if goal not in METRICS:
        raise WundtError(f"There is no metric called {goal!r}. Choose from: {', '.join(METRICS)}.")
    if not 0 <= budget <= 1:
        raise WundtError("The budget is the share of NDCG that may be lost, from 0% to 100%.")
    pools, reference = engine.panel.pools(settings), reference_decay(engine)
    if not pools.judged:
        raise Unavailable(
            f"There is nothing to tune against. {caveat(engine, settings, settings.backbone)}"
        )
    parts = halves(engine.built.panel, seed)
    if min(np.isin(pools.users[pools.relevant > 0], half).sum() for half in parts) < 2:
        raise Unavailable(
            "Too few users have a liked held-out item to tune on one half and report on the other."
        )
    if rule and (refusal := RULES[rule].refusal(engine.panel.scene(settings))):
        raise Unavailable(refusal)
    choosing, reporting = (Cohort(engine.built, half) for half in parts)
    rules = [rule] if rule else [name for name, each in RULES.items() if each.kind == "rule"]
    rivals = [name for name in RIVALS if name not in rules]
    swept = sweep(choosing, grid(engine, settings, [*rules, *rivals]), reference, [goal])
    if np.isnan(swept.values[goal][0]):
        lack = (
            "It needs item embeddings."
            if pools.vectors is None
            else "It needs lists of two items or more."
        )
        if goal in ("stretch_share", "dcc"):
            engine.curiosity.require()
        raise Unavailable(f"{METRICS[goal].title} cannot be measured here. {lack}")

    chosen = swept.settings[swept.best(goal, budget, swept.of(*rules))]
    own, base = (judged(reporting, each, reference) for each in (chosen, swept.settings[0]))
    others = (
        {"placebo": (chosen, placebo(reporting, chosen, reference))}
        if chosen.rule != "base"
        else {}
    )
    for name in (name for name in rivals if swept.of(name).any()):
        best = swept.settings[swept.best(goal, budget, swept.of(name))]
        others[name] = best, judged(reporting, best, reference)
    return Tuned(
        goal,
        chosen,
        int(swept.of(*rules).sum()),
        (len(choosing.users), len(reporting.users)),
        assess(reporting, chosen, budget, reference),
        {
            name: Rival(at, own.against(other, goal), other.against(base, "ndcg"))
            for name, (at, other) in others.items()
        },
    )
