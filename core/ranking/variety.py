"""Pickers that look at regions and main labels."""

import numpy as np

from ..arrays import Array
from ..compiling import compiled
from ..palette import AWAY
from .causes import Cause, Move
from .picking import SHORTLIST, Picker, Terms, lead_with, top_positions
from .signals.breadth import BETA

REPEAT_PENALTY = 0.12
"""In log-odds, times β: for a region that the list already has, and again for a main label."""


def _varied(terms: Terms) -> Array:
    """Greedily the highest totals less their penalties for repeats, in the base score's order."""
    candidates = terms.candidates
    partitions = [candidates.regions, candidates.catalogue.main_labels]
    # Without regions, no item is in any. That costs all the same, and so changes nothing.
    parts = np.full((2, len(candidates.items)), -1, np.int32)
    for row, partition in zip(parts, partitions, strict=True):
        if partition:
            row[:] = terms.dealt(partition.parts[candidates.items])
    penalty = REPEAT_PENALTY * terms.dials[BETA.name]
    chosen = _pick_varied(candidates.indptr, terms.total, parts, penalty, terms.width())
    return lead_with(chosen, terms)


@compiled()
def _pick_varied(indptr: Array, total: Array, parts: Array, penalty: float, k: int) -> Array:
    """(people, k) positions, then −1. An item in no part adds no variety, so it is a repeat."""
    out = np.full((len(indptr) - 1, k), -1, np.int64)
    for person in range(len(out)):
        start = indptr[person]
        n = indptr[person + 1] - start
        own = parts[:, start : start + n]
        repeats = own < 0
        value = total[start : start + n] - penalty * repeats.sum(0)
        picked = np.zeros(n, np.bool_)
        for place in range(min(k, n)):
            best = -1
            for i in range(n):
                if not picked[i] and (best < 0 or value[i] > value[best]):
                    best = i
            picked[best] = True
            out[person, place] = start + best
            for kind in range(len(own)):
                if not repeats[kind, best]:
                    for i in range(n):
                        if own[kind, i] == own[kind, best]:
                            repeats[kind, i] = True
                            value[i] -= penalty
    return out


def _one_slot_reserved(terms: Terms) -> Array:
    """The best K − 1, then the best of the rest that is away; if none is, the K-th."""
    candidates = terms.candidates
    away = candidates.away_by_region if candidates.regions else candidates.away_by_label
    chosen = top_positions(candidates.indptr, terms.total, terms.width())
    eligible = terms.dealt(away) & np.isfinite(terms.total)
    kept = chosen[:, :-1]
    eligible[kept[kept >= 0]] = False
    best = top_positions(candidates.indptr, np.where(eligible, terms.total, -np.inf), 1)[:, 0]
    found = np.append(eligible, False)[best]  # An empty pool's −1 lands on the False.
    chosen[found, -1] = best[found]
    return lead_with(chosen, terms)


def _variety_words(move: Move) -> str:
    candidates = move.candidates
    others = move.companions
    labels = candidates.catalogue.main_labels
    label = labels.parts[move.item]
    same_label = others[labels.parts[others] == label]
    same_region = others[:0]
    if candidates.regions:
        regions = candidates.regions.parts
        same_region = others[regions[others] == regions[move.item]]

    if move.rose:
        if label >= 0 and not len(same_label):
            return f"the list had no other “{labels.names[label]}”"
        if candidates.regions and not len(same_region):
            return "the only one of its kind in the list"
        return "others would have repeated the list more"
    if len(same_region):
        return f"too like {move.title(same_region[0])}, which is in the list"
    if label >= 0 and len(same_label):
        return f"the list already has “{labels.names[label]}” in {move.title(same_label[0])}"
    return "others add more variety"


def _slot_words(move: Move) -> str:
    if move.rose:
        return "the best item from outside their usual tastes"
    return "its place is kept for an item from outside their usual tastes"


_VARIETY = Cause("variety", AWAY, _variety_words, favours="lists that do not repeat themselves")
_SLOT = Cause("reserved slot", AWAY, _slot_words, favours="one item outside their usual tastes")
VARIED = Picker(_varied, (BETA,), _VARIETY, plain=SHORTLIST, orders_by_base=True)
ONE_SLOT_RESERVED = Picker(_one_slot_reserved, cause=_SLOT, plain=SHORTLIST)
