"""What each part of a rule adds."""

from collections.abc import Mapping

from ...evaluation.metrics import METRICS
from ...evidence.credit import CREDITED, ByMetric, Credit, inputs_words
from ...ranking.forecast.inputs import INPUT_GROUPS
from ..theme import Figure, View
from .marks import Facet, intervals, listed, size


def steps_view(steps: Mapping[str, ByMetric]) -> View:
    """From the backbone, which is the line at zero, to the rule and its placebo."""
    accuracy = [(title, step["ndcg"]) for title, step in steps.items()][:-1]
    if not accuracy[0][1].users:
        return View("Nothing can be credited: there are no held-out rows to judge by.")
    changes = [f"{size(found)} ({title.lower()})" for title, found in accuracy]
    takeaway = f"Against the backbone, accuracy changes by {listed(changes)}."
    note = (
        "The line at zero is the backbone, and bars are 95% intervals. The placebo keeps the base "
        "score, and deals the same bonuses to other candidates."
    )
    return View(takeaway, _by_metric(steps), note=note)


def bonuses_view(credit: Credit) -> View:
    if not any(found["ndcg"].users for found in credit.bonuses.values()):
        return View()
    note = "Each row sets these lists against the same with that dial at 0. Tests are uncorrected."
    return View(_bonuses_words(credit), _by_metric(credit.bonuses), note=note)


def _bonuses_words(credit: Credit) -> str:
    """The dials that clearly raise some metric, and those that raise none."""
    sentences = []
    idle = []
    for dial, changes in credit.bonuses.items():
        symbol = dial.partition(" · ")[0]
        raised = [METRICS[name].phrase for name, change in changes.items() if change.direction > 0]
        if raised:
            sentences.append(f"{symbol} clearly raises {listed(raised)}.")
        else:
            idle.append(symbol)
    if idle:
        sentences.append(f"No gain can be shown for {listed(idle)}.")
    return " ".join(sentences)


def inputs_view(credit: Credit) -> View:
    if not credit.inputs:
        return View()
    largest_first = sorted(credit.inputs, key=lambda name: -credit.inputs[name].change)
    rows = {INPUT_GROUPS[name].title: credit.inputs[name] for name in largest_first}
    facet = Facet("NDCG that the forecast would lose without it", rows)
    note = (
        "The forecast is learned again without each group. Groups overlap, so one that others can "
        "stand in for gets little. A gain is clear if it survives Holm's correction."
    )
    figure = intervals([facet], dict.fromkeys(rows, ""), 70 + 26 * len(rows))
    return View(inputs_words(credit.inputs), figure, note=note)


def _by_metric(rows: Mapping[str, ByMetric]) -> Figure:
    facets = [
        Facet(METRICS[metric].title, {title: row[metric] for title, row in rows.items()})
        for metric in CREDITED
    ]
    return intervals(facets, dict.fromkeys(rows, ""), 70 + 36 * len(rows))
