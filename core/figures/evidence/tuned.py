"""A tuned setting beside its rivals."""

from ...evaluation.metrics import METRICS
from ...evidence.sweep import better_sign
from ...evidence.tuning import PLACEBO, Tuned
from ...ranking.rules import RULES
from ..theme import View
from .marks import Facet, intervals, listed

HEIGHT = 260
CHOSEN = "This setting"
_COSTS = {
    "within budget": "The loss of accuracy is clearly within the budget.",
    "over budget": "The loss of accuracy is clearly over the budget.",
    "cannot tell": "Too few users to tell whether the budget holds.",
}


def gains_view(tuned: Tuned) -> View:
    """What the chosen setting gains over the backbone and over each rival."""
    leads = {"the backbone": tuned.assessment.differences[tuned.goal]}
    leads |= {_phrase(name): rival.lead for name, rival in tuned.rivals.items()}
    behind = [name for name, lead in leads.items() if lead.direction == better_sign(tuned.goal)]
    takeaway = f"Clearly ahead of {listed(behind)}." if behind else "Its lead could be chance."
    rows = {f"Against {name}": lead for name, lead in leads.items()}
    facet = Facet(f"Change in {METRICS[tuned.goal].title}", rows)
    figure = intervals([facet], dict.fromkeys(rows, ""), HEIGHT)
    return View(takeaway, figure, note=tuned.placebo_words())


def costs_view(tuned: Tuned) -> View:
    """What the chosen setting and each rival cost in accuracy."""
    verdict = tuned.assessment.verdict
    costs = {CHOSEN: verdict.cost}
    methods = {CHOSEN: tuned.settings.rule}
    for name, rival in tuned.rivals.items():
        phrase = _phrase(name)
        title = phrase[0].upper() + phrase[1:]  # `capitalize` would write "dpp".
        costs[title] = rival.cost
        methods[title] = name
    facet = Facet("Change in NDCG; the dashed line is the budget", costs, -verdict.budget)
    figure = intervals([facet], methods, HEIGHT, CHOSEN)
    return View(_COSTS[verdict.answer], figure, note=verdict.words())


def _phrase(rival: str) -> str:
    return "its placebo" if rival == PLACEBO else f"tuned {RULES[rival].title}"
