"""The registry of embedders.

Each one's `Fit` holds `vectors`: float32 (every item, 128), of unit length.
"""

from ..models import Model
from .autoencoder import Autoencoder
from .hine import Hine
from .multimodal import Multimodal
from .pretrained import Joined, Pretrained

_ALL: list[type[Model]] = [Hine, Autoencoder, Multimodal, Pretrained, Joined]
EMBEDDERS = {embedder.name: embedder for embedder in _ALL}
