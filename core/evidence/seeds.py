"""How much of a result is owed to the seed that a backbone was trained with."""

from dataclasses import dataclass

import numpy as np

from ..engine import Engine
from ..evaluation.metrics import METRICS, measure
from ..evaluation.protocols import Protocol
from ..settings import Choices
from .compare import judge_methods
from .significance import paired


@dataclass(frozen=True)
class SeedSpread:
    """One metric over several seeds. `low` and `high` bound its `change` from the backbone."""

    backbone: str
    method: str
    metric: str
    seeds: int
    mean: float
    sd: float
    change: float
    low: float
    high: float


def over_seeds(engine: Engine, choices: Choices, protocol: Protocol = "full") -> list[SeedSpread]:
    """For each backbone that is built with several seeds, each method and each metric."""
    built = [engine.runs[name] for name in engine.built_backbones(variants=True)]
    found = []
    for backbone in engine.built_backbones():
        repeats = [run.name for run in built if run.backbone == backbone and run.is_repeat]
        if repeats:
            found += _spreads(engine, choices, protocol, [backbone, *repeats])
    return found


def _spreads(
    engine: Engine, choices: Choices, protocol: Protocol, runs: list[str]
) -> list[SeedSpread]:
    tables = []
    for run in runs:
        methods = judge_methods(engine, choices.but(backbone=run), protocol)
        tables.append({method: measure(judged) for method, judged in methods.items()})
    found = []
    for method in tables[0]:
        for metric in METRICS:
            values = np.array([table[method][metric] for table in tables])
            baseline = np.array([table["base"][metric] for table in tables])
            across_seeds = paired(values, baseline)
            spread = SeedSpread(
                backbone=runs[0],
                method=method,
                metric=metric,
                seeds=len(runs),
                mean=float(values.mean()),
                sd=float(values.std(ddof=1)),
                change=across_seeds.change,
                low=across_seeds.low,
                high=across_seeds.high,
            )
            found.append(spread)
    return found
