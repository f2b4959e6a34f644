"""Top-n selection: the best few of many scores."""

import numpy as np
from numba import njit

from ..arrays import Array
from ..compiling import compiled


@compiled()
def best_unseen(
    scores: Array, allowed: Array, popularity: Array, seen_indptr: Array, seen: Array, wanted: Array
) -> tuple[Array, Array]:
    """The `wanted[user]` best allowed, unseen items in each row of `scores` (users, items).

    Returns the length of each user's list, and the lists end to end. Ties break by popularity,
    then by index. An item that scores NaN is never chosen.
    """
    lengths = np.zeros(len(scores), np.int64)
    items = np.empty(wanted.sum(), np.int32)
    excluded = ~allowed
    filled = 0
    for user in range(len(scores)):
        history = seen[seen_indptr[user] : seen_indptr[user + 1]]
        for item in history:
            excluded[item] = True
        best = _top_n(scores[user], excluded, popularity, wanted[user])
        for item in history:
            excluded[item] = not allowed[item]

        lengths[user] = len(best)
        for item in best:
            items[filled] = item
            filled += 1
    return lengths, items[:filled]


@njit(inline="always")
def _top_n(scores: Array, excluded: Array, popularity: Array, n: int) -> Array:
    """One user's n best items, best first.

    Items gather in a buffer, which is sorted and cut to n whenever it fills. So most items cost
    one comparison, with the worst item that was kept at the last cut.
    """
    buffer = np.empty(2 * n + 1, np.int32)
    size = 0
    worst_score = -np.inf
    worst_popularity = -1
    for item in range(len(scores)):
        if scores[item] >= worst_score and not excluded[item]:
            if scores[item] == worst_score and popularity[item] <= worst_popularity:
                continue
            buffer[size] = item
            size += 1
            if size == len(buffer):
                _sort(buffer, size, scores, popularity)
                size = n
                worst_score = scores[buffer[n - 1]]
                worst_popularity = popularity[buffer[n - 1]]
    _sort(buffer, size, scores, popularity)
    return buffer[: min(size, n)]


@compiled()
def _sort(items: Array, size: int, scores: Array, popularity: Array) -> None:
    """Shell sort of the first `size` items, best first.

    Numba's own stable sorts take seconds to compile, which a first start would wait for.
    """
    gap = size
    while gap > 1:
        gap = max(1, gap * 2 // 5)
        for start in range(gap, size):
            item = items[start]
            place = start
            while place >= gap:
                other = items[place - gap]
                if scores[other] > scores[item]:
                    break
                if scores[other] == scores[item] and _wins_tie(other, item, popularity):
                    break
                items[place] = other
                place -= gap
            items[place] = item


@njit(inline="always")
def _wins_tie(item: int, other: int, popularity: Array) -> bool:
    if popularity[item] != popularity[other]:
        return popularity[item] > popularity[other]
    return item < other
