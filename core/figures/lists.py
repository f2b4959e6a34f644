"""One person's list as HTML: alone, or beside the backbone's with who moved and why.

A pool is in the backbone's order, so a candidate's position is also its rank there.
"""

from dataclasses import dataclass
from html import escape

import numpy as np

from ..arrays import Array
from ..closures import MAX_HISTORY
from ..cohort import Cohort
from ..palette import BACKBONE, STRETCH
from ..ranking.candidates import MIN_HISTORY
from ..ranking.lists import Lists
from ..ranking.rules import RULES
from ..settings import Settings
from .theme import View, count

LIKED_MARK = '<span class="w-liked" title="The user really went on to like this.">★ liked</span>'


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
    neutral: Array
    """For each signal, the bonus above which it favours an item."""


class ListPicture:
    """Prepares what no slider changes, so that `brief` and `moves` are quick at any dials."""

    def __init__(self, person: Cohort, settings: Settings) -> None:
        self.person = person
        self.candidates = person.candidates(settings)
        self.liked = person.truth(settings).liked
        self.is_newcomer = bool(self.candidates.newcomers[0])
        self.titles = [_title(title) for title in person.dataset.titles(self.candidates.items)]
        for position in np.flatnonzero(self.liked):
            self.titles[position] += LIKED_MARK

    def brief(self, settings: Settings) -> View:
        """The re-ranked titles, with a dot on those in the stretch band."""
        lists = self.person.lists(settings)
        in_band = lists.stimuli.zone_fit > 0
        rows = []
        for rank, position in enumerate(_listed(lists)):
            mark = _dot(STRETCH) if in_band[position] else "<i></i>"
            rows.append(f"<li>{_rank(rank)}{self.titles[position]}{mark}</li>")
        key = f'<div class="w-key"><span>{_dot(STRETCH)} in the stretch band</span></div>'
        html = _label(f"Re-ranked top {len(rows)}") + _ordered(rows) + key
        return View(html=html, note=self._caveat())

    def moves(self, settings: Settings) -> View:
        """The backbone's list, the re-ranked one, and lines between them."""
        lists = self.person.lists(settings)
        listed = _listed(lists)
        breakdown = self._breakdown(lists, settings)
        bars = _bars(breakdown) if breakdown else [""] * len(listed)
        below_the_list = len(listed) + 0.2

        before = []
        lines = []
        after = []
        for rank, position in enumerate(listed):
            cause_colour, reason = self._why(lists, settings, breakdown, rank, position)
            lines.append(_slope(min(position, below_the_list), rank, cause_colour))
            after.append(self._explained_row(rank, position, reason, bars[rank]))

            # The same row of the backbone's list holds the candidate whose position is `rank`.
            fading = ""
            if rank not in listed:
                fading = ' class="w-out"'
                lines.append(_slope(rank, below_the_list, BACKBONE, fading))
            before.append(f"<li{fading}>{_rank(rank)}{self.titles[rank]}</li>")

        html = (
            f'<div class="w-moves">{_label("Backbone")}<i></i>{_label("Re-ranked, and why")}'
            f"{_ordered(before)}{_drawing(lines, len(listed))}{_ordered(after)}</div>"
        )
        if breakdown:
            html += _legend(breakdown)
        return View(self._takeaway(lists), html=html, note=self._caveat())

    def _breakdown(self, lists: Lists, settings: Settings) -> Breakdown | None:
        """None where signals did not make the list. A placebo's belong to other items."""
        terms = lists.terms
        listed = _listed(lists)
        if not terms.signals or terms.placebo or self.is_newcomer or not listed:
            return None
        values = np.column_stack([term[listed] for term in (terms.base, *terms.bonuses)])
        return Breakdown(
            names=[RULES[settings.rule].base.name, *(signal.name for signal in terms.signals)],
            colours=[BACKBONE, *(signal.colour for signal in terms.signals)],
            values=np.nan_to_num(values, neginf=0),  # An unscored candidate's base is −∞.
            # A signal that only ever subtracts favours the items that it takes less from.
            neutral=np.minimum(np.mean(terms.bonuses, axis=1), 0),
        )

    def _why(
        self,
        lists: Lists,
        settings: Settings,
        breakdown: Breakdown | None,
        rank: int,
        position: int,
    ) -> tuple[str, str]:
        """The colour of the main cause, and a sentence."""
        move = _move(position, rank)
        fell = rank > position
        if self.is_newcomer and rank == position:
            return BACKBONE, "The backbone's own pick."
        if breakdown is None:
            return BACKBONE, f"{move} under {RULES[settings.rule].title}."

        favour = breakdown.values[rank, 1:] - breakdown.neutral
        if favour.max() > 0:
            strongest = lists.terms.signals[favour.argmax()]
            reason = strongest.reason(self.candidates, position)
            if fell:
                return strongest.colour, f"{move}, although {reason}."
            return strongest.colour, f"{move}: {reason}."
        if not breakdown.values[rank].any():
            signals = " or ".join(breakdown.names[1:])
            return BACKBONE, f"Filler: too few candidates offer any {signals}."
        if fell:
            return BACKBONE, f"{move}: relevant, but others surprise more."
        return BACKBONE, f"{move}: here on relevance."

    def _explained_row(self, rank: int, position: int, reason: str, bar: str) -> str:
        why = f'<p class="w-small w-reason" title="{escape(reason)}">{escape(reason)}</p>'
        entry = f'<div class="w-entry"><div>{self.titles[position]}</div>{why}</div>'
        return f"<li>{_rank(rank)}{entry}{bar}</li>"

    def _takeaway(self, lists: Lists) -> str:
        listed = _listed(lists)
        k = len(listed)
        if not k:
            return "This backbone has no candidates for this user."
        if listed == list(range(k)):
            return "This setting leaves the backbone's list as it is."

        changes = ["The same items, reordered"]
        if new := sum(position >= k for position in listed):
            verb = "is" if new == 1 else "are"
            changes = [f"{new} of the {k} items {verb} new"]
        in_band = lists.stimuli.zone_fit > 0
        if in_band.any():
            changes.append(f"{in_band[listed].sum()} stretch this user (was {in_band[:k].sum()})")
        liked_now = self.liked[listed].sum()
        liked_before = self.liked[:k].sum()
        if liked_now or liked_before:
            changes.append(f"they went on to like {liked_now} (was {liked_before})")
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


def _move(position: int, rank: int) -> str:
    if rank < position:
        return f"Up from #{position + 1}"
    if rank > position:
        return f"Down from #{position + 1}"
    return "Stays"


def _label(text: str) -> str:
    return f'<p class="w-label">{escape(text)}</p>'


def _ordered(rows: list[str]) -> str:
    return f'<ol class="w-list">{"".join(rows)}</ol>'


def _rank(rank: int) -> str:
    return f'<span class="w-rank">{rank + 1}</span>'


def _title(title: str) -> str:
    return f'<span class="w-title" title="{escape(title)}">{escape(title)}</span>'


def _dot(fill: str) -> str:
    return f'<i class="w-dot" style="--colour:{fill}"></i>'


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
    entries = "".join(
        f"<span>{_dot(fill)} {escape(name)}</span>"
        for name, fill in zip(breakdown.names, breakdown.colours, strict=True)
    )
    return f'<div class="w-key"><span>Each bar adds up a utility:</span>{entries}</div>'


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
        written = " ".join(f"{value:+.2f}" for value in item_values if value)
        written = written.removeprefix("+").replace("-", "−")
        bars.append(f'<div class="w-parts"><div class="w-bar">{pieces}</div>{written}</div>')
    return bars
