"""Backbones × methods × metrics."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..engine import Engine
from ..errors import Unavailable
from ..evaluation.metrics import measure
from ..evaluation.protocols import CANDIDATES
from ..ranking import RULES, rank, under
from ..ranking.lists import Lists
from ..settings import Settings


def compare(engine: Engine, settings: Settings, backbones: Iterable[str] | None = None) -> list[dict[str, Any]]:
    """One row per backbone and applicable method."""
    rows = []
    for backbone in backbones or engine.backbones():
        errors = engine.panel.rating_errors(backbone)
        for method, lists in _methods(engine, engine.so_far(settings.but(backbone=backbone))):
            judged = int(np.count_nonzero(lists.scene.pools.relevant))
            rows.append({"backbone": backbone, "method": method, **measure(lists), **errors, "judged_users": judged})
    return rows


def conditions(engine: Engine, settings: Settings) -> str:
    """The split, candidates, threshold and users behind a table."""
    dataset, held_out = engine.dataset, engine.panel.held_out
    judged = len(np.unique(held_out.owners[dataset.liked(held_out)]))
    liked = (
        "any held-out item" if dataset.liked_from is None else f"a held-out item rated {dataset.liked_from:g} or more"
    )
    candidates = CANDIDATES[settings.protocol].format(pool=engine.built.manifest.plan.pool)
    return (
        f"Split: {dataset.facts.split}. Candidates: {candidates}, cut at K = {settings.k}. Liked: {liked}. "
        f"Users: {engine.panel_words}; accuracy is over the {judged:,} with a liked item."
    )


def _methods(engine: Engine, settings: Settings) -> Iterator[tuple[str, Lists]]:
    try:
        scene = engine.panel.scene(settings)
    except Unavailable:
        return
    for method, rule in RULES.items():
        if not rule.refusal(scene):
            yield method, rank(scene, under(settings, method))
