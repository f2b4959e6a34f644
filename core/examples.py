"""Users who make good examples."""

import numpy as np

from .caching import memoized
from .cohort import Cohort
from .curiosity.curve import MIN_ITEMS
from .curiosity.familiarity import FamiliarityMode


@memoized(8)
def example_users(
    panel: Cohort, mode: FamiliarityMode, decay: float, run: str | None
) -> dict[str, int]:
    """The most curious, a typical and the most conservative user, of those with most evidence.

    They all have a list from the backbone `run`, if anyone has.
    """
    curves = panel.curve_fitter(mode).curves(decay)
    lengths = panel.histories.lengths
    liked = panel.held_out.where(panel.dataset.liked(panel.held_out))

    eligible = np.ones(len(lengths), bool)
    if run and panel.has_list(run).any():
        eligible = panel.has_list(run)
    for wish in (lengths > 0, curves.own >= MIN_ITEMS, curves.inflected, liked.lengths > 0):
        if np.count_nonzero(eligible & wish) >= 3:  # A wish that too few meet is dropped.
            eligible &= wish
    users = panel.users[eligible]

    traits = np.nan_to_num([curves.middle, curves.width, np.log1p(lengths)]).T[eligible]
    deviations = np.abs(traits - np.median(traits, axis=0)) / (traits.std(axis=0) + 1e-12)
    zone_centres = traits[:, 0]
    return {
        "curious": int(users[zone_centres.argmax()]),
        "typical": int(users[deviations.sum(1).argmin()]),
        "conservative": int(users[zone_centres.argmin()]),
    }
