"""One person's list as HTML: alone, or beside the backbone's with who moved and why."""

from html import escape

import numpy as np

from ..arrays import Array
from ..closures import MAX_HISTORY
from ..cohort import Cohort
from ..ranking import RULES
from ..ranking.lists import Lists
from ..ranking.scene import MIN_HISTORY
from ..settings import Settings
from .theme import View, count

PARTS = {
    "backbone": "relevance",
    "unexpected": "unexpectedness",
    "stretch": "stretch",
    "rare": "rarity",
}
LIKED_MARK = '<span class="w-liked" title="The user really went on to like this.">★ liked</span>'


def colour(meaning: str) -> str:
    return f"--colour:var(--w-{meaning})"


def dot(meaning: str) -> str:
    return f'<i class="w-dot" style="{colour(meaning)}"></i>'


def title_cell(title: str) -> str:
    return f'<span class="w-title" title="{escape(title)}">{escape(title)}</span>'


def valued_list(label: str, titles: list[str], values: list[str]) -> str:
    rows = (
        f'<li>{title_cell(title)}<span class="w-value">{escape(value)}</span></li>'
        for title, value in zip(titles, values, strict=True)
    )
    return f'<p class="w-label">{escape(label)}</p><ol class="w-list">{"".join(rows)}</ol>'


class ListPicture:
    """Prepares what no slider changes, so that `brief` and `moves` are quick for any λ, α and θ."""

    def __init__(self, person: Cohort, settings: Settings) -> None:
        self.person = person
        self.pools = pools = person.pools(settings)
        marks = [LIKED_MARK if liked else "" for liked in pools.liked]
        self.titles = [
            title_cell(title) + mark
            for title, mark in zip(pools.dataset.titles(pools.items), marks, strict=True)
        ]

    def brief(self, settings: Settings) -> View:
        """The re-ranked titles, with a dot on those in the stretch band."""
        lists = self.person.lists(settings)
        rows = (
            f'<li><span class="w-rank">{rank}</span>{self.titles[at]}'
            f"{dot('stretch') if lists.scene.fit[at] else '<i></i>'}</li>"
            for rank, at in enumerate(lists.positions[lists.filled].tolist(), 1)
        )
        return View(
            html=f'<p class="w-label">Re-ranked top {settings.k}</p><ol class="w-list">{"".join(rows)}</ol>'
            f'<div class="w-key"><span>{dot("stretch")} in the stretch band</span></div>',
            note=self._caveat(),
        )

    def moves(self, settings: Settings) -> View:
        """The backbone's list, the re-ranked one, and lines between them."""
        lists = self.person.lists(settings)
        listed = lists.positions[lists.filled].tolist()
        k, rule = len(listed), RULES[settings.rule]
        parts = None
        if rule.parts and k and not self.pools.newcomers[0]:
            parts = np.nan_to_num(
                [part[listed] for part in rule.parts(lists.scene, settings)], neginf=0
            ).T
        bars = [""] * k if parts is None else _bars(parts)
        left, lines, right = [], [], []
        for rank, at in enumerate(listed):
            meaning, reason = self._why(
                lists, settings, rank, at, None if parts is None else parts[rank]
            )
            dropped = rank not in listed
            out = ' class="w-out"' if dropped else ""
            left.append(f'<li{out}><span class="w-rank">{rank + 1}</span>{self.titles[rank]}</li>')
            lines.append(_slope(min(at, k + 0.2), rank, meaning))
            if dropped:
                lines.append(_slope(rank, k + 0.2, "backbone", out))
            right.append(
                f'<li><span class="w-rank">{rank + 1}</span><div class="w-entry"><div>{self.titles[at]}</div>'
                f'<p class="w-small w-reason" title="{escape(reason)}">{escape(reason)}</p></div>{bars[rank]}</li>'
            )
        shown = list(PARTS.items())[: 0 if parts is None else parts.shape[1]]
        key = "".join(f"<span>{dot(meaning)} {name}</span>" for meaning, name in shown)
        html = (
            f'<div class="w-moves"><p class="w-label">Backbone</p><i></i><p class="w-label">Re-ranked, and why</p>'
            f'<ol class="w-list">{"".join(left)}</ol>'
            f'<svg viewBox="0 0 1 {max(k, 1)}" preserveAspectRatio="none" aria-hidden="true">{"".join(lines)}</svg>'
            f'<ol class="w-list">{"".join(right)}</ol></div>'
            + (
                ""
                if parts is None
                else f'<div class="w-key"><span>Each bar adds up a utility:</span>{key}</div>'
            )
        )
        return View(self._takeaway(lists, listed), html=html, note=self._caveat())

    def _takeaway(self, lists: Lists, listed: list[int]) -> str:
        k, fit, liked = len(listed), lists.scene.fit > 0, self.pools.liked
        if not k:
            return "This backbone has no candidates for this user."
        new = sum(at >= k for at in listed)
        if listed == list(range(k)):
            return "This setting leaves the backbone's list as it is."
        changes = [
            f"{new} of the {k} items {'is' if new == 1 else 'are'} new"
            if new
            else "The same items, reordered"
        ]
        if fit.any():
            changes.append(f"{fit[listed].sum()} stretch this user (was {fit[:k].sum()})")
        if liked[listed].any() or liked[:k].any():
            changes.append(f"they went on to like {liked[listed].sum()} (was {liked[:k].sum()})")
        return "; ".join(changes) + "."

    def _why(
        self, lists: Lists, settings: Settings, rank: int, at: int, parts: Array | None
    ) -> tuple[str, str]:
        """The colour of the main cause, and a sentence."""
        move = (
            f"Up from #{at + 1}" if rank < at else f"Down from #{at + 1}" if rank > at else "Stays"
        )
        if self.pools.newcomers[0] and rank == at:
            return "backbone", "The backbone's own pick."
        if parts is None:
            return "backbone", f"{move} under {RULES[settings.rule].title}."
        _, unexpectedness, stretch, rarity = np.append(parts, 0)[:4]
        if rarity > max(unexpectedness, stretch, 0):
            return "rare", f"{move}: relevant, and not one of the hits."
        if stretch > max(unexpectedness, 0):
            pair = " with ".join(self.person.built.curiosity.pair_names(self.pools.items[at]))
            return "stretch", f"{move}: {pair} is a stretch within reach."
        if not parts.any():
            return "backbone", "Filler: too few candidates are in the stretch band."
        if unexpectedness > 0 and self.pools.z_distance[at] > 0 and rank <= at:
            return "unexpected", f"{move}: farther from their history than most."
        if rank > at:
            return "backbone", f"{move}: relevant, but others surprise more."
        return "backbone", f"{move}: here on relevance."

    def _caveat(self) -> str:
        if self.pools.histories.lengths[0] > MAX_HISTORY and self.pools.distance is not None:
            return f"Unexpectedness is measured from this user's latest {MAX_HISTORY:,} items."
        if not self.pools.newcomers[0]:
            return ""
        return (
            f"With {count(int(self.pools.histories.lengths[0]), 'item')}, fewer than {MIN_HISTORY}, there is no "
            "habit to break yet, so the rules keep the backbone's own list."
        )


