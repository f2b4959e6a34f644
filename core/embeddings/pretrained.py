"""Embedders that know what words mean and what pictures show, from pretrained encoders."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..errors import Unavailable
from ..models import Fit, Model, Options, Progress, part_of
from . import encoders, media
from .hine import Hine, HineOptions
from .vectors import DIMENSIONS, unit

IMAGE_SIDE = 512
"""No encoder looks closer than this many pixels, so a JPEG need not be decoded in full."""
SECONDS_PER_ITEM = {"title": 0.004, "text": 0.03, "image": 0.2}


class PretrainedOptions(Options, frozen=True):
    text_model: encoders.ModelName = Field(encoders.TEXT_MODEL, description="A hub id or folder.")
    image_model: encoders.ModelName = Field(encoders.IMAGE_MODEL, description="A hub id or folder.")


class JoinedOptions(PretrainedOptions, HineOptions, frozen=True):
    weight: float = Field(1.0, gt=0, description="Of text and images, where HINE has 1.")


class Pretrained(Model):
    """An item's encoded text and image side by side, on their first 128 principal axes."""

    name = "pretrained"
    title = "Pretrained"
    summary = "Places items by what their text means and their pictures show."
    options: ClassVar[type[Options]] = PretrainedOptions
    downloads = f"{encoders.TEXT_MODEL} and, for images, {encoders.IMAGE_MODEL}"

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        if SECONDS_PER_ITEM.keys() & set(shape.item_columns):
            return None
        return "It needs titles, descriptions or images, and this data has none."

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 15 + shape.items * sum(SECONDS_PER_ITEM.get(name, 0) for name in shape.item_columns)

    @classmethod
    def fit(cls, data: Training, options: Any, progress: Progress) -> Fit:
        meanings, notes = _meanings(data, options, progress)
        return Fit({"vectors": unit(meanings)}, notes=notes)


class Joined(Pretrained):
    """HINE's vector and `weight` times the pretrained one, on their first 128 principal axes."""

    name = "joined"
    title = "HINE with pretrained"
    summary = "Places items by who chooses them, and by what their text and pictures mean."
    options = JoinedOptions

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        return Hine.defaults(shape)

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return Pretrained.seconds(shape) + Hine.seconds(shape)

    @classmethod
    def fit(cls, data: Training, options: JoinedOptions, progress: Progress) -> Fit:
        meanings, notes = _meanings(data, options, part_of(progress, 0, 0.5))
        walked = Hine.fit(data, options, part_of(progress, 0.5, 1)).arrays["vectors"]
        joined = _on_principal_axes([walked, options.weight * meanings], data.n_items)
        return Fit({"vectors": unit(joined)}, notes=notes)


def _meanings(
    data: Training, options: PretrainedOptions, progress: Progress
) -> tuple[Array, tuple[str, ...]]:
    """(every item, 128): of length 1, or 0 for an item with neither text nor image. And notes."""
    texts = encoders.descriptions(data.items)
    paths = data.items["image"].to_pylist() if "image" in data.items.column_names else []
    text_share = 0.2 if any(paths) else 1
    blocks = []
    notes: tuple[str, ...] = ()
    if any(texts):
        items = np.flatnonzero(list(map(bool, texts)))
        encoder = encoders.TextEncoder(options.text_model)
        values = encoder.encode(list(filter(None, texts)), part_of(progress, 0, text_share))
        blocks.append(_block(items, values, data))
    if any(paths):
        describe = partial(_encode_image, encoders.ImageEncoder(options.image_model))
        items, values = media.describe_all(
            "image", paths, part_of(progress, text_share, 1), describe
        )
        blocks.append(_block(items, values, data))
        notes = media.notes_on_unreadable(data.items, {"image": items})
    if not any(block[: data.n_items].any() for block in blocks):
        raise Unavailable("It needs text or images that tell items apart, and found none.")

    described = np.any([block.any(axis=1) for block in blocks], axis=0)
    if n_bare := np.count_nonzero(~described):
        subject = "1 item has" if n_bare == 1 else f"{n_bare:,} items have"
        notes += (f"{subject} neither text nor an image.",)
    return unit(_on_principal_axes(blocks, data.n_items)) * described[:, None], notes


def _encode_image(encoder: encoders.ImageEncoder, path: str) -> Array:
    return encoder.encode(media.open_image(path, IMAGE_SIDE))


def _block(items: Array, values: Array, data: Training) -> Array:
    """(every item, width): centred on the trained items and of length 1, so that text and images
    weigh alike. It is 0 outside `items`, and everywhere if no two trained items differ.
    """
    block = np.zeros((len(data.items), values.shape[1]), np.float32)
    trained = values[items < data.n_items]
    if np.any(trained != trained[:1]):
        block[items] = unit(values - trained.mean(axis=0))
    return block


def _on_principal_axes(blocks: Sequence[Array], n_trained: int) -> Array:
    """(every item, 128): centred blocks side by side, on the axes that fit the trained best."""
    x = np.hstack(blocks)
    x = np.pad(x, [(0, 0), (0, max(0, DIMENSIONS - x.shape[1]))])
    _, axes = np.linalg.eigh(x[:n_trained].T @ x[:n_trained])  # the longest axis comes last
    return x @ np.flip(axes[:, -DIMENSIONS:], axis=1)
