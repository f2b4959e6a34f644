"""Is a setting worth an A/B test? The tuner, pages, report and commands all ask here."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from enum import Enum
from typing import Any

import numpy as np

from ..data import sample
from ..engine import Engine
from ..evaluation.judging import JudgedLists
from ..evaluation.metrics import METRICS
from ..evaluation.protocols import Protocol
from ..ranking.dials import DECAY, LIST_LENGTH
from ..ranking.rules import DEFAULT_RULE
from ..settings import Settings, dials_of
from . import findings
from .assessment import difference, differences
from .conditions import caveat
from .findings import Answer, Finding
from .goals import BREADTH, DEFAULT_AIM, Aim, Goal
from .selection import FOLDS, Selection
from .significance import Difference, NonInferiority, non_inferiority
from .sweep import untuned

SHOWN = ("ndcg", "recall", *BREADTH, "away_share", "unexpectedness", "novelty", "coverage")
"""What a verdict measures, beside the metrics of its goal."""
BLIND_SPOT = (
    "Offline logs cannot show engagement. They record what people chose without these lists, "
    "not whether surprise would keep them coming back. Only a live test can show that."
)


class Basis(Enum):
    """How the lists came about, which decides how far their figures can be trusted."""

    DEFAULTS = "The rule is at its defaults, so it is judged as it is, on all users."
    SAMPLE_DEFAULTS = "The default dials were chosen on this sample, so its figures flatter them."
    GIVEN = "If these dials were chosen by trying many on the same users, the figures flatter them."
    CROSS_VALIDATED = (
        f"The tuner picks this setting, so the figures are cross-validated in {FOLDS} folds: "
        "each user is judged with the setting that the users of the other folds would have picked."
    )
    CHALLENGER = "If the challenger was tuned on these held-out rows, the figures flatter it."


@dataclass(frozen=True)
class Verdict:
    aim: Aim
    goal: Goal
    """The aim's goal, with the main metric that this data allows."""
    basis: Basis
    differences: dict[str, Difference]
    """From the backbone, by metric."""
    against_placebo: Difference
    """In the main metric."""
    accuracy: NonInferiority
    obstacle: Finding | None = None
    """What settles the answer before any figure is read."""

    @property
    def gain(self) -> Difference:
        """In the main metric, from the backbone."""
        return self.differences[self.goal.metric]

    @property
    def guards(self) -> dict[str, Difference]:
        """The other measures of breadth, as far as they could be measured."""
        measured = (name for name in self.goal.guards if self.differences[name].users)
        return {name: self.differences[name] for name in measured}

    @property
    def findings(self) -> list[Finding]:
        if self.obstacle:
            return [self.obstacle]
        return [
            findings.benefit(self.goal.metric, self.gain, "the backbone"),
            findings.benefit(self.goal.metric, self.against_placebo, "the placebo"),
            findings.cost(self.accuracy),
            *findings.side_effects(self.guards),
        ]

    @property
    def answer(self) -> Answer:
        """Every finding must say yes, and any can say no."""
        return findings.worst(self.findings)

    @property
    def headline(self) -> str:
        return f"{self.answer.value}."

    @property
    def reasons(self) -> list[str]:
        return [finding.words for finding in self.findings]

    @property
    def basis_words(self) -> str:
        """Empty where no figure decides the answer."""
        return "" if self.obstacle else self.basis.value

    def document(self) -> dict[str, Any]:
        return {
            "answer": self.answer.name.lower(),
            "reasons": self.reasons,
            "basis": self.basis.name.lower(),
            "goal": self.aim.goal_name,
            "metric": self.goal.metric,
            "budget": self.aim.budget,
            "verdict": self.accuracy.answer,
            "users_needed": self.accuracy.users_needed,
            "differences": {name: asdict(found) for name, found in self.differences.items()},
            "against_placebo": asdict(self.against_placebo),
        }


@dataclass(frozen=True)
class Trial:
    """The lists that a verdict compares. All three are for the same people."""

    own: JudgedLists
    backbone: JudgedLists
    placebo: JudgedLists
    basis: Basis


def verdict(
    engine: Engine,
    settings: Settings,
    aim: Aim = DEFAULT_AIM,
    *,
    protocol: Protocol = "full",
    seed: int = 0,
    names: Iterable[str] = SHOWN,
) -> Verdict:
    """The answer for this setting, however the analyst came by it. `seed` deals the folds."""
    lists = trial(engine, settings, aim, protocol=protocol, seed=seed)
    return weigh(lists, aim, why_blind(engine, settings, protocol), names)


