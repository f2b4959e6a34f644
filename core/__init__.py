"""Wundt's engine. Installed, this package is called `wundt`; `open_dataset` is its API for notebooks."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import Workbench


def open_dataset(name: str = "sample") -> "Workbench":
    """Open a dataset of the cache. Planned stages that have not been built are built when first needed."""
    from .api import Workbench

    return Workbench(name)
