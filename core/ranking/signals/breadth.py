"""Being away from home: in a region, or under a main label, that the person seldom visits."""

from ... import palette
from ...arrays import Array
from .. import needs
from ..candidates import Candidates
from ..causes import Move
from ..dials import Dial, DialValues
from . import Signal

BETA = Dial(
    name="beta",
    symbol="β",
    title="β · breadth",
    help="How much to favour items outside the user's usual tastes, and lists that do not "
    "repeat themselves.",
    default=1.0,
    stops=(0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.5, 3),
    swept=(0, 0.5, 0.75, 1, 1.25, 1.5, 2),
    colour=palette.AWAY,
)
REGION_BONUS = 0.6
LABEL_BONUS = 0.3
"""In log-odds. Aiming at regions alone would win on regions, and leave the labels as they were."""
RARE_SHARE = 0.15
"""A label may be seldom the main one, yet on much of a history. Then it is not called rare."""


def _away(candidates: Candidates, dials: DialValues) -> Array:
    return REGION_BONUS * candidates.away_by_region + LABEL_BONUS * candidates.away_by_label


def _reason(move: Move) -> str:
    candidates = move.candidates
    if not candidates.away_by_label[move.position]:
        return _away_region(move)
    label = _main_label(move)
    labelled = candidates.catalogue.count_labelled(move.history, label)
    if not labelled:
        return f"their first “{label}”"
    if labelled <= RARE_SHARE * len(move.history):
        return f"“{label}” is rare for them ({_share(labelled, move)})"
    if candidates.away_by_region[move.position]:
        return _away_region(move)
    return f"they seldom choose “{label}” on its own"


def _away_region(move: Move) -> str:
    homes = move.candidates.region_homes
    assert homes
    if met := homes.counts[move.person, homes.partition.parts[move.item]]:
        return f"from a region that they seldom visit ({_share(met, move)})"
    return "from a region that they have never visited"


def _objection(move: Move) -> str:
    candidates = move.candidates
    if candidates.regions and not candidates.away_by_region[move.position]:
        regions = candidates.regions.parts
        place = move.mention_nearest(regions[move.history] == regions[move.item])
        if place is not None:
            return f"their usual fare, like {move.title(move.history[place])}"
    if candidates.catalogue.main_labels.parts[move.item] < 0:
        return "it has no label that is new to them"
    label = _main_label(move)
    labelled = candidates.catalogue.count_labelled(move.history, label)
    return f"“{label}” is usual for them ({_share(labelled, move)})"


def _main_label(move: Move) -> str:
    labels = move.candidates.catalogue.main_labels
    return labels.names[labels.parts[move.item]]


def _share(met: int, move: Move) -> str:
    return f"{met:,} of {len(move.history):,} choices"


def _columns(candidates: Candidates, dials: DialValues) -> dict[str, Array]:
    return {"away": candidates.away_by_region, "away_by_label": candidates.away_by_label}


BREADTH = Signal(
    name="breadth",
    colour=palette.AWAY,
    dial=BETA,
    values=_away,
    reason=_reason,
    needs=(needs.regions_or_labels,),
    columns=_columns,
    objection=_objection,
    favours="items outside their usual tastes",
)
