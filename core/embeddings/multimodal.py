"""Text, images and audio fused into one embedding (Li & Tuzhilin, section 4.1.3)."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field
from scipy import sparse

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..errors import Unavailable, WundtError
from ..models import Fit, Model, Progress, part_of
from . import features, media
from .reconstruction import ReconstructionOptions, epoch_rows, train_and_encode

MAX_WORDS = 30_000
MAX_DOCUMENTS = 50_000
WORD_WIDTH = 128
READING_SHARE = 0.4
"""Of the progress bar. Training takes the rest."""
SECONDS_PER_ITEM = {"image": 0.003, "audio": 0.03}


class MultimodalOptions(ReconstructionOptions, frozen=True):
    l2: float = Field(1e-4, ge=0, description="The penalty on squared weights.")


@dataclass(frozen=True)
class Modality:
    """The items that have text, an image, a sound or a vector, and a row of `values` for each."""

    items: Array
    values: Array

    def tells_items_apart(self, n_trained: int) -> bool:
        if not len(self.items):
            return False
        return bool(np.any(self.values[self.items < n_trained] != self.values[0]))


class Multimodal(Model):
    """A dense branch for each of text, image, audio and supplied vectors, then one fused layer."""

    name = "multimodal"
    title = "Multimodal"
    summary = "Places items by what they say, look and sound like, with one neural branch for each."
    options = MultimodalOptions

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        item_columns = {"title", "text", "image", "audio", "vector"} & set(shape.item_columns)
        if shape.labels or shape.has_reviews or item_columns:
            return None
        return (
            "It needs titles, labels, descriptions, reviews, images, audio or vectors, "
            "and this data has none."
        )

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        per_item = 5e-5 + sum(SECONDS_PER_ITEM.get(name, 0) for name in shape.item_columns)
        n_branches = 1 + len({"image", "audio", "vector"} & set(shape.item_columns))
        training = epoch_rows(shape.items) * n_branches * 3e-4
        return 4 + training + shape.items * per_item + features.review_seconds(shape)

    @classmethod
    def fit(cls, data: Training, options: MultimodalOptions, progress: Progress) -> Fit:
        from .networks import Fusion

        modalities = _read_modalities(data, options.seed, part_of(progress, 0, READING_SHARE))
        x = []
        masks = []
        for kind, modality in modalities.items():
            if modality.tells_items_apart(data.n_items):
                # The columns of text are in order of importance, which their spreads carry.
                x.append(_standardised(modality, data, by_column=kind != "text"))
                masks.append(np.isin(np.arange(len(data.items)), modality.items))
        if not x:
            raise Unavailable(
                "Multimodal needs text, images, audio or vectors that tell items apart, "
                "and found none."
            )

        present = np.column_stack(masks)
        described_items = np.flatnonzero(present[: data.n_items].any(axis=1))
        fit = train_and_encode(
            lambda: Fusion(x, present, options.dropout, options.l2),
            described_items,
            data,
            options,
            part_of(progress, READING_SHARE, 1),
        )
        read = {kind: modalities[kind].items for kind in modalities.keys() & media.DESCRIBERS}
        return replace(fit, notes=media.notes_on_unreadable(data.items, read))


def _read_modalities(data: Training, seed: int, progress: Progress) -> dict[str, Modality]:
    progress(0, "reading text")
    modalities = {"text": _text(data, seed)}
    kinds = [kind for kind in media.DESCRIBERS if kind in data.items.column_names]
    for place, kind in enumerate(kinds):
        part = part_of(progress, place / len(kinds), (place + 1) / len(kinds))
        paths = data.items[kind].to_pylist()
        items, values = media.describe_all(kind, paths, part, media.DESCRIBERS[kind])
        modalities[kind] = Modality(items, values)
    if "vector" in data.items.column_names:
        modalities["vector"] = _supplied_vectors(data.items)
    return modalities


def _text(data: Training, seed: int) -> Modality:
    """Latent semantic analysis: each item's words, weighted by tf·idf, on the axes of an SVD.

    The SVD is of the catalogue's own text, in which a label counts as a word.
    """
    from sklearn.utils.extmath import randomized_svd
    from threadpoolctl import threadpool_limits

    n_trained = data.n_items
    review_words, _ = features.review_words(data, seed)
    blocks = []
    for source in (data.labels, features.item_words(data), review_words):
        counts = features.shared_columns(source, n_trained, MAX_WORDS)
        weights = features.tf_idf(counts, n_trained)
        # The roots of shares have length 1, so the sources weigh alike however long each is.
        blocks.append(features.row_normalised(weights).sqrt())
    documents = sparse.hstack(blocks, format="csr", dtype=np.float32)
    items = np.flatnonzero(np.diff(documents.indptr))
    if not len(items):
        return Modality(items, np.empty((0, 0)))

    sample = np.random.default_rng(seed).permutation(items[items < n_trained])[:MAX_DOCUMENTS]
    with threadpool_limits(1):  # The rounding would otherwise depend on the number of threads.
        _, _, axes = randomized_svd(documents[sample], WORD_WIDTH, n_iter=3, random_state=seed)
    return Modality(items, documents[items] @ axes.T)


def _supplied_vectors(catalogue: pa.Table) -> Modality:
    """The analyst's own vectors, which must be finite and of one length."""
    lengths = pc.list_value_length(catalogue["vector"]).fill_null(0).to_numpy()
    items = np.flatnonzero(lengths)
    if not len(items):
        return Modality(items, np.empty((0, 0)))

    width = lengths[items[0]]
    misfits = items[lengths[items] != width]
    if len(misfits):
        first_id, misfit_id = catalogue["item"].take([items[0], misfits[0]]).to_pylist()
        raise WundtError(
            f"The vector of item {first_id!r} has {width} numbers, "
            f"but that of {misfit_id!r} {lengths[misfits[0]]}."
        )

    values = pc.list_flatten(catalogue["vector"]).to_numpy().reshape(-1, width)
    incomplete = items[~np.isfinite(values).all(axis=1)]
    if len(incomplete):
        item_id = catalogue["item"][incomplete[0]].as_py()
        raise WundtError(f"The vector of item {item_id!r} has a missing or infinite number.")
    return Modality(items, values)


def _standardised(modality: Modality, data: Training, by_column: bool) -> Array:
    """x = (values − mean) / scale, of mean 0 and mean square 1 over the trained items.

    x is float32 (every item, width), and 0 for an item that lacks the modality. `by_column` evens
    out the columns, short of blowing up those that hardly vary.
    """
    trained = modality.values[modality.items < data.n_items]
    mean = trained.mean(axis=0, dtype=np.float64)
    std = trained.std(axis=0, dtype=np.float64)
    scale = np.ones_like(std)
    if std.any():
        if by_column:
            scale = std + 0.1 * std.mean()
        scale *= np.sqrt(np.mean((std / scale) ** 2))

    x = np.zeros((len(data.items), len(mean)), np.float32)
    x[modality.items] = (modality.values - mean.astype(np.float32)) / scale.astype(np.float32)
    return x
