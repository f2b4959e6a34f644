"""A setting's verdict, and the gains and costs behind it."""

from html import escape

import numpy as np

from ..engine import Engine
from ..evaluation.metrics import METRICS
from ..evidence.assessment import judged
from ..evidence.compare import caveat
from ..evidence.significance import Difference
from ..figures.evidence.marks import Panel, intervals
from ..figures.evidence.tables import plain_table
from ..figures.lists import colour
from ..figures.theme import LOSS, View
from ..settings import Settings
from .verdict import BLIND_SPOT, Advice

_MEANINGS = {
    "Worth an A/B test": "stretch",
    "Not worth an A/B test": "loss",
    "Inconclusive": "unexpected",
}


def verdict_view(advice: Advice) -> View:
    return View(
        html=f'<div class="w-verdict" style="{colour(_MEANINGS[advice.answer])}"><b>{escape(advice.headline)}</b>'
        f"<p>{escape(advice.reason)} A discovery is a recommended item, not among the most popular, that the user "
        f'went on to like.</p><p class="w-small">{BLIND_SPOT}</p></div>'
    )


def stakes_view(advice: Advice) -> View:
    """The three comparisons that decide the verdict."""
    assessment = advice.assessment
    rows = {
        "Discoveries against the placebo": assessment.against_placebo,
        "Discoveries against the backbone": assessment.differences["discoveries"],
        "Accuracy against the backbone": assessment.differences["ndcg"],
    }
    if all(np.isnan(found.low) for found in rows.values()):
        return View()
    figure = intervals([Panel("Change", rows)], dict.fromkeys(rows, ""), 170)
    if not any(np.isnan(found.relative_low) for found in rows.values()):
        limit = -assessment.verdict.budget
        mark = {"type": "line", "x0": limit, "x1": limit, "y0": 1.6, "y1": 2.4}
        figure["layout"]["shapes"].append(
            {**mark, "line": {"color": LOSS, "width": 2, "dash": "dot"}}
        )
    return View(
        figure=figure,
        note="Each line spans what the change could really be (95% interval). One that crosses zero could be chance. "
        "The dotted mark is the most accuracy that may be lost.",
    )


def changes_view(advice: Advice) -> View:
    found = {
        name: each
        for name, each in advice.assessment.differences.items()
        if not np.isnan(each.value)
    }
    return View(
        html=plain_table([_row(name, each) for name, each in found.items()]) if found else "",
        note="Stretch share and unexpectedness show only that a dial acted: the rule aims at them. The intervals are "
        "not corrected for looking at several measures.",
    )


def duel_view(engine: Engine, left: Settings, right: Settings) -> View:
    """One setting against another, user by user. Nothing where the two are not judged alike."""
    blind = any(caveat(engine, each, each.backbone) for each in (left, right))
    if blind or left == right or (left.k, left.protocol) != (right.k, right.protocol):
        return View()
    first, second = (judged(engine.panel, each) for each in (left, right))
    accuracy, discoveries = (second.against(first, name) for name in ("ndcg", "discoveries"))
    if np.isnan(accuracy.low):
        return View()
    return View(
        f"Right against left, for all users: accuracy {accuracy.words()}; discoveries {discoveries.words()}."
    )


def _row(name: str, found: Difference) -> dict[str, str]:
    metric = METRICS[name]
    return {
        "Measure": "Accuracy (NDCG)" if name == "ndcg" else metric.title,
        "Backbone": f"{found.baseline:{metric.style}}",
        "This setting": f"{found.value:{metric.style}}",
        "Change": found.words(),
    }
