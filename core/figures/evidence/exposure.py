"""Which items gain and lose places in the lists."""

import numpy as np

from ...arrays import Array
from ...evidence.exposure import ExposureChange, Shift
from ...palette import AWAY, BACKBONE
from .. import theme
from ..lists import valued_list
from ..theme import Trace, View, literal, numbers

HEIGHT = 360
MOVERS = 8
LABELS = 10


def deciles_view(change: ExposureChange) -> View:
    shift = change.by_decile()
    before, after = _shares(shift)
    takeaway = f"The greatest hits fill {after[0]:.0%} of the lists, against {before[0]:.0%} today."
    note = (
        f"{np.count_nonzero(change.after):,} different items are shown, against "
        f"{np.count_nonzero(change.before):,} today. "
        "Each decile holds a tenth of the training rows."
    )
    traces = [bar | {"x": shift.names, "y": shares} for bar, shares in _bars(before, after)]
    figure = theme.figure(
        traces,
        HEIGHT,
        xaxis={"title": {"text": "Popularity decile, from hits to rarities"}, "type": "category"},
        yaxis={"tickformat": ".0%", "hoverformat": ".1%"},
    )
    return View(takeaway, figure, note=note)


def labels_view(change: ExposureChange) -> View:
    shift = change.by_label()
    before, after = _shares(shift)
    gains = after - before
    if len(shift.names) < 2 or not gains.any():
        return View()
    shown = np.argsort(-np.abs(gains), kind="stable")[:LABELS]
    shown = shown[np.argsort(-gains[shown], kind="stable")]
    rows = list(range(len(shown)))
    traces = [
        bar | {"orientation": "h", "x": shares, "y": rows, "hoverinfo": "x+name"}
        for bar, shares in _bars(before[shown], after[shown])
    ]
    ticks = [literal(shift.names[label], 24) for label in shown]
    figure = theme.figure(
        traces,
        HEIGHT,
        xaxis={"tickformat": ".0%", "hoverformat": ".1%", "title": {"text": "Share of places"}},
        yaxis={"tickvals": rows, "ticktext": ticks, "autorange": "reversed", "showgrid": False},
    )
    winner = theme.shortened(shift.names[gains.argmax()], 30)
    loser = theme.shortened(shift.names[gains.argmin()], 30)
    note = "The main labels whose share changes most."
    return View(f"{winner} gains most, and {loser} loses most.", figure, note=note)


def movers_view(change: ExposureChange) -> View:
    gaining, losing = change.movers(MOVERS)
    if not len(gaining):
        return View("No item gains or loses a place.")

    def listing(label: str, items: Array) -> str:
        values = [f"{change.before[item]:,} → {change.after[item]:,} lists" for item in items]
        return f"<div>{valued_list(label, change.engine.dataset.titles(items), values)}</div>"

    both = listing("Gain most", gaining) + listing("Lose most", losing)
    return View(html=f'<div class="w-pair">{both}</div>')


def _shares(shift: Shift) -> tuple[Array, Array]:
    return shift.before / max(shift.before.sum(), 1), shift.after / max(shift.after.sum(), 1)


def _bars(before: Array, after: Array) -> list[tuple[Trace, list[float]]]:
    series = (("Today", BACKBONE, before), ("The proposal", AWAY, after))
    return [
        ({"type": "bar", "name": name, "marker": {"color": colour}}, numbers(shares))
        for name, colour, shares in series
    ]
