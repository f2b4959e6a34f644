"""One person's curiosity curve, with their candidates on it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array
from ..cohort import Cohort
from ..curiosity.curve import BINS, Curves
from ..curiosity.model import Appetite
from ..settings import Settings
from . import theme
from .theme import (
    BACKBONE,
    HISTORY,
    INK,
    LIKED,
    PAPER,
    STRETCH,
    View,
    count,
    faded,
    literal,
    numbers,
)

TOP, RUG = 1.2, -0.07
MAX_RUG = 200
GRID = np.linspace(0.004, 0.996, 125)
X_AXIS = {
    "range": [0, 1],
    "title": {"text": "← familiar       How surprising to this user (stimulus)       strange →"},
    "showgrid": False,
    "dtick": 0.1,
}
Y_AXIS = {
    "range": [2 * RUG, TOP],
    "title": {"text": "How often chosen"},
    "showticklabels": False,
    "showgrid": False,
}


class CurvePicture:
    """Prepares what no slider changes; `draw` then takes about a millisecond for any λ, α and θ.

    `overlay` is another person with their name, or None with a name for the population's curve.
    """

    def __init__(
        self,
        person: Cohort,
        settings: Settings,
        name: str = "This user",
        overlay: tuple[Cohort | None, str] | None = None,
        height: int = 520,
    ) -> None:
        self.person, self.name, self.overlay, self.height = person, name, overlay, height
        self.curiosity = person.built.curiosity
        self.curiosity.require()
        dataset, held_out = person.built.dataset, person.held_out
        exposure = person.pools(settings).exposure
        self.surprising = np.flatnonzero(~np.isnan(exposure.surprise))
        self.hovers = self._hovers(person.pools(settings).items, exposure.familiarity)
        held = person.held_out_exposure(settings.familiarity)
        self.held = np.flatnonzero(~np.isnan(held.surprise))
        drawn = self.held[:MAX_RUG]
        self.held_hovers = self._hovers(held_out.items[drawn], held.familiarity[drawn])
        self.held_symbols = np.where(dataset.liked(held_out)[drawn], "star", "circle-open").tolist()

    def draw(self, settings: Settings) -> View:
        lists = self.person.lists(settings)
        appetite, x = lists.scene.appetite, lists.scene.x
        curves = appetite.curves
        other = self._other(settings)
        traces, on_curve = backdrop(appetite, other)
        listed = lists.positions[lists.filled]
        ranks = np.flatnonzero(~np.isnan(x[listed]))
        held_x = self.person.held_out_stimuli(settings)[self.held]
        points = {
            "mode": "markers",
            "hovertemplate": "%{hovertext}<br>Stimulus %{x:.2f}<extra></extra>",
        }
        traces += [
            {
                **points,
                "name": "Candidates",
                "hovertext": [self.hovers[at] for at in self.surprising],
                "marker": {"color": BACKBONE, "size": 7, "line": {"color": PAPER, "width": 0.7}},
                **on_curve(x[self.surprising]),
            },
            {
                **points,
                "name": f"Top {settings.k}",
                "hovertext": [f"#{rank + 1} {self.hovers[listed[rank]]}" for rank in ranks],
                "marker": {"color": INK, "size": 12, "line": {"color": PAPER, "width": 1.5}},
                **on_curve(x[listed[ranks]]),
            },
            {
                **points,
                "name": "Chosen later",
                "x": numbers(held_x[:MAX_RUG]),
                "y": [RUG] * len(self.held_hovers),
                "hovertext": self.held_hovers,
                "marker": {"color": LIKED, "size": 9, "symbol": self.held_symbols, "opacity": 0.85},
            },
        ]
        if self.overlay and other:
            style = {
                "mode": "lines",
                "hoverinfo": "skip",
                "line": {**_line(INK), "dash": "dot", "width": 2},
            }
            traces.append({"name": literal(self.overlay[1], 30), **style, **on_curve(GRID, other)})
        figure = curve_figure(traces, self.height)
        in_band = int((lists.scene.fit[listed] > 0).sum())
        stretching = f"{in_band} of the top {len(listed)} are in their stretch band"
        takeaway = f"{_comfort(self.name, curves)}; {stretching if len(listed) else 'the backbone has no item for them'}."
        return View(
            takeaway, figure, note=self._note(curves, other, held_x, len(x) - len(self.surprising))
        )

    def _other(self, settings: Settings) -> Curves | None:
        if self.overlay is None:
            return None
        if someone := self.overlay[0]:
            return someone.appetite(settings).curves
        return self.curiosity.population_curve(settings.familiarity, settings.decay)

    def _hovers(self, items: Array, familiarity: Array) -> list[str]:
        titles = self.person.built.dataset.titles(items)
        return [
            f"<b>{literal(title)}</b><br>Most surprising mix: {literal(' + '.join(self.curiosity.pair_names(item)))}"
            f"<br>Familiarity with it: {met:.1f}"
            for title, item, met in zip(titles, items.tolist(), familiarity, strict=True)
        ]

    def _note(self, curves: Curves, other: Curves | None, held_x: Array, without: int) -> str:
        notes = []
        if len(held_x):
            below, above = (held_x < curves.lower[0]).mean(), (held_x > curves.upper[0]).mean()
            notes.append(
                f"Of {count(len(held_x), 'item')} chosen later (★ liked), {below:.0%} fell below the zone, "
                f"{1 - below - above:.0%} inside and {above:.0%} above; a zone that fits gives about 16, 68 and 16%."
            )
        if len(held_x) > MAX_RUG:
            notes.append(f"The first {MAX_RUG} are drawn.")
        if self.overlay and other:
            notes.append(f"{self.overlay[1]}: {other.lower[0]:.2f} to {other.upper[0]:.2f}.")
        if not curves.inflected[0]:
            notes.append(
                "This curve has no two inflection points, so the zone runs from its 16th to 84th percentile."
            )
        if curves.borrowed[0]:
            notes.append(
                f"With {count(curves.own[0], 'usable item')}, the curve is partly borrowed from all users."
            )
        without_history = int(self.person.histories.lengths[0] - curves.own[0])
        if without or without_history:
            notes.append(
                f"Not shown, for having fewer than two labels: {count(without, 'candidate')} and "
                f"{count(without_history, 'history item')}."
            )
        facts = self.person.built.dataset.facts
        if inferred := len(facts.inferred_labels):
            notes.append(
                f"{inferred:,} of the {len(facts.label_names):,} labels were inferred, not given in the data."
            )
        return " ".join(notes)


def bare_curve(person: Cohort, settings: Settings, name: str, height: int) -> View:
    """The curve without candidates. It needs no backbone, so it can be shown while one is trained."""
    appetite = person.appetite(settings)
    return View(f"{_comfort(name, appetite.curves)}.", curve_figure(backdrop(appetite)[0], height))


def backdrop(
    appetite: Appetite, other: Curves | None = None
) -> tuple[list[dict[str, Any]], Callable[..., Any]]:
    """The first person's zone, bars and curve, leaving room for `other`; and how to put stimuli on either curve."""
    curves = appetite.curves
    bars = appetite.histograms[0] * BINS / max(1, curves.own[0])
    # Heights are relative, so that the axis holds still while λ widens or narrows the curve.
    peak = max(shown.density(0, GRID[3:-3]).max() for shown in (curves, other or curves))
    scale = 1 / max(bars.max(), min(peak, 3 * bars.max()) if bars.any() else peak)

    def on_curve(at: Array, shown: Curves = curves) -> dict[str, Any]:
        return {"x": numbers(at), "y": numbers(np.minimum(shown.density(0, at) * scale, 1.04), 3)}

    traces = [
        *zone_traces(curves),
        {
            "type": "bar",
            "name": "History",
            "x": numbers((np.arange(BINS) + 0.5) / BINS),
            "y": numbers(bars * scale, 3),
            "customdata": appetite.histograms[0].tolist(),
            "hovertemplate": "%{customdata} items in the history<extra></extra>",
            "width": 0.92 / BINS,
            "marker": {"color": faded(HISTORY, 0.28)},
        },
        {
            "name": "Curve",
            "showlegend": False,
            "mode": "lines",
            "hoverinfo": "skip",
            "line": _line(HISTORY),
            **on_curve(GRID),
        },
    ]
    return traces, on_curve


