"""The one way to cache: a result lives on the object that it was computed from, and dies with it.

Without arguments that is `functools.cached_property`. With arguments it is `memoized`.
"""

import weakref
from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache, wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def memoized(size: int | Callable[[Any], int]) -> Callable[[F], F]:
    """Keep a function's latest `size` results on its first argument, such as `self`.

    The other arguments must be hashable. `size` may be a function of the first argument.
    """

    def decorate(function: F) -> F:
        def new_cache(owner: Any) -> Callable[..., Any]:
            # The cache is stored on the owner, so a strong reference back would be a cycle.
            reference = weakref.ref(owner)

            @lru_cache(size(owner) if callable(size) else size)
            def cached(*arguments: Hashable, **keywords: Hashable) -> Any:
                return function(reference(), *arguments, **keywords)

            return cached

        @wraps(function)
        def look_up(owner: Any, *arguments: Hashable, **keywords: Hashable) -> Any:
            caches = vars(owner).setdefault("_memoized", {})
            if function not in caches:
                caches.setdefault(function, new_cache(owner))
            return caches[function](*arguments, **keywords)

        return cast(F, look_up)

    return decorate


def forget(owner: object) -> None:
    """Drop every result that lives on `owner`."""
    vars(owner).pop("_memoized", None)
    for name in list(vars(owner)):
        if isinstance(getattr(type(owner), name, None), cached_property):
            vars(owner).pop(name, None)
