"""Wundt's engine. Installed, it is called `wundt`.

`open_dataset` and `create_dataset` are its API for notebooks, and `Reranker` for production.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import create_dataset as create_dataset
    from .api import open_dataset as open_dataset
    from .bundle.reranker import Reranker as Reranker

_MODULES = {"create_dataset": ".api", "open_dataset": ".api", "Reranker": ".bundle.reranker"}
"""Where each public name is defined."""


def __getattr__(name: str) -> Any:
    """Imported on first use, so that importing any module of the package stays light."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
