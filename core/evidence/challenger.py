"""The analyst's own finished lists, judged against a backbone like any setting."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import arrays
from ..arrays import Array
from ..engine import Engine
from ..errors import Unavailable, WundtError
from ..evaluation.judging import JudgedLists, Truth
from ..ranking.lists import Lists
from ..settings import Settings
from .goals import DEFAULT_AIM, Aim
from .verdict import Basis, Trial, Verdict, weigh, why_blind


@dataclass(frozen=True)
class Challenge:
    verdict: Verdict
    users: int
    """The panel's users who have a list from both. Nobody else counts."""
    k: int
    conditions: str

    def document(self) -> dict[str, Any]:
        judged_on = {"users": self.users, "k": self.k, "conditions": self.conditions}
        return self.verdict.document() | judged_on


def refuse_idle(given: Iterable[str]) -> None:
    """`given` has the names or flags of what the analyst has set."""
    if idle := {*given} - {"backbone", "k", "block_items", "block_labels", "cap"}:
        flag = min(idle).replace("_", "-")
        raise WundtError(
            f"A challenger is judged as it is, so --{flag} would do nothing. "
            "Give only --backbone, --k, blocks and caps."
        )


def challenge(
    engine: Engine, challenger: str, settings: Settings, aim: Aim = DEFAULT_AIM
) -> Challenge:
    """The run `challenger` against the backbone of `settings`, each in its own order.

    Both are judged on the same users and held-out rows. Home and away come from the dataset and
    the user's history, so they are the same for both as well.
    """
    if challenger == settings.backbone:
        raise WundtError(f"{challenger} cannot challenge itself. Name another backbone.")
    panel = engine.panel
    # A finished list is no edit of the backbone's, so only blocks and caps apply.
    settings = settings.but(keep_top=None, max_changes=None)
    sides = [settings.but(rule="base", backbone=name) for name in (challenger, settings.backbone)]
    own_sizes, other_sizes = (panel.candidates(side).pool_sizes for side in sides)
    shared = (own_sizes > 0) & (other_sizes > 0)
    if not shared.any():
        raise Unavailable(f"No user has a list from both {challenger} and {settings.backbone}.")
    # Lists of five are no match for lists of ten.
    k = int(min(settings.k, own_sizes[shared].max(), other_sizes[shared].max()))

    blindness = why_blind(engine, sides[0]) or why_blind(engine, sides[1])
    rows = shared[panel.held_out.owners]
    for side in sides:
        rows = rows & panel.sought_rows(side.backbone, "full", side.embedder)
    sought = panel.held_out.where(rows)

    def judged(lists: Lists) -> JudgedLists:
        positions = np.where(shared[:, None], lists.positions, -1)
        truth = Truth.of(engine.dataset, lists.candidates, sought, known=not blindness)
        return JudgedLists(replace(lists, positions=positions), truth, settings.decay)

    own, backbone = (panel.lists(side, k) for side in sides)
    placebo = replace(backbone, positions=placebo_positions(own, backbone))
    lists = Trial(judged(own), judged(backbone), judged(placebo), Basis.CHALLENGER)
    users = int(shared.sum())
    conditions = (
        f"{engine.runs[challenger].title} against {engine.runs[settings.backbone].title}, "
        f"each in its own order and cut at K = {k}. "
        f"Users: the {users:,} with a list from both, of {engine.panel_words}; accuracy is over "
        f"the {np.count_nonzero(sought.lengths):,} with a liked held-out item that neither has "
        f"seen. Split: {engine.dataset.facts.split}."
    )
    return Challenge(weigh(lists, aim, blindness), users, k, conditions)


def placebo_positions(own: Lists, backbone: Lists) -> Array:
    """The backbone's lists, with what the challenger drops replaced at random from the pool."""
    candidates = backbone.candidates
    k = backbone.positions.shape[1]
    places = arrays.places(candidates.indptr)
    people = np.nonzero(own.filled)[0]
    # A (person, item) pair as one number.
    kept = np.isin(candidates.owners << 32 | candidates.items, people << 32 | own.items[own.filled])
    in_list = np.zeros(len(places), bool)
    in_list[backbone.positions[backbone.filled]] = True
    # Kept items come first, in their order; then the rest of the pool; and dropped items last.
    utility = np.select([in_list & kept, in_list], [1 + 1 / (1 + places), -1], candidates.noise)
    return backbone.terms.positions(utility, k)
