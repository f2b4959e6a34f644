"""Backbones × methods × metrics, each against the backbone's own order.

A *method* is any entry of `RULES`: a rule, a control or a baseline.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ..engine import Engine
from ..evaluation.judging import JudgedLists
from ..evaluation.metrics import measure
from ..evaluation.protocols import Protocol
from ..pipeline.stages import StageId
from ..ranking.rules import RULES
from ..settings import Choices
from ..threads import side_by_side
from .assessment import differences
from .significance import Difference, holm_corrected

STAR = (
    "* differs from the plain backbone: paired test across users, "
    "p < 0.05 after Holm's correction over the table."
)


@dataclass(frozen=True)
class Row:
    backbone: str
    method: str
    values: dict[str, float]
    """Every metric, RMSE and MAE."""
    differences: dict[str, Difference]
    """From the backbone's own order, whose row has none."""
    users_with_likes: int

    def document(self) -> dict[str, Any]:
        return {
            "backbone": self.backbone,
            "method": self.method,
            **self.values,
            "judged_users": self.users_with_likes,
            "differences": {name: asdict(found) for name, found in self.differences.items()},
        }


def compare(
    engine: Engine,
    choices: Choices,
    protocol: Protocol = "full",
    backbones: Iterable[str] | None = None,
) -> list[Row]:
    """One row per backbone and applicable method, with p-values corrected over the whole table."""
    tables = side_by_side(
        lambda backbone: rows_of(engine, choices.but(backbone=backbone), protocol),
        backbones or engine.built_backbones(),
    )
    return corrected([row for table in tables for row in table])


def pending_backbones(engine: Engine) -> list[str]:
    """Those that a table lacks only because they are still to be trained."""
    plain = (name for name, run in engine.runs.items() if not run.options)
    return [name for name in plain if engine.status(StageId("scores", name)).pending]


def judge_methods(
    engine: Engine, choices: Choices, protocol: Protocol, among: Collection[str] = RULES
) -> dict[str, JudgedLists]:
    """The lists of each method that applies to the chosen backbone, with what is built so far."""
    panel = engine.panel
    settings = engine.as_built(choices.settings)
    if panel.protocol_refusal(settings.backbone, protocol):
        return {}
    candidates = panel.judged_candidates(settings, protocol)
    available = replace(choices, settings=settings)
    return {
        method: panel.judge(available.for_rule(method), protocol)
        for method, rule in RULES.items()
        if method in among and not rule.refusal(candidates)
    }


def rows_of(
    engine: Engine, choices: Choices, protocol: Protocol = "full", among: Collection[str] = RULES
) -> list[Row]:
    """The chosen backbone's rows, uncorrected. There are none if it lacks the protocol.

    `among` names the methods, and must hold `base`.
    """
    backbone = choices.settings.backbone
    methods = judge_methods(engine, choices, protocol, among)
    if not methods:
        return []
    base = methods["base"]
    rating_errors = engine.panel.rating_errors(backbone)
    return [
        Row(
            backbone=backbone,
            method=method,
            values=measure(own) | rating_errors,
            differences={} if own is base else differences(own, base),
            users_with_likes=int(np.count_nonzero(own.truth.n_liked)),
        )
        for method, own in methods.items()
    ]


def corrected(rows: Sequence[Row]) -> list[Row]:
    """The rows with Holm's correction over all their differences."""
    in_order = iter(holm_corrected(found for row in rows for found in row.differences.values()))
    return [
        replace(row, differences={name: next(in_order) for name in row.differences}) for row in rows
    ]


def as_table(rows: Sequence[Row], conditions: str, caveats: Mapping[str, str]) -> pa.Table:
    """One line for each backbone, method and metric."""
    lines = []
    for row in rows:
        for name, value in row.values.items():
            found = row.differences.get(name, Difference())
            line = {
                "backbone": row.backbone,
                "method": row.method,
                "metric": name,
                "value": value,
                "change": found.change,
                "low": found.low,
                "high": found.high,
                "p": found.p,
                "conditions": conditions,
                "caveat": caveats.get(row.backbone, ""),
            }
            lines.append(line)
    return pa.Table.from_pylist(lines)
