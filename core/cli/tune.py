"""`tune`: the best setting within a budget of accuracy."""

from typing import Annotated

import typer

from ..evaluation.metrics import METRICS
from ..evaluation.protocols import parse_protocol
from ..evidence import tuning
from ..evidence.conditions import conditions
from ..evidence.goals import BUDGET, DEFAULT_GOAL, Aim
from ..ranking.dials import DECAY
from ..ranking.rules import RULES
from .aims import Budget, GoalName, print_verdict
from .dials import Dials, Name, opened
from .evidence import ProtocolName
from .output import Json, print_json, print_table, say

Seed = Annotated[int, typer.Option(min=0, help="Deals the folds. Pages and reports use 0.")]


def tune(
    name: Name,
    dials: Dials,
    goal: GoalName = DEFAULT_GOAL,
    budget: Budget = 100 * BUDGET,
    seed: Seed = 0,
    protocol: ProtocolName = "full",
    as_json: Json = False,
) -> None:
    """Find the settings that serve a goal best within a budget.

    Without --rule, every rule and baseline competes.
    """
    protocol = parse_protocol(protocol)
    aim = Aim.read(goal, budget)
    tuning.refuse_swept_dials(dials.by_hand)
    engine, choices = opened(name, dials)
    rule = dials.by_hand.get("rule")
    tuned = tuning.tune(engine, choices.settings, aim, rule=rule, protocol=protocol, seed=seed)
    measured_on = conditions(engine, choices.settings, protocol)
    if as_json:
        print_json({**tuned.document(), "protocol": protocol, "conditions": measured_on})
        return
    say(f"{tuned.words()}\n")
    if tuned.best is not tuned.backbone:
        print_verdict(tuned.best.verdict)
        say("")
    if tuned.proposals:
        rows = [_row(proposal, engine.default_decay) for proposal in tuned.proposals]
        print_table(rows, rows[0])
    say(f"\n{tuned.tried:,} settings were tried. {measured_on}")


def _row(proposal: tuning.Proposal, default_decay: float) -> dict[str, str]:
    settings = proposal.settings
    verdict = proposal.verdict
    flags = [f"--rule {settings.rule}"]
    for dial in RULES[settings.rule].dials:
        if dial != DECAY or settings.decay != default_decay:
            flags.append(f"--{dial.flag} {settings.dials[dial.name]}".removesuffix(".0"))
    side_effects = [
        f"{METRICS[name].phrase} {change.relative:+.0%}"
        for name, change in verdict.guards.items()
        if change.direction
    ]
    return {
        "setting": " ".join(flags),
        "verdict": verdict.answer.value,
        METRICS[verdict.goal.metric].phrase: verdict.gain.words(),
        "accuracy": verdict.accuracy.cost.words(),
        "clear side effects": ", ".join(side_effects) or "none",
    }
