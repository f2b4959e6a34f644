"""Many settings of one backbone, all measured against the zones at one λ."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from .. import arrays
from ..arrays import Array
from ..cohort import Cohort
from ..engine import Engine
from ..evaluation.judging import JudgedLists
from ..evaluation.metrics import METRICS, Exposure, Metric
from ..evaluation.protocols import Protocol
from ..ranking.candidates import Candidates
from ..ranking.dials import DECAY, DialValues
from ..ranking.rule import Rule
from ..ranking.rules import RULES
from ..settings import Settings
from ..threads import side_by_side
from .goals import Goal
from .significance import NEGLIGIBLE

DECAY_FACTORS = (1, 0.25, 4)
"""λ is tried at the stops nearest to these multiples of its default."""
MARGIN = 2.8
"""The standard errors by which a chosen setting clears the budget. The verdict asks for 1.96, and a
setting with 0.84 more passes that four times in five."""
DIALS_BESIDE_DECAY = 2
"""λ is varied together with a rule's first two other dials, only where any later ones are zero."""


@dataclass(frozen=True)
class Sweep:
    """Setting 0 is the backbone's own order."""

    settings: list[Settings]
    values: dict[str, Array]
    """By metric, one value per setting."""
    errors: dict[str, Array]
    """By metric, the standard error of each setting's change; NaN for no mean over users."""
    protocol: Protocol = "full"

    def front(self, first: str, second: str, among: Array | None = None) -> Array:
        """The settings that no other beats on one metric without losing on the other.

        They come in order of `first`, best first. `among` is a mask of those to consider.
        """
        x = better_sign(first) * self.values[first]
        y = better_sign(second) * self.values[second]
        considered = ~np.isnan(x + y)
        if among is not None:
            considered &= among
        points = np.flatnonzero(considered)
        points = points[np.lexsort((-y[points], -x[points]))]
        # Every earlier point is at least as good on x, so a point must beat them all on y.
        best_earlier = np.maximum.accumulate([-np.inf, *y[points]])[:-1]
        return points[y[points] > best_earlier]

    def best(self, goal: Goal, budget: float) -> int:
        """The best for the goal, for at most this share of NDCG; failing all, the backbone.

        Of equals it is the most accurate. The budget must hold with a margin, since of hundreds of
        settings some only look cheap. No guard may fall by more than a standard error.
        """
        ndcg = self.values["ndcg"]
        qualifies = ndcg - MARGIN * self.errors["ndcg"] >= (1 - budget) * ndcg[0]
        qualifies &= self.gains(goal.metric) > NEGLIGIBLE
        for guard in goal.guards:
            # Written so that a guard that cannot be measured, being NaN, bars nothing.
            qualifies &= ~(self.gains(guard) < -self.errors[guard] - NEGLIGIBLE)
        front = self.front(goal.metric, "ndcg", qualifies)
        return int(front[0]) if len(front) else 0

    def gains(self, metric: str) -> Array:
        """How much each setting improves on the backbone."""
        return better_sign(metric) * (self.values[metric] - self.values[metric][0])

    def of(self, *rules: str) -> Array:
        """A mask of the first backbone's settings under these rules."""
        backbone = self.settings[0].backbone
        return np.array(
            [each.rule in rules and each.backbone == backbone for each in self.settings]
        )


def better_sign(metric: str) -> int:
    """The sign of an improvement."""
    return -1 if METRICS[metric].lower_is_better else 1


def untuned(engine: Engine, settings: Settings) -> Settings:
    """The backbone's own order at the default λ, where every sweep starts.

    λ redefines the zone, so a search that was measured at each setting's own λ would only widen its
    target. All are measured at this one.
    """
    return settings.but(rule="base", decay=engine.default_decay)


def grid(engine: Engine, settings: Settings, rules: Iterable[str] = RULES) -> list[Settings]:
    """The backbone's own order, then the settings to try under each of these rules that applies."""
    plain = untuned(engine, settings)
    candidates = engine.panel.candidates(plain)
    stops = np.array(engine.stops(DECAY, plain))
    nearest = (stops[np.abs(stops - plain.decay * factor).argmin()] for factor in DECAY_FACTORS)
    decays = list(dict.fromkeys(map(float, nearest)))
    found = [plain]
    for name in rules:
        rule = RULES[name]
        if rule.kind != "base" and not rule.refusal(candidates):
            for dials in _combinations(rule, candidates):
                tried = decays if _varies_decay(rule, dials) else decays[:1]
                found += [plain.but(rule=name, decay=decay, **dials) for decay in tried]
    return found


