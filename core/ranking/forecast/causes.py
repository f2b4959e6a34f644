"""The forecast as a sum of causes that a person can name: each is some inputs times their weights.

A learned weight may have either sign. So the words say what is so of the item beside its rivals,
which is not always what one would expect to lift or to lower it.
"""

from collections.abc import Callable
from functools import partial

from ...arrays import Array
from ...caching import memoized
from ...palette import HISTORY
from ..candidates import Candidates
from ..causes import Cause, Move
from . import weights_of
from .inputs import INPUT_GROUPS, INPUT_NAMES, forecast_inputs
from .recency import Recency

LATEST = 8
"""An item's recency is put down to one of this many latest rows."""
_LIKING = ("liked_cosine", "liked_neighbours")
_CLOSENESS = ("mean_cosine", "highest_cosine", "near_any")
_TOPICS = {"recency": "like", "affinity": "like", "liking": "like", "popularity": "rarity"}
_EXPECTED_TO_LIFT = ("recency", "liking", "quality", "trend")


def cause_inputs(timed: bool) -> dict[str, tuple[str, ...]]:
    """The inputs of each cause. Without times, all of a history is equally recent."""
    groups = {name: group.inputs for name, group in INPUT_GROUPS.items()}
    affinity = (*_CLOSENESS, *groups["closure"], *groups["region"])
    return {
        "recency": groups["recent"] if timed else (),
        "affinity": affinity if timed else (*affinity, *groups["recent"]),
        "liking": _LIKING,
        "popularity": groups["popularity"],
        "quality": groups["quality"],
        "trend": groups["trend"],
        "surprise": groups["curve"],
    }


@memoized(1)
def forecast_causes(candidates: Candidates) -> tuple[Cause, ...]:
    """Everything in the forecast but the backbone's own score and rank."""
    inputs = forecast_inputs(candidates)
    products = inputs * weights_of(candidates)[candidates.owners].T
    parts = cause_inputs(timed=candidates.catalogue.timeline is not None)

    def cause(name: str, words: Callable[[Move, bool], str], facts: tuple[str, ...]) -> Cause:
        amount = inputs[_rows(facts)].sum(axis=0)
        values = products[_rows(parts[name])].sum(axis=0)
        phrase = partial(_beside_rivals, words, amount, name in _EXPECTED_TO_LIFT)
        return Cause(name, HISTORY, phrase, values, _TOPICS.get(name, ""))

    return (
        cause("recency", _recency, parts["recency"]),
        cause("affinity", _affinity, _CLOSENESS),
        cause("liking", _liking, _LIKING),
        cause("popularity", _popularity, ("popularity",)),
        cause("quality", _quality, ("quality",)),
        cause("trend", _trend, parts["trend"]),
        cause("surprise", _surprise, ("stimulus",)),
    )


def likeness(move: Move) -> str | None:
    """The nearest item of the history that was not disliked, if there is one."""
    return _like(move, _liking_of(move) >= 0)


def _rows(names: tuple[str, ...]) -> list[int]:
    return [INPUT_NAMES.index(name) for name in names]


def _beside_rivals(
    words: Callable[[Move, bool], str], amount: Array, expected_to_lift: bool, move: Move
) -> str:
    more = bool(move.lead(amount) > 0)
    if expected_to_lift and more != move.rose:
        side = "for" if move.rose else "against"
        return f"{words(move, more)} (the forecast counts that {side} it)"
    return words(move, more)


def _recency(move: Move, more: bool) -> str:
    if not more:
        return "less like their latest choices"
    place = move.mention_nearest(_latest_rows(move.candidates)[move.history_rows])
    assert place is not None  # Without vectors or a history, recency is 0 and no cause.
    return f"like {move.title(move.history[place])}, which they chose lately"


def _affinity(move: Move, more: bool) -> str:
    if not more:
        return "not just more of the same" if move.rose else "further from their tastes"
    if move.rose:
        return likeness(move) or "close to their history"
    place = move.mention_nearest()
    assert place is not None
    return f"more of the same after {move.title(move.history[place])}"


def _liking(move: Move, more: bool) -> str:
    liking = _liking_of(move)
    return _like(move, liking > 0 if more else liking < 0) or "unlike what they rated"


def _popularity(move: Move, more: bool) -> str:
    audience = f"chosen by {move.candidates.catalogue.popularity[move.item]:,}"
    fame = "better known" if more else "more niche"
    if move.rose:
        return f"{fame}, as suits them ({audience})"
    return f"{fame} than suits them ({audience})"


def _quality(move: Move, more: bool) -> str:
    share = move.candidates.catalogue.liked_share[move.item]
    if more:
        return f"liked by about {share:.0%} of its audience"
    return f"less well liked, by about {share:.0%} of its audience"


def _trend(move: Move, more: bool) -> str:
    return "more in demand of late" if more else "less in demand of late"


def _surprise(move: Move, more: bool) -> str:
    mix = "a stranger mix of labels" if more else "a more familiar mix of labels"
    return f"{mix}, which suits them" if move.rose else f"{mix} than suits them"


def _like(move: Move, eligible: Array) -> str | None:
    """Names the nearest of the `eligible` items of the history, with its rating."""
    place = move.mention_nearest(eligible)
    if place is None:
        return None
    title = move.title(move.history[place])
    liking = _liking_of(move)[place]
    ratings = move.candidates.histories.ratings
    if ratings is None or not liking:
        return f"like {title}, from their history"
    only = "only " if liking < 0 else ""
    return f"like {title}, which they rated {only}{ratings[move.history_rows][place]:g}"


def _liking_of(move: Move) -> Array:
    return _liking_by_row(move.candidates)[move.history_rows]


@memoized(1)
def _liking_by_row(candidates: Candidates) -> Array:
    return candidates.catalogue.liking(candidates.histories)


@memoized(1)
def _latest_rows(candidates: Candidates) -> Array:
    return Recency.of(candidates.histories, timed=True).among_last(LATEST) > 0
