"""The registry of ways to order a pool. A line in `RULES` puts one in the pages and the commands."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ..arrays import Array
from ..errors import Unavailable
from ..settings import Settings
from . import diversity, homlin, pcm, rules, shortlist
from .lists import Lists, top_positions
from .scene import Scene


@dataclass(frozen=True)
class Rule:
    """`dials` are the sliders that act on it; `defaults` override those of `Settings`.

    `parts` splits the utility into relevance, unexpectedness, stretch and perhaps rarity, for rules that add them.
    `placebo` is the utility with its bonuses dealt out at random, for a rule that does more than add its `parts`.
    """

    title: str
    kind: Literal["base", "rule", "control", "baseline"]
    summary: str
    utility: Callable[[Scene, Settings], Array]
    dials: tuple[str, ...] = ()
    needs: tuple[Literal["curve", "vectors", "ratings", "labels"], ...] = ()
    parts: Callable[[Scene, Settings], tuple[Array, ...]] | None = None
    defaults: Mapping[str, float] = field(default_factory=dict)
    placebo: Callable[[Scene, Settings], Array] | None = None

    def refusal(self, scene: Scene) -> str | None:
        """Why the rule cannot order this scene, or None when it can."""
        pools = scene.pools
        if "ratings" in self.needs and not pools.predicts_ratings:
            return f"{self.title} adds to an estimated rating, so it needs a rating backbone, such as SVD."
        if "vectors" in self.needs and pools.vectors is None:
            return f"{self.title} needs item embeddings, and none are built yet."
        if "curve" in self.needs and np.isnan(scene.appetite.curves.a).all():
            return f"{self.title} needs a curiosity curve, and this dataset's labels give none."
        if "labels" in self.needs and not pools.dataset.labels.nnz:
            return f"{self.title} needs item labels, and this dataset has none."
        return None


RULES = {
    "base": Rule("Backbone", "base", "The backbone's own order.", rules.base),
    "blend": Rule(
        "Blend",
        "rule",
        "Relevance, plus α times unexpectedness, plus θ times fit to the stretch band.",
        rules.blend,
        dials=("decay", "alpha", "theta"),
        parts=rules.blend_parts,
    ),
    "shortlist": Rule(
        "Shortlist",
        "rule",
        "The blend, plus γ for less popular items, picks the list; the backbone puts it in order.",
        shortlist.shortlist,
        dials=("decay", "alpha", "theta", "gamma"),
        parts=shortlist.parts,
        placebo=shortlist.placebo,
    ),
    "fu-niu": Rule(
        "Fu & Niu",
        "rule",
        "As published: items in the stretch band, nearest its top first; the rest are filler.",
        rules.fu_niu,
        dials=("decay",),
        needs=("curve",),
        parts=rules.fu_niu_parts,
    ),
    "li-tuzhilin": Rule(
        "Li & Tuzhilin",
        "rule",
        "As published: the estimated rating plus α times unexpectedness.",
        rules.li_tuzhilin,
        dials=("alpha",),
        needs=("ratings", "vectors"),
        parts=rules.li_tuzhilin_parts,
        defaults={"alpha": 0.03},
    ),
    "placebo": Rule(
        "Placebo",
        "control",
        "The blend's bonuses, dealt out at random: the same disturbance without the theory.",
        rules.placebo,
        dials=("decay", "alpha", "theta"),
    ),
    "shuffle": Rule("Shuffle", "control", "The candidates in random order.", rules.shuffle),
    "dpp": Rule(
        "DPP",
        "baseline",
        "Picks items that together span the most space.",
        diversity.dpp,
        ("tradeoff",),
        ("vectors",),
    ),
    "mmr": Rule(
        "MMR",
        "baseline",
        "Avoids items like those already picked.",
        diversity.mmr,
        ("tradeoff",),
        ("vectors",),
    ),
    "hom-lin": Rule(
        "HOM-LIN",
        "baseline",
        "Aims at one ideal distance from the history, measured on labels.",
        homlin.hom_lin,
        ("tradeoff",),
        ("labels",),
    ),
    "pcm": Rule(
        "PCM (approximation)",
        "baseline",
        "Favours items near the peak of the curve, and none beyond it.",
        pcm.pcm,
        ("decay", "tradeoff"),
        ("curve",),
    ),
}


def under(settings: Settings, rule: str) -> Settings:
    """The same settings under another rule. A dial that has another scale there goes back to its default."""
    if rule == settings.rule:
        return settings
    left = {dial: Settings.model_fields[dial].default for dial in RULES[settings.rule].defaults}
    return settings.but(rule=rule, **{**left, **RULES[rule].defaults})


def rank(scene: Scene, settings: Settings, length: int | None = None) -> Lists:
    """Everyone's first `length` (by default K) candidates. Ties and newcomers keep the backbone's order."""
    rule, pools = RULES[settings.rule], scene.pools
    if refusal := rule.refusal(scene):
        raise Unavailable(refusal)
    utility = rule.utility(scene, settings)
    if rule.utility is not rules.shuffle and pools.untouchable.any():
        utility = np.where(pools.untouchable, pools.z_score, utility)
    return Lists(scene, utility, top_positions(pools.indptr, utility, length or settings.k))
