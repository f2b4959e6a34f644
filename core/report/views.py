"""A setting, its verdict, and the gains and costs behind that."""

from dataclasses import dataclass
from html import escape

import numpy as np

from .. import palette
from ..closures import CLOSURES
from ..engine import Engine
from ..evaluation.metrics import METRICS
from ..evidence.assessment import differences
from ..evidence.conditions import caveat
from ..evidence.significance import Difference
from ..figures.evidence.marks import Facet, intervals
from ..figures.evidence.tables import plain_table
from ..figures.theme import View
from ..ranking.dials import LIST_LENGTH
from ..ranking.rules import RULES
from ..settings import SELECTORS, Settings
from .verdict import BLIND_SPOT, Advice, Answer

ANSWER_COLOURS = {
    Answer.WORTH_A_TEST: palette.STRETCH,
    Answer.NOT_WORTH_A_TEST: palette.LOSS,
    Answer.INCONCLUSIVE: palette.UNEXPECTED,
}


@dataclass(frozen=True)
class Fact:
    """One part of a setting, in words."""

    title: str
    short_title: str
    value: str


def setting_facts(engine: Engine, settings: Settings) -> list[Fact]:
    """All that decides the lists: the selectors, the rule's dials and K."""
    rule = RULES[settings.rule]
    facts = [
        _selected("backbone", engine.runs[settings.backbone].title),
        _selected("rule", rule.title),
    ]
    for dial in (*rule.dials, LIST_LENGTH):
        style = "g" if dial.whole else ".3g"
        facts.append(Fact(dial.title, dial.symbol, f"{settings.dials[dial.name]:{style}}"))
    if settings.embedder:
        facts.append(_selected("embedder", engine.embedders[settings.embedder].title))
        facts.append(_selected("closure", CLOSURES[settings.closure].title))
    facts.append(_selected("familiarity", settings.familiarity.capitalize()))
    return facts


def _selected(selector: str, value: str) -> Fact:
    title = SELECTORS[selector].title
    return Fact(title, title, value)


def verdict_view(advice: Advice) -> View:
    return View(
        html=f'<div class="w-verdict" style="--colour:{ANSWER_COLOURS[advice.answer]}">'
        f"<b>{escape(advice.headline)}</b>"
        f"<p>{escape(advice.reason)} A discovery is a recommended item, "
        "not among the most popular, that the user went on to like.</p>"
        f'<p class="w-small">{BLIND_SPOT}</p></div>'
    )


def stakes_view(advice: Advice) -> View:
    """The three comparisons that decide the verdict."""
    assessment = advice.assessment
    rows = {
        "Discoveries against the placebo": assessment.against_placebo,
        "Discoveries against the backbone": assessment.differences["discoveries"],
        "Accuracy against the backbone": assessment.differences["ndcg"],
    }
    if all(np.isnan(difference.low) for difference in rows.values()):
        return View()
    figure = intervals([Facet("Change", rows)], dict.fromkeys(rows, ""), 170)
    # The budget is a share, so it has a place only on an axis in percent.
    if not any(np.isnan(difference.relative_low) for difference in rows.values()):
        accuracy_row = len(rows) - 1
        budget_mark = {
            "type": "line",
            "x0": -assessment.verdict.budget,
            "x1": -assessment.verdict.budget,
            "y0": accuracy_row - 0.4,
            "y1": accuracy_row + 0.4,
            "line": {"color": palette.LOSS, "width": 2, "dash": "dot"},
        }
        figure["layout"]["shapes"].append(budget_mark)
    return View(
        figure=figure,
        note="Each line spans what the change could really be (95% interval). "
        "One that crosses zero could be chance. "
        "The dotted mark is the most accuracy that may be lost.",
    )


def changes_view(advice: Advice) -> View:
    """A table of every metric that could be measured."""
    rows = [
        _change_row(name, difference)
        for name, difference in advice.assessment.differences.items()
        if not np.isnan(difference.value)
    ]
    return View(
        html=plain_table(rows) if rows else "",
        note="Stretch share and unexpectedness show only that a dial acted: the rule aims at them. "
        "The intervals are not corrected for looking at several measures.",
    )


def _change_row(name: str, difference: Difference) -> dict[str, str]:
    metric = METRICS[name]
    return {
        "Measure": "Accuracy (NDCG)" if name == "ndcg" else metric.title,
        "Backbone": f"{difference.baseline:{metric.style}}",
        "This setting": f"{difference.value:{metric.style}}",
        "Change": difference.words(),
    }


def duel_view(engine: Engine, left: Settings, right: Settings) -> View:
    """One setting against another, user by user. Nothing where the two are not judged alike."""
    if left == right or left.k != right.k:
        return View()
    if caveat(engine, left, left.backbone) or caveat(engine, right, right.backbone):
        return View()
    panel = engine.panel
    changes = differences(panel.judge(right), panel.judge(left), ["ndcg", "discoveries"])
    if np.isnan(changes["ndcg"].low):
        return View()
    return View(
        "Right against left, for all users: "
        f"accuracy {changes['ndcg'].words()}; discoveries {changes['discoveries'].words()}."
    )
