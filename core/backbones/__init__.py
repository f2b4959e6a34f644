"""The registry of backbones. A line here puts a model in the pages, commands and contract tests."""

from ..data.dataset import Shape
from .apr import Apr
from .auralist import Auralist
from .base import Backbone
from .bert4rec import Bert4Rec
from .coclustering import CoClustering
from .diffrec import DiffRec
from .ease import MAX_SIDE, Ease
from .fm import Fm
from .ials import Ials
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
    Ials,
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


def default_backbones(shape: Shape) -> tuple[str, ...]:
    """What a new dataset starts with.

    EASE is exact up to `MAX_SIDE` users or items. Beyond both, iALS models the whole catalogue,
    and SVD's rankings are next to worthless.
    """
    if min(shape.users, shape.items) <= MAX_SIDE:
        return ("ease", "popular", "svd" if shape.has_ratings else "ials")
    if shape.items <= 2 * MAX_SIDE:
        return ("ease", "popular", "ials")
    return ("ials", "popular")
