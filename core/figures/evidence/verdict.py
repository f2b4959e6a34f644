"""A verdict, and the gains and costs behind it."""

from html import escape

import numpy as np

from ... import palette
from ...evaluation.metrics import METRICS
from ...evidence.findings import Answer
from ...evidence.significance import Difference
from ...evidence.verdict import BLIND_SPOT, Verdict
from ..theme import View
from .tables import plain_table

ANSWER_COLOURS = {
    Answer.WORTH_A_TEST: palette.STRETCH,
    Answer.TRADE_OFF: palette.UNEXPECTED,
    Answer.INCONCLUSIVE: palette.UNEXPECTED,
    Answer.NOT_WORTH_A_TEST: palette.LOSS,
}


def verdict_view(verdict: Verdict) -> View:
    """The answer, the goal that it is for, and each of its reasons."""
    metric = METRICS[verdict.goal.metric]
    summary = metric.summary[0].lower() + metric.summary[1:]
    goal = f"{verdict.goal.title}, judged by {metric.phrase}: {summary}"
    reasons = "".join(
        f'<li style="--colour:{ANSWER_COLOURS[finding.answer]}">{escape(finding.words)}</li>'
        for finding in verdict.findings
    )
    return View(
        html=f'<div class="w-verdict" style="--colour:{ANSWER_COLOURS[verdict.answer]}">'
        f"<b>{verdict.headline}</b><p>{escape(goal)}</p><ul>{reasons}</ul>"
        f'<p class="w-small">{verdict.basis_words} {BLIND_SPOT}</p></div>'
    )


def changes_view(verdict: Verdict, own: str = "This setting") -> View:
    """A table of every metric that could be measured. `own` heads the column of what is judged."""
    rows = [
        _change_row(name, difference, own)
        for name, difference in verdict.differences.items()
        if not np.isnan(difference.value)
    ]
    return View(
        html=plain_table(rows) if rows else "",
        note="The intervals are not corrected for looking at several measures.",
    )


def _change_row(name: str, difference: Difference, own: str) -> dict[str, str]:
    metric = METRICS[name]
    return {
        "Measure": "Accuracy (NDCG)" if name == "ndcg" else metric.title,
        "Backbone": f"{difference.baseline:{metric.style}}",
        own: f"{difference.value:{metric.style}}",
        "Change": difference.words(),
    }
