"""The flags of a goal and a budget, and how a verdict is printed."""

from typing import Annotated

import typer

from ..evaluation.metrics import METRICS
from ..evidence.goals import GOALS
from ..evidence.verdict import Verdict
from .output import print_table, say

_GOAL_HELP = "; ".join(f"{name}: {goal.title.lower()}" for name, goal in GOALS.items())
GoalName = Annotated[
    str,
    typer.Option(
        "--goal", "--maximise", "--maximize", help=f"{_GOAL_HELP}; or the name of any metric."
    ),
]
Budget = Annotated[float, typer.Option(help="The percentage of NDCG that may be lost.")]


def print_verdict(verdict: Verdict) -> None:
    say(f"{verdict.headline} Goal: {verdict.goal.title}.")
    for reason in verdict.reasons:
        say(f"- {reason}")
    say(f"{verdict.basis_words}\n")
    rows = [
        {
            "measure": METRICS[name].title,
            "backbone": found.baseline,
            "these lists": found.value,
            "change": found.words(),
        }
        for name, found in verdict.differences.items()
        if found.users
    ]
    if rows:
        print_table(rows, rows[0])
