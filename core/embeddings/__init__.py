"""The registry of embedders. Each one's `Fit` holds `vectors`: float32 (every item, 128), of unit length."""

from ..models import Model

_ALL: list[type[Model]] = []
EMBEDDERS = {embedder.name: embedder for embedder in _ALL}
