"""One of the tuner's proposals as a card: its gain, its cost and its side effects."""

from dataclasses import replace
from html import escape

import numpy as np

from ...evaluation.metrics import METRICS
from ...evidence.significance import Difference
from ...evidence.tuning import Proposal
from ...ranking.business import BusinessRules
from ...ranking.rules import RULES
from ..effects import change_rows
from ..theme import View
from .marks import signed, size
from .verdict import ANSWER_COLOURS


def proposal_view(proposal: Proposal) -> View:
    verdict = proposal.verdict
    rule = RULES[proposal.settings.rule]
    # Business rules are the same on every card.
    tuned = replace(proposal.settings, business=BusinessRules())
    dials = tuned.words().removeprefix(rule.title).removeprefix(", ")
    badge = (
        f'<span class="w-badge" style="--colour:{ANSWER_COLOURS[verdict.answer]}" '
        f'title="{escape(" ".join(verdict.reasons))}">{verdict.answer.value}</span>'
    )
    figures = {METRICS[verdict.goal.metric].title: verdict.gain, "Accuracy": verdict.accuracy.cost}
    cells = [_cell(title, size(change), _span(change)) for title, change in figures.items()]
    body = f'{badge}<div class="w-figures">{"".join(cells)}</div>{change_rows(verdict.guards)}'
    return _card(rule.title, dials or "It has no dials.", body, rule.summary)


def backbone_view(proposal: Proposal) -> View:
    """What stays if nothing is changed."""
    verdict = proposal.verdict
    metric = METRICS[verdict.goal.metric]
    cells = [
        _cell(metric.title, f"{verdict.gain.baseline:{metric.style}}", "as today"),
        _cell("Accuracy", f"{verdict.accuracy.cost.baseline:.3f}", "as today"),
    ]
    rows = "".join(
        f"<div><dt>{METRICS[name].title}</dt><dd>{change.baseline:{METRICS[name].style}}</dd></div>"
        for name, change in verdict.guards.items()
    )
    body = (
        '<span class="w-badge" style="--colour:var(--w-backbone)">No gain, and no cost</span>'
        f'<div class="w-figures">{"".join(cells)}</div><dl class="w-changes">{rows}</dl>'
    )
    return _card("Keep the backbone", "Its own order", body, RULES["base"].summary)


def _card(title: str, subtitle: str, body: str, hover: str) -> View:
    return View(
        html=f'<div class="w-proposal"><b title="{escape(hover)}">{escape(title)}</b>'
        f'<p class="w-small">{escape(subtitle)}</p>{body}</div>'
    )


def _cell(title: str, figure: str, below: str) -> str:
    return f'<div><p class="w-small">{title}</p><b>{figure}</b><p class="w-small">{below}</p></div>'


def _span(change: Difference) -> str:
    """The 95% interval, where it can be given in percent."""
    if np.isnan(change.relative_low):
        return f"from {change.baseline:.3f} to {change.value:.3f}"
    style = ".1%" if abs(change.relative_high) < 1 else ".0%"
    return f"{signed(change.relative_low, style)} to {signed(change.relative_high, style)}"
