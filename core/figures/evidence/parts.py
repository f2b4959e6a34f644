"""What a setting changes, and how much each part of its rule decides."""

from ...engine import Engine
from ...evidence.parts import Part, change_of
from ...settings import Settings
from ..theme import View
from .bars import Bar, bars


def parts_view(engine: Engine, settings: Settings) -> View:
    """A bar for each part that decides anything, in the colour that it has in the lists."""
    change = change_of(engine, settings)
    if not change.reorders:
        return View()
    takeaway = "The lists keep their items, in a new order."
    if change.replaced:
        replaced = change.replaced * settings.k
        takeaway = f"On average, {replaced:.1f} of a list's {settings.k} items are replaced."
    if not change.parts:
        return View(takeaway)
    longest = max(0.5, *(part.decides for part in change.parts))  # So a small share looks small.
    heading = '<p class="w-label">It favours</p><p class="w-label">Share of items decided</p>'
    html = f'<div class="w-favours">{heading}{bars(map(_bar, change.parts), longest)}</div>'
    note = (
        "A part decides an item if the item would not be listed without it. "
        "Parts work together, so their shares do not add up."
    )
    return View(takeaway, html=html, note=note)


def _bar(part: Part) -> Bar:
    label = f"{part.favours[0].upper()}{part.favours[1:]} ({part.name})"
    share = f"{part.decides:.0%}" if part.decides >= 0.01 else "<1%"
    return Bar(label, part.colour, part.decides, share)
