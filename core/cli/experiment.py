"""`plan-test` and `read-test`: a live A/B test."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..data.reading import Sources, read, read_arms
from ..errors import WundtError, validated
from ..evidence.experiment import outcome, plan
from ..evidence.goals import BUDGET, DEFAULT_GOAL, Aim
from ..figures.evidence.experiment import OFFLINE_NOTE, arms_words, plan_rows
from .aims import Budget, GoalName
from .dials import Dials, Name, opened
from .inputs import Inputs, with_inputs
from .output import Json, note, print_json, print_table, say


def plan_test(
    base_rate: Annotated[float, typer.Option(help="The percent of users who reach the goal now.")],
    change: Annotated[float, typer.Option(help="The least gain that matters, in percent of that.")],
    daily_users: Annotated[int, typer.Option(help="Users who newly enter the test each day.")],
    guard_rate: Annotated[
        float | None, typer.Option(help="The base rate of the metric that must not fall.")
    ] = None,
    budget: Budget = 100 * BUDGET,
    as_json: Json = False,
) -> None:
    """Say how many users and days a live test takes, for its goal and for its guard."""
    given = {"base_rate": base_rate, "change": change, "daily_users": daily_users}
    assumed = validated(plan.Assumptions, {**given, "guard_rate": guard_rate})
    allowed_loss = Aim.read(budget=budget).budget
    planned = plan.plan_test(assumed, allowed_loss)
    if as_json:
        print_json({**asdict(planned), "days": planned.days})
        return
    say(planned.words())
    rows = plan_rows(planned, assumed, allowed_loss)
    print_table(rows, rows[0])


@with_inputs()
def read_test(
    inputs: Inputs,
    name: Name,
    log: Annotated[Path, typer.Argument(help="The interactions during the test.")],
    arms: Annotated[Path, typer.Argument(help="Every assigned user, and their arm.")],
    dials: Dials,
    control: Annotated[str | None, typer.Option(help="The control arm's name.")] = None,
    treatment: Annotated[str | None, typer.Option(help="The treated arm's name.")] = None,
    treated: Annotated[float, typer.Option(help="The percent of users planned for it.")] = 50,
    goal: GoalName = DEFAULT_GOAL,
    budget: Budget = 100 * BUDGET,
    as_json: Json = False,
) -> None:
    """Say whether people's own choices broadened in a live test, and whether they stayed active.

    The reading flags apply to LOG, and those that begin with --users- to ARMS.
    """
    if inputs.paths:
        raise WundtError("read-test takes only LOG and ARMS. Items come from the dataset.")
    aim = Aim.read(goal, budget)
    assigned = read_arms(arms, inputs.options.users)
    logged = read(Sources(interactions=log), inputs.options)
    for text in (*logged.usage, *logged.notes):
        note(text)
    engine, choices = opened(name, dials)
    design = outcome.Design(control, treatment, treated / 100)
    found = outcome.read_test(engine, choices.settings, logged.interactions, assigned, design, aim)
    if as_json:
        print_json({"settings": choices.settings.document(), **found.document()})
        return
    say(f"{found.words()}\n")
    rows = found.rows()
    print_table(rows, rows[0])
    for text in ("", arms_words(found), OFFLINE_NOTE, *found.notes):
        say(text)
