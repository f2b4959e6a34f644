"""Fu & Niu's Tables 3-9 and Figures 7-8."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...arrays import Array
from ...curiosity.curve import BINS, personalised
from ...curiosity.population import PUBLISHED_DECAY
from ...data.split import Split
from ...engine import Engine
from ...evaluation.judging import JudgedLists
from ...evaluation.metrics import METRICS, mean
from ...evaluation.protocols import Protocol
from ...settings import Settings
from .exhibits import Cell, Exhibit, Series, metric_cell
from .experiment import Paper

PROTOCOL: Protocol = "probe"
LENGTHS = (10, 20, 30, 40, 50)
TABLE_METRICS = ("recall", "dcc", "ius")
SURPRISE_BINS = 30
EXAMPLE_ITEMS = 3


def _cells(engine: Engine, settings: Settings, backbones: Sequence[str]) -> Iterator[Cell]:
    # Tables 7-9 are for SSE-PT, as published, or else for the first backbone.
    studied = "ssept" if "ssept" in backbones else backbones[0]
    for backbone in backbones:
        for k in LENGTHS:
            at = settings.but(backbone=backbone, k=k)
            yield from _against_backbone(engine, at)
            if backbone == studied:
                yield from _against_objective_surprise(engine, at)
    yield from _two_users(engine, settings)
    yield from _surprise_levels(engine, settings)
    yield from _five_curves(engine, settings)


def _against_backbone(engine: Engine, settings: Settings) -> Iterator[Cell]:
    judge = engine.panel.judge
    title = engine.runs[settings.backbone].title
    base = judge(settings.but(rule="base"), PROTOCOL)
    rows = {
        Series(title): base,
        Series(f"{title}+Cur", proposed=True, against=title): judge(settings, PROTOCOL),
        Series(f"{title} placebo", against=title): judge(settings, PROTOCOL, placebo=True),
        Series(f"{title} shuffle", against=title): judge(settings.but(rule="shuffle"), PROTOCOL),
    }
    return _three_tables(4, "", rows, base)


def _against_objective_surprise(engine: Engine, settings: Settings) -> Iterator[Cell]:
    judge = engine.panel.judge
    title = engine.runs[settings.backbone].title
    objective = judge(settings.but(decay=0.0), PROTOCOL)
    against = f"{title}+Obj"
    rows = {
        Series(against): objective,
        Series(f"{title}+Cur", proposed=True, against=against): judge(settings, PROTOCOL),
        Series(f"{title} shuffle", against=against): judge(settings.but(rule="shuffle"), PROTOCOL),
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


def _two_users(engine: Engine, settings: Settings) -> Iterator[Cell]:
    """Table 3, for the users at the lower and upper quartile of history length."""
    panel = engine.panel
    dataset = engine.dataset
    surprise = engine.curiosity.surprise
    items = _surprising_items(engine)
    columns = {"Objective surprise": surprise.values[items]}
    for person in _at_quantiles(panel.histories.lengths, np.array([0.25, 0.75])):
        seen_by = engine.curiosity.familiarity.of_candidates(
            panel.histories.take(np.array([person])),
            np.array([0, len(items)]),
            items,
            settings.familiarity,
        )
        heading = f"{_user_title(engine, person)} ({panel.histories.lengths[person]:,} items)"
        columns[heading] = personalised(seen_by.surprise, seen_by.familiarity, settings.decay)

    exhibit = Exhibit(
        "Table 3: the same items, for two users",
        row_title="Item, with its most surprising pair of labels",
        takeaway="The more often a user has met an item's labels, the less it surprises them.",
    )
    for place, (item, title) in enumerate(zip(items, dataset.titles(items), strict=True)):
        labels = " with ".join(dataset.facts.label_names[label] for label in surprise.pairs[item])
        for heading, values in columns.items():
            yield Cell(exhibit, Series(f"{title}: {labels}"), heading, values[place], ".2f")


def _surprising_items(engine: Engine) -> Array:
    """The most popular item of each of the most surprising peak pairs."""
    surprise = engine.curiosity.surprise
    items = np.flatnonzero(~np.isnan(surprise.values))
    items = items[np.lexsort((engine.dataset.chart_ranks[items], -surprise.values[items]))]
    _, first_of_pair = np.unique(surprise.pairs[items], axis=0, return_index=True)
    return items[np.sort(first_of_pair)[:EXAMPLE_ITEMS]]


def _surprise_levels(engine: Engine, settings: Settings) -> Iterator[Cell]:
    """Figure 7. Objective surprise counts each item once; personalised, once for each user."""
    surprise = engine.curiosity.surprise
    objective = surprise.values[: engine.dataset.facts.n_trained]
    objective = objective[~np.isnan(objective)]
    rows = engine.panel.curve_fitter(settings.familiarity).history_items
    personal = personalised(rows.surprise, rows.familiarity, settings.decay)
    exhibit = Exhibit(
        "Figure 7: objective and personalised surprise",
        kind="distributions",
        x_title="surprise",
        y_title="share",
        takeaway=f"The mean surprise is {mean(objective):.1f} for an item in itself, "
        f"and {mean(personal):.1f} for the user who chose it.",
    )
    edges = np.linspace(0, surprise.highest, SURPRISE_BINS + 1)
    levels = {
        Series("Objective", subplot="Objective: each item once", bars=True): objective,
        Series(
            "Personalised", proposed=True, subplot="Personalised: each user's items", bars=True
        ): personal,
    }
    for series, values in levels.items():
        counts, _ = np.histogram(values, edges)
        yield from _points(exhibit, series, _middles(edges), counts / max(len(values), 1))


def _five_curves(engine: Engine, settings: Settings) -> Iterator[Cell]:
    """Figure 8, for users at even steps from conservative to curious."""
    fitter = engine.panel.curve_fitter(settings.familiarity)
    curves = fitter.curves(settings.decay)
    histograms = fitter.histograms(settings.decay)
    people = _at_quantiles(curves.middle, np.linspace(0.1, 0.9, 5))
    centres = curves.middle[people]
    exhibit = Exhibit(
        "Figure 8: five users' stimuli, and their curves",
        kind="distributions",
        x_title="stimulus",
        y_title="density",
        takeaway=f"From conservative to curious, the middle of the Comfort Zone moves from "
        f"{centres[0]:.2f} to {centres[-1]:.2f}.",
    )
    middles = _middles(np.linspace(0, 1, BINS + 1))
    x = np.linspace(middles[0], middles[-1], 50)
    for person in people:
        user = _user_title(engine, person)
        heights = BINS * histograms[person] / max(curves.own[person], 1)
        histogram = Series(f"{user}, histogram", subplot=user, bars=True)
        yield from _points(exhibit, histogram, middles, heights)
        curve = Series(user, proposed=True, subplot=user)
        yield from _points(exhibit, curve, x, curves.density(person, x))


def _at_quantiles(values: Array, quantiles: Array) -> list[int]:
    """The distinct people at these quantiles of their values."""
    places = np.unique((quantiles * len(values)).astype(int))
    return np.argsort(values, kind="stable")[places].tolist()


def _user_title(engine: Engine, person: int) -> str:
    (user_id,) = engine.dataset.user_ids(engine.panel.users[[person]])
    return f"User {user_id}"


def _middles(edges: Array) -> Array:
    return (edges[1:] + edges[:-1]) / 2


def _points(exhibit: Exhibit, series: Series, x: Array, y: Array) -> Iterator[Cell]:
    for place, height in zip(x, y, strict=True):
        yield Cell(exhibit, series, place, height)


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
