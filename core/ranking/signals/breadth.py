"""Being away from home: in a region, or under a main label, that the person seldom visits."""

from ... import palette
from ...arrays import Array
from .. import needs
from ..candidates import Candidates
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


def _away(candidates: Candidates, dials: DialValues) -> Array:
    return REGION_BONUS * candidates.away_by_region + LABEL_BONUS * candidates.away_by_label


def _reason(candidates: Candidates, position: int) -> str:
    if candidates.away_by_label[position]:
        labels = candidates.catalogue.main_labels
        return f"{labels.names[labels.parts[candidates.items[position]]]} is a change for them"
    return "from a region that they seldom visit"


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
)
