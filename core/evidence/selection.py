"""Choosing a setting for an aim, and lists that tell what such a choice is worth.

The panel is dealt into folds. The choice is made once on everyone, which gives the setting to use,
and once without each fold, which gives the setting that this fold is judged with.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..caching import memoized
from ..engine import Engine
from ..evaluation.judging import JudgedLists
from ..evaluation.protocols import Protocol
from ..ranking.rules import RULES
from ..settings import Settings
from .goals import BREADTH, Goal
from .sweep import Sweep, grid, sweep_groups

FOLDS = 5
EVERYONE = 0
"""The first group of choosers. Group f + 1 is everyone outside fold f."""


@dataclass(frozen=True)
class Pick:
    settings: Settings
    gain: float
    """How much it improves the main metric for those who chose it; 0 for the backbone."""


@dataclass(frozen=True)
class Selection:
    """The search for one aim, starting from `plain`, the backbone's own order."""

    engine: Engine
    plain: Settings
    goal: Goal
    budget: float
    protocol: Protocol = "full"
    seed: int = 0

    @property
    def rules(self) -> list[str]:
        """Those that compete: every rule and baseline that applies."""
        candidates = self.engine.panel.judged_candidates(self.plain, self.protocol)
        return [
            name
            for name, rule in RULES.items()
            if rule.kind in ("rule", "baseline") and not rule.refusal(candidates)
        ]

    def tried(self, rule: str) -> int:
        """The number of its settings that are tried."""
        return len(self._sweeps(rule)[EVERYONE].settings) - 1

    def pick(self, rules: Sequence[str], choosers: int = EVERYONE) -> Pick:
        """The best setting of these rules; the backbone if none qualifies."""
        metric = self.goal.metric
        picks = []
        for rule in rules:
            swept = self._sweeps(rule)[choosers]
            best = swept.best(self.goal, self.budget)
            picks.append(Pick(swept.settings[best], float(swept.gains(metric)[best])))
        return max(picks, key=lambda pick: pick.gain)

    def judge(self, settings: Settings, placebo: bool = False) -> JudgedLists:
        """Against the zones at the default λ, as in the sweep."""
        panel = self.engine.panel
        return panel.judge(settings, self.protocol, placebo=placebo, decay=self.plain.decay)

    def cross_validated(self, rules: Sequence[str], placebo: bool = False) -> JudgedLists:
        """Each user's list under the setting that the users of the other folds chose."""
        folds = deal_folds(len(self.engine.panel.users), self.seed)
        backbone = self.judge(self.plain)
        positions = backbone.lists.positions.copy()
        for fold in range(FOLDS):
            chosen = self.pick(rules, choosers=fold + 1).settings
            members = folds == fold
            positions[members] = self.judge(chosen, placebo).lists.positions[members]
        # Metrics read only the positions, so the backbone's terms can stay.
        return replace(backbone, lists=replace(backbone.lists, positions=positions))

    def _sweeps(self, rule: str) -> list[Sweep]:
        # All of breadth is measured, so that the registered goals share one sweep.
        names = tuple(dict.fromkeys([*BREADTH, *self.goal.watched, self.goal.metric]))
        return _sweeps(self.engine, self.plain, rule, names, self.protocol, self.seed)


def deal_folds(users: int, seed: int = 0) -> Array:
    """Each user's fold."""
    return np.random.default_rng(seed).permutation(users) % FOLDS


@memoized(256)
def _sweeps(
    engine: Engine,
    plain: Settings,
    rule: str,
    names: tuple[str, ...],
    protocol: Protocol,
    seed: int,
) -> list[Sweep]:
    """One rule's sweep for each group of choosers."""
    folds = deal_folds(len(engine.panel.users), seed)
    groups = np.array([np.ones(len(folds), bool), *(folds != fold for fold in range(FOLDS))])
    return sweep_groups(engine.panel, grid(engine, plain, [rule]), groups, protocol, names)
