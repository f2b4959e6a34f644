"""Fu & Niu's Tables 4-9 and Figures 7-8."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...curiosity.curve import personalised
from ...curiosity.population import PUBLISHED_DECAY
from ...data.split import Split
from ...engine import Engine
from ...evaluation.judging import JudgedLists
from ...evaluation.metrics import METRICS
from ...evaluation.protocols import Protocol
from ...settings import Settings
from .exhibits import Cell, Exhibit, Series, metric_cell
from .experiment import Paper

PROTOCOL: Protocol = "probe"
LENGTHS = (10, 20, 30, 40, 50)
TABLE_METRICS = ("recall", "dcc", "ius")
SURPRISE_BINS = 30

SURPRISE_LEVELS = Exhibit(
    "Figure 7: share of history items by surprise",
    kind="distributions",
    x_title="surprise",
    y_title="share of history items",
)
FIVE_CURVES = Exhibit(
    "Figure 8: density of five users' curves by stimulus",
    kind="distributions",
    x_title="stimulus",
    y_title="density of five users' curves",
)


def _cells(engine: Engine, settings: Settings, backbones: Sequence[str]) -> Iterator[Cell]:
    # Tables 7-9 are for SSE-PT, as published, or else for the first backbone.
    studied = "ssept" if "ssept" in backbones else backbones[0]
    for backbone in backbones:
        for k in LENGTHS:
            at = settings.but(backbone=backbone, k=k)
            yield from _against_backbone(engine, at)
            if backbone == studied:
                yield from _against_objective_surprise(engine, at)
    yield from _surprise_levels(engine, settings)
    yield from _five_curves(engine, settings)


def _against_backbone(engine: Engine, settings: Settings) -> Iterator[Cell]:
    judge = engine.panel.judge
    title = engine.runs[settings.backbone].title
    base = judge(settings.but(rule="base"), PROTOCOL)
    rows = {
        Series(title): base,
        Series(f"{title}+Cur", proposed=True): judge(settings, PROTOCOL),
        Series(f"{title} placebo"): judge(settings, PROTOCOL, placebo=True),
        Series(f"{title} shuffle"): judge(settings.but(rule="shuffle"), PROTOCOL),
    }
    return _three_tables(4, "", rows, base)


def _against_objective_surprise(engine: Engine, settings: Settings) -> Iterator[Cell]:
    judge = engine.panel.judge
    title = engine.runs[settings.backbone].title
    objective = judge(settings.but(decay=0.0), PROTOCOL)
    rows = {
        Series(f"{title}+Obj"): objective,
        Series(f"{title}+Cur", proposed=True): judge(settings, PROTOCOL),
        Series(f"{title} shuffle"): judge(settings.but(rule="shuffle"), PROTOCOL),
    }
    return _three_tables(7, ", personalised against objective surprise", rows, objective)


def _three_tables(
    first_number: int, subtitle: str, rows: Mapping[Series, JudgedLists], baseline: JudgedLists
) -> Iterator[Cell]:
    """One column, that of these lists' K, of the table for each metric."""
    for number, metric in enumerate(TABLE_METRICS, first_number):
        exhibit = Exhibit(f"Table {number}: {METRICS[metric].title}@K{subtitle}")
        for series, own in rows.items():
            yield metric_cell(exhibit, series, f"K = {own.k}", metric, own, baseline)


def _surprise_levels(engine: Engine, settings: Settings) -> Iterator[Cell]:
    items = engine.panel.curve_fitter(settings.familiarity).history_items
    edges = np.linspace(0, engine.curiosity.surprise.highest, SURPRISE_BINS + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    decays = {Series("Objective"): 0.0, Series("Personalised", proposed=True): settings.decay}
    for series, decay in decays.items():
        counts, _ = np.histogram(personalised(items.surprise, items.familiarity, decay), edges)
        shares = counts / max(counts.sum(), 1)
        for middle, share in zip(middles, shares, strict=True):
            yield Cell(SURPRISE_LEVELS, series, middle, share)


def _five_curves(engine: Engine, settings: Settings) -> Iterator[Cell]:
    """Users at even steps from conservative to curious."""
    curves = engine.panel.curves(settings)
    conservative_first = np.argsort(curves.middle)
    steps = (np.linspace(0.1, 0.9, 5) * len(conservative_first)).astype(int)
    x = np.linspace(0.01, 0.99, 50)
    for person in dict.fromkeys(conservative_first[steps]):
        (user_id,) = engine.dataset.user_ids(engine.panel.users[[person]])
        series = Series(f"User {user_id}", proposed=True)
        for place, density in zip(x, curves.density(person, x), strict=True):
            yield Cell(FIVE_CURVES, series, place, density)


FU_NIU = Paper(
    title="Fu & Niu",
    summary="Users with ten ratings or more, λ = 0.1, familiarity as published.",
    split=Split(kind="random", min_history=10),
    protocol=PROTOCOL,
    backbones=("multivae", "apr", "ssept", "bert4rec", "diffrec"),
    published={"rule": "fu-niu", "familiarity": "then", "decay": PUBLISHED_DECAY},
    cells=_cells,
    cut=f"{LENGTHS[0]} to {LENGTHS[-1]}",
    needs_curve=True,
)
