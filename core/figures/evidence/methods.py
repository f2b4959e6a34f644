"""One backbone's methods, against its own order."""

from collections.abc import Sequence

import numpy as np

from ...evaluation.metrics import METRICS
from ...evidence.assessment import Assessment
from ...evidence.compare import Row
from ...ranking.rules import RULES
from ...settings import Settings
from ..theme import View
from .marks import Facet, intervals, size

NOTE = (
    "Change from the backbone's own list, with 95% intervals. "
    "Stretch share and unexpectedness show only that a dial acted. "
    "The benefit is discoveries (liked, less popular items) beyond a placebo's."
)


def methods_view(
    rows: Sequence[Row], settings: Settings, assessment: Assessment, metric: str
) -> View:
    """The change in accuracy, in discoveries and in one more metric."""
    by_title = {RULES[row.method].title: row for row in rows if row.differences}
    titles = {"ndcg": "Accuracy (NDCG)", "discoveries": METRICS["discoveries"].title}
    titles.setdefault(metric, METRICS[metric].title)
    facets = [
        Facet(title, {method: row.differences[name] for method, row in by_title.items()})
        for name, title in titles.items()
    ]
    methods = {title: row.method for title, row in by_title.items()}
    figure = intervals(facets, methods, 80 + 25 * len(methods), RULES[settings.rule].title)
    return View(_answer(settings, assessment), figure, note=NOTE)


def _answer(settings: Settings, assessment: Assessment) -> str:
    rule = RULES[settings.rule]
    cost = assessment.verdict.cost
    if rule.kind == "base":
        return "This is the backbone's own list. Choose a rule to see what it would gain and cost."
    if np.isnan(cost.low):
        return (
            f"There is no telling whether {rule.title} is better: "
            "too little here can be used to measure accuracy."
        )
    certainty = {1: "a clear rise", 0: "could be chance", -1: "a clear fall"}[cost.direction]
    accuracy = f"changes accuracy by {size(cost)} ({certainty})"
    if cost.low == cost.high == 0:
        accuracy = "leaves accuracy as it is"
    if rule.kind == "control":
        return f"{rule.title} is a control: it {accuracy} with no theory behind it."
    lead = assessment.against_placebo
    benefit = {
        1: f"finds more discoveries than a placebo ({size(lead)})",
        0: "shows no more discoveries than a placebo",
        -1: f"finds fewer discoveries than a placebo ({size(lead)})",
    }[lead.direction]
    return f"At these dials, {rule.title} {benefit}, and {accuracy}."
