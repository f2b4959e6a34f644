"""The registry of backbones. A line here puts a model in the pages, commands and contract tests."""

from .apr import Apr
from .auralist import Auralist
from .base import Backbone
from .bert4rec import Bert4Rec
from .coclustering import CoClustering
from .diffrec import DiffRec
from .ease import Ease
from .fm import Fm
from .knn import Knn
from .multivae import MultiVae
from .ncf import Ncf
from .nmf import Nmf
from .popular import Popular
from .spr import Spr
from .ssept import SsePt
from .svd import Svd

_ALL: list[type[Backbone]] = [
    Popular,
    Ease,
    MultiVae,
    Apr,
    SsePt,
    Bert4Rec,
    DiffRec,
    Ncf,
    Fm,
    CoClustering,
    Svd,
    Nmf,
    Knn,
    Spr,
    Auralist,
]
BACKBONES = {backbone.name: backbone for backbone in _ALL}
