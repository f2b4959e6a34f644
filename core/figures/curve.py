"""One person's curiosity curve, with their candidates on it."""

from collections.abc import Callable, Sequence
from html import escape

import numpy as np

from ..arrays import Array
from ..cohort import Cohort
from ..curiosity.curve import Curves
from ..curiosity.familiarity import SurpriseAndFamiliarity
from ..palette import AWAY, BACKBONE, HISTORY, LIKED, STRETCH
from ..ranking.lists import Lists
from ..settings import Settings
from . import theme
from .theme import INK, PAPER, Trace, View, count, faded, literal, numbers, shortened

# Heights on the y axis, where 1 is the top of the tallest bar or curve.
TOP = 1.26
CURVE_CEILING = 1.04
RUG = -0.07
BOTTOM = 2 * RUG

MAX_RUG = 200
BIN_COUNTS = np.array([20, 25, 40, 50, 100, 200])
"""Ways to cut the stimuli from 0 to 1 into bins with round edges."""
WHOLE_AXIS = (0.0, 1.0)
CURVE_POINTS = 90
X_AXIS = {
    "title": {"text": "← familiar       How surprising to this user (stimulus)       strange →"},
    "showgrid": False,
    "automargin": False,
}
Y_AXIS = {
    "range": [BOTTOM, TOP],
    "title": {"text": "How often chosen"},
    "showticklabels": False,
    "showgrid": False,
    "fixedrange": True,
    "automargin": False,
}
MARGINS = {"l": 26, "b": 48}
"""Fixed, since Plotly draws a figure again for each margin that it has to measure."""
_ITEMS = {"mode": "markers", "hovertemplate": "%{hovertext}<br>Stimulus %{x:.2f}<extra></extra>"}
_TODAY = {"marker": {"color": INK, "size": 16, "symbol": "circle-open", "line": {"width": 1.5}}}
_PROPOSAL = {"marker": {"color": AWAY, "size": 11, "line": {"color": PAPER, "width": 1}}}

Overlay = tuple[Cohort | None, str]
"""Another person with their name, or None with a name for the population's curve."""
Span = tuple[float, float]
"""The ends of the x axis."""
OnCurve = Callable[..., Trace]
"""(stimuli, curves = the backdrop's own) → the `x` and `y` of points on that curve."""


