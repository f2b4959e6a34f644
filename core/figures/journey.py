"""A journey as cards, on the curve and on the map.

A *moment* is 0 for today, and s when the step that is shown as number s is taken. A `step` is an
index into the journey's arrays, so it is one less.
"""

from functools import cached_property
from html import escape
from typing import Any

import numpy as np

from ..arrays import Array
from ..closures import CLOSURES
from ..engine import Engine
from ..journey import Journey
from ..palette import BACKBONE, LOSS, STRETCH, UNEXPECTED
from ..settings import Settings
from .curve import backdrop, curve_figure
from .map import placing
from .map_ground import Window, coordinates, ground, history_trace, placed, shading_of
from .theme import INK, PAPER, Figure, Trace, View, count, literal, numbers, shortened

LEADER_PIXELS = 34
"""How far a step's badge stands from its point on the map."""


class JourneyPicture:
    def __init__(
        self, engine: Engine, journey: Journey, settings: Settings, height: int = 400
    ) -> None:
        self.engine = engine
        self.shape = CLOSURES[settings.closure].title.lower()
        self.journey = journey
        self.settings = settings
        self.height = height
        self.titles = engine.dataset.titles(journey.items)
        self.steps = range(len(journey.items))
        self.last = self.steps[-1]
        self.off_zone = ~journey.in_zone & journey.has_zone

    # Cards.

    def cards(self, moment: int) -> View:
        cards = "".join(self._card(step, moment) for step in self.steps)
        return View(self._summary(), html=f'<ol class="w-cards">{cards}</ol>')

    def _card(self, step: int, moment: int) -> str:
        classes = "w-card"
        if step + 1 == moment:
            classes += " w-now"
        elif _is_ahead(step, moment):
            classes += " w-ahead"
        colour = BACKBONE
        if self.journey.has_zone:
            colour = LOSS if self.off_zone[step] else STRETCH
        label = f"{step + 1} · target" if step == self.last else f"{step + 1}"
        title = escape(self.titles[step])
        relevance = min(self.journey.relevance[step], 0.99)  # So that it never reads 100%.
        return (
            f'<li class="{classes}" style="--colour:{colour}"><p class="w-label">{label}</p>'
            f'<b title="{title}">{title}</b>'
            f'<p class="w-zone">{self._standing(step, step)}</p>'
            f'<p class="w-small">Jump {self.journey.jumps[step]:.2f} · '
            f"relevance&nbsp;{relevance:.0%}</p></li>"
        )

    def _summary(self) -> str:
        journey = self.journey
        steps = len(self.steps)
        target = shortened(self.titles[-1], 50)
        if steps == 1:
            return (
                f"{target} is best offered directly. "
                f"It lies {self._outside(journey.target_distances[0])}, "
                "and no route was found that would make it easier."
            )
        route = f"{count(steps, 'step')} lead to {target}"
        if journey.has_zone:
            inside = "all" if journey.in_zone.all() else int(journey.in_zone.sum())
            route += f", {inside} inside the Comfort Zone"
        return (
            f"{route}. The largest jump is {journey.jumps.max():.2f}, "
            f"against {journey.target_distances[0]:.2f} for going straight there."
        )

    # The curve.

    def curve(self, moment: int) -> View:
        self.engine.curiosity.require()
        now = _step_at(moment)
        person = self.engine.imagine(self.journey.before.take(np.array([now])))
        fitter = person.curve_fitter(self.settings.familiarity)
        decay = self.settings.decay
        traces, on_curve = backdrop(fitter.curves(decay), fitter.histograms(decay)[0])

        # A step stays where it was when taken; the target moves as its labels grow familiar.
        x = self.journey.appraisal.x.diagonal().copy()
        x[self.last] = self.journey.appraisal.x[now, self.last]
        drawn = np.flatnonzero(~np.isnan(x)).tolist()
        span = self._stimulus_span()
        points = on_curve(x[drawn])
        marks = {
            "name": "Steps",
            "mode": "markers+text",
            "x": points["x"],
            "y": _stacked(x[drawn] / np.ptp(span), points["y"]),
            "text": [str(step + 1) for step in drawn],
            "textfont": {"color": "white", "size": 13},
            "hovertext": [self._hover(step) for step in drawn],
            "hoverinfo": "text",
            "marker": self._marker(drawn, moment),
            "showlegend": False,
        }
        figure = curve_figure([*traces, marks], self.height)
        figure["layout"]["xaxis"]["range"] = numbers(span)
        figure["layout"]["uirevision"] = str(self.journey.items)
        if moment == 0:
            return View(f"Today, the target is {self._standing(0, self.last).lower()}.", figure)
        return View(f"{self._name(now)} is {self._standing(now, now).lower()}.", figure)

    def _stimulus_span(self) -> Array:
        """The axis' ends. They hold every moment's zone and marks, so that the axis stays still."""
        curves = self.journey.appraisal.curves
        x = self.journey.appraisal.x
        around_zones = [curves.lower - curves.width, curves.upper + curves.width]
        shown = np.concatenate([*around_zones, x.diagonal(), x[:, self.last]])
        return np.clip([np.nanmin(shown) - 0.04, np.nanmax(shown) + 0.04], 0, 1)

    # The map.

    def map(self, moment: int) -> View:
        journey = self.journey
        now = _step_at(moment)
        xy = coordinates(self.engine, self.settings)
        titles, names = self._ground["data"]
        history = history_trace(self.engine, xy, journey.before.row(now))

        route = self._route
        dots = {
            **placed(xy, journey.items),
            "name": "Steps",
            "hovertext": [self._hover(step) for step in self.steps],
            "marker": {**self._marker(list(self.steps), moment), "size": 12},
            "showlegend": False,
        }
        whole_route = _line(xy, route, dash="dot", width=1.5)
        route_so_far = _line(xy, route[: moment + 1], dash="solid", width=3)
        traces = [titles, history, names, whole_route, route_so_far, dots]

        window = _window(xy, route)
        reach = (window.high - window.low) / 2
        layout = self._ground["layout"] | {
            "annotations": self._badges(xy[journey.items], reach, moment),
            "showlegend": False,
            "dragmode": "pan",
            "uirevision": str(journey.items),
            "margin": {"l": 0, "r": 0, "t": 8, "b": 8},
        }
        if moment == 0:
            takeaway = f"Today, the target lies {self._outside(journey.target_distances[0])}."
        else:
            takeaway = f"{self._name(now)} lies {self._outside(journey.jumps[now])}."
        return View(takeaway, {"data": traces, "layout": layout})

    def _outside(self, distance: float) -> str:
        return f"{placing(distance, self.shape)} of what they know"

    @cached_property
    def _ground(self) -> Figure:
        """Shaded for the user as they are today."""
        engine = self.engine
        settings = self.settings
        window = _window(coordinates(engine, settings), self._route)
        today = engine.user(self.journey.user)
        shading = shading_of(today, engine, settings.embedder, settings.closure)
        return ground(engine, settings, shading, self.height, window, marked=self._route)

    @cached_property
    def _route(self) -> Array:
        return np.append(self._departure(), self.journey.items)

    def _departure(self) -> int:
        """The item of the user's own history that is nearest to the first step."""
        vectors = self.engine.vectors(self.settings.embedder)
        history = self.journey.before.row(0)
        cosines = vectors[history] @ vectors[self.journey.items[0]]
        return int(history[cosines.argmax()])

    def _badges(self, points: Array, reach: Array, moment: int) -> list[dict[str, Any]]:
        """Each step's number, on a short line from its point."""
        leaders = _leaders(points / reach * self.height / 2)
        return [
            {
                "x": float(points[step, 0]),
                "y": float(points[step, 1]),
                "ax": leaders[step][0],
                "ay": leaders[step][1],
                "text": f"<b> {step + 1} </b>",
                "font": {"color": "white", "size": 19 if step + 1 == moment else 13},
                "bgcolor": self._fill(step),
                "opacity": self._opacity(step, moment),
                "arrowhead": 0,
                "arrowwidth": 1,
                "arrowcolor": INK,
                "standoff": 5,
            }
            for step in self.steps
        ]

    # How a step looks and reads, on either figure.

    def _marker(self, steps: list[int], moment: int) -> dict[str, Any]:
        return {
            "color": [self._fill(step) for step in steps],
            "opacity": [self._opacity(step, moment) for step in steps],
            "size": [30 if step + 1 == moment else 21 for step in steps],
            "symbol": ["square" if step == self.last else "circle" for step in steps],
            "line": {"color": PAPER, "width": 1.5},
        }

    def _fill(self, step: int) -> str:
        if self.off_zone[step]:
            return LOSS
        return UNEXPECTED if step == self.last else STRETCH

    def _opacity(self, step: int, moment: int) -> float:
        """Steps still to come are faint, but the target never is."""
        return 0.45 if _is_ahead(step, moment) and step != self.last else 1

    def _hover(self, step: int) -> str:
        return f"<b>{step + 1}. {literal(self.titles[step])}</b>"

    def _name(self, step: int) -> str:
        return "The target" if step == self.last else f"Step {step + 1}"

    def _standing(self, before_step: int, step: int) -> str:
        """Where `step` falls against the zone that the user has just before `before_step`."""
        appraisal = self.journey.appraisal
        if not self.journey.has_zone:
            return ""
        if np.isnan(appraisal.x[before_step, step]):
            return "Not in the zone: too few labels"
        if appraisal.in_zone[before_step, step]:
            return "In the zone"
        if appraisal.too_strange[before_step, step]:
            return "Above the zone: too strange"
        return "Below the zone: too familiar"