def _combinations(rule: Rule, candidates: Candidates) -> Iterator[dict[str, float]]:
    """Values for the rule's dials other than λ. A lone dial is tried at each of its stops."""
    dials = [dial for dial in rule.dials if dial != DECAY]
    tried: dict[str, Sequence[float]] = {}
    for dial in dials:
        if rule.idle(dial, candidates):
            tried[dial.name] = (dial.lowest,)
        elif dial.name in rule.swept:
            tried[dial.name] = rule.swept[dial.name]
        elif len(dials) > 1 and dial.swept:
            tried[dial.name] = dial.swept
        else:
            tried[dial.name] = dial.stops
    for values in product(*tried.values()):
        yield dict(zip(tried, map(float, values), strict=True))


def _varies_decay(rule: Rule, dials: DialValues) -> bool:
    """Each λ multiplies the grid, so controls and baselines keep the default one."""
    later_dials = list(dials.values())[DIALS_BESIDE_DECAY:]
    if rule.kind != "rule" or any(later_dials):
        return False
    weighted = [signal for signal in rule.signals if not signal.dial or dials[signal.dial.name]]
    reads = [rule.base.reads, rule.picker.reads, *(signal.reads for signal in weighted)]
    return any(DECAY in dials_read for dials_read in reads)


def baseline_backbones(engine: Engine, settings: Settings) -> list[Settings]:
    """The baselines that are backbones of their own, at each trade-off that is built."""
    plain = untuned(engine, settings)
    runs = [engine.runs[name] for name in engine.built_backbones(variants=True)]
    return [
        plain.but(backbone=run.name)
        for run in runs
        if run.model.trade_off and not run.is_repeat and run.name != settings.backbone
    ]


def sweep(
    cohort: Cohort,
    tried: Sequence[Settings],
    protocol: Protocol = "full",
    names: Iterable[str] = METRICS,
) -> Sweep:
    """`tried` starts with the backbone's own order, at the λ that all are measured at."""
    everyone = np.ones((1, len(cohort.users)), bool)
    return sweep_groups(cohort, tried, everyone, protocol, names)[0]


def sweep_groups(
    cohort: Cohort,
    tried: Sequence[Settings],
    groups: Array,
    protocol: Protocol = "full",
    names: Iterable[str] = METRICS,
) -> list[Sweep]:
    """A sweep for each row of `groups`, a (groups, users) mask. Each setting is ranked once."""
    names = list(dict.fromkeys(["ndcg", *names]))
    backbone = cohort.judge(tried[0], protocol)
    members = groups.astype(float)

    def measure(settings: Settings) -> list[tuple[Array, Array]]:
        judged = cohort.judge(settings, protocol, decay=tried[0].decay)
        return [_values_and_errors(METRICS[name], judged, backbone, members) for name in names]

    # From (settings, metrics, value or error, groups) to the reverse.
    measured = np.array(side_by_side(measure, tried)).T
    return [
        Sweep(
            settings=list(tried),
            values=dict(zip(names, values, strict=True)),
            errors=dict(zip(names, errors, strict=True)),
            protocol=protocol,
        )
        for values, errors in measured
    ]


def _values_and_errors(
    metric: Metric, judged: JudgedLists, backbone: JudgedLists, members: Array
) -> tuple[Array, Array]:
    """For each group, the metric and the standard error of its change from the backbone."""
    if metric.overall:
        return metric.overall(_exposure(judged, members)), np.full(len(members), np.nan)
    values = metric.values(judged)
    changes = values - metric.values(backbone)
    terms = np.array([values, changes, changes**2])
    known = ~np.isnan(terms)
    counts = known @ members.T
    value, change, square = arrays.ratio(np.where(known, terms, 0) @ members.T, counts)
    variance_of_mean = arrays.ratio(np.maximum(square - change**2, 0), counts[1] - 1)
    return value, np.sqrt(variance_of_mean)


def _exposure(judged: JudgedLists, members: Array) -> Exposure:
    lists = judged.lists
    people = np.nonzero(lists.filled)[0]
    items = lists.items[lists.filled]
    counts = [np.bincount(items, group[people], len(judged.dataset.items)) for group in members]
    return Exposure(np.array(counts), members @ (lists.lengths > 0), judged.k, judged.dataset)


def trade_offs(
    engine: Engine, settings: Settings, protocol: Protocol = "full", names: Iterable[str] = METRICS
) -> Sweep:
    """Every rule, control and baseline over its dials, for the panel."""
    tried = grid(engine, settings) + baseline_backbones(engine, settings)
    return sweep(engine.panel, tried, protocol, names)
