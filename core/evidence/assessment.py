"""How one set of lists differs from another, in any metric."""

from collections.abc import Iterable

from ..evaluation.judging import JudgedLists
from ..evaluation.metrics import METRICS
from .resampling import Resampler
from .significance import Difference, paired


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
