"""Wundt's engine. Installed, it is called `wundt`, and `open_dataset` is its API for notebooks."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import Workbench


def open_dataset(name: str = "sample") -> "Workbench":
    """Open a dataset of the cache. Planned stages are built when they are first needed."""
    from .api import Workbench  # Here, so that importing any module of the package stays light.

    return Workbench(name)
