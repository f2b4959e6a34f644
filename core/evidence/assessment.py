"""What one setting gains and costs, against the backbone and against its own placebo."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..cohort import Cohort
from ..evaluation.judging import JudgedLists
from ..evaluation.metrics import METRICS
from ..evaluation.protocols import Protocol
from ..settings import Settings
from .resampling import Resampler
from .significance import Difference, Verdict, non_inferiority, paired

BUDGET = 0.02
"""The share of NDCG that may be lost, unless the analyst says otherwise."""


@dataclass(frozen=True)
class Assessment:
    differences: dict[str, Difference]
    """From the backbone, by metric."""
    verdict: Verdict
    against_placebo: Difference
    """In discoveries."""


def differences(
    own: JudgedLists, other: JudgedLists, names: Iterable[str] = METRICS
) -> dict[str, Difference]:
    """By metric. Both must be lists for the same people."""
    resampler = Resampler(own, other)
    found = {}
    for name in names:
        metric = METRICS[name]
        if metric.overall:
            found[name] = resampler.difference(metric)
        else:
            found[name] = paired(metric.values(own), metric.values(other))
    return found


def difference(own: JudgedLists, other: JudgedLists, name: str) -> Difference:
    return differences(own, other, [name])[name]


def assess(
    cohort: Cohort,
    settings: Settings,
    budget: float = BUDGET,
    *,
    protocol: Protocol = "full",
    decay: float | None = None,
    names: Iterable[str] = METRICS,
) -> Assessment:
    """With `decay`, lists are measured against the zones at that λ rather than at their own."""
    own = cohort.judge(settings, protocol, decay=decay)
    base = cohort.judge(settings.but(rule="base"), protocol, decay=decay)
    placebo = cohort.judge(settings, protocol, placebo=True, decay=decay)
    ndcg = METRICS["ndcg"]
    return Assessment(
        differences=differences(own, base, names),
        verdict=non_inferiority(ndcg.values(own), ndcg.values(base), budget),
        against_placebo=difference(own, placebo, "discoveries"),
    )
