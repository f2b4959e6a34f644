"""One person's list as HTML: alone, or beside the backbone's with who moved and why."""

from dataclasses import dataclass
from html import escape

import numpy as np

from ..arrays import Array
from ..caching import memoized
from ..closures import MAX_HISTORY
from ..cohort import Cohort
from ..palette import AWAY, BACKBONE, STRETCH
from ..ranking.candidates import MIN_HISTORY
from ..ranking.lists import Lists
from ..ranking.reasons import Reason, Reasons
from ..ranking.rules import RULES
from ..settings import Settings
from .person import dot
from .pictures import picture_place
from .theme import View, count, shortened

LIKED_MARK = '<span class="w-liked" title="The user really went on to like this.">★ liked</span>'
NEW_MARK = (
    '<span class="w-new" title="Its region or main label is outside their usual tastes.">'
    "new to them</span>"
)
NEW_DOT = f'<span title="New to them">{dot(AWAY)}</span>'
SHOWN_LABELS = 3


def valued_list(label: str, titles: list[str], values: list[str]) -> str:
    rows = [
        f'<li>{_title(title)}<span class="w-value">{escape(value)}</span></li>'
        for title, value in zip(titles, values, strict=True)
    ]
    return _label(label) + _ordered(rows)


@dataclass(frozen=True)
class Breakdown:
    """The terms that add up to each listed item's total: the base score, then each signal."""

    names: list[str]
    colours: list[str]
    values: Array
    """(listed items, terms)."""


class ListPicture:
    """Prepares what no slider changes, so that `brief` and `moves` are quick at any dials."""

    def __init__(self, person: Cohort, settings: Settings) -> None:
        self.person = person
        self.candidates = person.candidates(settings)
        self.liked = person.truth(settings).liked
        self.is_newcomer = bool(self.candidates.newcomers[0])
        self.is_new = self.candidates.away_by_region | self.candidates.away_by_label

        named = np.concatenate([self.candidates.items, person.histories.row(0)])
        self._titles = dict(zip(named.tolist(), person.dataset.titles(named), strict=True))

    def brief(self, settings: Settings) -> View:
        """The proposal's titles and labels, with a dot on those in the stretch band."""
        lists = self.person.lists(settings)
        in_band = lists.stimuli.zone_fit > 0
        rows = []
        for rank, position in enumerate(_listed(lists)):
            mark = dot(STRETCH) if in_band[position] else "<i></i>"
            entry = (
                f'<div class="w-entry"><div>{self._title(position)}</div>'
                f"<div>{self._labels(position)}{self._marks(position)}</div></div>"
            )
            rows.append(f"<li>{_rank(rank)}{self._picture(position)}{entry}{mark}</li>")
        key = f'<div class="w-key"><span>{dot(STRETCH)} in the stretch band</span></div>'
        listing = f'<div class="w-brief">{_ordered(rows)}</div>'
        html = _label(f"The proposal's top {len(rows)}") + listing + key
        return View(html=html, note=self._caveat())

    def moves(self, settings: Settings) -> View:
        """Today's list, the proposal's, and lines between them."""
        lists = self.person.lists(settings)
        reasons = Reasons(RULES[settings.rule], lists, self._titles_of)
        listed = reasons.listed()
        dropped = {reason.position: reason for reason in reasons.dropped()}
        breakdown = self._breakdown(lists, settings)
        bars = _bars(breakdown) if breakdown else [""] * len(listed)
        below_the_list = len(listed) + 0.2

        today = _before(lists)
        before = []
        lines = []
        for rank, position in enumerate(today):
            before.append(self._today_row(rank, position, dropped.get(position)))
            if position in dropped:
                lines.append(_slope(rank, below_the_list, BACKBONE, ' class="w-out"'))
        after = []
        for rank, reason in enumerate(listed):
            after.append(self._proposal_row(rank, reason, bars[rank]))
            origin = below_the_list if reason.kind == "entered" else reason.was - 1
            lines.append(_slope(origin, rank, reason.colour))

        html = (
            f'<div class="w-moves">{_label("Today")}<i></i>{_label("The proposal, and why")}'
            f"{_ordered(before)}{_drawing(lines, len(listed))}{_ordered(after)}</div>"
        )
        if breakdown:
            html += _legend(breakdown)
        return View(self._takeaway(lists), html=html, note=self._caveat())

    def _titles_of(self, items: list[int]) -> list[str]:
        return [shortened(self._titles[item], 40) for item in items]

    def _title(self, position: int) -> str:
        return _title(self._titles[self.candidates.items[position]])

    def _picture(self, position: int) -> str:
        return picture_place(self.person.dataset, self.candidates.items[position])

    def _marks(self, position: int, new_mark: str = NEW_MARK) -> str:
        new = new_mark if self.is_new[position] else ""
        liked = LIKED_MARK if self.liked[position] else ""
        return new + liked

    @memoized(1024)
    def _labels(self, position: int) -> str:
        """Its main label, then others that say what it is."""
        catalogue = self.candidates.catalogue
        names = catalogue.subjects_of(self.candidates.items[position])
        if not names:
            return ""
        shown = escape(" · ".join(names[:SHOWN_LABELS]))
        return f'<span class="w-labels" title="{escape(", ".join(names))}">{shown}</span>'

    def _today_row(self, rank: int, position: int, dropped: Reason | None) -> str:
        heading = f"<div>{self._title(position)}{self._marks(position, NEW_DOT)}</div>"
        if dropped is None:
            return f'<li>{_rank(rank)}<div class="w-entry">{heading}</div></li>'
        entry = f'<div class="w-entry">{heading}{_why(dropped)}</div>'
        return f'<li class="w-out">{_rank(rank)}{entry}</li>'

    def _proposal_row(self, rank: int, reason: Reason, bar: str) -> str:
        position = reason.position
        heading = f"{self._title(position)}{self._labels(position)}{self._marks(position)}"
        entry = f'<div class="w-entry w-proposed"><div>{heading}</div>{_why(reason)}</div>'
        return f"<li>{_rank(rank)}{self._picture(position)}{entry}{bar}</li>"

    def _breakdown(self, lists: Lists, settings: Settings) -> Breakdown | None:
        """None where signals did not make the list. A placebo's belong to other items."""
        terms = lists.terms
        listed = _listed(lists)
        if not terms.signals or terms.placebo or self.is_newcomer or not listed:
            return None
        values = np.column_stack([term[listed] for term in (terms.base, *terms.bonuses)])
        base = RULES[settings.rule].base
        return Breakdown(
            names=[base.name, *(signal.name for signal in terms.signals)],
            colours=[base.colour, *(signal.colour for signal in terms.signals)],
            values=np.nan_to_num(values, neginf=0),  # An unscored candidate's base is −∞.
        )

    def _takeaway(self, lists: Lists) -> str:
        listed = _listed(lists)
        today = _before(lists)
        k = len(listed)
        if not k:
            return "This backbone has no candidates for this user."
        if listed == today:
            return "This setting leaves the backbone's list as it is."

        changes = ["The same items, reordered"]
        if replaced := sum(position not in today for position in listed):
            changes = [f"The proposal replaces {replaced} of {count(k, 'item')}"]
        if self.is_new.any():
            new = self.is_new[listed].sum()
            verb = "is" if new == 1 else "are"
            changes.append(f"{new} {verb} new to them (today {self.is_new[today].sum()})")
        liked_now = self.liked[listed].sum()
        liked_before = self.liked[today].sum()
        if liked_now or liked_before:
            changes.append(f"they went on to like {liked_now} (today {liked_before})")
        return "; ".join(changes) + "."

    def _caveat(self) -> str:
        length = int(self.person.histories.lengths[0])
        if length > MAX_HISTORY and self.candidates.distance is not None:
            return f"Unexpectedness is measured from this user's latest {MAX_HISTORY:,} items."
        if self.is_newcomer:
            return (
                f"With {count(length, 'item')}, fewer than {MIN_HISTORY}, there is no habit to "
                "break yet, so the rules keep the backbone's own list."
            )
        return ""


