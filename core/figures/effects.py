"""What a setting does for all users, in brief."""

from collections.abc import Mapping
from html import escape

import numpy as np

from ..engine import Engine
from ..evaluation.judging import JudgedLists
from ..evaluation.metrics import METRICS, Metric
from ..evidence.assessment import differences
from ..evidence.conditions import split_words
from ..evidence.goals import DEFAULT_AIM, Aim
from ..evidence.significance import Difference
from ..evidence.sweep import better_sign
from ..pipeline.stages import StageId
from ..ranking.candidates import MIN_HISTORY
from ..settings import Settings
from .evidence.marks import size
from .theme import View, count

STEERED = ("stretch_share", "unexpectedness")
"""These show that θ and α acted. They are no benefit in themselves."""
_DIRECTIONS = {1: "▲ a clear rise", -1: "▼ a clear fall", 0: "could be chance"}
_ARROWS = {1: "▲", -1: "▼", 0: ""}


def effects_view(engine: Engine, settings: Settings, aim: Aim = DEFAULT_AIM) -> View:
    """The goal's metric, accuracy and the rest of breadth, against the backbone.

    A change is called one only if it is significant.
    """
    own = engine.panel.judge(settings)
    base = engine.panel.judge(settings.but(rule="base"))
    goal = aim.goal.on(own.candidates)
    titles = {goal.metric: METRICS[goal.metric].title, "ndcg": "Accuracy (NDCG)"}
    changes = differences(own, base, [*titles, *goal.guards, *STEERED])
    measured = {name: change for name, change in changes.items() if change.users}
    tiles = "".join(
        _tile(title, METRICS[name], measured.pop(name))
        for name, title in titles.items()
        if name in measured
    )
    label = "For all users" if own.lists.lengths.all() else "For users with a list"
    html = (
        f'<p class="w-label">{label}</p>'
        f'<div class="w-effects w-on-release">{tiles}<div>{change_rows(measured)}</div></div>'
    )
    return View(html=html, note=_note(engine, settings, own))


def change_rows(changes: Mapping[str, Difference]) -> str:
    """HTML with a short line for each metric. Only a clear change has an arrow."""
    rows = []
    for name, change in changes.items():
        metric = METRICS[name]
        style = {1: "w-better", 0: "", -1: "w-worse"}[change.direction * better_sign(name)]
        rows.append(
            f'<div title="{_hover(metric, change)}"><dt>{metric.title}</dt>'
            f'<dd class="{style}">{_ARROWS[change.direction]} {size(change)}</dd></div>'
        )
    return f'<dl class="w-changes">{"".join(rows)}</dl>'


def _tile(title: str, metric: Metric, change: Difference) -> str:
    summary = f"{size(change)}, {_DIRECTIONS[change.direction]}"
    if change.low == change.high == 0:
        summary = "No change"
    return (
        f'<div title="{_hover(metric, change)}">'
        f'<p class="w-small">{title}</p>'
        f"<b>{change.value:{metric.style}}</b>"
        f'<span class="w-value">was {change.baseline:{metric.style}}</span>'
        f'<p class="w-small">{summary}</p></div>'
    )


def _hover(metric: Metric, change: Difference) -> str:
    return f"{escape(metric.summary)} Change: {change.words()}."


def _note(engine: Engine, settings: Settings, judged: JudgedLists) -> str:
    notes = [f"Over {engine.listed_words(settings)}."]
    if not engine.runs[settings.backbone].imported:
        notes += engine.training_record(StageId("backbone", settings.backbone)).notes
    if engine.panel.unseen_rows(settings.backbone) is None:
        notes.append("No accuracy: it is not known what this model was trained on.")
    elif not judged.truth.known and engine.suspect_vectors(settings):
        notes.append("No accuracy: it is not known what these vectors were trained on.")
    elif with_likes := np.count_nonzero(judged.truth.n_liked):
        notes.append(f"Accuracy is over the {with_likes:,} with a liked held-out item.")
        notes.append(split_words(engine.dataset.facts))
    else:
        notes.append("No accuracy: nobody has a liked held-out item.")
    if forecast := engine.forecast_words(settings):
        notes.append(forecast)
    if newcomers := int(judged.candidates.newcomers[judged.lists.lengths > 0].sum()):
        users = count(newcomers, "user")
        notes.append(f"{users} with under {MIN_HISTORY} items keep the backbone's list.")
    distance = judged.candidates.distance
    if distance is not None and len(distance):
        inside = (distance <= 0).mean()
        notes.append(f"{inside:.0%} of candidates are inside the {settings.closure}.")
    return " ".join(notes)
