"""What a setting does for all users, in brief."""

from html import escape

import numpy as np

from ..engine import Engine
from ..evaluation.metrics import METRICS
from ..evidence.significance import Difference, paired
from ..ranking.scene import MIN_HISTORY
from ..settings import Settings
from .theme import View, count

SHOWN = {
    "ndcg": "Accuracy (NDCG)",
    "discoveries": "Discoveries",
    "stretch_share": "In the stretch band",
    "unexpectedness": "Unexpectedness",
}


def effects_view(engine: Engine, settings: Settings) -> View:
    """Four metrics against the backbone. A change is called one only if its 95% interval excludes zero."""
    lists, base = (engine.panel.lists(settings.but(rule=rule)) for rule in (settings.rule, "base"))
    pools, rows = lists.scene.pools, []
    for name, title in SHOWN.items():
        metric = METRICS[name]
        change = paired(metric.values(lists), metric.values(base))
        if change.users:
            rows.append(
                f'<div title="{escape(metric.summary)} Change: {change.words()}."><p class="w-small">{title}</p>'
                f'<b>{change.value:{metric.style}}</b><span class="w-value">was {change.baseline:{metric.style}}</span>'
                f'<p class="w-small">{_verdict(change)}</p></div>'
            )
    notes = [f"Over {engine.panel_words}."]
    if settings.backbone not in engine.built.manifest.scores:
        notes += engine.built.meta(f"backbone:{settings.backbone}").get("notes", [])
    if not pools.judged:
        notes.append("No accuracy: it is not known what this model was trained on.")
    elif judged := np.count_nonzero(pools.relevant):
        notes.append(f"Accuracy is over the {judged:,} with a liked held-out item.")
    else:
        notes.append("No accuracy: nobody has a liked held-out item.")
    if newcomers := int(pools.newcomers.sum()):
        notes.append(
            f"{count(newcomers, 'user')} with under {MIN_HISTORY} items keep the backbone's list."
        )
    if pools.distance is not None and len(pools.distance):
        notes.append(
            f"{(pools.distance <= 0).mean():.0%} of candidates are inside the {settings.closure}."
        )
    html = f'<p class="w-label">For all users</p><div class="w-effects w-on-release">{"".join(rows)}</div>'
    return View(html=html, note=" ".join(notes))


def _verdict(change: Difference) -> str:
    if change.low == change.high == 0:
        return "No change"
    size = f"{change.change:+.3f}" if np.isnan(change.relative) else f"{change.relative:+.1%}"
    words = {1: "▲ a clear rise", -1: "▼ a clear fall", 0: "could be chance"}[change.direction]
    return f"{size.replace('-', '−')}, {words}"