def _listed(lists: Lists) -> list[int]:
    """The positions of the one person's list."""
    return lists.positions[lists.filled].tolist()


def _before(lists: Lists) -> list[int]:
    return lists.before[lists.before >= 0].tolist()


def _why(reason: Reason) -> str:
    sentence = escape(reason.sentence)
    return f'<p class="w-small w-reason" title="{sentence}">{sentence}</p>'


def _label(text: str) -> str:
    return f'<p class="w-label">{escape(text)}</p>'


def _ordered(rows: list[str]) -> str:
    return f'<ol class="w-list">{"".join(rows)}</ol>'


def _rank(rank: int) -> str:
    return f'<span class="w-rank">{rank + 1}</span>'


def _title(title: str) -> str:
    return f'<span class="w-title" title="{escape(title)}">{escape(title)}</span>'


def _drawing(lines: list[str], rows: int) -> str:
    """It is one unit wide, and one unit high for each row."""
    frame = f'viewBox="0 0 1 {max(rows, 1)}" preserveAspectRatio="none" aria-hidden="true"'
    return f"<svg {frame}>{''.join(lines)}</svg>"


def _slope(from_row: float, to_row: float, stroke: str, attributes: str = "") -> str:
    """An S-shaped line from the middle of one row to the middle of another."""
    start = from_row + 0.5
    end = to_row + 0.5
    path = f"M.06 {start:g}C.5 {start:g} .5 {end:g} .98 {end:g}"
    return f'<path d="{path}" style="--colour:{stroke}"{attributes}/>'


def _legend(breakdown: Breakdown) -> str:
    """Only the terms that some bar shows."""
    drawn = [column.any() for column in breakdown.values.T]
    entries = "".join(
        f"<span>{dot(fill)} {escape(name)}</span>"
        for name, fill, is_drawn in zip(breakdown.names, breakdown.colours, drawn, strict=True)
        if is_drawn
    )
    return f'<div class="w-key"><span>Each bar adds up an item’s score:</span>{entries}</div>'


def _bars(breakdown: Breakdown) -> list[str]:
    """A stacked bar for each item: positive terms right of a common zero, negative ones left."""
    values = breakdown.values
    gains = np.maximum(values, 0)
    losses = np.maximum(-values, 0)
    zero = losses.sum(1).max()
    to_percent = 100 / max(zero + gains.sum(1).max(), 1e-12)
    offsets = np.where(values < 0, -losses.cumsum(1), gains.cumsum(1) - gains)
    lefts = (zero + offsets) * to_percent

    bars = []
    for item_values, item_lefts in zip(values.tolist(), lefts.tolist(), strict=True):
        pieces = "".join(
            f'<i style="left:{left:.1f}%;width:{abs(value) * to_percent:.1f}%;--colour:{fill}"></i>'
            for value, left, fill in zip(item_values, item_lefts, breakdown.colours, strict=True)
            if value
        )
        written = ", ".join(
            f"{name} {value:+.2f}".replace("-", "−")
            for name, value in zip(breakdown.names, item_values, strict=True)
            if value
        )
        bars.append(f'<div class="w-bar" title="{escape(written)}">{pieces}</div>')
    return bars
