"""Asking the processor for memory before a compiled loop needs it. It changes no result."""

from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from .arrays import Array

CACHE_LINE = 64
"""Bytes."""


@njit(inline="always")
def prefetch_row(matrix: Array, row: int) -> None:
    """Start to load one row of a C-ordered matrix into the cache, without waiting for it."""
    size = matrix.strides[0]
    start = matrix.ctypes.data + row * size
    # NumPy does not start a row where a line starts, so its end may lie in one more.
    for offset in range(0, size + 1, CACHE_LINE):
        _prefetch(start + offset)


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    """LLVM's `prefetch`, which Numba does not offer. It is harmless at any address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        # For reading, to be kept in every level of the cache, and data rather than code.
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, *(flag.type for flag in flags)])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(prefetch, [pointer, *flags])

    return types.void(types.uintp), generate
