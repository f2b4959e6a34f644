"""One person's curiosity curve, with their candidates on it."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..cohort import Cohort
from ..curiosity.curve import BINS, Curves
from ..palette import BACKBONE, HISTORY, LIKED, STRETCH
from ..ranking.lists import Lists
from ..settings import Settings
from . import theme
from .theme import INK, PAPER, Trace, View, count, faded, literal, numbers

# Heights on the y axis, where 1 is the top of the tallest bar or curve.
TOP = 1.2
CURVE_CEILING = 1.04
RUG = -0.07
BOTTOM = 2 * RUG

MAX_RUG = 200
CURVE_X = np.linspace(0.004, 0.996, 125)
"""Where a curve is evaluated. It may be infinite at 0 and at 1."""
X_AXIS = {
    "range": [0, 1],
    "title": {"text": "← familiar       How surprising to this user (stimulus)       strange →"},
    "showgrid": False,
    "dtick": 0.1,
}
Y_AXIS = {
    "range": [BOTTOM, TOP],
    "title": {"text": "How often chosen"},
    "showticklabels": False,
    "showgrid": False,
    "fixedrange": True,
}
_ITEMS = {"mode": "markers", "hovertemplate": "%{hovertext}<br>Stimulus %{x:.2f}<extra></extra>"}

Overlay = tuple[Cohort | None, str]
"""Another person with their name, or None with a name for the population's curve."""
OnCurve = Callable[..., Trace]
"""(stimuli, curves = the backdrop's own) → the `x` and `y` of points on that curve."""


