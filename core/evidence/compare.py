"""Backbones × methods × metrics, each against the backbone's own order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ..engine import Engine
from ..errors import Unavailable, WundtError
from ..evaluation.metrics import METRICS, measure
from ..evaluation.protocols import CANDIDATES
from ..pipeline.stages import Run
from ..ranking import RULES, rank, under
from ..ranking.scene import MIN_HISTORY
from ..settings import Settings
from .assessment import Measured
from .significance import Difference, holm, paired
from .threads import side_by_side

STAR = (
    "* differs from the plain backbone, or from what the title names: paired test across users, "
    "p < 0.05 after Holm's correction over the table."
)


@dataclass(frozen=True)
class Row:
    """`values` holds every metric, RMSE and MAE. `differences` are from the baseline; a baseline has none."""

    backbone: str
    method: str
    values: dict[str, float]
    differences: dict[str, Difference]
    judged_users: int

    def document(self) -> dict[str, Any]:
        differences = {name: asdict(difference) for name, difference in self.differences.items()}
        names = {"backbone": self.backbone, "method": self.method}
        return {
            **names,
            **self.values,
            "judged_users": self.judged_users,
            "differences": differences,
        }


def compare(
    engine: Engine, settings: Settings, backbones: Iterable[str] | None = None
) -> list[Row]:
    """One row per backbone and applicable method, with p-values corrected over the whole table."""
    tables = side_by_side(partial(rows_of, engine, settings), backbones or engine.backbones())
    return corrected([row for table in tables for row in table])


def rows_of(engine: Engine, settings: Settings, backbone: str) -> list[Row]:
    """One backbone's rows, uncorrected. There are none if it lacks the protocol."""
    methods = dict(_methods(engine, engine.so_far(settings.but(backbone=backbone))))
    errors = engine.panel.rating_errors(backbone) if methods else {}
    return [_row(backbone, method, own, methods["base"], errors) for method, own in methods.items()]


def _row(
    backbone: str, method: str, own: Measured, base: Measured, errors: dict[str, float]
) -> Row:
    values = {name: own.value(name) for name in METRICS}
    differences = {} if own is base else {name: own.against(base, name) for name in METRICS}
    return Row(
        backbone,
        method,
        values | errors,
        differences,
        int(np.count_nonzero(own.lists.scene.pools.relevant)),
    )


def corrected(rows: Sequence[Row]) -> list[Row]:
    """The rows with Holm's correction over all their differences."""
    p = iter(
        holm(
            np.array([difference.p for row in rows for difference in row.differences.values()])
        ).tolist()
    )
    return [
        replace(
            row,
            differences={
                name: replace(found, p=next(p)) for name, found in row.differences.items()
            },
        )
        for row in rows
    ]


def as_table(rows: Sequence[Row], conditions: str, caveats: Mapping[str, str]) -> pa.Table:
    """One line for each backbone, method and metric."""
    lines = []
    for row in rows:
        for name, value in row.values.items():
            found = row.differences.get(name, Difference())
            change = {"change": found.change, "low": found.low, "high": found.high, "p": found.p}
            words = {"conditions": conditions, "caveat": caveats.get(row.backbone, "")}
            lines.append(
                {"backbone": row.backbone, "method": row.method, "metric": name, "value": value}
                | change
                | words
            )
    return pa.Table.from_pylist(lines)


def over_seeds(engine: Engine, settings: Settings) -> list[dict[str, Any]]:
    """For backbones trained with several seeds: each metric's mean and spread, and its change tested across seeds."""
    found = []
    for backbone in engine.backbones():
        first = engine.so_far(settings.but(backbone=backbone))
        seeded = (
            run for run in engine.backbones(variants=True) if run.startswith(f"{backbone}@seed=")
        )
        repeats = [
            at for at in (first.but(backbone=run) for run in seeded) if engine.so_far(at) == at
        ]
        if not repeats:
            continue
        tables = [
            {name: measure(own.lists) for name, own in _methods(engine, at)}
            for at in (first, *repeats)
        ]
        for method in (method for method in tables[0] if all(method in table for table in tables)):
            for name in METRICS:
                values, base = (
                    np.array([table[key][name] for table in tables]) for key in (method, "base")
                )
                change = paired(values, base)
                found.append(
                    {"backbone": backbone, "method": method, "metric": name, "seeds": len(tables)}
                    | {"mean": float(values.mean()), "sd": float(values.std(ddof=1))}
                    | {"change": change.change, "low": change.low, "high": change.high}
                )
    return found


def conditions(engine: Engine, settings: Settings, cut: str = "") -> str:
    """The split, candidates, threshold and users behind a table."""
    dataset, held_out = engine.dataset, engine.panel.held_out
    judged = len(np.unique(held_out.owners[dataset.liked(held_out)]))
    liked = (
        "any held-out item"
        if dataset.liked_from is None
        else f"a held-out item rated {dataset.liked_from:g} or more"
    )
    candidates = CANDIDATES[settings.protocol].format(pool=engine.built.manifest.plan.pool)
    newcomers = int(np.count_nonzero(engine.panel.histories.lengths < MIN_HISTORY))
    return (
        f"Split: {dataset.facts.split}. Candidates: {candidates}, cut at K = {cut or settings.k}. Liked: {liked}. "
        f"Users: {engine.panel_words}; accuracy is over the {judged:,} with a liked item."
        + (
            f" The {newcomers:,} with under {MIN_HISTORY} items keep the backbone's list."
            if newcomers
            else ""
        )
        + _share_inside(engine, settings)
    )


def caveat(engine: Engine, settings: Settings, backbone: str) -> str | None:
    """Why this backbone is judged otherwise than the rest, if it is."""
    own, title = engine.built.manifest.scores.get(backbone), Run(backbone).title
    at = engine.so_far(settings.but(backbone=backbone))
    unmeasured = (
        f"{title} has no closures yet, so α does nothing."
        if at.embedder != settings.embedder
        else None
    )
    if own is None:
        return unmeasured
    try:
        pools = engine.panel.pools(at)
    except Unavailable as error:
        return str(error)
    if not pools.judged:
        why = (
            "the training rows have changed since"
            if own.training
            else "it may have seen the held-out rows"
        )
        return f"{title} gets no accuracy figures, because {why}."
    if own.until:
        return (
            f"{title} is judged only on rows after {own.until:%Y-%m-%d} ({np.count_nonzero(pools.relevant):,} users), "
            "so its accuracy is not comparable with the other backbones'."
        )
    if unscored := np.count_nonzero(np.diff(pools.indptr) == 0):
        return f"{title} has no scores for {unscored:,} users, so its figures are for other people than the rest."
    return unmeasured


def caveats(engine: Engine, settings: Settings) -> dict[str, str]:
    return {
        backbone: text
        for backbone in engine.backbones()
        if (text := caveat(engine, settings, backbone))
    }


def _share_inside(engine: Engine, settings: Settings) -> str:
    """Inside a closure, unexpectedness is zero."""
    with suppress(WundtError):
        distance = engine.panel.pools(settings).distance
        if distance is not None and len(distance):
            share = (distance <= 0).mean()
            return f" {share:.0%} of {Run(settings.backbone).title}'s candidates are inside the {settings.closure}."
    return ""


def _methods(engine: Engine, settings: Settings) -> Iterator[tuple[str, Measured]]:
    try:
        scene = engine.panel.scene(settings)
    except Unavailable:
        return
    for method, rule in RULES.items():
        if not rule.refusal(scene):
            yield method, Measured(rank(scene, under(settings, method)))
