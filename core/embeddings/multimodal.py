"""Text, images and audio fused into one embedding (Li & Tuzhilin, section 4.1.3)."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field
from scipy import sparse

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..errors import Unavailable, WundtError
from ..models import Fit, Model, Progress
from . import features, media
from .reconstruction import ReconstructionOptions, epoch_rows, learn

MAX_WORDS = 30_000
MAX_DOCUMENTS = 50_000
WORD_WIDTH = 128
READING_SHARE = 0.4
SECONDS_PER_ITEM = {"image": 0.003, "audio": 0.03}


class MultimodalOptions(ReconstructionOptions, frozen=True):
    l2: float = Field(1e-4, ge=0, description="The penalty on squared weights.")


class Multimodal(Model):
    """A dense branch for each of text, image, audio and the analyst's own vectors, then one fused layer."""

    name = "multimodal"
    title = "Multimodal"
    summary = "Places items by what they say, look and sound like, with one neural branch for each."
    options = MultimodalOptions

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        if (
            shape.labels
            or shape.has_reviews
            or {"title", "text", "image", "audio", "vector"} & set(shape.item_columns)
        ):
            return None
        return "It needs titles, labels, descriptions, reviews, images, audio or vectors, and this data has none."

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        per_item = 5e-5 + sum(SECONDS_PER_ITEM.get(name, 0) for name in shape.item_columns)
        branches = 1 + len({"image", "audio", "vector"} & set(shape.item_columns))
        return (
            4
            + epoch_rows(shape.items) * branches * 3e-4
            + shape.items * per_item
            + features.review_seconds(shape)
        )

    @classmethod
    def fit(cls, data: Training, options: MultimodalOptions, progress: Progress) -> Fit:
        from .networks import Fusion

        n, n_items = data.n_items, len(data.items)
        found, unreadable = _read(
            data, options.seed, lambda share, step: progress(READING_SHARE * share, step)
        )
        modalities = [
            _standardised(rows, values, n, n_items, by_column=kind != "text")
            for kind, (rows, values) in found.items()
            if len(values) and np.any(values[rows < n] != values[0])
        ]
        if not modalities:
            raise Unavailable(
                "Multimodal needs text, images, audio or vectors that tell items apart, and found none."
            )
        described = np.flatnonzero(np.any([present[:n] for _, present in modalities], axis=0))
        fit = learn(
            lambda: Fusion(modalities, options.dropout, options.l2),
            described,
            n,
            n_items,
            options,
            lambda share, step: progress(READING_SHARE + (1 - READING_SHARE) * share, step),
        )
        examples = ", ".join(map(repr, data.items["item"].take(unreadable[:3]).to_pylist()))
        note = f"{len(unreadable):,} items name a file that cannot be read, such as {examples}; it counts as absent."
        return replace(fit, notes=(note,) if len(unreadable) else ())


def _read(
    data: Training, seed: int, progress: Progress
) -> tuple[dict[str, tuple[Array, Array]], Array]:
    """For each modality, the items that have it and their values; and the items with an unreadable file."""
    progress(0, "reading text")
    found = {"text": _text(data, seed)}
    unreadable = np.empty(0, np.int64)
    kinds = [kind for kind in media.DESCRIBERS if kind in data.items.column_names]
    for place, kind in enumerate(kinds):

        def report(share: float, step: str, place: int = place) -> None:
            progress((place + share) / len(kinds), step)

        paths = data.items[kind].to_pylist()
        found[kind] = media.describe_all(kind, paths, report)
        unreadable = np.union1d(
            unreadable, np.setdiff1d(np.flatnonzero([bool(p) for p in paths]), found[kind][0])
        )
    if "vector" in data.items.column_names:
        found["vector"] = _supplied(data.items)
    return found, unreadable


def _text(data: Training, seed: int) -> tuple[Array, Array]:
    """The TF-IDF-weighted average of each item's word vectors, which come from an SVD of the catalogue's own text.

    A label counts as a word. Labels, title with description, and reviews weigh alike, however long each is.
    """
    from sklearn.utils.extmath import randomized_svd
    from threadpoolctl import threadpool_limits

    n = data.n_items
    sources = (data.labels, features.item_words(data), features.review_words(data, seed)[0])
    weights = [
        features.averaging(features.tf_idf(features.shared(each, n, MAX_WORDS), n)).sqrt()
        for each in sources
    ]
    documents = sparse.hstack(weights, format="csr", dtype=np.float32)
    rows = np.flatnonzero(np.diff(documents.indptr))
    if not len(rows):
        return rows, np.empty((0, 0))
    sample = documents[np.random.default_rng(seed).permutation(rows[rows < n])[:MAX_DOCUMENTS]]
    with threadpool_limits(1):
        word_vectors = randomized_svd(sample, WORD_WIDTH, n_iter=3, random_state=seed)[2].T
    return rows, documents[rows] @ word_vectors


def _supplied(items: pa.Table) -> tuple[Array, Array]:
    """The items with a vector of the analyst's, and those vectors."""
    lengths = pc.list_value_length(items["vector"]).fill_null(0).to_numpy()
    rows = np.flatnonzero(lengths)
    if not len(rows):
        return rows, np.empty((0, 0))
    width = lengths[rows[0]]
    if len(odd := rows[lengths[rows] != width]):
        first, other = items["item"].take([rows[0], odd[0]]).to_pylist()
        raise WundtError(
            f"The vector of item {first!r} has {width} numbers, but that of {other!r} {lengths[odd[0]]}."
        )
    values = pc.list_flatten(items["vector"]).to_numpy().reshape(-1, width)
    if len(bad := rows[~np.isfinite(values).all(axis=1)]):
        raise WundtError(
            f"The vector of item {items['item'][bad[0]].as_py()!r} has a missing or infinite number."
        )
    return rows, values


def _standardised(
    rows: Array, values: Array, n_trained: int, n_items: int, by_column: bool
) -> tuple[Array, Array]:
    """(every item, width), centred and of mean square 1 over the trained items; and a mask of the items in `rows`.

    `by_column` evens out the columns, short of blowing up those that hardly vary.
    """
    known = values[rows < n_trained]
    spread = known.std(axis=0, dtype=np.float64)
    scale = spread + 0.1 * spread.mean() if by_column else np.ones_like(spread)
    scale = (
        scale * np.sqrt(np.mean((spread / scale) ** 2)) if spread.any() else np.ones_like(spread)
    )
    x, present = np.zeros((n_items, values.shape[1]), np.float32), np.zeros(n_items, bool)
    x[rows] = (values - known.mean(axis=0, dtype=np.float64).astype(np.float32)) / scale.astype(
        np.float32
    )
    present[rows] = True
    return x, present