def _slope(start: float, end: float, meaning: str, attributes: str = "") -> str:
    a, b = start + 0.5, end + 0.5
    return (
        f'<path d="M.06 {a:g}C.5 {a:g} .5 {b:g} .98 {b:g}" style="{colour(meaning)}"{attributes}/>'
    )


def _bars(parts: Array) -> list[str]:
    """Each row of (items, parts) as a stacked bar: positive parts right of zero, negative parts left of it."""
    gains, losses = np.maximum(parts, 0), np.maximum(-parts, 0)
    zero = losses.sum(1).max()
    scale = 100 / max(zero + gains.sum(1).max(), 1e-12)
    starts = (zero + np.where(parts < 0, -losses.cumsum(1), gains.cumsum(1) - gains)) * scale
    bars = []
    for values, lefts in zip(parts.tolist(), starts.tolist(), strict=True):
        pieces = "".join(
            f'<i style="left:{left:.1f}%;width:{abs(value) * scale:.1f}%;{colour(meaning)}"></i>'
            for meaning, value, left in zip(PARTS, values, lefts, strict=False)
            if value
        )
        terms = " ".join(f"{value:+.2f}" for value in values if value).lstrip("+").replace("-", "−")
        bars.append(f'<div class="w-parts"><div class="w-bar">{pieces}</div>{terms}</div>')
    return bars
