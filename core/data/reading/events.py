"""Event types: which are liked, which are only history, and which do not count."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ..tables import EventType, EventUse
from .questions import Ambiguous, Choice
from .raw import Cells
from .values import strings
from .vocabulary import words

MAX_TYPES = 200
BLANK = "(blank)"
# The first use with a word in the type's name wins: `remove_from_cart` is no cart.
_WORDS: dict[EventUse, str] = {
    "ignore": (
        r"remov.*|delet.*|dislik.*|un(lik|fav|sav|follow|sub|star|wish).*|refund.*|return.*"
        r"|cancel.*|fail.*|void.*|skip.*|hid(e|den)|dismiss.*|block.*|report.*|(thumbs?)?down(vote)?"
        r"|not|impressions?|shown|served|expos.*|list|promotion"
    ),
    "liked": (
        r"purchas.*|buy|bought|order.*|transaction|checkout|(addto|add2)?(cart|basket|bag)|atc"
        r"|fav.*|like.*|love.*|(addto)?wish.*|save.*|bookmark.*|shar(e|ed)|follow.*|subscri.*"
        r"|complet.*|finish.*|conver.*|download.*|install.*|book(ed|ing)?|appl(y|ied)|rat(e|ed|ing)"
        r"|(thumbs?)?up(vote)?|paid|payment|deliver.*|shipped|processing|fulfil.*|kauf"
    ),
    "seen": (
        r"(page|item|product|detail)?view.*|pv|click.*|select.*|open.*|visit.*|brows.*|detail.*"
        r"|play.*|listen.*|stream.*|watch.*|read|start.*|tap.*"
    ),
}


def usual_use(name: str) -> EventUse | None:
    """What a type of this name means in most logs."""
    for use, pattern in _WORDS.items():
        if any(re.fullmatch(pattern, word) for word in words(name)):
            return use
    return None


def look_like_events(values: list[str]) -> bool:
    """Whether a few values recur, and most rows have one that names an action."""
    types = set(values)
    if not types or len(types) > min(30, len(values) / 2):
        return False
    actions = set(filter(usual_use, types))
    is_mostly = sum(value in actions for value in values) > 0.7 * len(values)
    return is_mostly and len(actions) >= len(types) / 2


def event_types(
    cells: Cells, kept: Array, chosen: Mapping[str, EventUse]
) -> tuple[tuple[EventType, ...], Array]:
    """The types among the `kept` rows, commonest first, and each row's index among them."""
    text = strings(cells).fill_null(BLANK)
    counted = pc.value_counts(text.filter(kept))
    counts = dict(zip(counted.field(0).to_pylist(), counted.field(1).to_pylist(), strict=True))
    names = sorted(counts, key=lambda name: (-counts[name], name))
    if len(names) > MAX_TYPES:
        raise Ambiguous(
            f"{cells.raw.name}: the column {cells.name!r} has {len(names):,} different values, "
            "too many for event types.",
            [cells.raw.role_choice(f"Leave {cells.name!r} out", cells.name, "ignore")],
        )

    uses = {name: chosen.get(name) or usual_use(name) for name in names}
    if len(names) > 1 and not any(uses.values()):
        raise _which_are_liked(cells, {name: counts[name] for name in names})
    # Where nothing stronger is logged, a view or a play is the only sign of liking.
    nothing_stronger = "liked" not in uses.values()
    types = []
    for name in names:
        use = uses[name] or "seen"
        if nothing_stronger and use == "seen" and name not in chosen:
            use = "liked"
        types.append(EventType(name, counts[name], use))
    indices = pc.index_in(text, pa.array(names, pa.string())).fill_null(0).to_numpy()
    return tuple(types), indices


def has_use(types: tuple[EventType, ...], indices: Array, use: EventUse) -> Array:
    """A mask of the rows."""
    return np.array([each.use == use for each in types])[indices]


def account(types: tuple[EventType, ...]) -> str:
    """The types by use, with their rows."""
    meanings = {"liked": "Liked", "seen": "History, but not liked", "ignore": "Left out"}
    sentences = []
    for use, meaning in meanings.items():
        listed = [f"{each.name} ({each.rows:,})" for each in types if each.use == use]
        if listed:
            sentences.append(f"{meaning}: {', '.join(listed)}.")
    return " ".join(sentences)


def _which_are_liked(cells: Cells, counts: dict[str, int]) -> Ambiguous:
    listed = ", ".join(f"{name} ({count:,})" for name, count in counts.items())
    choices = [
        Choice(f"Only {name!r} is liked; the others are history", {"events": {name: "liked"}})
        for name in list(counts)[:8]
    ]
    choices.append(cells.raw.role_choice("Every row is liked", cells.name, "ignore"))
    return Ambiguous(
        f"{cells.raw.name}: cannot tell which event types in the column {cells.name!r} mean "
        f"that an item was liked. It has: {listed}.",
        choices,
    )
