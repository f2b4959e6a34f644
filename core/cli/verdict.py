"""`verdict`: whether a setting, or the analyst's own lists, are worth an A/B test."""

from typing import Annotated

import typer

from ..evidence.challenger import challenge, refuse_idle
from ..evidence.conditions import conditions
from ..evidence.goals import BUDGET, DEFAULT_GOAL, Aim
from ..evidence.verdict import verdict as judge
from .aims import Budget, GoalName, print_verdict
from .dials import Dials, Name, opened
from .output import Json, print_json, say, watching

Challenger = Annotated[
    str | None,
    typer.Option(help="Judge these imported scores or ranks, as they are, against --backbone."),
]


def verdict(
    name: Name,
    dials: Dials,
    goal: GoalName = DEFAULT_GOAL,
    budget: Budget = 100 * BUDGET,
    challenger: Challenger = None,
    as_json: Json = False,
) -> None:
    """Say whether a setting, or finished lists of your own, are worth an A/B test."""
    aim = Aim.read(goal, budget)
    if challenger:
        refuse_idle(dials.by_hand)
    engine, choices = opened(name, dials)
    settings = choices.settings
    if challenger:
        with watching() as watch:
            engine.built_choices({"backbone": challenger}, watch)
        contest = challenge(engine, challenger, settings, aim)
        found = contest.verdict
        document = {"challenger": challenger, "backbone": settings.backbone, **contest.document()}
    else:
        found = judge(engine, settings, aim)
        document = {"settings": settings.document(), **found.document()}
        document["conditions"] = conditions(engine, settings)
    if as_json:
        print_json(document)
        return
    print_verdict(found)
    say(f"\n{document['conditions']}")
