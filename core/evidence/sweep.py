"""Many settings of one backbone, all judged against one reference zone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import Array
from ..backbones import BACKBONES
from ..cohort import Cohort
from ..engine import Engine
from ..evaluation.metrics import METRICS
from ..pipeline.stages import Run
from ..ranking import RULES
from ..settings import STOPS, Settings
from .assessment import judged
from .significance import standard_error
from .threads import side_by_side

SWEPT = {
    "alpha": (0, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 1, 1.25, 1.5),
    "theta": (0, 0.5, 1, 2),
    "gamma": (0, 0.25, 0.5, 0.75, 1, 1.5),
}
"""Where rules with several dials are tried. A rule with one dial is tried at each of its stops."""
SYMBOLS = {"decay": "λ", "alpha": "α", "theta": "θ", "gamma": "γ", "tradeoff": "trade-off"}


@dataclass(frozen=True)
class Sweep:
    """Per setting: each metric's value, and the standard error of its NDCG's change from setting 0, the backbone."""

    settings: list[Settings]
    values: dict[str, Array]
    errors: Array

    def front(self, first: str, second: str, among: Array | None = None) -> Array:
        """The settings that no other beats on one metric without losing on the other, best `first` first."""
        x, y = (gain(name) * self.values[name] for name in (first, second))
        points = np.flatnonzero(~np.isnan(x + y) & (True if among is None else among))
        points = points[np.lexsort((-y[points], -x[points]))]
        best_so_far = np.maximum.accumulate(np.concatenate([[-np.inf], y[points]]))[:-1]
        return points[y[points] > best_so_far]

    def best(self, goal: str, budget: float, among: Array) -> int:
        """The best `goal` for at most this share of NDCG; of equals, the most accurate; failing all, the backbone.

        The budget must hold with one standard error to spare: of hundreds of settings, some only look cheap.
        """
        ndcg = self.values["ndcg"]
        affordable = among & (ndcg - self.errors >= (1 - budget) * ndcg[0])
        improves = gain(goal) * (self.values[goal] - self.values[goal][0]) > 1e-12
        front = self.front(goal, "ndcg", affordable & improves)
        return int(front[0]) if len(front) else 0

    def of(self, *rules: str) -> Array:
        """A mask of the first backbone's settings under these rules."""
        return np.array(
            [
                each.rule in rules and each.backbone == self.settings[0].backbone
                for each in self.settings
            ]
        )


def gain(metric: str) -> int:
    return -1 if METRICS[metric].lower_is_better else 1


def reference_decay(engine: Engine) -> float:
    """λ redefines the zone, so a search that was judged at its own λ would only widen the target."""
    return engine.curiosity.default_decay


def untuned(engine: Engine, settings: Settings) -> Settings:
    """The backbone's own order at the reference λ, with every swept dial at its default."""
    defaults = {dial: Settings.model_fields[dial].default for dial in SYMBOLS}
    return settings.but(rule="base", **defaults | {"decay": reference_decay(engine)})


def dial_words(settings: Settings) -> str:
    """Such as `Blend, λ 0.011, α 0.25, θ 1`."""
    rule = RULES[settings.rule]
    return ", ".join(
        [rule.title, *(f"{SYMBOLS[dial]} {getattr(settings, dial):.3g}" for dial in rule.dials)]
    )


def grid(engine: Engine, settings: Settings, rules: Iterable[str] = RULES) -> list[Settings]:
    """The backbone's own order, then the settings to try under each of these rules that applies."""
    plain = untuned(engine, settings)
    scene = engine.panel.scene(plain)
    stops = np.array(engine.curiosity.decay_stops)
    decays = list(
        dict.fromkeys(
            float(stops[np.abs(stops - plain.decay * factor).argmin()]) for factor in (1, 0.25, 4)
        )
    )
    idle = {"alpha": scene.pools.distance is None, "theta": bool(engine.curiosity.surprise.fault)}
    found = [plain]
    for rule in rules:
        if rule != "base" and not RULES[rule].refusal(scene):
            found += [plain.but(rule=rule, **dials) for dials in _dial_values(rule, decays, idle)]
    return found


def rivals(engine: Engine, settings: Settings) -> list[Settings]:
    """The baselines that are backbones of their own (SPR, Auralist), at each dial value that has landed."""
    found = []
    for run in map(Run, engine.backbones(variants=True)):
        own = untuned(engine, settings).but(backbone=run.name)
        is_baseline = (
            run.backbone in BACKBONES and BACKBONES[run.backbone].trade_off and "seed" not in run.options
        )
        if is_baseline and run.name != settings.backbone and engine.so_far(own) == own:
            found.append(own)
    return found


def sweep(
    cohort: Cohort, tried: Sequence[Settings], reference: float, names: Iterable[str] = METRICS
) -> Sweep:
    """`tried` starts with the backbone's own order."""
    names = list(dict.fromkeys(["ndcg", *names]))
    base = judged(cohort, tried[0], reference).values("ndcg")

    def measure(settings: Settings) -> list[float]:
        own = judged(cohort, settings, reference)
        return [standard_error(own.values("ndcg") - base), *map(own.value, names)]

    errors, *values = np.array(side_by_side(measure, tried)).T
    return Sweep(list(tried), dict(zip(names, values, strict=True)), errors)


def trade_offs(engine: Engine, settings: Settings, names: Iterable[str] = METRICS) -> Sweep:
    """Every rule, control and baseline over its dials, for the panel."""
    return sweep(
        engine.panel,
        grid(engine, settings) + rivals(engine, settings),
        reference_decay(engine),
        names,
    )


def _dial_values(
    rule: str, decays: list[float], idle: dict[str, bool]
) -> Iterator[dict[str, float]]:
    """λ acts only through the zone. It varies where the zone is used, except for controls and on top of γ."""
    dials = [dial for dial in RULES[rule].dials if dial != "decay"]
    stops = [
        (0,) if idle.get(dial) else STOPS[dial] if len(dials) == 1 else SWEPT[dial]
        for dial in dials
    ]
    varies = "decay" in RULES[rule].dials and RULES[rule].kind == "rule"
    for values in product(*stops):
        chosen = {dial: float(value) for dial, value in zip(dials, values, strict=True)}
        for decay in (
            decays if varies and chosen.get("theta", 1) and not chosen.get("gamma") else decays[:1]
        ):
            yield {**chosen, "decay": decay}
