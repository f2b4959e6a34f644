"""The best few of many scores."""

import numpy as np
from numba import njit

from ..arrays import Array


@njit(cache=True, nogil=True)
def best_unseen(
    scores: Array, allowed: Array, popularity: Array, seen_indptr: Array, seen: Array, wanted: Array
) -> tuple[Array, Array]:
    """Each row's `wanted` best allowed, unseen columns of `scores` (people, items): (lengths, flat items).

    Ties break by popularity, then index. Candidates gather in a buffer that is sorted and cut whenever it fills,
    so most items cost one comparison with the worst score kept.
    """
    n_items = scores.shape[1]
    lengths = np.zeros(len(scores), np.int64)
    out = np.empty(wanted.sum(), np.int32)
    blocked = ~allowed
    used = 0
    for person in range(len(scores)):
        row, want = scores[person], wanted[person]
        own = seen[seen_indptr[person] : seen_indptr[person + 1]]
        for item in own:
            blocked[item] = True
        kept = np.empty(2 * want + 1, np.int32)
        size, floor, floor_popularity = 0, -np.inf, -1
        for item in range(n_items):
            if (
                row[item] >= floor
                and not blocked[item]
                and (row[item] > floor or popularity[item] > floor_popularity)
            ):
                kept[size] = item
                size += 1
                if size == len(kept):
                    _sort(kept, size, row, popularity)
                    size = want
                    floor, floor_popularity = row[kept[want - 1]], popularity[kept[want - 1]]
        _sort(kept, size, row, popularity)
        lengths[person] = min(size, want)
        for place in range(lengths[person]):
            out[used + place] = kept[place]
        used += lengths[person]
        for item in own:
            blocked[item] = not allowed[item]
    return lengths, out[:used]


@njit(cache=True, nogil=True)
def _sort(items: Array, size: int, row: Array, popularity: Array) -> None:
    """Shell sort, best first. Numba's own stable sorts take seconds to compile, which a first start would wait for."""
    gap = size
    while gap > 1:
        gap = max(1, gap * 2 // 5)
        for start in range(gap, size):
            item, place = items[start], start
            while place >= gap:
                other = items[place - gap]
                if row[other] > row[item] or (
                    row[other] == row[item]
                    and (popularity[other], item) > (popularity[item], other)
                ):
                    break
                items[place] = other
                place -= gap
            items[place] = item
