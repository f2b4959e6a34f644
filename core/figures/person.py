"""Who a person is: their card, and the mix of labels in their history and in their lists."""

from html import escape

import numpy as np

from ..arrays import Array
from ..cohort import Cohort
from ..palette import AWAY, BACKBONE, HISTORY
from ..ranking.partition import Homes, Partition
from ..settings import Settings
from .theme import View, count

SHOWN_LABELS = 4
SHOWN_REGIONS = 3
SHOWN_ITEMS = 3


def person_card(person: Cohort, name: str, regions: Partition | None = None) -> View:
    """Their main labels, their regions and their best-known items. It needs no backbone."""
    histories = person.histories
    summary = count(int(histories.lengths[0]), "choice")
    who = (
        f'<p class="w-who"><b title="{escape(name)}">{escape(name)}</b>'
        f'<span class="w-small">{summary}</span></p>'
    )
    columns = [who + _labels(person)]
    if items := _items(person):
        columns.append(f'<p class="w-label">Best-known choices</p>{items}')
    if homes := _regions(person, regions):
        columns.append(f'<p class="w-label">Usual regions</p>{homes}')
    html = "".join(f"<div>{column}</div>" for column in columns)
    return View(html=f'<div class="w-person">{html}</div>')


def label_mix(person: Cohort, settings: Settings) -> View:
    """Three bars of main labels: history, today and proposal. Without such labels it is empty."""
    lists = person.lists(settings)
    candidates = lists.candidates
    homes = candidates.label_homes
    today = candidates.items[lists.before[lists.before >= 0]]
    listed = lists.items[lists.filled]
    if not homes.counts.any() or not len(listed):
        return View()
    bars = [
        _mix_bar("History", person.histories.row(0), homes),
        _mix_bar("Today", today, homes),
        _mix_bar("Proposal", listed, homes),
    ]
    heading = (
        f'<p><span class="w-label">Main labels</span>{dot(HISTORY)} usual {dot(AWAY)} outside</p>'
    )
    return View(html=f'<div class="w-mix">{heading}{"".join(bars)}</div>')


def dot(fill: str) -> str:
    return f'<i class="w-dot" style="--colour:{fill}"></i>'


def _largest(homes: Homes, most: int) -> list[tuple[str, float]]:
    """The names of the first person's largest home parts, with their shares of the history."""
    counts = homes.counts[0] * ~homes.is_away[0]
    parts = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
    return [(homes.partition.names[part], counts[part] / homes.counts[0].sum()) for part in parts]


def _labels(person: Cohort) -> str:
    homes = Homes.of(person.catalogue.main_labels, person.histories)
    chips = [
        f'<span class="w-chip">{escape(name)} <small>{share:.0%}</small></span>'
        for name, share in _largest(homes, SHOWN_LABELS)
    ]
    return f'<div class="w-chips">{"".join(chips)}</div>' if chips else ""


def _regions(person: Cohort, regions: Partition | None) -> str:
    if regions is None:
        return ""
    largest = _largest(Homes.of(regions, person.histories), SHOWN_REGIONS)
    return _lines([f"{share:.0%} {name}" for name, share in largest])


def _items(person: Cohort) -> str:
    """The most popular of their items, those that they did not dislike first."""
    dataset = person.dataset
    history = person.histories.row(0)
    disliked = person.catalogue.liking(person.histories) < 0
    order = np.lexsort((-dataset.popularity[history], disliked))
    return _lines(dataset.titles(history[order[:SHOWN_ITEMS]]))


def _lines(texts: list[str]) -> str:
    return "".join(f'<p class="w-line" title="{escape(text)}">{escape(text)}</p>' for text in texts)


def _mix_bar(heading: str, items: Array, homes: Homes) -> str:
    """Home labels come first, in the history's order, so that the three bars can be compared."""
    labels = homes.partition
    counts = labels.counts(np.zeros(len(items), int), items, 1)[0]
    is_away = homes.is_away[0]
    pieces = []
    for part in np.lexsort((-homes.counts[0], is_away)).tolist():
        if counts[part]:
            colour = AWAY if is_away[part] else HISTORY
            pieces.append(_piece(labels.names[part], counts[part] / len(items), colour))
    if unlabelled := len(items) - counts.sum():
        pieces.append(_piece("no label", unlabelled / len(items), BACKBONE))
    outside = counts[is_away].sum() / len(items)
    return f"<span>{heading}</span><div>{''.join(pieces)}</div><b>{outside:.0%}</b>"


def _piece(name: str, share: float, colour: str) -> str:
    text = escape(name) if share >= 0.07 else ""
    style = f"flex:{share:.3f};--colour:{colour}"
    return f'<i style="{style}" title="{escape(name)}: {share:.0%}">{text}</i>'
