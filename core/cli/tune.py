"""`tune`: the best setting within a budget of accuracy."""

from typing import Annotated

import typer

from ..errors import WundtError
from ..evaluation.metrics import METRICS
from ..evidence import tuning
from ..evidence.assessment import BUDGET
from ..evidence.compare import conditions
from ..evidence.sweep import SYMBOLS, dial_words
from .dials import Dials, Name, opened
from .output import Json, print_json, print_table, say


def tune(
    name: Name,
    dials: Dials,
    goal: Annotated[
        str, typer.Option("--maximise", "--maximize", help=f"Of {', '.join(METRICS)}.")
    ] = "discoveries",
    budget: Annotated[float, typer.Option(help="The percentage of NDCG that may be lost.")] = 100
    * BUDGET,
    seed: Annotated[
        int, typer.Option(min=0, help="Decides which half of the users is tuned on.")
    ] = 0,
    as_json: Json = False,
) -> None:
    """Find the setting that improves a metric most within a budget. Without --rule, every rule is tried."""
    if fixed := [SYMBOLS[dial] for dial in dials if dial in SYMBOLS]:
        raise WundtError(
            f"`tune` chooses {' and '.join(fixed)} itself. Use `compare` to judge a setting of your own."
        )
    engine, settings = opened(name, dials)
    tuned = tuning.tune(
        engine, settings, goal.lower().replace("-", "_"), budget / 100, dials.get("rule"), seed
    )
    if as_json:
        print_json({**tuned.document(), "conditions": conditions(engine, settings)})
        return
    say(tuned.words())
    if tuned.settings.rule != "base":
        say(f"{tuned.assessment.verdict.words()}\n{tuned.placebo_words()}\n")
        rows = [
            {
                "metric": metric,
                "backbone": found.baseline,
                "chosen": found.value,
                "change": found.words(),
            }
            for metric, found in tuned.assessment.differences.items()
        ]
        print_table(rows, rows[0])
        for rival in tuning.RIVALS:
            if other := tuned.rivals.get(rival):
                say(
                    f"Against {rival.upper()} tuned alike ({dial_words(other.settings)}): {other.lead.words()}."
                )
    say(
        f"{conditions(engine, settings)} {tuned.tried} settings were tried on {tuned.halves[0]:,} of them."
    )