class CurvePicture:
    """Prepares what no slider changes, so that `draw` is quick at any dials."""

    def __init__(
        self,
        person: Cohort,
        settings: Settings,
        name: str = "This user",
        overlay: Overlay | None = None,
        height: int = 520,
    ) -> None:
        self.person = person
        self.name = name
        self.overlay = overlay
        self.height = height
        self.curiosity = person.catalogue.curiosity
        self.curiosity.require()

        # An item with fewer than two labels has no surprise, and so no place on the x axis.
        candidates = person.candidates(settings)
        measured = candidates.surprise_and_familiarity
        self.drawn_candidates = np.flatnonzero(~np.isnan(measured.surprise))
        self.hovers = self._hovers(candidates.items, measured.familiarity)

        held_out = person.held_out_items(settings.familiarity)
        self.held_out_rows = np.flatnonzero(~np.isnan(held_out.surprise))
        rug = self.held_out_rows[:MAX_RUG]
        liked = person.dataset.liked(person.held_out)[rug]
        self.rug_hovers = self._hovers(person.held_out.items[rug], held_out.familiarity[rug])
        self.rug_symbols = np.where(liked, "star", "circle-open").tolist()

    def draw(self, settings: Settings) -> View:
        lists = self.person.lists(settings)
        curves = lists.stimuli.curves
        other = self._other_curve(settings)
        held_out_x = self.person.held_out_stimuli(settings)[self.held_out_rows]

        traces, on_curve = backdrop(curves, _histogram(self.person, settings), other)
        traces.append(self._candidates_trace(lists, on_curve))
        traces.append(self._list_trace(lists, settings.k, on_curve))
        traces.append(self._rug_trace(held_out_x))
        if self.overlay and other:
            dotted = _curve_trace(literal(self.overlay[1], 30), color=INK, width=2, dash="dot")
            traces.append(dotted | on_curve(CURVE_X, other))

        notes = _held_out_notes(curves, held_out_x)
        if self.overlay and other:
            notes.append(f"{self.overlay[1]}: {other.lower[0]:.2f} to {other.upper[0]:.2f}.")
        notes += self._caveats(curves)
        return View(self._takeaway(lists), curve_figure(traces, self.height), note=" ".join(notes))

    def _other_curve(self, settings: Settings) -> Curves | None:
        if self.overlay is None:
            return None
        someone = self.overlay[0]
        if someone is None:
            return self.curiosity.population_curve(settings.familiarity, settings.decay)
        return someone.curves(settings)

    def _hovers(self, items: Array, familiarity: Array) -> list[str]:
        titles = self.person.dataset.titles(items)
        hovers = []
        for title, item, met in zip(titles, items.tolist(), familiarity, strict=True):
            mix = " + ".join(self.person.catalogue.peak_pair(item))
            hovers.append(
                f"<b>{literal(title)}</b><br>Most surprising mix: {literal(mix)}"
                f"<br>Familiarity with it: {met:.1f}"
            )
        return hovers

    def _candidates_trace(self, lists: Lists, on_curve: OnCurve) -> Trace:
        return {
            **_ITEMS,
            **on_curve(lists.stimuli.x[self.drawn_candidates]),
            "name": "Candidates",
            "hovertext": [self.hovers[position] for position in self.drawn_candidates],
            "marker": {"color": BACKBONE, "size": 7, "line": {"color": PAPER, "width": 0.7}},
        }

    def _list_trace(self, lists: Lists, k: int, on_curve: OnCurve) -> Trace:
        listed = lists.positions[lists.filled]
        x = lists.stimuli.x[listed]
        ranks = np.flatnonzero(~np.isnan(x))
        return {
            **_ITEMS,
            **on_curve(x[ranks]),
            "name": f"Top {k}",
            "hovertext": [f"#{rank + 1} {self.hovers[listed[rank]]}" for rank in ranks],
            "marker": {"color": INK, "size": 12, "line": {"color": PAPER, "width": 1.5}},
        }

    def _rug_trace(self, held_out_x: Array) -> Trace:
        return {
            **_ITEMS,
            "name": "Chosen later",
            "x": numbers(held_out_x[:MAX_RUG]),
            "y": [RUG] * len(self.rug_hovers),
            "hovertext": self.rug_hovers,
            "marker": {"color": LIKED, "size": 9, "symbol": self.rug_symbols, "opacity": 0.85},
        }

    def _takeaway(self, lists: Lists) -> str:
        comfort = _comfort(self.name, lists.stimuli.curves)
        listed = lists.positions[lists.filled]
        if not len(listed):
            return f"{comfort}; the backbone has no item for them."
        in_band = np.count_nonzero(lists.stimuli.zone_fit[listed] > 0)
        return f"{comfort}; {in_band} of the top {len(listed)} are in their stretch band."

    def _caveats(self, curves: Curves) -> list[str]:
        notes = []
        if not curves.inflected[0]:
            notes.append(
                "This curve has no two inflection points, "
                "so the zone runs from its 16th to 84th percentile."
            )
        if curves.borrowed[0]:
            usable = count(curves.own[0], "usable item")
            notes.append(f"With {usable}, the curve is partly borrowed from all users.")

        hidden_candidates = len(self.hovers) - len(self.drawn_candidates)
        hidden_history = int(self.person.histories.lengths[0] - curves.own[0])
        if hidden_candidates or hidden_history:
            notes.append(
                "Not shown, for having fewer than two labels: "
                f"{count(hidden_candidates, 'candidate')} and "
                f"{count(hidden_history, 'history item')}."
            )
        facts = self.person.dataset.facts
        if facts.inferred_labels:
            notes.append(
                f"{len(facts.inferred_labels):,} of the {len(facts.label_names):,} labels "
                "were inferred, not given in the data."
            )
        return notes


def bare_curve(person: Cohort, settings: Settings, name: str, height: int) -> View:
    """The curve without candidates, which can be shown while the backbone is trained."""
    curves = person.curves(settings)
    traces, _ = backdrop(curves, _histogram(person, settings))
    return View(f"{_comfort(name, curves)}.", curve_figure(traces, height))


