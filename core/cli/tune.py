"""`tune`: the best setting within a budget of accuracy."""

from typing import Annotated

import typer

from ..errors import WundtError
from ..evaluation.metrics import METRICS
from ..evaluation.protocols import parse_protocol
from ..evidence import tuning
from ..evidence.assessment import BUDGET
from ..evidence.conditions import conditions
from ..ranking.dials import LIST_LENGTH
from ..ranking.rules import RULES
from ..settings import dial_keys
from .dials import Dials, Name, opened
from .evidence import ProtocolName
from .output import Json, print_json, print_table, say

Goal = Annotated[str, typer.Option("--maximise", "--maximize", help=f"Of {', '.join(METRICS)}.")]
Budget = Annotated[float, typer.Option(help="The percentage of NDCG that may be lost.")]
Seed = Annotated[int, typer.Option(min=0, help="Decides which half of the users is tuned on.")]


def tune(
    name: Name,
    dials: Dials,
    goal: Goal = "discoveries",
    budget: Budget = 100 * BUDGET,
    seed: Seed = 0,
    protocol: ProtocolName = "full",
    as_json: Json = False,
) -> None:
    """Find the setting that improves a metric most within a budget.

    Without --rule, every rule is tried.
    """
    protocol = parse_protocol(protocol)
    _refuse_swept_dials(dials)
    engine, choices = opened(name, dials)
    metric = goal.lower().replace("-", "_")
    rule = dials.get("rule")
    tuned = tuning.tune(engine, choices.settings, metric, budget / 100, rule, seed, protocol)
    measured_on = conditions(engine, choices.settings, protocol)
    if as_json:
        print_json({**tuned.document(), "protocol": protocol, "conditions": measured_on})
        return
    say(tuned.words())
    if tuned.settings.rule != "base":
        _print_details(tuned)
    say(f"{measured_on} {tuned.tried} settings were tried on {tuned.tuned_on:,} of them.")


def _refuse_swept_dials(given: Dials) -> None:
    known = dial_keys()
    swept = [known[key].symbol for key in given if key in known and known[key] != LIST_LENGTH]
    if swept:
        raise WundtError(
            f"`tune` chooses {' and '.join(swept)} itself. "
            "Use `compare` to judge a setting of your own."
        )


def _print_details(tuned: tuning.Tuned) -> None:
    say(f"{tuned.assessment.verdict.words()}\n{tuned.placebo_words()}\n")
    rows = [
        {"metric": name, "backbone": found.baseline, "chosen": found.value, "change": found.words()}
        for name, found in tuned.assessment.differences.items()
    ]
    print_table(rows, rows[0])
    for name, rival in tuned.rivals.items():
        if name != tuning.PLACEBO:
            title = RULES[name].title
            say(f"Against {title} tuned alike ({rival.settings.words()}): {rival.lead.words()}.")
