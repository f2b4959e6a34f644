"""One person on the map: their history, what lies near it, today's list and the proposal's."""

from html import escape

import numpy as np

from ..arrays import Array
from ..closures import CLOSURES, MAX_HISTORY
from ..cohort import Cohort
from ..engine import Engine
from ..palette import AWAY, BACKBONE, HISTORY
from ..settings import Settings
from .map_ground import (
    BAND_OPACITIES,
    BANDS,
    MAX_POINTS,
    Window,
    coordinates,
    ground,
    history_trace,
    loop,
    placed,
    shading_of,
)
from .theme import INK, PAPER, Trace, View, faded, literal

MOST_NUMBERED = 20
"""The marks of a longer list are small, and carry no rank."""
NUMBER_PIXELS = 12


def map_view(engine: Engine, person: Cohort, settings: Settings, height: int = 620) -> View:
    """The map at one setting. To draw many, as for a slider, keep a `MapPicture`."""
    return MapPicture(engine, person, settings, height).draw(settings)


class MapPicture:
    """Whatever no dial moves is drawn once.

    `label` is picked out, `item` is ringed, and `lasso` holds the corners of a line to draw.
    """

    def __init__(
        self,
        engine: Engine,
        person: Cohort,
        settings: Settings,
        height: int = 620,
        *,
        outline: bool = False,
        label: int | None = None,
        item: int | None = None,
        lasso: Array | None = None,
    ) -> None:
        self.person = person
        self.xy = coordinates(engine, settings)
        self.shape = CLOSURES[settings.closure].title.lower()
        self.shading = shading_of(person, engine, settings.embedder, settings.closure)
        self.candidates = person.candidates(settings)
        assert self.candidates.distance is not None  # There are no coordinates without vectors.
        self.distance = self.candidates.distance
        self.titles = engine.dataset.titles(self.candidates.items)
        self.note = self._note(engine.vectors(settings.embedder).shape[1], outline)

        history = person.histories.row(0)
        listed = self.candidates.items[np.append(*self._positions(settings))]
        ringed = np.array([] if item is None else [item], int)
        self.window = Window.bulk(self.xy, np.concatenate([history, self.candidates.items, ringed]))
        self.figure = ground(engine, settings, self.shading, height, self.window, listed, label)
        self.figure["layout"]["dragmode"] = "lasso"
        traces = self.figure["data"]
        traces.insert(1, history_trace(engine, self.xy, history))  # Under the regions' names.
        if outline and len(history):
            spanned = self.xy[history[-MAX_HISTORY:]].astype(np.float64)
            traces.append(loop(CLOSURES[settings.closure].outline(spanned), "Outline", HISTORY))
        if lasso is not None:
            traces.append(loop(lasso, "Lasso", INK))
        if item is not None:
            ring = {"symbol": "circle-open", "size": 32, "color": INK, "line": {"width": 2.5}}
            style = {"marker": ring, "hoverinfo": "skip", "showlegend": False}
            traces.append(placed(self.xy, ringed) | style)

    def draw(self, settings: Settings) -> View:
        """The map, above a ruler of true distance. Only dials may differ from the first setting."""
        today, proposal = self._positions(settings)
        traces = [*self.figure["data"], self._today(today), self._proposal(proposal)]
        figure = {"data": traces, "layout": self.figure["layout"]}
        return View(self._finding(today, proposal), figure, self._ruler(today, proposal), self.note)

    def listing(self, settings: Settings) -> View:
        """The proposal's items by the numbers that they have on the map."""
        today, proposal = self._positions(settings)
        rows = []
        for rank, position in enumerate(proposal[:MOST_NUMBERED].tolist(), 1):
            kept = " w-kept" if position in today else ""
            title = escape(self.titles[position])
            rows.append(
                f'<li><span class="w-pin{kept}">{rank}</span>'
                f'<span class="w-title" title="{title}">{title}</span>'
                f'<span class="w-value">{self.distance[position]:.2f}</span></li>'
            )
        heading = f'<p class="w-label">Proposed top {len(rows)} · distance</p>'
        html = f'{heading}<ol class="w-list w-pins">{"".join(rows)}</ol>'
        return View(html=html, note="Ringed items are on today's list too.")

    def _positions(self, settings: Settings) -> tuple[Array, Array]:
        """Today's list and the proposal's. A pool is in the backbone's order."""
        lists = self.person.lists(settings)
        proposal = lists.positions[lists.filled]
        return np.arange(len(proposal)), proposal

    # Marks on the map.

    def _today(self, positions: Array) -> Trace:
        """Rings, so that an item on both lists shows both marks."""
        size = 23 if len(positions) <= MOST_NUMBERED else 12
        fill = faded(BACKBONE, 0.35)
        marker = {"color": fill, "size": size, "line": {"color": BACKBONE, "width": 2}}
        return self._marks(positions, "Today") | {"marker": marker}

    def _proposal(self, positions: Array) -> Trace:
        marks = self._marks(positions, "Proposal")
        marks["marker"] = {"color": AWAY, "size": 8, "line": {"color": PAPER, "width": 1}}
        if len(positions) <= MOST_NUMBERED:
            marks["marker"]["size"] = 17
            marks["mode"] = "markers+text"
            marks["text"] = self._numbers(positions)
            marks["textfont"] = {"color": "white", "size": 11}
        return marks

    def _numbers(self, positions: Array) -> list[str]:
        """Each mark's rank, unless it would be printed over a better one."""
        pixels = self.figure["layout"]["height"] * np.array([self.window.aspect, 1])
        points = self.window.shares(self.xy[self.candidates.items[positions]]) * pixels
        numbered: list[int] = []
        for place, point in enumerate(points):
            if (np.linalg.norm(points[numbered] - point, axis=1) > NUMBER_PIXELS).all():
                numbered.append(place)
        return [str(place + 1) if place in numbered else "" for place in range(len(points))]

    def _marks(self, positions: Array, name: str) -> Trace:
        hovers = [
            f"<b>{literal(self.titles[position])}</b><br>"
            f"{name}: number {rank}, {placing(self.distance[position], self.shape)}"
            for rank, position in enumerate(positions.tolist(), 1)
        ]
        points = placed(self.xy, self.candidates.items[positions])
        return points | {"name": name, "hovertext": hovers}

    # The ruler, which is also the key to the shades.

    def _ruler(self, today: Array, proposal: Array) -> str:
        if self.shading is None or not len(proposal):
            return ""
        # It spans the whole pool, so that it stays still while a dial is dragged.
        nearest = min(self.distance.min(), self.shading.distance.min())
        farthest = max(self.distance.max(), float(np.median(self.shading.distance)))
        span = [nearest, max(farthest, nearest + 1e-6)]

        def across(distance: Array) -> list[float]:
            return np.interp(distance, span, [0, 100]).round(1).tolist()

        ends = across(self.shading.edges)
        starts = [0, *ends[:-1]]
        bands: list[str] = []
        for share, opacity, start, end in zip(BANDS, BAND_OPACITIES, starts, ends, strict=True):
            style = f"width:{end - start:.1f}%;background:{faded(HISTORY, 0.6 * opacity)}"
            words = f"{share:.0%}" if bands else f"Nearest {share:.0%} of unseen items"
            bands.append(f'<span style="{style}">{words}</span>')
        rows = [
            f'<span></span><div class="w-bands">{"".join(bands)}<span>farther →</span></div>'
            "<span>Outside their usual tastes</span>"
        ]
        for name, colour, positions in (("Today", BACKBONE, today), ("Proposal", AWAY, proposal)):
            distance = self.distance[positions]
            dots = "".join(f'<i style="left:{left}%"></i>' for left in across(distance))
            (mean,) = across(distance.mean(keepdims=True))
            track = f'{dots}<u style="left:{mean}%" title="Average: {distance.mean():.2f}"></u>'
            away = self.candidates.away_by_region[positions].sum()
            rows.append(
                f'<span>{name}</span><div class="w-track" style="--colour:{colour}">{track}</div>'
                f"<b>{away} of {len(positions)}</b>"
            )
        return f'<div class="w-ruler">{"".join(rows)}</div>'

    # Words.

    def _finding(self, today: Array, proposal: Array) -> str:
        if not len(proposal):
            return "This backbone has no candidates for this user."
        if set(proposal) == set(today):
            return f"The proposal holds the same {len(today)} items as today's list."
        before = round(self.distance[today].mean(), 2)
        after = round(self.distance[proposal].mean(), 2)
        if after == before:
            return f"The proposal lies as far from what they know as today's list: {after:.2f}."
        way = "farther from" if after > before else "closer to"
        return f"The proposal lies {way} what they know: {after:.2f}, against {before:.2f} today."

    def _note(self, dimensions: int, outline: bool) -> str:
        notes = [
            "Items that appeal to the same people sit close together. The bluer an item, the "
            f"nearer it is to the {self.shape} around their history. Shades and distances are "
            f"measured in all {dimensions} dimensions, not on this flat map. Bars are means."
        ]
        if outline:
            notes.append(f"The outline only illustrates the {self.shape}.")
        if len(self.xy) > MAX_POINTS:
            notes.append(f"The dots are a random {MAX_POINTS:,} of {len(self.xy):,} items.")
        length = len(self.person.histories.items)
        if length > MAX_HISTORY:
            notes.append(f"The {self.shape} spans the latest {MAX_HISTORY:,} of {length:,} items.")
        return " ".join(notes)


def catalogue_view(engine: Engine, settings: Settings, popular: Array, height: int = 500) -> View:
    """The map before there is a history, with the `popular` items brought forward."""
    xy = coordinates(engine, settings)
    nothing = np.empty(0, int)
    figure = ground(engine, settings, None, height, Window.bulk(xy, popular), marked=nothing)
    titles = engine.dataset.titles(popular)
    hovers = [f"<b>{literal(title)}</b><br><i>Click to pick it</i>" for title in titles]
    marks = {
        **placed(xy, popular),
        "name": "Popular",
        "hovertext": hovers,
        "marker": {"color": HISTORY, "size": 6, "opacity": 0.6},
    }
    figure["data"].insert(1, marks)  # Under the regions' names.
    takeaway = (
        "Or click an item on the map. Items that appeal to the same people sit close together."
    )
    return View(takeaway, figure)


def placing(distance: float, shape: str) -> str:
    """Such as `0.62 outside the hull`."""
    if distance > 0:
        return f"{distance:.2f} outside the {shape}"
    if distance < 0:
        return f"{-distance:.2f} inside the {shape}"
    return f"inside the {shape}"
