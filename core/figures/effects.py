"""What a setting does for all users, in brief."""

from html import escape

import numpy as np

from ..engine import Engine
from ..evaluation.judging import JudgedLists
from ..evaluation.metrics import METRICS, Metric
from ..evidence.assessment import differences
from ..evidence.significance import Difference
from ..pipeline.stages import StageId
from ..ranking.candidates import MIN_HISTORY
from ..settings import Settings
from .evidence.marks import size
from .theme import View, count

SHOWN = {
    "ndcg": "Accuracy (NDCG)",
    "discoveries": "Discoveries",
    "stretch_share": "In the stretch band",
    "unexpectedness": "Unexpectedness",
}
_DIRECTIONS = {1: "▲ a clear rise", -1: "▼ a clear fall", 0: "could be chance"}


def effects_view(engine: Engine, settings: Settings) -> View:
    """Four metrics against the backbone. A change is called one only if it is significant."""
    own = engine.panel.judge(settings)
    base = engine.panel.judge(settings.but(rule="base"))
    tiles = "".join(
        _tile(SHOWN[name], METRICS[name], change)
        for name, change in differences(own, base, SHOWN).items()
        if change.users
    )
    html = f'<p class="w-label">For all users</p><div class="w-effects w-on-release">{tiles}</div>'
    return View(html=html, note=_note(engine, settings, own))


def _tile(title: str, metric: Metric, change: Difference) -> str:
    verdict = f"{size(change)}, {_DIRECTIONS[change.direction]}"
    if change.low == change.high == 0:
        verdict = "No change"
    return (
        f'<div title="{escape(metric.summary)} Change: {change.words()}.">'
        f'<p class="w-small">{title}</p>'
        f"<b>{change.value:{metric.style}}</b>"
        f'<span class="w-value">was {change.baseline:{metric.style}}</span>'
        f'<p class="w-small">{verdict}</p></div>'
    )


def _note(engine: Engine, settings: Settings, judged: JudgedLists) -> str:
    notes = [f"Over {engine.panel_words}."]
    if not engine.runs[settings.backbone].imported:
        notes += engine.training_record(StageId("backbone", settings.backbone)).notes
    if engine.panel.unseen_rows(settings.backbone) is None:
        notes.append("No accuracy: it is not known what this model was trained on.")
    elif with_likes := np.count_nonzero(judged.truth.n_liked):
        notes.append(f"Accuracy is over the {with_likes:,} with a liked held-out item.")
    else:
        notes.append("No accuracy: nobody has a liked held-out item.")
    if newcomers := int(judged.candidates.newcomers.sum()):
        users = count(newcomers, "user")
        notes.append(f"{users} with under {MIN_HISTORY} items keep the backbone's list.")
    distance = judged.candidates.distance
    if distance is not None and len(distance):
        inside = (distance <= 0).mean()
        notes.append(f"{inside:.0%} of candidates are inside the {settings.closure}.")
    return " ".join(notes)
