"""Many settings of one backbone, all measured against the zones at one λ."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import Array
from ..cohort import Cohort
from ..engine import Engine
from ..evaluation.metrics import METRICS
from ..evaluation.protocols import Protocol
from ..ranking.candidates import Candidates
from ..ranking.dials import DECAY, DialValues
from ..ranking.rule import Rule
from ..ranking.rules import RULES
from ..settings import Settings
from .significance import NEGLIGIBLE, standard_error
from .threads import side_by_side

DECAY_FACTORS = (1, 0.25, 4)
"""λ is tried at the stops nearest to these multiples of its default."""
DIALS_BESIDE_DECAY = 2
"""λ is varied together with a rule's first two other dials, only where any later ones are zero."""


@dataclass(frozen=True)
class Sweep:
    """Setting 0 is the backbone's own order."""

    settings: list[Settings]
    values: dict[str, Array]
    """By metric, one value per setting."""
    errors: Array
    """For each setting, the standard error of its change in NDCG."""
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

    def best(self, goal: str, budget: float, among: Array) -> int:
        """The best `goal` for at most this share of NDCG; failing all, the backbone.

        Of equals it is the most accurate. The budget must hold with one standard error to spare,
        since of hundreds of settings some only look cheap.
        """
        ndcg = self.values["ndcg"]
        affordable = ndcg - self.errors >= (1 - budget) * ndcg[0]
        improves = better_sign(goal) * (self.values[goal] - self.values[goal][0]) > NEGLIGIBLE
        front = self.front(goal, "ndcg", among & affordable & improves)
        return int(front[0]) if len(front) else 0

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
    names = list(dict.fromkeys(["ndcg", *names]))
    ndcg = METRICS["ndcg"]
    baseline = ndcg.values(cohort.judge(tried[0], protocol))

    def error_and_values(settings: Settings) -> list[float]:
        judged = cohort.judge(settings, protocol, decay=tried[0].decay)
        error = standard_error(ndcg.values(judged) - baseline)
        return [error, *(METRICS[name].value(judged) for name in names)]

    errors, *values = np.array(side_by_side(error_and_values, tried)).T
    return Sweep(list(tried), dict(zip(names, values, strict=True)), errors, protocol)


def trade_offs(
    engine: Engine, settings: Settings, protocol: Protocol = "full", names: Iterable[str] = METRICS
) -> Sweep:
    """Every rule, control and baseline over its dials, for the panel."""
    tried = grid(engine, settings) + baseline_backbones(engine, settings)
    return sweep(engine.panel, tried, protocol, names)