def _step_at(moment: int) -> int:
    """Today's user is the one who judges the first step."""
    return max(moment - 1, 0)


def _is_ahead(step: int, moment: int) -> bool:
    """Today the whole journey is shown alike."""
    return 0 < moment <= step


def _line(xy: Array, items: Array, dash: str, width: float) -> Trace:
    return {
        **placed(xy, items),
        "mode": "lines",
        "line": {"color": INK, "dash": dash, "width": width},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _window(xy: Array, route: Array) -> Window:
    """A view of the route that spans at least half of the map each way."""
    low = xy[route].min(0)
    high = xy[route].max(0)
    stride = len(xy) // 5000 + 1
    map_span = np.ptp(xy[::stride], axis=0)
    reach = np.maximum(0.75 * (high - low), map_span / 4).clip(min=1e-3)
    centre = (low + high) / 2
    return Window(centre - reach, centre + reach, aspect=1.15)


def _stacked(x: Array, heights: list[float]) -> list[float]:
    """Heights at which no mark hides an earlier one. x is a share of the axis."""
    stacked: list[float] = []
    for across, height in zip(x, heights, strict=True):
        beside = np.abs(x[: len(stacked)] - across) < 0.04
        taken = np.array(stacked)[beside]
        nudge = 0.04 if height < 0.5 else -0.04  # Towards where there is more room.
        tried = height + nudge * np.arange(2 * len(x))
        clear = (np.abs(tried[:, None] - taken) > 0.07).all(1)
        stacked.append(round(float(tried[clear.argmax()]), 3))
    return stacked


def _leaders(points: Array) -> list[list[float]]:
    """For points in pixels, the way (right, down) from each to its badge.

    Of twelve places around its point, a badge takes the farthest from all points and other badges.
    """
    angles = np.arange(12) * np.pi / 6
    ring = LEADER_PIXELS * np.column_stack([np.cos(angles), np.sin(angles)])
    taken = points
    leaders = []
    for point in points:
        clearance = np.linalg.norm(point + ring[:, None] - taken, axis=2).min(1)
        offset = ring[clearance.round().argmax()]
        taken = np.vstack([taken, point + offset])
        leaders.append(numbers(offset * [1, -1], 0))
    return leaders