class _Past:
    """The items of a history that have a surprise, and so a place on the x axis."""

    def __init__(self, person: Cohort, settings: Settings) -> None:
        self.dataset = person.dataset
        self.curiosity = person.catalogue.curiosity
        self.measured = person.curve_fitter(settings.familiarity).history_items
        history = person.histories.row(0)
        self.items = history[~np.isnan(self.curiosity.surprise.values[history])]
        self.titles = self.dataset.titles(self.items)

    def stimuli(self, decay: float) -> Array:
        return self.curiosity.stimulus(self.measured, decay)

    def at_bounds(self, curves: Curves, x: Array) -> list[str]:
        """For LB and for UB, the title of the best-known item near it, or none if none is near."""
        titles = []
        for bound in (curves.lower[0], curves.upper[0]):
            gaps = np.abs(x - bound) / curves.width[0]
            near = np.flatnonzero(gaps <= min(gaps.min(initial=1) + 0.05, 0.3))
            audiences = self.dataset.popularity[self.items[near]]
            titles.append(self.titles[near[audiences.argmax()]] if len(near) else "")
        return titles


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
        self.dots, self.dot_hovers = self._dots(measured)

        held_out = person.held_out_items(settings.familiarity)
        self.held_out_rows = np.flatnonzero(~np.isnan(held_out.surprise))
        rug = self.held_out_rows[:MAX_RUG]
        liked = person.dataset.liked(person.held_out)[rug]
        self.rug_hovers = self._hovers(person.held_out.items[rug], held_out.familiarity[rug])
        self.rug_symbols = np.where(liked, "star", "circle-open").tolist()

        self.past = _Past(person, settings)
        self.usual_span = self._span(settings.but(decay=person.catalogue.default_decay))
        self.n_bins = _bin_count(self.usual_span, len(self.past.items))

    def draw(self, settings: Settings) -> View:
        lists = self.person.lists(settings)
        curves = lists.stimuli.curves
        other = self._other_curve(settings)
        held_out_x = self.person.held_out_stimuli(settings)[self.held_out_rows]
        past_x = self.past.stimuli(settings.decay)

        # The axis is fitted at the default λ, and gives way only as far as another λ pushes it.
        # So the curve is seen to move during a drag, and nothing jumps on release.
        start, end = self._span(settings)
        span = (min(start, self.usual_span[0]), max(end, self.usual_span[1]))
        examples = self.past.at_bounds(curves, past_x)
        traces, on_curve = backdrop(curves, _histogram(past_x, self.n_bins), other, span, examples)
        traces.append(self._candidates_trace(lists, on_curve))
        today = lists.before[lists.before >= 0]
        listed = lists.positions[lists.filled]
        traces.append(self._list_trace("Today", today, lists, on_curve) | _TODAY)
        traces.append(self._list_trace("Proposal", listed, lists, on_curve) | _PROPOSAL)
        traces.append(self._rug_trace(held_out_x))
        if self.overlay and other:
            dotted = _curve_trace(literal(self.overlay[1], 30), color=INK, width=2, dash="dot")
            traces.append(dotted | on_curve(_curve_x(span), other))

        notes = _held_out_notes(curves, held_out_x)
        if self.overlay and other:
            notes.append(f"{self.overlay[1]}: {other.lower[0]:.2f} to {other.upper[0]:.2f}.")
        notes += self._caveats(curves)
        figure = curve_figure(traces, self.height, span)
        # Plotly would lay a legend out anew for every frame of a drag.
        figure["layout"]["showlegend"] = False
        figure["layout"]["margin"]["t"] = 4
        return View(self._takeaway(lists), figure, self._key(), " ".join(notes))

    def _key(self) -> str:
        entries = [
            (faded(HISTORY, 0.5), "▮", "History"),
            (BACKBONE, "•", "Candidates"),
            ("inherit", "◯", "Today"),
            (AWAY, "●", "Proposal"),
            (LIKED, "○★", "Chosen later"),
            (faded(STRETCH, 0.25), "■", "Comfort Zone"),
            (faded(STRETCH, 0.55), "■", "Stretch band"),
        ]
        if self.overlay:
            entries.append(("inherit", "┈", shortened(self.overlay[1], 30)))
        spans = [
            f'<span><b style="color:{colour}">{symbol}</b> {escape(name)}</span>'
            for colour, symbol, name in entries
        ]
        return f'<div class="w-key">{"".join(spans)}</div>'

    def _span(self, settings: Settings) -> Span:
        stimuli = self.person.candidates(settings).stimuli(settings.decay)
        shown = [
            _bulk(self.past.stimuli(settings.decay)),
            _bulk(self.person.held_out_stimuli(settings)[self.held_out_rows]),
            stimuli.x[self.drawn_candidates],
            _flanks(stimuli.curves),
        ]
        if other := self._other_curve(settings):
            shown.append(_flanks(other))
        return _span_of(shown)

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

    def _dots(self, measured: SurpriseAndFamiliarity) -> tuple[Array, list[str]]:
        """Candidates of one surprise and familiarity share a dot at any λ: that of the first."""
        places = np.column_stack([measured.surprise, measured.familiarity])[self.drawn_candidates]
        _, firsts, sizes = np.unique(places, axis=0, return_index=True, return_counts=True)
        dots = self.drawn_candidates[firsts]
        hovers = []
        for position, size in zip(dots, sizes.tolist(), strict=True):
            more = f"<br>And {count(size - 1, 'more candidate')} here" if size > 1 else ""
            hovers.append(self.hovers[position] + more)
        return dots, hovers

    def _candidates_trace(self, lists: Lists, on_curve: OnCurve) -> Trace:
        return {
            **_ITEMS,
            **on_curve(lists.stimuli.x[self.dots]),
            "name": "Candidates",
            "hovertext": self.dot_hovers,
            "marker": {"color": BACKBONE, "size": 6},
        }

    def _list_trace(self, name: str, listed: Array, lists: Lists, on_curve: OnCurve) -> Trace:
        x = lists.stimuli.x[listed]
        ranks = np.flatnonzero(~np.isnan(x))
        return {
            **_ITEMS,
            **on_curve(x[ranks]),
            "name": name,
            "hovertext": [f"#{rank + 1} {self.hovers[listed[rank]]}" for rank in ranks],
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
        today = lists.before[lists.before >= 0]
        in_band = lists.stimuli.zone_fit > 0
        return (
            f"{comfort}; {in_band[listed].sum()} of the proposal's {len(listed)} are in their "
            f"stretch band (today {in_band[today].sum()})."
        )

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
    past = _Past(person, settings)
    x = past.stimuli(settings.decay)
    span = _span_of([_bulk(x), _flanks(curves)])
    histogram = _histogram(x, _bin_count(span, len(x)))
    traces, _ = backdrop(curves, histogram, None, span, past.at_bounds(curves, x))
    return View(f"{_comfort(name, curves)}.", curve_figure(traces, height, span))


def backdrop(
    curves: Curves,
    histogram: Array,
    other: Curves | None = None,
    span: Span = WHOLE_AXIS,
    examples: Sequence[str] = ("", ""),
) -> tuple[list[Trace], OnCurve]:
    """The first person's zone, bars and curve, and how to put stimuli on that curve or on `other`.

    `histogram` counts that person's history items in equal bins from 0 to 1. `examples` are the
    titles of items at LB and at UB.
    """
    n_bins = len(histogram)
    bars = histogram * n_bins / max(1, curves.own[0])  # As a density, like the curve.

    # Heights are relative, so that the axis holds still while λ widens or narrows the curve.
    curve_x = _curve_x(span)
    peak = max(shown.density(0, curve_x[2:-2]).max() for shown in (curves, other or curves))
    if bars.any():
        peak = min(peak, 3 * bars.max())  # A spike must not flatten the bars.
    scale = 1 / max(bars.max(), peak)

    def on_curve(x: Array, shown: Curves = curves) -> Trace:
        heights = np.minimum(shown.density(0, x) * scale, CURVE_CEILING)
        return {"x": numbers(x), "y": numbers(heights, 3)}

    filled = np.flatnonzero(histogram)
    history = {
        "type": "bar",
        "name": "History",
        "x": numbers((filled + 0.5) / n_bins),
        "y": numbers(bars[filled] * scale, 3),
        "customdata": histogram[filled].tolist(),
        "hovertemplate": "%{customdata} of the history<extra></extra>",
        "width": 0.92 / n_bins,
        "marker": {"color": faded(HISTORY, 0.28)},
    }
    line = _curve_trace("Curve", color=HISTORY, width=3) | on_curve(curve_x)
    line["showlegend"] = False
    return [*_zone_traces(curves, span, examples), history, line], on_curve


def curve_figure(traces: list[Trace], height: int, span: Span = WHOLE_AXIS) -> theme.Figure:
    # Unlike a `range`, these limits can change from frame to frame without undoing a zoom.
    limits = {"minallowed": span[0], "maxallowed": span[1]}
    xaxis = X_AXIS | {"autorangeoptions": limits}
    return theme.figure(traces, height, xaxis=xaxis, yaxis=Y_AXIS, margin=MARGINS)


def _bulk(x: Array) -> Array:
    """The stimuli without the outer 1% on each side, so that a stray item sets no axis."""
    strays = len(x) // 100
    return np.sort(x)[strays : len(x) - strays]


def _flanks(curves: Curves) -> Array:
    """Where the first person's curve has all but reached the ground."""
    return curves.middle[0] + curves.width[0] * np.array([-1.2, 1.2])


def _span_of(stimuli: list[Array]) -> Span:
    x = np.concatenate(stimuli)
    margin = max(0.03 * np.ptp(x), 0.005)
    return round(max(float(x.min() - margin), 0), 3), round(min(float(x.max() + margin), 1), 3)


def _bin_count(span: Span, n_items: int) -> int:
    """Bins from 0 to 1, such that the span has 12 to 30 of them: more for a longer history."""
    wanted = np.clip(2.5 * np.sqrt(n_items), 12, 30) / (span[1] - span[0])
    return int(BIN_COUNTS[np.abs(np.log(BIN_COUNTS / wanted)).argmin()])


def _histogram(x: Array, n_bins: int) -> Array:
    return np.bincount((x * n_bins).astype(int), minlength=n_bins)


def _curve_x(span: Span) -> Array:
    """Where a curve is evaluated. It may be infinite at 0 and at 1."""
    return np.linspace(max(span[0], 0.004), min(span[1], 0.996), CURVE_POINTS)


def _curve_trace(name: str, **line: object) -> Trace:
    return {"name": name, "mode": "lines", "hoverinfo": "skip", "line": line}


def _zone_traces(curves: Curves, span: Span, examples: Sequence[str]) -> list[Trace]:
    """The first person's Comfort Zone, stretch band, LB and UB."""
    lower, middle, upper = numbers(np.array([curves.lower[0], curves.middle[0], curves.upper[0]]))
    # Each has a line of its own, and runs away from the other if it has room there.
    lower_share, upper_share = (np.array([lower, upper]) - span[0]) / (span[1] - span[0])
    sides = ["left" if lower_share > 0.4 else "right", "right" if upper_share < 0.6 else "left"]
    texts = [
        _bound_text(f"LB {lower:.2f}", examples[0], sides[0]),
        _bound_text(f"UB {upper:.2f}", examples[1], sides[1]),
    ]
    bounds = {
        "mode": "markers+text",
        "x": [lower, upper],
        "y": [TOP - 0.13, TOP - 0.05],
        "text": texts,
        "textposition": [f"middle {side}" for side in sides],
        "marker": {"color": STRETCH, "size": 8, "symbol": "diamond"},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    zone = _band("Comfort Zone", lower, upper, opacity=0.14)
    stretch_band = _band("Stretch band", middle, upper, opacity=0.22)
    return [zone, stretch_band, bounds]


def _bound_text(bound: str, example: str, side: str) -> str:
    """The bound's name stands next to its mark, on whichever side of it the text runs."""
    parts = [f"<b>{bound}</b>"]
    if example:
        parts.append(f"like {literal(example, 34)}")
    if side == "left":
        parts.reverse()
    return f" {' · '.join(parts)} "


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
