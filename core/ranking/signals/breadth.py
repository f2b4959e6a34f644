"""Being away from home: in a region, or under a main label, that the person seldom visits."""

from ... import palette
from ...arrays import Array
from .. import needs
from ..candidates import Candidates
from ..dials import Dial, DialValues
from ..partition import Homes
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


def _away(candidates: Candidates, dials: DialValues) -> Array:
    return REGION_BONUS * candidates.away_by_region + LABEL_BONUS * candidates.away_by_label


def _reason(candidates: Candidates, position: int) -> str:
    if candidates.away_by_label[position]:
        name, met = _part(candidates.label_homes, candidates, position)
        history = candidates.histories.row(candidates.owners[position])
        if not met and not candidates.catalogue.has_label(history, name):
            return f"their first {name}"
        return f"{name} is rare for them ({_share(met, candidates, position)})"
    assert candidates.region_homes
    _, met = _part(candidates.region_homes, candidates, position)
    if not met:
        return "a kind that they have never tried"
    return f"a kind that they seldom choose ({_share(met, candidates, position)})"


def _objection(candidates: Candidates, position: int) -> str:
    if candidates.region_homes and not candidates.away_by_region[position]:
        _, met = _part(candidates.region_homes, candidates, position)
        return f"their usual kind ({_share(met, candidates, position)})"
    if candidates.catalogue.main_labels.parts[candidates.items[position]] < 0:
        return "it has no label that is new to them"
    name, met = _part(candidates.label_homes, candidates, position)
    return f"{name} is usual for them ({_share(met, candidates, position)})"


def _part(homes: Homes, candidates: Candidates, position: int) -> tuple[str, int]:
    """The name of a candidate's region or main label, and how much of the history is in it."""
    part = homes.partition.parts[candidates.items[position]]
    return homes.partition.names[part], homes.counts[candidates.owners[position], part]


def _share(met: int, candidates: Candidates, position: int) -> str:
    return f"{met:,} of {candidates.histories.lengths[candidates.owners[position]]:,} choices"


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
)
