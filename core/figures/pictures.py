"""Items' pictures, as thumbnails in a stylesheet. Lists only name them, so frames stay small."""

from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from ..arrays import Array
from ..data.dataset import Dataset
from ..embeddings.media import READER_THREADS, open_image
from .theme import View

SIDE = 80
"""In pixels: twice the size on screen."""
MOST_PICTURES = 300


def picture_place(dataset: Dataset, item: int) -> str:
    """Where an item's picture goes. It takes no room without a `picture_sheet` on the page."""
    if "image" not in dataset.items.column_names:
        return ""
    return f'<i class="w-picture w-item-{item}"></i>'


def picture_sheet(dataset: Dataset, items: Array) -> View | None:
    """The first few hundred of these items' thumbnails. None if there is none to show."""
    if "image" not in dataset.items.column_names:
        return None
    items = items[:MOST_PICTURES]
    with ThreadPoolExecutor(READER_THREADS) as pool:
        thumbnails = pool.map(_thumbnail, dataset.items["image"].take(items).to_pylist())
    rules = [
        f".w-item-{item}{{background-image:url(data:image/webp;base64,{thumbnail})}}"
        for item, thumbnail in zip(items.tolist(), thumbnails, strict=True)
        if thumbnail
    ]
    if not rules:
        return None
    return View(html=f"<style>.w-list .w-picture{{display:block}}{''.join(rules)}</style>")


def _thumbnail(stored: str | None) -> str | None:
    """None for a file that is gone or is no image. Only decoded pixels ever leave here."""
    if stored is None:
        return None
    path = Path(stored)
    with suppress(Exception):  # Decoders raise errors of many types on damaged files.
        # The import stored a real path in the media folder. A link made since may lead anywhere.
        if path.resolve() == path and path.is_file():
            return _encoded(stored, path.stat().st_mtime_ns)
    return None


@lru_cache(4096)
def _encoded(path: str, modified: int) -> str:
    image = open_image(path, SIDE)
    image.thumbnail((SIDE, SIDE))
    image.info.clear()  # Such as where a photograph was taken.
    encoded = BytesIO()
    image.save(encoded, "WEBP", quality=70)
    return b64encode(encoded.getvalue()).decode()
