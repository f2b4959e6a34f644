"""One backbone's methods, against its own order."""

from collections.abc import Sequence

from ...evaluation.metrics import METRICS
from ...evidence.compare import Row
from ...evidence.verdict import Verdict
from ...ranking.rules import RULES
from ...settings import Settings
from ..theme import View
from .marks import Facet, intervals

NOTE = (
    "Change from the backbone's own list, with 95% intervals. "
    "Stretch share and unexpectedness show only that a dial acted."
)


def methods_view(rows: Sequence[Row], settings: Settings, verdict: Verdict, metric: str) -> View:
    """The change in accuracy, in the goal's metric and in one more metric."""
    by_title = {RULES[row.method].title: row for row in rows if row.differences}
    titles = {"ndcg": "Accuracy (NDCG)"}
    for name in (verdict.goal.metric, metric):
        titles.setdefault(name, METRICS[name].title)
    facets = [
        Facet(title, {method: row.differences[name] for method, row in by_title.items()})
        for name, title in titles.items()
    ]
    methods = {title: row.method for title, row in by_title.items()}
    figure = intervals(facets, methods, 80 + 25 * len(methods), RULES[settings.rule].title)
    note = f"{NOTE} {verdict.basis_words}"
    return View(_answer(settings, verdict), figure, note=note)


def _answer(settings: Settings, verdict: Verdict) -> str:
    rule = RULES[settings.rule]
    if rule.kind == "base":
        return "This is the backbone's own list. Choose a rule to see what it would gain and cost."
    if rule.kind == "control":
        return f"{rule.title} is a control: it shows what a change with no theory behind it does."
    deciding = next(each for each in verdict.findings if each.answer is verdict.answer)
    return f"{rule.title}, at these dials: {verdict.headline} {deciding.words}"
