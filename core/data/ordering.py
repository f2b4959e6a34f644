"""A fast stable sort by several integer keys."""

import numpy as np

from ..arrays import Array


def stable_order(*keys: Array) -> Array:
    """The order of `np.lexsort(keys[::-1])`, several times sooner.

    NumPy sorts plain integers far faster than it finds their order. So each pass packs as many of the keys' bits
    as fit above the row's position into one uint64, sorts those, and reads the positions back, least significant
    bits first.
    """
    n = len(keys[0])
    if n < 2:
        return np.arange(n)
    shift = (n - 1).bit_length()
    order: Array | None = None
    packed, used = np.zeros(n, np.uint64), shift

    def sort() -> Array:
        words = packed if order is None else packed[order]
        words |= np.arange(n, dtype=np.uint64)
        words.sort()
        words &= np.uint64((1 << shift) - 1)
        return words.view(np.int64) if order is None else order[words.view(np.int64)]

    for key in reversed(keys):
        rest = np.subtract(key, int(key.min()), dtype=np.int64).view(np.uint64)
        bits = int(rest.max()).bit_length()
        while bits:
            if used == 64:
                order, packed, used = sort(), np.zeros(n, np.uint64), shift
            taken = min(bits, 64 - used)
            packed |= rest << np.uint64(used)
            rest >>= np.uint64(taken)
            bits, used = bits - taken, used + taken
    return sort()
