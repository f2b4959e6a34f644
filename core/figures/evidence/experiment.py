"""A live test: its plan, and its outcome."""

from ...evidence.experiment.choices import MEASURES
from ...evidence.experiment.outcome import Outcome
from ...evidence.experiment.plan import Assumptions, Plan
from ..theme import View, count
from .marks import Facet, intervals
from .tables import plain_table

OFFLINE_NOTE = (
    "The offline figures are for the lists alone. People choose far more than is listed, "
    "so expect smaller changes here."
)


def plan_rows(plan: Plan, assumed: Assumptions, budget: float) -> list[dict[str, str]]:
    sizes = {
        f"The goal: see a gain of {assumed.change:g}%": plan.goal,
        f"The guard: rule out a loss of {100 * budget:g}%": plan.guard,
    }
    return [
        {"To": aim, "Users in each arm": f"{size.users_per_arm:,}", "Days": f"{size.days:,}"}
        for aim, size in sizes.items()
        if size
    ]


def plan_view(plan: Plan, assumed: Assumptions, budget: float) -> View:
    note = (
        "Two equal arms, 95% intervals, and four chances in five of a clear answer. The test runs "
        "for whole weeks. Returning users count once, so give the daily number of new ones."
    )
    return View(plan.words(), html=plain_table(plan_rows(plan, assumed, budget)), note=note)


def changes_view(outcome: Outcome) -> View:
    changes = {MEASURES[name].title: found.difference for name, found in outcome.results.items()}
    facet = Facet("Treatment against control", changes)
    main = MEASURES[outcome.main].title
    figure = intervals([facet], dict.fromkeys(changes, ""), 70 + 34 * len(changes), main)
    return View(outcome.words(), figure, note=arms_words(outcome))


def results_view(outcome: Outcome) -> View:
    note = " ".join(["In brackets: 95% intervals.", OFFLINE_NOTE, *outcome.notes])
    return View(html=plain_table(outcome.rows()), note=note)


def arms_words(outcome: Outcome) -> str:
    sentences = [
        f"{role} “{arm.name}”: {count(arm.users, 'user')}, of whom {arm.idle_users:,} did nothing."
        for role, arm in (("Control", outcome.control), ("Treatment", outcome.treatment))
    ]
    fit = "fit" if outcome.arms_match else "do not fit"
    sentences.append(f"Their sizes {fit} the planned share (p = {outcome.sizes_p:.2g}).")
    return " ".join(sentences)
