"""The proposal in brief: for a stakeholder, and beside its best rival."""

from collections.abc import Mapping
from html import escape

import numpy as np

from ...evaluation.judging import JudgedLists
from ...evaluation.metrics import METRICS
from ...evidence.assessment import difference
from ...evidence.findings import Answer
from ...evidence.groups import Effects
from ...evidence.significance import Difference
from ...evidence.sweep import better_sign
from ...evidence.verdict import Verdict
from ...palette import AWAY, BACKBONE, BASELINE
from ...ranking.rules import RULES
from ...settings import Settings
from ..theme import View
from .bars import Bar, bars
from .marks import signed, size
from .verdict import ANSWER_COLOURS

FINDS = {
    "breakouts": "outside their usual tastes",
    "label_breakouts": "outside their usual labels",
    "discoveries": "beyond the hits",
}
"""The metrics that count liked items, and where those items are."""
WITHOUT_LIKES = ("away_share", "labels", "novelty")
"""The first of these that can be measured stands in for a gain that cannot."""
BESIDE_THE_GOAL = ("away_share", "discoveries", "labels", "coverage", "novelty")
SUMMARY_METRICS = 4


def offer_view(settings: Settings, verdict: Verdict, accuracy: Effects) -> View:
    """What is proposed, what it gains and costs, and the verdict. `accuracy` is each user's."""
    rule = RULES[settings.rule]
    if rule.kind == "base":
        return View("Nothing is proposed: the lists are today's. Tune looks for a setting.")
    rows = [_gain(verdict), _accuracy(verdict.accuracy.cost), _who_pays(accuracy)]
    deciding = next(each for each in verdict.findings if each.answer is verdict.answer)
    because = deciding.words
    if verdict.answer is Answer.WORTH_A_TEST:
        because = "Only a live test can show whether people come back for more."
    answer = (
        f'<div class="w-verdict" style="--colour:{ANSWER_COLOURS[verdict.answer]}">'
        f"<b>{verdict.headline}</b><p>{escape(because)}</p></div>"
    )
    html = f'<div class="w-offer">{"".join(rows)}{answer}</div>'
    return View(f"{rule.title}. {rule.summary}", html=html, note=verdict.basis_words)


def _row(kind: str, figure: str, words: str) -> str:
    return f'<p class="w-label">{kind}</p><b>{figure}</b><p>{escape(words)}</p>'


def _gain(verdict: Verdict) -> str:
    measured = verdict.differences
    names = (verdict.goal.metric, *WITHOUT_LIKES)
    name = next((name for name in names if measured[name].users), None)
    if name is None:
        return ""
    change = measured[name]
    metric = METRICS[name]
    figure = f"{change.baseline:{metric.style}} → {change.value:{metric.style}}"
    words = metric.summary
    if name in FINDS:
        style = ".0f" if min(change.baseline, change.value) >= 0.02 else ".1f"
        figure = f"{100 * change.baseline:{style}} → {100 * change.value:{style}}"
        words = f"items {FINDS[name]} that people went on to like, in every 100 lists."
    if not change.direction:
        words += " That could be chance."
    is_gain = name == verdict.goal.metric and change.direction == better_sign(name)
    return _row("Gain" if is_gain else "Change", figure, words)


def _accuracy(cost: Difference) -> str:
    if np.isnan(cost.low):
        return _row("Accuracy", "Unknown", "It takes held-out likes to measure this.")
    words = {
        1: "Overall, the lists find more of what people liked.",
        0: "Overall, no clear change in how well the lists find what people liked.",
        -1: "Overall, the lists find less of what people liked.",
    }[cost.direction]
    if not np.isnan(cost.relative_low):
        words += f" Likely range: {signed(cost.relative_low)} to {signed(cost.relative_high)}."
    return _row("Accuracy", size(cost), words)


def _who_pays(accuracy: Effects) -> str:
    up, same, down = accuracy.counts()
    users = up + same + down
    if not users:
        return ""
    words = f"of users get a less accurate list, while {up / users:.0%} get a more accurate one."
    return _row("Cost", f"{down / users:.0%}", words)


def rivals_view(lists: Mapping[str, JudgedLists], goal_metric: str) -> View:
    """Four metrics for today's lists, the proposal's and any rival's, by name in that order."""
    today = next(iter(lists.values()))
    wanted = dict.fromkeys([goal_metric, "ndcg", *BESIDE_THE_GOAL])
    measurable = [name for name in wanted if not np.isnan(METRICS[name].value(today))]
    tiles = "".join(_metric_tile(name, lists, today) for name in measurable[:SUMMARY_METRICS])
    note = "Changes are from today. * marks one that is unlikely to be chance (p < 0.05)."
    return View(html=f'<div class="w-tiles w-wide">{tiles}</div>', note=note)


def _metric_tile(name: str, lists: Mapping[str, JudgedLists], today: JudgedLists) -> str:
    metric = METRICS[name]
    rows = []
    for (label, own), colour in zip(lists.items(), (BACKBONE, AWAY, BASELINE), strict=False):
        value = metric.value(own)
        text = format(value, metric.style)
        if own is not today:
            change = difference(own, today, name)
            star = "*" if change.direction else ""
            text += f" ({size(change)}{star})"
        if not np.isnan(value):
            rows.append(Bar(label, colour, value, text))
    drawn = bars(rows, max(bar.value for bar in rows))
    return f'<div><p><b>{metric.title}</b></p><p class="w-small">{metric.summary}</p>{drawn}</div>'
