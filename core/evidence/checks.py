"""Does the model hold on this data? Each check is a question with a plain answer."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from .. import arrays
from ..curiosity.curve import TAIL
from ..engine import Engine
from ..evaluation.metrics import mean
from ..settings import Settings
from .significance import paired

Answer = Literal["yes", "no", "cannot tell"]
CALIBRATED = (TAIL, 1 - 2 * TAIL, TAIL)
TOLERANCE = 0.1
"""How far a share may be from the calibrated one, and how many users may lack a bell or a full band."""
ENTANGLED = 0.3
FEW = 30


@dataclass(frozen=True)
class Check:
    """'yes' speaks for the model. `figures` are the numbers behind the sentence."""

    name: str
    question: str
    answer: Answer
    sentence: str
    figures: dict[str, float] = field(default_factory=dict)


def checks(engine: Engine, settings: Settings) -> list[Check]:
    """Those that this dataset allows, always on the backbone's own pool."""
    settings = settings.but(protocol="full")
    found = []
    if not engine.curiosity.surprise.fault:
        found += [
            calibration(engine, settings.but(familiarity=each))
            for each in engine.choices("familiarity")
        ]
        found += [check(engine, settings) for check in (bells, full_bands, band_appeal)]
    return [*found, independence(engine, settings)] if settings.embedder else found


def calibration(engine: Engine, settings: Settings) -> Check:
    """Where held-out items fall, averaged within each user first."""
    curves, rows = engine.panel.appetite(settings).curves, engine.panel.held_out
    x, name = engine.panel.held_out_stimuli(settings), f"calibration_{settings.familiarity}"
    question = (
        f"Do later choices fall in the Comfort Zone, with familiarity '{settings.familiarity}'?"
    )
    lower, upper, known = curves.lower[rows.owners], curves.upper[rows.owners], ~np.isnan(x)
    if known.sum() < FEW:
        return Check(name, question, "cannot tell", "Too few items are held out.")
    places = {"below": x < lower, "inside": (lower <= x) & (x <= upper), "above": x > upper}
    total = arrays.row_sums(rows.indptr, known)
    shares = {
        place: mean(arrays.ratio(arrays.row_sums(rows.indptr, mask), total))
        for place, mask in places.items()
    }
    holds = np.abs(np.subtract(list(shares.values()), CALIBRATED)).max() <= TOLERANCE
    sentence = "Held-out items fall {below:.0%} below, {inside:.0%} inside and {above:.0%} above the zone".format(
        **shares
    )
    return Check(
        name,
        question,
        _answer(holds),
        f"{sentence}; a calibrated zone gives 16%, 68% and 16%.",
        shares,
    )


def bells(engine: Engine, settings: Settings) -> Check:
    curves = engine.panel.appetite(settings).curves
    flat, borrowed = float(1 - curves.inflected.mean()), float((curves.borrowed > 0).mean())
    sentence = f"{flat:.0%} of users have no inflection points, so that quantiles bound their zone."
    sentence += (
        f" {borrowed:.0%} borrow part of their curve from the population." if borrowed else ""
    )
    figures = {"without_inflection": flat, "borrowed": borrowed}
    return Check(
        "bells", "Are the curves bell-shaped?", _answer(flat <= TOLERANCE), sentence, figures
    )


def full_bands(engine: Engine, settings: Settings) -> Check:
    scene = engine.panel.scene(settings)
    inside = arrays.row_sums(scene.pools.indptr, scene.fit > 0)[np.diff(scene.pools.indptr) > 0]
    short, typical = (
        mean((inside < settings.k).astype(float)),
        float(np.median(inside)) if len(inside) else 0,
    )
    sentence = f"{short:.0%} of users have fewer than {settings.k} candidates in it; the median user has {typical:.0f}."
    figures = {"short_band": short, "median_in_band": typical}
    return Check(
        "bands", "Can the stretch band fill a list?", _answer(short <= TOLERANCE), sentence, figures
    )


def band_appeal(engine: Engine, settings: Settings) -> Check:
    """Per user: the share of liked candidates that lie in the band, against the share of all candidates."""
    scene = engine.panel.scene(settings)
    pools, inside = scene.pools, scene.fit > 0
    question = "Do people like items in their stretch band more often?"
    found = paired(
        arrays.ratio(
            arrays.row_sums(pools.indptr, inside & pools.liked),
            arrays.row_sums(pools.indptr, pools.liked),
        ),
        arrays.ratio(arrays.row_sums(pools.indptr, inside), np.diff(pools.indptr)),
    )
    if found.users < FEW:
        return Check(
            "appeal",
            question,
            "cannot tell",
            f"Only {found.users} users have a liked item in their pool.",
        )
    sentence = (
        f"The band holds {found.value:.1%} of liked candidates and {found.baseline:.1%} of all candidates: "
        f"a difference of {found.words()}."
    )
    answer: Answer = (
        "yes" if found.direction > 0 else "no" if found.relative_high < TOLERANCE else "cannot tell"
    )
    figures = {
        "liked": found.value,
        "all": found.baseline,
        "low": found.low,
        "high": found.high,
        "p": found.p,
    }
    return Check("appeal", question, answer, sentence, figures)


def independence(engine: Engine, settings: Settings) -> Check:
    from ..embeddings.quality import (
        popularity_correlation,
    )  # Loads scipy.stats, which would slow every command.

    pools, question = engine.panel.pools(settings), "Is unexpectedness more than unpopularity?"
    assert pools.distance is not None
    overall, within = popularity_correlation(
        pools.indptr, pools.distance, pools.dataset.popularity[pools.items]
    )
    if np.isnan(within):
        return Check(
            "popularity",
            question,
            "cannot tell",
            "Distance or popularity does not vary within a pool.",
        )
    sentence = f"Its rank correlation with popularity is {within:+.2f} within a user's pool, and {overall:+.2f} overall."
    holds = max(abs(within), abs(overall)) < ENTANGLED
    return Check(
        "popularity",
        question,
        _answer(holds),
        sentence.replace("-", "−"),
        {"within": within, "overall": overall},
    )


def _answer(holds: bool) -> Answer:
    return "yes" if holds else "no"
