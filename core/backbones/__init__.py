"""The registry of backbones. A line here puts a model in the pages, the commands and the contract tests."""

from .base import Backbone
from .ease import Ease
from .popular import Popular
from .svd import Svd

_ALL: list[type[Backbone]] = [
    Popular,
    Ease,
    Svd,
]
BACKBONES = {backbone.name: backbone for backbone in _ALL}
