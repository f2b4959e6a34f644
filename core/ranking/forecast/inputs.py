"""What the forecast knows of a candidate: its score, its person's history, and the item tables."""

from dataclasses import dataclass

import numpy as np

from ... import arrays
from ...arrays import Array
from ..candidates import Candidates
from ..timeline import PERIODS
from .recency import Recency
from .similarity import similarities


@dataclass(frozen=True)
class InputGroup:
    title: str
    summary: str
    inputs: tuple[str, ...]


INPUT_GROUPS = {
    "backbone": InputGroup(
        "Backbone",
        "The backbone's score and rank, and how far they can be trusted for so long a history.",
        ("score", "rank", "score_by_length"),
    ),
    "recent": InputGroup(
        "Recency",
        "Likeness to the user's latest items.",
        ("last_1", "last_3", "last_8", "last_20", "near_last_5", "near_last_25"),
    ),
    "affinity": InputGroup(
        "Affinity",
        "Likeness to the whole history, and to its liked items rather than its others.",
        ("mean_cosine", "highest_cosine", "near_any", "liked_cosine", "liked_neighbours"),
    ),
    "popularity": InputGroup(
        "Popularity",
        "How popular the item is, also against the user's latest items.",
        ("popularity", "popularity_gap", "popularity_gap_squared"),
    ),
    "quality": InputGroup(
        "Quality", "The share of the item's training rows that were liked.", ("quality",)
    ),
    "trend": InputGroup(
        "Trend",
        "How often the item was chosen just before the user's last visit, and of late.",
        ("before_short", "before_long", "lately_short", "lately_long"),
    ),
    "closure": InputGroup(
        "Closure",
        "Distance from the closure of the history (Li & Tuzhilin).",
        ("distance", "distance_squared"),
    ),
    "curve": InputGroup(
        "Curiosity curve",
        "Where the item falls on the user's curve, at the default λ (Fu & Niu).",
        ("stimulus", "stimulus_squared", "zone_fit"),
    ),
    "region": InputGroup(
        "Region",
        "How much of the history lies in the item's region.",
        ("region_share", "region_away"),
    ),
}
INPUT_NAMES = tuple(name for group in INPUT_GROUPS.values() for name in group.inputs)

WINDOWS = {"short": PERIODS // 50, "long": PERIODS // 10}
"""The last 2% and the last 10% of all training rows."""
TYPICAL_LENGTH = 30
OUTLIER = 5
"""Inputs are of size 1 or so. None may pass this, so that no odd item gets an absurd forecast."""


def forecast_inputs(candidates: Candidates) -> Array:
    """(inputs, candidates), in the order of `INPUT_NAMES`. What the data cannot give is 0."""
    recency = Recency.of(candidates.histories, timed=candidates.catalogue.timeline is not None)
    relative = {
        **similarities(candidates, recency),
        **_trend(candidates),
        "popularity": candidates.catalogue.log_popularity[candidates.items],
        "quality": candidates.catalogue.liked_share[candidates.items],
    }
    found = {
        **{name: candidates.standardise(values) for name, values in relative.items()},
        **_backbone(candidates),
        **_popularity_gap(candidates, recency),
        **_papers(candidates),
        **_region(candidates),
    }
    nothing = np.zeros(len(candidates.items))
    inputs = np.array([found.get(name, nothing) for name in INPUT_NAMES], np.float64)
    inputs[np.isnan(inputs)] = 0
    # The score itself is left whole: with nothing learned, f must keep the backbone's order.
    inputs[1:].clip(-OUTLIER, OUTLIER, out=inputs[1:])
    return inputs


def _backbone(candidates: Candidates) -> dict[str, Array]:
    score = np.where(np.isnan(candidates.scores), 0, candidates.z_score)
    length = np.log(np.maximum(candidates.histories.lengths, 1) / TYPICAL_LENGTH)
    return {
        "score": score,
        "rank": np.log1p(arrays.places(candidates.indptr)) - np.log(100),
        "score_by_length": score * candidates.spread(length),
    }


def _popularity_gap(candidates: Candidates, recency: Recency) -> dict[str, Array]:
    histories = candidates.histories
    popularity = candidates.catalogue.log_popularity
    weights = recency.among_last(10)
    total = arrays.row_sums(histories.indptr, weights * popularity[histories.items])
    usual = total / np.maximum(np.minimum(histories.lengths, 10), 1)
    gap = popularity[candidates.items] - candidates.spread(usual)
    return {"popularity_gap": gap, "popularity_gap_squared": gap**2 / 2}


def _trend(candidates: Candidates) -> dict[str, Array]:
    """The user's own period is left out, since it also holds rows from after their last visit."""
    timeline = candidates.catalogue.timeline
    if timeline is None:
        return {}
    histories = candidates.histories
    last_period = np.full(len(histories), PERIODS - 1)  # A history without times ends now.
    if histories.times is not None:
        active = histories.lengths > 0
        last_period[active] = timeline.period(histories.times[histories.indptr[1:][active] - 1])
    found = {}
    lengths = np.array([*WINDOWS.values()])
    for moment, ends in (("before", last_period), ("lately", np.full(len(histories), PERIODS))):
        rows = timeline.rows_within(candidates.items, candidates.spread(ends), lengths)
        for window, values in zip(WINDOWS, np.log1p(rows), strict=True):
            found[f"{moment}_{window}"] = values
    return found


def _papers(candidates: Candidates) -> dict[str, Array]:
    stimuli = candidates.stimuli(candidates.catalogue.default_decay)
    off_centre = stimuli.x - candidates.spread(stimuli.curves.middle)
    in_widths = (off_centre / candidates.spread(stimuli.curves.width + 1e-12)).clip(-3, 3)
    return {
        "distance": candidates.z_distance,
        "distance_squared": candidates.z_distance**2 / 2,
        "stimulus": in_widths,
        "stimulus_squared": in_widths**2 / 2,
        "zone_fit": stimuli.zone_fit,
    }


def _region(candidates: Candidates) -> dict[str, Array]:
    homes = candidates.region_homes
    if homes is None:
        return {}
    regions = len(homes.partition.names)
    # Half an item is added to each region, and the share is taken against an even spread.
    met = homes.met(candidates.owners, candidates.items) + 0.5
    even = candidates.spread(candidates.histories.lengths) / regions + 0.5
    return {"region_share": np.log(met / even), "region_away": candidates.away_by_region}
