"""What one setting gains and costs, against the backbone and against its own placebo."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..cohort import Cohort
from ..evaluation.metrics import METRICS, mean
from ..ranking import RULES
from ..ranking.lists import Lists, top_positions
from ..settings import Settings
from .resampling import Holdings, resampled
from .significance import Difference, Verdict, non_inferiority, paired

BUDGET = 0.02


class Measured:
    """Lists whose metrics are computed once each, when first asked for."""

    def __init__(self, lists: Lists) -> None:
        self.lists = lists
        self._values: dict[str, Array] = {}

    @cached_property
    def holdings(self) -> Holdings:
        return Holdings.of(self.lists)

    def values(self, name: str) -> Array:
        if name not in self._values:
            self._values[name] = METRICS[name].values(self.lists)
        return self._values[name]

    def value(self, name: str) -> float:
        overall = METRICS[name].overall
        return overall(self.lists, self.holdings.counts) if overall else mean(self.values(name))

    def against(self, other: "Measured", name: str) -> Difference:
        """Both must be lists for the same people."""
        if METRICS[name].overall:
            return resampled(name, self.holdings, other.holdings)
        return paired(self.values(name), other.values(name))


@dataclass(frozen=True)
class Assessment:
    """`differences` are from the backbone, by metric. `against_placebo` is for discoveries."""

    differences: dict[str, Difference]
    verdict: Verdict
    against_placebo: Difference


def judged(cohort: Cohort, settings: Settings, reference: float | None = None) -> Measured:
    """The lists of a setting. With `reference`, they are judged by the zones at that λ rather than at their own."""
    return _seen_from(cohort.lists(settings), cohort, settings, reference)


def placebo(cohort: Cohort, settings: Settings, reference: float | None = None) -> Measured:
    """The same disturbance without the theory: this rule's bonuses, dealt to other candidates of the same pool.

    A method without bonuses gets the blend's placebo.
    """
    scene, rule = cohort.scene(settings), RULES[settings.rule]
    pools = scene.pools
    if rule.parts and not rule.placebo:
        relevance, unexpectedness, stretch = rule.parts(scene, settings)
        utility = relevance + (unexpectedness + stretch)[pools.permutation]
    else:
        utility = (rule.placebo or RULES["placebo"].utility)(scene, settings)
    utility = np.where(pools.untouchable, pools.z_score, utility)
    return _seen_from(
        Lists(scene, utility, top_positions(pools.indptr, utility, settings.k)),
        cohort,
        settings,
        reference,
    )


def assess(
    cohort: Cohort,
    settings: Settings,
    budget: float = BUDGET,
    reference: float | None = None,
    names: Iterable[str] = METRICS,
) -> Assessment:
    """`budget` is the share of NDCG that may be lost."""
    own, base = (
        judged(cohort, settings, reference),
        judged(cohort, settings.but(rule="base"), reference),
    )
    return Assessment(
        {name: own.against(base, name) for name in names},
        non_inferiority(own.values("ndcg"), base.values("ndcg"), budget),
        own.against(placebo(cohort, settings, reference), "discoveries"),
    )


def _seen_from(
    lists: Lists, cohort: Cohort, settings: Settings, reference: float | None
) -> Measured:
    if reference is None or reference == settings.decay:
        return Measured(lists)
    return Measured(
        Lists(cohort.scene(settings.but(decay=reference)), lists.utility, lists.positions)
    )
