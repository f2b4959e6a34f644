"""A fast stable sort by several integer keys."""

import numpy as np

from ..arrays import Array


def stable_order(*keys: Array) -> Array:
    """The order of `np.lexsort(keys[::-1])`, several times sooner.

    NumPy sorts plain integers far faster than it finds their order. So each pass packs as many of
    the keys' bits as fit above the row's position into one uint64, sorts those, and reads the
    positions back. As in a radix sort, the least significant bits go first.
    """
    n_rows = len(keys[0])
    if n_rows < 2:
        return np.arange(n_rows)
    position_bits = (n_rows - 1).bit_length()
    order: Array | None = None
    packed = np.zeros(n_rows, np.uint64)
    used_bits = position_bits
    for key in reversed(keys):
        unpacked = np.subtract(key, int(key.min()), dtype=np.int64).view(np.uint64)
        bits_left = int(unpacked.max()).bit_length()
        while bits_left:
            if used_bits == 64:
                order = _sort_pass(packed, order, position_bits)
                packed = np.zeros(n_rows, np.uint64)
                used_bits = position_bits
            fitting = min(bits_left, 64 - used_bits)
            packed |= unpacked << np.uint64(used_bits)
            unpacked >>= np.uint64(fitting)
            bits_left -= fitting
            used_bits += fitting
    return _sort_pass(packed, order, position_bits)


def _sort_pass(packed: Array, order: Array | None, position_bits: int) -> Array:
    """The rows' order by `packed`, with ties in the `order` so far. May overwrite `packed`."""
    if order is not None:
        packed = packed[order]
    packed |= np.arange(len(packed), dtype=np.uint64)
    packed.sort()
    packed &= np.uint64((1 << position_bits) - 1)
    positions = packed.view(np.int64)
    if order is None:
        return positions
    return order[positions]
