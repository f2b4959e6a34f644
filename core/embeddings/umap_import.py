"""Importing umap without compiling the kernels that the map never calls.

umap and pynndescent declare signatures for many Numba kernels, and Numba compiles those at import:
most of a minute on a new installation. Neither package has a switch for it, and Numba's own
(DISABLE_JIT) would leave the layout to run as plain Python. So the signatures are dropped while
the two are imported, and each kernel compiles when it is first called.

That is safe only if no kernel that the map calls needs its signature to convert an argument, which
is why requirements.txt pins both packages. To move a pin, run tests/embeddings/test_map.py.
"""

import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any


def import_umap() -> ModuleType:
    import numba

    njit = numba.njit

    def njit_without_signature(*args: Any, **options: Any) -> Callable[..., Any]:
        # A positional argument is the function itself (bare `@njit`), or else a signature.
        functions = [arg for arg in args if inspect.isfunction(arg)]
        return njit(*functions, **options)

    numba.njit = njit_without_signature
    try:
        import umap
    finally:
        numba.njit = njit
    return umap
