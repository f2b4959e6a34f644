"""The registry of embedders. Each one's `Fit` holds `vectors`: float32 (every item, 128), of unit length."""

from ..models import Model
from .hine import Hine

_ALL: list[type[Model]] = [Hine]
EMBEDDERS = {embedder.name: embedder for embedder in _ALL}
