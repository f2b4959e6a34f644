"""How big the bubble is: what people went on to like, against what they are shown."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from .. import arrays
from ..arrays import Array
from ..caching import memoized
from ..data.histories import Histories
from ..engine import Engine
from ..evaluation.metrics import mean
from ..ranking.candidates import Candidates
from ..ranking.lists import Lists
from ..settings import Settings
from .significance import Difference, paired

NOTICEABLE = 0.05
"""With thousands of users any gap is significant. A bubble also takes five points."""
FEWEST_LIKED = 5
"""It takes this many liked items to call one person stuck."""
MOST_STUCK = 10

Outside = Callable[[Array, Array], Array]
"""(people, items) → a mask of the items that are outside their person's usual fare."""


@dataclass(frozen=True)
class Gap:
    """The mean share outside, by one yardstick. All three are over the same people."""

    title: str
    words: str
    """They complete "… of the list is"."""
    liked: float
    shown: float
    """In the backbone's lists."""
    proposed: float
    difference: Difference
    """Shown less liked."""

    @property
    def finding(self) -> Literal["bubble", "none", "cannot tell"]:
        if self.difference.direction < 0 and self.difference.change <= -NOTICEABLE:
            return "bubble"
        if self.difference.low > -NOTICEABLE or self.difference.direction:
            return "none"
        return "cannot tell"


@dataclass(frozen=True)
class StuckUser:
    user_index: int
    liked_items: int
    liked: float
    shown: float
    proposed: float


@dataclass(frozen=True)
class Bubble:
    backbone: str
    """Its title."""
    k: int
    """The length of its longest list."""
    gaps: dict[str, Gap]
    """By yardstick. The first is the main one, which the next two fields go by."""
    lists_all_home: float
    """The share of the backbone's lists with nothing outside."""
    most_stuck: list[StuckUser]

    @property
    def main(self) -> Gap:
        return next(iter(self.gaps.values()))

    def words(self) -> str:
        gap = self.main
        if not gap.difference.users:
            return "Cannot tell if there is a bubble: nobody has a list and a liked held-out item."
        opening = {
            "bubble": "There is a bubble:",
            "none": "There is no bubble:",
            "cannot tell": "Too few users to tell if there is a bubble:",
        }[gap.finding]
        but = "but only" if gap.finding == "bubble" else "and"
        return (
            f"{opening} {gap.liked:.0%} of what users went on to like is {gap.words}, "
            f"{but} {gap.shown:.0%} of {self.backbone}'s top {self.k}."
        )

    def document(self, engine: Engine) -> dict[str, Any]:
        stuck = [asdict(user) for user in self.most_stuck]
        user_ids = engine.dataset.user_ids(
            np.array([user.pop("user_index") for user in stuck], int)
        )
        return {
            "finding": self.main.finding,
            "summary": self.words(),
            "gaps": {
                name: asdict(gap) | {"finding": gap.finding} for name, gap in self.gaps.items()
            },
            "lists_all_home": self.lists_all_home,
            "most_stuck": [{"user": id_} | row for id_, row in zip(user_ids, stuck, strict=True)],
        }


@memoized(8)
def diagnose(engine: Engine, settings: Settings) -> Bubble:
    """Shares are taken within each user first, so that no heavy user decides them."""
    panel = engine.panel
    shown = panel.lists(settings.but(rule="base"))
    proposed = panel.lists(settings)
    unseen = panel.unseen_by_vectors(settings.embedder)
    liked = panel.held_out.where(engine.dataset.liked(panel.held_out) & unseen)
    counted = (liked.lengths > 0) & (shown.lengths > 0) & (panel.histories.lengths > 0)

    yardsticks = _yardsticks(shown.candidates)
    if engine.suspect_vectors(settings):  # They would put the liked items in their users' homes.
        yardsticks.pop("regions", None)

    gaps = {}
    shares = []
    for name, (title, words, outside) in yardsticks.items():
        of_liked = np.where(counted, _share_of_rows(liked, outside), np.nan)
        of_shown = _share_of_lists(shown, outside)
        of_proposed = _share_of_lists(proposed, outside)
        difference = paired(of_shown, of_liked)
        proposal = mean(of_proposed[counted])
        gaps[name] = Gap(title, words, difference.baseline, difference.value, proposal, difference)
        shares.append((of_liked, of_shown, of_proposed))

    of_liked, of_shown, of_proposed = shares[0]
    with_home = (shown.lengths > 0) & (panel.histories.lengths > 0)
    # Five pretended items at home temper a share that rests on few.
    tempered = of_liked * liked.lengths / (liked.lengths + FEWEST_LIKED)
    stuckness = np.nan_to_num(tempered - of_shown)
    stuckness *= (liked.lengths >= FEWEST_LIKED) & ~shown.candidates.newcomers
    worst = np.argsort(-stuckness, kind="stable")[:MOST_STUCK]
    return Bubble(
        backbone=engine.runs[settings.backbone].title,
        k=int(shown.lengths.max(initial=0)),
        gaps=gaps,
        lists_all_home=mean((of_shown[with_home] == 0).astype(float)),
        most_stuck=[
            StuckUser(
                user_index=int(panel.users[person]),
                liked_items=int(liked.lengths[person]),
                liked=float(of_liked[person]),
                shown=float(of_shown[person]),
                proposed=float(of_proposed[person]),
            )
            for person in worst[stuckness[worst] > 0]
        ],
    )


def _yardsticks(candidates: Candidates) -> dict[str, tuple[str, str, Outside]]:
    """Those that this data has, each with its title and words."""
    found: dict[str, tuple[str, str, Outside]] = {}
    if candidates.region_homes:
        words = "outside their usual tastes"
        found["regions"] = ("Outside usual tastes", words, candidates.region_homes.away)
    if candidates.catalogue.main_labels.names:
        words = "outside their usual labels"
        found["labels"] = ("Outside usual labels", words, candidates.label_homes.away)
    head = candidates.catalogue.head
    found["long_tail"] = ("Not among the hits", "not among the hits", lambda _, items: ~head[items])
    return found


def _share_of_rows(rows: Histories, outside: Outside) -> Array:
    return arrays.ratio(
        arrays.row_sums(rows.indptr, outside(rows.owners, rows.items)), rows.lengths
    )


def _share_of_lists(lists: Lists, outside: Outside) -> Array:
    candidates = lists.candidates
    listed = lists.gather(outside(candidates.owners, candidates.items))
    return arrays.ratio(listed.sum(1), lists.lengths)
