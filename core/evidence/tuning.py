"""Tune for me: the best settings for an aim, each with its verdict."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..engine import Engine
from ..errors import Unavailable, WundtError
from ..evaluation.metrics import METRICS
from ..evaluation.protocols import Protocol
from ..ranking.dials import LIST_LENGTH
from ..ranking.rules import RULES
from ..settings import Settings, dial_keys
from .findings import Answer
from .goals import DEFAULT_AIM, Aim
from .selection import FOLDS, Selection
from .verdict import Verdict, selection_for, verdict, why_blind

PROPOSALS = 3


@dataclass(frozen=True)
class Proposal:
    settings: Settings
    verdict: Verdict

    def document(self) -> dict[str, Any]:
        return {"settings": self.settings.document(), **self.verdict.document()}


@dataclass(frozen=True)
class Tuned:
    proposals: list[Proposal]
    """The best setting of each of the best rules, best first. There may be none."""
    backbone: Proposal
    """Changing nothing, which is always on offer."""
    tried: int
    rules: list[str]
    """Those that competed."""

    @property
    def best(self) -> Proposal:
        """The first proposal that its verdict does not rule out; failing that, the backbone."""
        for proposal in self.proposals:
            if proposal.verdict.answer is not Answer.NOT_WORTH_A_TEST:
                return proposal
        return self.backbone

    def words(self) -> str:
        best = self.best
        metric = METRICS[best.verdict.goal.metric].phrase
        if best is not self.backbone:
            return f"The best setting for {metric} is {best.settings.words()}."
        if self.proposals:
            return f"Keep the backbone: the best settings for {metric} are not worth a test."
        return (
            f"Keep the backbone: no setting improves {metric} while it safely keeps breadth, "
            f"and the loss of accuracy within {best.verdict.aim.percent}%."
        )

    def document(self) -> dict[str, Any]:
        return {
            **self.best.document(),
            "tried": self.tried,
            "proposals": [proposal.document() for proposal in self.proposals],
        }


def tune(
    engine: Engine,
    settings: Settings,
    aim: Aim = DEFAULT_AIM,
    *,
    rule: str | None = None,
    protocol: Protocol = "full",
    seed: int = 0,
) -> Tuned:
    """Search on this setting's backbone, at its K. Without `rule`, every rule competes."""
    selection = selection_for(engine, settings, aim, protocol, seed)
    _check(selection, rule)
    rules = [rule] if rule else selection.rules
    picks = sorted((selection.pick([name]) for name in rules), key=lambda pick: -pick.gain)
    chosen = [pick.settings for pick in picks if pick.settings.rule != "base"]

    def propose(settings: Settings) -> Proposal:
        return Proposal(settings, verdict(engine, settings, aim, protocol=protocol, seed=seed))

    return Tuned(
        proposals=[propose(each) for each in chosen[:PROPOSALS]],
        backbone=propose(selection.plain),
        tried=sum(map(selection.tried, rules)),
        rules=rules,
    )


def refuse_swept_dials(given: Iterable[str]) -> None:
    """`given` has the names or flags of what the analyst has set."""
    known = dial_keys()
    swept = [known[key].symbol for key in given if key in known and known[key] != LIST_LENGTH]
    if swept:
        raise WundtError(
            f"`tune` chooses {' and '.join(swept)} itself. "
            "Use `verdict` to judge a setting of your own."
        )


def _check(selection: Selection, rule: str | None) -> None:
    backbone = selection.judge(selection.plain)
    if rule and rule not in selection.rules:
        refusal = RULES[rule].refusal(backbone.candidates)
        raise Unavailable(
            refusal or f"{RULES[rule].title} is only for comparison, and is not tuned."
        )
    if why := why_blind(selection.engine, selection.plain, selection.protocol):
        raise Unavailable(f"There is nothing to tune against. {why}")
    metric = METRICS[selection.goal.metric]
    if np.isnan(metric.value(backbone)):
        lack = metric.lack(backbone.candidates)
        raise Unavailable(lack or f"{metric.title} cannot be measured on these lists.")
    if np.count_nonzero(backbone.truth.n_liked) < FOLDS:
        raise Unavailable(
            "Too few users have a liked held-out item to choose on some and judge on the rest."
        )
