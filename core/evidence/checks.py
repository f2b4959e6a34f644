"""Does the model hold on this data? Each check is a question with a plain answer."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from .. import arrays
from ..arrays import Array
from ..curiosity.curve import TAIL
from ..curiosity.familiarity import FamiliarityMode
from ..curiosity.resampling import LEFT_OUT, resampled
from ..engine import Engine
from ..evaluation.metrics import mean
from ..evaluation.protocols import Protocol
from ..settings import Settings
from .significance import paired

Answer = Literal["yes", "no", "cannot tell"]
CALIBRATED = {"below": TAIL, "inside": 1 - 2 * TAIL, "above": TAIL}
"""Where later choices would fall, if the zone described them."""
TOLERANCE = 0.1
"""How far a share may be from the calibrated one, and how many may lack a bell or a full band."""
ENTANGLED = 0.3
"""From this rank correlation on, unexpectedness is partly unpopularity."""
FEW = 30
RESAMPLES = 3
STABLE = 0.6


@dataclass(frozen=True)
class Check:
    name: str
    question: str
    answer: Answer
    """'yes' speaks for the model."""
    sentence: str
    figures: dict[str, float] = field(default_factory=dict)
    """The numbers behind the sentence."""
    calibrates: FamiliarityMode | None = None
    """Set where `figures` are shares like those of `CALIBRATED`."""

    def document(self) -> dict[str, Any]:
        names = ("name", "question", "answer", "sentence", "figures")
        return {name: getattr(self, name) for name in names}


def checks(engine: Engine, settings: Settings, protocol: Protocol = "full") -> list[Check]:
    """Those that this dataset allows. The protocol decides which candidates are looked at."""
    found = []
    if not engine.curiosity.surprise.fault:
        for mode in engine.options("familiarity"):
            found.append(calibration(engine, settings.but(familiarity=mode)))
        found.append(bells(engine, settings))
        found.append(full_bands(engine, settings, protocol))
        found.append(band_appeal(engine, settings, protocol))
        found.append(stability(engine, settings, protocol))
    if settings.embedder:
        found.append(independence(engine, settings, protocol))
    return found


def calibration(engine: Engine, settings: Settings) -> Check:
    """Where held-out items fall, averaged within each user first."""
    mode = settings.familiarity
    name = f"calibration_{mode}"
    question = f"Do later choices fall in the Comfort Zone, with familiarity '{mode}'?"
    x = engine.panel.held_out_stimuli(settings)
    known = ~np.isnan(x)
    if known.sum() < FEW:
        return Check(name, question, "cannot tell", "Too few items are held out.")

    rows = engine.panel.held_out
    curves = engine.panel.curves(settings)
    lower = curves.lower[rows.owners]
    upper = curves.upper[rows.owners]
    places = {"below": x < lower, "inside": (lower <= x) & (x <= upper), "above": x > upper}
    shares = {place: mean(_shares(rows.indptr, mask, known)) for place, mask in places.items()}
    holds = all(abs(shares[place] - CALIBRATED[place]) <= TOLERANCE for place in places)
    sentence = (
        f"Held-out items fall {shares['below']:.0%} below, {shares['inside']:.0%} inside and "
        f"{shares['above']:.0%} above the zone; a calibrated zone gives 16%, 68% and 16%."
    )
    return Check(name, question, _answer(holds), sentence, shares, calibrates=mode)


def bells(engine: Engine, settings: Settings) -> Check:
    question = "Are the curves bell-shaped?"
    curves = engine.panel.curves(settings)
    flat = float(1 - curves.inflected.mean())
    borrowed = float((curves.borrowed > 0).mean())
    sentence = f"{flat:.0%} of users have no inflection points, so that quantiles bound their zone."
    if borrowed:
        sentence += f" {borrowed:.0%} borrow part of their curve from the population."
    figures = {"without_inflection": flat, "borrowed": borrowed}
    return Check("bells", question, _answer(flat <= TOLERANCE), sentence, figures)


def full_bands(engine: Engine, settings: Settings, protocol: Protocol = "full") -> Check:
    question = "Can the stretch band fill a list?"
    candidates = engine.panel.judged_candidates(settings, protocol)
    in_band = candidates.stimuli(settings.decay).zone_fit > 0
    counts = arrays.row_sums(candidates.indptr, in_band)[candidates.pool_sizes > 0]
    short = mean((counts < settings.k).astype(float))
    typical = float(np.median(counts)) if len(counts) else 0
    sentence = (
        f"{short:.0%} of users have fewer than {settings.k} candidates in it; "
        f"the median user has {typical:.0f}."
    )
    figures = {"short_band": short, "median_in_band": typical}
    return Check("bands", question, _answer(short <= TOLERANCE), sentence, figures)


def band_appeal(engine: Engine, settings: Settings, protocol: Protocol = "full") -> Check:
    """Per user: the share of liked candidates in the band, against that of all candidates."""
    question = "Do people like items in their stretch band more often?"
    candidates = engine.panel.judged_candidates(settings, protocol)
    in_band = candidates.stimuli(settings.decay).zone_fit > 0
    liked = engine.panel.truth(settings, protocol).liked
    found = paired(
        _shares(candidates.indptr, in_band, among=liked),
        _shares(candidates.indptr, in_band, among=np.ones_like(liked)),
    )
    if found.users < FEW:
        sentence = f"Only {found.users} users have a liked item in their pool."
        return Check("appeal", question, "cannot tell", sentence)

    answer: Answer = "cannot tell"
    if found.direction > 0:
        answer = "yes"
    elif found.relative_high < TOLERANCE:
        answer = "no"
    sentence = (
        f"The band holds {found.value:.1%} of liked candidates and {found.baseline:.1%} of all "
        f"candidates: a difference of {found.words()}."
    )
    figures = {
        "liked": found.value,
        "all": found.baseline,
        "low": found.low,
        "high": found.high,
        "p": found.p,
    }
    return Check("appeal", question, answer, sentence, figures)


def stability(engine: Engine, settings: Settings, protocol: Protocol = "full") -> Check:
    """Being in the stretch band, correlated with the same under resampled labels."""
    question = "Does the zone stay put when labels are resampled?"
    candidates = engine.panel.judged_candidates(settings, protocol)
    in_band = candidates.stimuli(settings.decay).zone_fit > 0
    if min(in_band.sum(), (~in_band).sum()) < FEW:
        sentence = "Too few candidates are in the stretch band, or outside it."
        return Check("stability", question, "cannot tell", sentence)

    correlations = []
    for seed in range(RESAMPLES):
        curiosity = resampled(engine.curiosity, engine.dataset.facts.n_catalogue, seed)
        relabelled = replace(
            candidates,
            catalogue=replace(candidates.catalogue, curiosity=curiosity),
            curve_fitter=replace(candidates.curve_fitter, curiosity=curiosity),
        )
        again = relabelled.stimuli(settings.decay)
        placed = ~np.isnan(again.x)  # An item that is left without a pair has no place to compare.
        correlations.append(_phi(in_band[placed], again.zone_fit[placed] > 0))
    correlation = float(np.mean(correlations))
    sentence = (
        f"With a random {LEFT_OUT:.0%} of the items' labels left out, being in the stretch band "
        f"correlates with what it was at {correlation:.2f}; from {STABLE} on it counts as stable."
    )
    figures = {"correlation": correlation}
    return Check("stability", question, _answer(correlation >= STABLE), sentence, figures)


def independence(engine: Engine, settings: Settings, protocol: Protocol = "full") -> Check:
    # This loads scipy.stats, which would slow every command.
    from ..embeddings.quality import popularity_correlation

    question = "Is unexpectedness more than unpopularity?"
    candidates = engine.panel.judged_candidates(settings, protocol)
    assert candidates.distance is not None
    popularity = engine.dataset.popularity[candidates.items]
    overall, within = popularity_correlation(candidates.indptr, candidates.distance, popularity)
    if np.isnan(within):
        sentence = "Distance or popularity does not vary within a pool."
        return Check("popularity", question, "cannot tell", sentence)

    holds = max(abs(within), abs(overall)) < ENTANGLED
    sentence = (
        f"Its rank correlation with popularity is {within:+.2f} within a user's pool, "
        f"and {overall:+.2f} overall."
    ).replace("-", "−")
    figures = {"within": within, "overall": overall}
    return Check("popularity", question, _answer(holds), sentence, figures)


def _shares(indptr: Array, mask: Array, among: Array) -> Array:
    """For each user, the share of their rows in `among` that are in `mask`; NaN without any."""
    return arrays.ratio(arrays.row_sums(indptr, mask & among), arrays.row_sums(indptr, among))


def _phi(a: Array, b: Array) -> float:
    """The correlation of two masks; 0 if either is constant."""
    if not (a.any() and b.any()) or a.all() or b.all():
        return 0.0
    return float(np.corrcoef(a, b)[0, 1])


def _answer(holds: bool) -> Answer:
    return "yes" if holds else "no"