def curve_figure(traces: list[dict[str, Any]], height: int) -> theme.Figure:
    return theme.figure(traces, height, xaxis=X_AXIS, yaxis={**Y_AXIS, "fixedrange": True})


def zone_traces(curves: Curves) -> list[dict[str, Any]]:
    """The first person's Comfort Zone, stretch band, LB and UB."""
    lower, middle, upper = numbers(np.array([curves.lower[0], curves.middle[0], curves.upper[0]]))
    bands = [("Comfort Zone", lower, 0.14), ("Stretch band", middle, 0.22)]
    return [
        *(
            {
                "name": name,
                "mode": "none",
                "x": [start, start, upper, upper],
                "y": [2 * RUG, TOP, TOP, 2 * RUG],
                "fill": "toself",
                "fillcolor": faded(STRETCH, opacity),
                "hoverinfo": "skip",
                "legendrank": 2000,
            }
            for name, start, opacity in bands
        ),
        {
            "mode": "text",
            "x": [lower, upper],
            "y": [TOP - 0.05] * 2,
            "text": [f"LB {lower:.2f} ", f" UB {upper:.2f}"],
            "textposition": [
                f"middle {'left' if lower > 0.07 else 'right'}",
                f"middle {'right' if upper < 0.93 else 'left'}",
            ],
            "showlegend": False,
            "hoverinfo": "skip",
        },
    ]


def _comfort(name: str, curves: Curves) -> str:
    return f"{name} is comfortable between {curves.lower[0]:.2f} and {curves.upper[0]:.2f}"


def _line(colour: str) -> dict[str, Any]:
    return {"color": colour, "width": 3}
