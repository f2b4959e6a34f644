"""A few labelled bars as HTML, which needs no chart library and fits any width."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple


class Bar(NamedTuple):
    label: str
    colour: str
    value: float
    text: str


def bars(rows: Iterable[Bar], longest: float) -> str:
    """A bar of the value `longest` fills its track."""
    lines = [
        f'<dt title="{escape(bar.label)}">{escape(bar.label)}</dt>'
        f'<dd style="--colour:{bar.colour};--share:{bar.value / (longest or 1):.3f}">'
        f"<i></i>{escape(bar.text)}</dd>"
        for bar in rows
    ]
    return f'<dl class="w-bars">{"".join(lines)}</dl>'
