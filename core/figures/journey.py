"""A journey, moment by moment: as cards, on the curve and on the map. Moment 0 is today, and moment s is step s."""

from html import escape
from typing import Any

import numpy as np

from ..arrays import Array
from ..curiosity.model import Appetite
from ..engine import Engine
from ..journey import Journey
from ..settings import Settings
from .curve import backdrop, curve_figure
from .lists import colour
from .map import coordinates, ground, placed
from .theme import INK, LOSS, PAPER, STRETCH, UNEXPECTED, View, count, literal, numbers, shortened


class JourneyPicture:
    def __init__(
        self, engine: Engine, journey: Journey, settings: Settings, height: int = 440
    ) -> None:
        self.engine, self.journey, self.settings, self.height = engine, journey, settings, height
        self.titles = engine.dataset.titles(journey.items)
        self.strays = ~journey.in_zone & journey.has_zone

    def cards(self, moment: int) -> View:
        journey, cards = self.journey, []
        for step, title in enumerate(self.titles):
            state = " w-now" if step + 1 == moment else " w-ahead" if 0 < moment <= step else ""
            meaning = "loss" if self.strays[step] else "stretch" if journey.has_zone else "backbone"
            cards.append(
                f'<li class="w-card{state}" style="{colour(meaning)}"><p class="w-label">'
                f"{step + 1}{' · target' * (step + 1 == len(self.titles))}</p>"
                f'<b title="{escape(title)}">{escape(title)}</b><p class="w-zone">{self._standing(step, step)}</p>'
                f'<p class="w-small">Jump {journey.jumps[step]:.2f} · '
                f"relevance&nbsp;{min(journey.relevance[step], 0.99):.0%}</p></li>"
            )
        return View(self._summary(), html=f'<ol class="w-cards">{"".join(cards)}</ol>')

    def curve(self, moment: int) -> View:
        self.engine.curiosity.require()
        now, stimuli = max(moment - 1, 0), self.journey.stimuli
        curves, x = stimuli.appetite.curves, stimuli.x
        traces, on_curve = backdrop(
            Appetite(curves.take(np.array([now])), stimuli.appetite.histograms[[now]])
        )
        last = len(self.titles) - 1
        # A step stays where it was when taken; the target moves as its labels grow familiar.
        at = np.append(x.diagonal()[:last], x[now, last])
        steps = np.flatnonzero(~np.isnan(at))
        reach = np.concatenate(
            [curves.lower - curves.width, curves.upper + curves.width, x.diagonal(), x[:, last]]
        )
        span = np.clip([np.nanmin(reach) - 0.04, np.nanmax(reach) + 0.04], 0, 1)
        marks = {
            "mode": "markers+text",
            "hoverinfo": "text",
            "showlegend": False,
            **on_curve(at[steps]),
        }
        marks["y"] = _stacked(at[steps] / np.ptp(span), marks["y"])
        figure = curve_figure(
            [*traces, {"name": "Steps", **marks, **self._marks(steps.tolist(), moment)}],
            self.height,
        )
        figure["layout"]["xaxis"]["range"] = numbers(span)
        figure["layout"]["uirevision"] = str(self.journey.items)
        if not moment:
            return View(f"Today, the target is {self._standing(0, last).lower()}.", figure)
        return View(f"{self._name(now)} is {self._standing(now, now).lower()}.", figure)

    def map(self, moment: int) -> View:
        journey, now = self.journey, max(moment - 1, 0)
        xy, history = coordinates(self.engine, self.settings), journey.before.row(now)
        figure = ground(self.engine, history, self.settings, None, self.height)
        vectors, own = self.engine.vectors(self.settings.embedder), journey.before.row(0)
        route = np.append(own[(vectors[own] @ vectors[journey.items[0]]).argmax()], journey.items)
        for items, dash, width in ((route, "dot", 1.5), (route[: moment + 1], "solid", 3)):
            line = {
                "mode": "lines",
                "line": {"color": INK, "dash": dash, "width": width},
                "hoverinfo": "skip",
            }
            figure["data"].append({**placed(xy, items), **line, "showlegend": False})
        marks = self._marks(list(range(len(self.titles))), moment)
        dots = {
            "marker": {**marks["marker"], "size": 12},
            "text": marks["hovertext"],
            "showlegend": False,
        }
        figure["data"].append({"name": "Steps", **placed(xy, journey.items), **dots})
        low, high = xy[route].min(0), xy[route].max(0)
        extent = np.ptp(xy[:: len(xy) // 5000 + 1], axis=0)
        centre, reach = (low + high) / 2, np.maximum(0.75 * (high - low), extent / 8).clip(1e-3)
        badges = [
            {
                "x": x,
                "y": y,
                "ax": ax,
                "ay": ay,
                "text": f"<b> {step + 1} </b>",
                "arrowhead": 0,
                "arrowwidth": 1,
            }
            | {
                "font": {"color": "white", "size": 19 if step + 1 == moment else 13},
                "standoff": 5,
                "arrowcolor": INK,
            }
            | {
                "bgcolor": marks["marker"]["color"][step],
                "opacity": marks["marker"]["opacity"][step],
            }
            for step, ((x, y), (ax, ay)) in enumerate(
                zip(
                    xy[journey.items].tolist(),
                    _leaders(xy[journey.items] / reach * self.height / 2),
                    strict=True,
                )
            )
        ]
        names = [
            name
            for name in figure["layout"]["annotations"]
            if (abs([name["x"], name["y"]] - centre) < reach).all()
        ]
        figure["layout"] |= {"showlegend": False, "dragmode": "pan", "annotations": names + badges}
        figure["layout"] |= {
            "uirevision": str(journey.items),
            "margin": {"l": 0, "r": 0, "t": 8, "b": 8},
        }
        for axis, ends in zip(
            ("xaxis", "yaxis"), np.transpose([centre - reach, centre + reach]), strict=True
        ):
            figure["layout"][axis] = {"visible": False, "range": numbers(ends)}
        where = f"lies {journey.jumps[now] if moment else journey.remaining[0]:.2f} outside what they know."
        return View(f"{self._name(now) if moment else 'Today, the target'} {where}", figure)

    def _marks(self, steps: list[int], moment: int) -> dict[str, Any]:
        last = len(self.titles) - 1
        fills = [
            LOSS if self.strays[step] else UNEXPECTED if step == last else STRETCH for step in steps
        ]
        return {
            "text": [str(step + 1) for step in steps],
            "hovertext": [f"<b>{step + 1}. {literal(self.titles[step])}</b>" for step in steps],
            "textfont": {"color": "white", "size": 13},
            "marker": {
                "color": fills,
                "opacity": [0.45 if 0 < moment <= step < last else 1 for step in steps],
                "size": [30 if step + 1 == moment else 21 for step in steps],
                "symbol": ["square" if step == last else "circle" for step in steps],
                "line": {"color": PAPER, "width": 1.5},
            },
        }

    def _name(self, step: int) -> str:
        return "The target" if step + 1 == len(self.titles) else f"Step {step + 1}"

    def _standing(self, person: int, step: int) -> str:
        stimuli = self.journey.stimuli
        x = stimuli.x[person, step]
        if not self.journey.has_zone:
            return ""
        if np.isnan(x):
            return "Not in the zone: too few labels"
        if stimuli.in_zone[person, step]:
            return "In the zone"
        return (
            "Above the zone: too strange"
            if stimuli.too_strange[person, step]
            else "Below the zone: too familiar"
        )

    def _summary(self) -> str:
        journey, steps, target = self.journey, len(self.titles), shortened(self.titles[-1], 50)
        if steps == 1:
            return f"No stepping stone would help: {target} is best offered directly."
        inside = int(journey.in_zone.sum())
        zone = (
            f", {'all' if inside == steps else inside} inside the Comfort Zone" * journey.has_zone
        )
        return (
            f"{count(steps, 'step')} lead to {target}{zone}. The largest jump is {journey.jumps.max():.2f}, "
            f"against {journey.remaining[0]:.2f} for going straight there."
        )


def _stacked(x: Array, heights: list[float]) -> list[float]:
    """Heights at which no mark hides an earlier one. x is a share of the axis."""
    placed: list[float] = []
    for at, height in zip(x, heights, strict=True):
        near = np.array(placed)[np.abs(x[: len(placed)] - at) < 0.04]
        tried = height + np.arange(2 * len(x)) * (0.04 if height < 0.5 else -0.04)
        placed.append(
            round(float(tried[(np.abs(tried[:, None] - near) > 0.07).all(1).argmax()]), 3)
        )
    return placed


def _leaders(points: Array) -> list[list[float]]:
    """For points in pixels, where each one's badge goes from it (right, down): clear of the others as far as can be."""
    angles = np.arange(12) * np.pi / 6
    ring, taken, offsets = 34 * np.column_stack([np.cos(angles), np.sin(angles)]), points, []
    for point in points:
        offset = ring[np.linalg.norm(point + ring[:, None] - taken, axis=2).min(1).round().argmax()]
        taken = np.vstack([taken, point + offset])
        offsets.append(numbers(offset * [1, -1], 0))
    return offsets
