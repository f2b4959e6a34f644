"""The registry. A line in `RULES` puts a rule, its signals and their dials in every page, command,
sweep and export.
"""

from . import bases, calibration, diversity, needs, picking, variety
from .dials import DECAY, LIST_LENGTH, Dial
from .rule import Rule
from .signals import Signal
from .signals.breadth import BREADTH
from .signals.curve_height import CURVE_HEIGHT
from .signals.label_distance import LABEL_DISTANCE
from .signals.rarity import GRADUAL_RARITY, RARITY
from .signals.stretch import PUBLISHED_STRETCH, STRETCH
from .signals.unexpectedness import PUBLISHED_UNEXPECTEDNESS, UNEXPECTEDNESS

DEFAULT_RULE = "broaden"

RULES = {
    "base": Rule("Backbone", "base", "The backbone's own order."),
    "broaden": Rule(
        "Broaden",
        "rule",
        "Forecasts what each person will like, and spends the accuracy that this earns on items "
        "outside their usual tastes.",
        base=bases.FORECAST,
        signals=(UNEXPECTEDNESS, STRETCH, GRADUAL_RARITY, BREADTH),
        picker=variety.VARIED,
        defaults={"alpha": 0.05, "theta": 0.1},
        swept={"alpha": (0.05, 0.25), "theta": (0.1, 0.5), "gamma": (0, 0.5, 1, 1.5)},
    ),
    "blend": Rule(
        "Blend",
        "rule",
        "Relevance, plus α times unexpectedness, plus θ times fit to the stretch band.",
        signals=(UNEXPECTEDNESS, STRETCH),
    ),
    "shortlist": Rule(
        "Shortlist",
        "rule",
        "The blend, plus γ for less popular items, picks the list; the backbone puts it in order.",
        signals=(UNEXPECTEDNESS, STRETCH, RARITY),
        picker=picking.SHORTLIST,
        swept={"alpha": (0, 0.25, 0.5, 1), "theta": (0, 0.5, 1)},
    ),
    "fu-niu": Rule(
        "Fu & Niu",
        "rule",
        "As published: items in the stretch band, nearest its top first; the rest are filler.",
        base=bases.NOTHING,
        signals=(PUBLISHED_STRETCH,),
        needs=(needs.curve,),
    ),
    "li-tuzhilin": Rule(
        "Li & Tuzhilin",
        "rule",
        "As published: the estimated rating plus α times unexpectedness.",
        base=bases.RATING,
        signals=(PUBLISHED_UNEXPECTEDNESS,),
        needs=(needs.ratings, needs.vectors),
    ),
    "placebo": Rule(
        "Placebo",
        "control",
        "The blend's bonuses, dealt out at random: the same disturbance without the theory.",
        signals=(UNEXPECTEDNESS, STRETCH),
        always_placebo=True,
    ),
    "shuffle": Rule(
        "Shuffle",
        "control",
        "The candidates in random order.",
        base=bases.NOISE,
        spares_newcomers=False,
    ),
    "dpp": Rule(
        "DPP",
        "baseline",
        "Picks items that together span the most space.",
        base=bases.TRADED_SCORE,
        picker=diversity.DPP,
        needs=(needs.vectors,),
    ),
    "mmr": Rule(
        "MMR",
        "baseline",
        "Avoids items like those already picked.",
        base=bases.TRADED_SCORE,
        picker=diversity.MMR,
        needs=(needs.vectors,),
    ),
    "calibrated": Rule(
        "Calibrated",
        "baseline",
        "Gives the list the same mix of labels as the history.",
        base=bases.TRADED_SCORE,
        picker=calibration.CALIBRATED,
        swept={"tradeoff": (0.1, 0.3, 0.5, 0.7, 0.9, 1)},
        needs=(needs.main_labels,),
    ),
    "reserved-slot": Rule(
        "Reserved slot",
        "baseline",
        "Gives the last place to the best item from outside the user's usual tastes.",
        picker=variety.ONE_SLOT_RESERVED,
        needs=(needs.regions_or_labels,),
    ),
    "hom-lin": Rule(
        "HOM-LIN",
        "baseline",
        "Aims at one ideal distance from the history, measured on labels.",
        base=bases.TRADED_SCORE,
        signals=(LABEL_DISTANCE,),
        needs=(needs.labels,),
    ),
    "pcm": Rule(
        "PCM (approximation)",
        "baseline",
        "Favours items near the peak of the curve, and none beyond it.",
        base=bases.TRADED_SCORE,
        signals=(CURVE_HEIGHT,),
        picker=picking.CAPPED_AT_PEAK,
        needs=(needs.curve,),
    ),
}


def all_signals() -> list[Signal]:
    """The signals of every rule, once each."""
    return list(dict.fromkeys(signal for rule in RULES.values() for signal in rule.signals))


def all_dials() -> dict[str, Dial]:
    """λ, the dials of every rule, and K, by name."""
    of_rules = [dial for rule in RULES.values() for dial in rule.dials]
    return {dial.name: dial for dial in (DECAY, *of_rules, LIST_LENGTH)}