def backdrop(
    curves: Curves, histogram: Array, other: Curves | None = None
) -> tuple[list[Trace], OnCurve]:
    """The first person's zone, bars and curve, and how to put stimuli on that curve or on `other`.

    `histogram` is that person's (BINS,) counts of history items.
    """
    bars = histogram * BINS / max(1, curves.own[0])  # As a density, like the curve.

    # Heights are relative, so that the axis holds still while λ widens or narrows the curve.
    inner_x = CURVE_X[3:-3]
    peak = max(shown.density(0, inner_x).max() for shown in (curves, other or curves))
    if bars.any():
        peak = min(peak, 3 * bars.max())  # A spike must not flatten the bars.
    scale = 1 / max(bars.max(), peak)

    def on_curve(x: Array, shown: Curves = curves) -> Trace:
        heights = np.minimum(shown.density(0, x) * scale, CURVE_CEILING)
        return {"x": numbers(x), "y": numbers(heights, 3)}

    history = {
        "type": "bar",
        "name": "History",
        "x": numbers((np.arange(BINS) + 0.5) / BINS),
        "y": numbers(bars * scale, 3),
        "customdata": histogram.tolist(),
        "hovertemplate": "%{customdata} items in the history<extra></extra>",
        "width": 0.92 / BINS,
        "marker": {"color": faded(HISTORY, 0.28)},
    }
    line = _curve_trace("Curve", color=HISTORY, width=3) | on_curve(CURVE_X)
    line["showlegend"] = False
    return [*_zone_traces(curves), history, line], on_curve


def curve_figure(traces: list[Trace], height: int) -> theme.Figure:
    return theme.figure(traces, height, xaxis=X_AXIS, yaxis=Y_AXIS)


def _histogram(person: Cohort, settings: Settings) -> Array:
    return person.curve_fitter(settings.familiarity).histograms(settings.decay)[0]


def _curve_trace(name: str, **line: object) -> Trace:
    return {"name": name, "mode": "lines", "hoverinfo": "skip", "line": line}


def _zone_traces(curves: Curves) -> list[Trace]:
    """The first person's Comfort Zone, stretch band, LB and UB."""
    lower, middle, upper = numbers(np.array([curves.lower[0], curves.middle[0], curves.upper[0]]))
    bounds = {
        "mode": "text",
        "x": [lower, upper],
        "y": [TOP - 0.05] * 2,
        "text": [f"LB {lower:.2f} ", f" UB {upper:.2f}"],
        # Each stands outside the zone, unless it would run off the figure there.
        "textposition": [
            "middle left" if lower > 0.07 else "middle right",
            "middle right" if upper < 0.93 else "middle left",
        ],
        "showlegend": False,
        "hoverinfo": "skip",
    }
    zone = _band("Comfort Zone", lower, upper, opacity=0.14)
    stretch_band = _band("Stretch band", middle, upper, opacity=0.22)
    return [zone, stretch_band, bounds]


def _band(name: str, start: float, end: float, opacity: float) -> Trace:
    return {
        "name": name,
        "mode": "none",
        "x": [start, start, end, end],
        "y": [BOTTOM, TOP, TOP, BOTTOM],
        "fill": "toself",
        "fillcolor": faded(STRETCH, opacity),
        "hoverinfo": "skip",
        "legendrank": 2000,  # After the traces of Plotly's default rank, 1000.
    }


def _held_out_notes(curves: Curves, held_out_x: Array) -> list[str]:
    if not len(held_out_x):
        return []
    below = (held_out_x < curves.lower[0]).mean()
    above = (held_out_x > curves.upper[0]).mean()
    inside = ((held_out_x >= curves.lower[0]) & (held_out_x <= curves.upper[0])).mean()
    notes = [
        f"Of {count(len(held_out_x), 'item')} chosen later (★ liked), "
        f"{below:.0%} fell below the zone, {inside:.0%} inside and {above:.0%} above; "
        "a zone that fits gives about 16, 68 and 16%."
    ]
    if len(held_out_x) > MAX_RUG:
        notes.append(f"The first {MAX_RUG} are drawn.")
    return notes


def _comfort(name: str, curves: Curves) -> str:
    return f"{name} is comfortable between {curves.lower[0]:.2f} and {curves.upper[0]:.2f}"
