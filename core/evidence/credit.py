"""What each part of a rule adds, and each group of the forecast's inputs."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ..caching import memoized
from ..engine import Engine
from ..evaluation.judging import JudgedLists
from ..forecasts import learn_forecast
from ..ranking.dials import DECAY, Dial
from ..ranking.forecast.inputs import INPUT_GROUPS, INPUT_NAMES, forecast_inputs
from ..ranking.rules import RULES
from ..settings import Settings
from ..threads import side_by_side
from .assessment import difference, differences
from .significance import Difference, holm_corrected

CREDITED = ("ndcg", "breakouts", "label_breakouts", "discoveries")
ByMetric = dict[str, Difference]


@dataclass(frozen=True)
class Credit:
    steps: dict[str, ByMetric]
    """Against the backbone, by title: the forecast alone, the whole rule, and its placebo."""
    bonuses: dict[str, ByMetric]
    """The setting against the same with one dial at 0, by that dial's title."""
    inputs: dict[str, Difference]
    """In NDCG, by group: the forecast against one that was learned without the group."""

    def document(self) -> dict[str, Any]:
        return asdict(self)


def credit(engine: Engine, settings: Settings) -> Credit:
    panel = engine.panel
    rule = RULES[settings.rule]
    whole = panel.judge(settings)
    without = {
        dial.title: panel.judge(settings.but(**{dial.name: 0}))
        for dial in _weights(settings)
        if settings.dials[dial.name] and not rule.idle(dial, whole.candidates)
    }
    inputs = {}
    if rule.uses_forecast:
        inputs = _input_credit(engine, _forecast_alone(engine, settings))
    return Credit(
        steps=steps(engine, settings),
        bonuses={title: differences(whole, less, CREDITED) for title, less in without.items()},
        inputs=inputs,
    )


def steps(engine: Engine, settings: Settings) -> dict[str, ByMetric]:
    """`Credit.steps` alone, which takes no forecast to be learned again."""
    panel = engine.panel
    rule = RULES[settings.rule]
    judged = {}
    if rule.uses_forecast:
        judged["Forecast alone"] = panel.judge(_forecast_alone(engine, settings))
    judged["With the bonuses" if judged else rule.title] = panel.judge(settings)
    judged["Placebo: bonuses shuffled"] = panel.judge(settings, placebo=True)
    backbone = panel.judge(settings.but(rule="base"))
    return {title: differences(step, backbone, CREDITED) for title, step in judged.items()}


def _weights(settings: Settings) -> list[Dial]:
    return [dial for dial in RULES[settings.rule].dials if dial != DECAY]


def _forecast_alone(engine: Engine, settings: Settings) -> Settings:
    zeros = {dial.name: 0 for dial in _weights(settings)}
    return settings.but(decay=engine.default_decay, **zeros)


@memoized(8)
def _input_credit(engine: Engine, alone: Settings) -> dict[str, Difference]:
    """Groups overlap, so one that others can stand in for gets little. p is Holm-corrected."""
    full = engine.panel.judge(alone)
    if not full.truth.known:
        return {}
    inputs = forecast_inputs(full.candidates)
    everyone = np.arange(len(full.candidates.users))

    def learned_without(group: str) -> JudgedLists:
        kept = ~np.isin(INPUT_NAMES, INPUT_GROUPS[group].inputs)
        forecast = learn_forecast(full.candidates, full.truth, inputs * kept[:, None])
        weights = forecast.weights_unseen(everyone)
        candidates = replace(full.candidates, forecast_weights=lambda: weights)
        lists = RULES[alone.rule].rank(candidates, alone.dials, limits=engine.limits(alone))
        return replace(full, lists=lists)

    # The backbone's score is what the others add to. A group of zeros is not in this data.
    groups = [
        name
        for name, group in INPUT_GROUPS.items()
        if name != "backbone" and inputs[np.isin(INPUT_NAMES, group.inputs)].any()
    ]
    found = [difference(full, less, "ndcg") for less in side_by_side(learned_without, groups)]
    return dict(zip(groups, holm_corrected(found), strict=True))


def inputs_words(inputs: dict[str, Difference]) -> str:
    """Which groups earn accuracy, and whether the two papers' are among them."""
    if not inputs:
        return "There is no learned forecast here, so its inputs earn nothing."
    earning = [name for name, found in inputs.items() if found.direction > 0]
    earning.sort(key=lambda name: -inputs[name].change)
    sentences = ["No one group of inputs clearly earns accuracy that the others could not."]
    if earning:
        gains = (
            f"{INPUT_GROUPS[name].title.lower()} {inputs[name].relative:+.0%}" for name in earning
        )
        sentences = [f"What clearly earns accuracy: {', '.join(gains)}."]
    idle = [name for name in ("curve", "closure") if name in inputs and name not in earning]
    if idle:
        titles = " or the ".join(INPUT_GROUPS[name].title.lower() for name in idle)
        sentences.append(f"No gain can be shown for the {titles}.")
    return " ".join(sentences)
