"""What the analyst has chosen, and the setting that follows from it under one rule."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .curiosity.familiarity import FamiliarityMode
from .errors import WundtError
from .ranking.business import BUSINESS_RULES, BusinessRules
from .ranking.dials import DECAY, LIST_LENGTH, Dial, DialValues
from .ranking.rules import RULES, all_dials


@dataclass(frozen=True)
class Selector:
    """A choice among names. `Engine.options` lists those that a dataset has."""

    title: str
    help: str


SELECTORS = {
    "backbone": Selector("Backbone", "The recommender whose top items are re-ranked."),
    "embedder": Selector(
        "Embedder", "How items are placed in space, which decides what counts as far."
    ),
    "closure": Selector(
        "Closure",
        "The shape drawn around a history. An item is as unexpected as it is far outside it.",
    ),
    "rule": Selector("Rule", "How the backbone's candidates are put in a new order."),
    "familiarity": Selector(
        "Familiarity",
        "'today' judges past items against everything the user now knows; 'then', as published, "
        "only against what came before them.",
    ),
}


@dataclass(frozen=True)
class Settings:
    """All that decides a list. Make one with `Engine.settings`.

    `dials` holds the dials that the rule uses and no others, apart from K and λ. λ is always there
    because it defines the Comfort Zone that any list is drawn and measured against.
    """

    backbone: str
    embedder: str
    """Empty for none."""
    closure: str
    rule: str
    familiarity: FamiliarityMode
    dials: DialValues = field(hash=False)
    business: BusinessRules = field(default_factory=BusinessRules)
    """They hold under every rule, the backbone's own order included."""

    @property
    def decay(self) -> float:
        return self.dials[DECAY.name]

    @property
    def k(self) -> int:
        return int(self.dials[LIST_LENGTH.name])

    def but(self, **changes: Any) -> "Settings":
        """A copy with these selectors, dials or business rules changed.

        Dials that are new to the rule take its defaults.
        """
        selected = {name: changes.pop(name) for name in SELECTORS.keys() & changes.keys()}
        stated = {name: changes.pop(name) for name in BUSINESS_RULES.keys() & changes.keys()}
        if unknown := changes.keys() - all_dials().keys():
            raise TypeError(f"{unknown} is neither a selector nor a dial.")
        rule = selected.get("rule", self.rule)
        dials = dials_of(rule, {**self.dials, **changes})
        return replace(self, **selected, dials=dials, business=self.business.but(stated))

    def document(self) -> dict[str, Any]:
        """Everything by the name of its flag, as `Engine.settings` reads it."""
        dials = all_dials()
        selected = {name: getattr(self, name) for name in SELECTORS}
        turned = {dials[name].flag: value for name, value in self.dials.items()}
        return selected | turned | self.business.document()

    def words(self) -> str:
        """Such as `Blend, λ 0.011, α 0.25, θ 1, top 2 kept`. It can hold the analyst's text."""
        rule = RULES[self.rule]
        values = (f"{dial.symbol} {self.dials[dial.name]:.3g}" for dial in rule.dials)
        return ", ".join([rule.title, *values, *self.business.phrases()])


@dataclass(frozen=True)
class Choices:
    """The setting in force, and every dial that the analyst has turned, whichever rule uses it.

    So a dial keeps its value while another rule is tried, and a table can show every rule at once.
    """

    settings: Settings
    turned: DialValues = field(default_factory=dict, hash=False)

    def for_rule(self, rule: str) -> Settings:
        always = {DECAY.name: self.settings.decay, LIST_LENGTH.name: self.settings.k}
        return replace(self.settings, rule=rule, dials=dials_of(rule, {**self.turned, **always}))

    def but(self, **changes: Any) -> "Choices":
        """A copy with these selectors, dials or business rules changed."""
        known = all_dials()
        dials = {name: value for name, value in changes.items() if name in known}
        settings = self.for_rule(changes.get("rule", self.settings.rule)).but(**changes)
        return Choices(settings, {**self.turned, **dials})

    def dial_parameters(self) -> dict[str, float]:
        """The turned dials, under names that `read_dials` gives back unchanged for this rule."""
        dials = all_dials()
        parameters = {}
        for name, value in self.turned.items():
            shares_flag = dials[name].flag != name and dials[name].flag in dials
            parameters[name if shares_flag else dials[name].flag] = value
        # Unless the rule's own dial is spelled out, it would take another dial's value by its flag.
        for dial in RULES[self.settings.rule].dials:
            if dial.flag != dial.name and dial.flag in self.turned:
                parameters[dial.name] = self.settings.dials[dial.name]
        return parameters


def dials_of(rule: str, values: DialValues) -> dict[str, float]:
    """λ, the rule's dials and K: from `values`, or else at their defaults."""
    defaults = RULES[rule].defaults
    return {
        dial.name: values.get(dial.name, defaults.get(dial.name, dial.default))
        for dial in (DECAY, *RULES[rule].dials, LIST_LENGTH)
    }


def dial_keys() -> dict[str, Dial]:
    """Every name and flag that a dial goes by. A shared flag stands for the dial of that name."""
    dials = all_dials()
    return {dial.flag: dial for dial in dials.values()} | dials


def read_dials(rule: str, given: Mapping[str, Any]) -> dict[str, float]:
    """Checked values by dial name, from values by name or flag.

    Two dials may share a flag. It then means the one that `rule` uses, unless that one is also
    given by its own name.
    """
    of_rule = {dial.flag: dial for dial in RULES[rule].dials if dial.name not in given}
    known = dial_keys() | of_rule
    values = {}
    for key, value in given.items():
        if key not in known:
            offered = ", ".join([*SELECTORS, *all_dials(), *BUSINESS_RULES])
            raise WundtError(f"There is no dial called {key!r}. Choose from: {offered}.")
        values[known[key].name] = known[key].parse(value)
    return values