def selection_for(
    engine: Engine, settings: Settings, aim: Aim, protocol: Protocol = "full", seed: int = 0
) -> Selection:
    """The tuner's search on this setting's backbone, at its K."""
    plain = untuned(engine, settings)
    goal = aim.goal.on(engine.panel.judged_candidates(plain, protocol))
    return Selection(engine, plain, goal, aim.budget, protocol, seed)


def trial(
    engine: Engine,
    settings: Settings,
    aim: Aim = DEFAULT_AIM,
    *,
    protocol: Protocol = "full",
    seed: int = 0,
) -> Trial:
    """The setting's own lists; or cross-validated ones, if it is what the tuner picks."""
    panel = engine.panel
    own = panel.judge(settings, protocol)
    selection = selection_for(engine, settings, aim, protocol, seed)
    basis = Basis.GIVEN
    if _amounts_to(settings, _at_defaults(engine, settings), selection):
        on_sample = settings.rule == DEFAULT_RULE and engine.manifest.origin == sample.NAME
        basis = Basis.SAMPLE_DEFAULTS if on_sample else Basis.DEFAULTS
    elif own.truth.known and (rules := _picked_among(settings, selection)):
        return Trial(
            own=selection.cross_validated(rules),
            backbone=selection.judge(selection.plain),
            placebo=selection.cross_validated(rules, placebo=True),
            basis=Basis.CROSS_VALIDATED,
        )
    backbone = panel.judge(settings.but(rule="base"), protocol)
    return Trial(own, backbone, panel.judge(settings, protocol, placebo=True), basis)


def weigh(lists: Trial, aim: Aim, blindness: str | None, names: Iterable[str] = SHOWN) -> Verdict:
    """The verdict on three sets of lists. `blindness` is why no held-out row can judge them."""
    own = lists.own
    goal = aim.goal.on(own.candidates)
    names = dict.fromkeys(["ndcg", goal.metric, *goal.guards, *names])
    ndcg = METRICS["ndcg"]
    found = Verdict(
        aim=aim,
        goal=goal,
        basis=lists.basis,
        differences=differences(own, lists.backbone, names),
        against_placebo=difference(own, lists.placebo, goal.metric),
        accuracy=non_inferiority(ndcg.values(own), ndcg.values(lists.backbone), aim.budget),
    )
    if _same_lists(own, lists.backbone):
        return replace(found, obstacle=_unchanged(lists.basis))
    if reason := blindness or METRICS[goal.metric].lack(own.candidates):
        return replace(found, obstacle=Finding(Answer.INCONCLUSIVE, reason))
    return found


def why_blind(engine: Engine, settings: Settings, protocol: Protocol = "full") -> str | None:
    """Why no held-out row can judge this backbone's lists, or None when some can."""
    if engine.panel.truth(settings, protocol).known:
        return None
    if len(engine.dataset.test.items):
        return caveat(engine, settings, settings.backbone, protocol)
    return "There are no held-out rows to judge the lists by."


def _unchanged(basis: Basis) -> Finding:
    if basis is Basis.CROSS_VALIDATED:
        words = (
            "The tuner picks this setting on all users, but picks none once any fold of them is "
            "left out. So nobody is left to judge it fairly."
        )
        return Finding(Answer.INCONCLUSIVE, words)
    return Finding(Answer.NOT_WORTH_A_TEST, "Every list is as the backbone made it.")


def _at_defaults(engine: Engine, settings: Settings) -> Settings:
    kept = {DECAY.name: engine.default_decay, LIST_LENGTH.name: settings.k}
    return replace(settings, dials=dials_of(settings.rule, kept))


def _picked_among(settings: Settings, selection: Selection) -> list[str]:
    """The rules among which the tuner picks this setting: all, its own alone, or none."""
    rule = settings.rule
    if rule not in selection.rules:
        return []
    picked = selection.pick([rule]).settings
    if picked.rule != rule or not _amounts_to(settings, picked, selection):
        return []
    if selection.pick(selection.rules).settings.rule == rule:
        return selection.rules
    return [rule]


def _amounts_to(settings: Settings, other: Settings, selection: Selection) -> bool:
    """Whether they differ only by the rounding on screen, or by dials that change no list."""
    if settings.words() == other.words():
        return True
    return _same_lists(selection.judge(settings), selection.judge(other))


def _same_lists(first: JudgedLists, second: JudgedLists) -> bool:
    same_lengths = np.array_equal(first.lists.lengths, second.lists.lengths)
    return same_lengths and np.array_equal(first.lists.items, second.lists.items)
