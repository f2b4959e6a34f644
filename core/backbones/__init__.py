"""The registry of backbones. A line here puts a model in the pages, the commands and the contract tests."""

from .base import Backbone
from .popular import Popular

_ALL: list[type[Backbone]] = [
    Popular,
]
BACKBONES = {backbone.name: backbone for backbone in _ALL}
