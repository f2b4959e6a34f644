"""What is known about items and users besides who chose what, as sparse matrices."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from .. import arrays
from ..arrays import Array
from ..data.dataset import Shape, Training

MAX_CHARACTERS = 1_000
MAX_REVIEWS = 200_000
_HASHES = 2**20
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"[{_IDEOGRAPHS}]|[^\W{_IDEOGRAPHS}]{{2,}}"


def links(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each (row, column) is listed, as float32."""
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def shared(features: sparse.csr_array, n_rows: int, limit: int | None = None) -> sparse.csr_array:
    """The columns that at least two of the first `n_rows` rows have; of those, the `limit` most frequent."""
    holders = np.bincount(features.indices[: features.indptr[n_rows]], minlength=features.shape[1])
    kept = np.flatnonzero(holders >= 2)
    return features[:, np.sort(kept[np.argsort(-holders[kept], kind="stable")[:limit]])]


def words(texts: pa.ChunkedArray) -> sparse.csr_array:
    """texts × hashed words (0/1), from the start of each text, less English stop words."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        n_features=_HASHES,
        token_pattern=_WORD,
        stop_words="english",
        binary=True,
        norm=None,
        dtype=np.float32,
    )
    starts = pc.utf8_slice_codeunits(texts.cast(pa.large_string()).fill_null(""), 0, MAX_CHARACTERS)
    return sparse.csr_array(hasher.transform(starts.to_pylist()))


def item_words(data: Training) -> sparse.csr_array:
    """items × hashed words, from titles and descriptions. An id that stands in for a title is not text."""
    items = data.items
    found = words(pc.if_else(pc.equal(items["title"], items["item"]), None, items["title"]))
    return found.maximum(words(items["text"])) if "text" in items.column_names else found


def review_words(data: Training, seed: int) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Reviews that use each hashed word: items × words and users × words, from at most MAX_REVIEWS reviews."""
    n_items, n_users = len(data.items), len(data.histories)
    rows = (
        np.empty(0, int)
        if data.reviews is None
        else np.flatnonzero(data.reviews.is_valid().to_numpy())
    )
    if data.reviews is None or not len(rows):
        return _nothing(n_items, _HASHES), _nothing(n_users, _HASHES)
    rows = np.sort(np.random.default_rng(seed).permutation(rows)[:MAX_REVIEWS])
    found, each = words(data.reviews.take(rows)), np.arange(len(rows))
    return (
        links(data.histories.items[rows], each, (n_items, len(rows))) @ found,
        links(data.histories.owners[rows], each, (n_users, len(rows))) @ found,
    )


def review_seconds(shape: Shape) -> float:
    """A rough estimate of the time that `review_words` takes."""
    return shape.has_reviews * min(shape.rows, MAX_REVIEWS) * 1.5e-4


def tf_idf(counts: sparse.csr_array, n_rows: int) -> sparse.csr_array:
    """ln(1 + count) · ln((1 + n) / holders), the holders being counted among the first n rows."""
    holders = np.bincount(counts.indices[: counts.indptr[n_rows]], minlength=counts.shape[1])
    weights = np.log1p(counts.data) * np.log((1 + n_rows) / holders[counts.indices])
    return sparse.csr_array(
        (weights.astype(np.float32), counts.indices, counts.indptr), shape=counts.shape
    )


def strongest(weights: sparse.csr_array, count: int) -> sparse.csr_array:
    """0/1: the `count` highest cells of each row."""
    rows = arrays.owners(weights.indptr)
    kept = np.lexsort((weights.indices, -weights.data, rows))[arrays.places(weights.indptr) < count]
    return links(rows[kept], weights.indices[kept], weights.shape)


def averaging(features: sparse.csr_array) -> sparse.csr_array:
    """Each row divided by its sum, so that a product with it is a mean."""
    return (
        sparse.diags_array(arrays.ratio(np.ones(1), features.sum(axis=1), 0.0).astype(np.float32))
        @ features
    )


def one_hot(column: pa.ChunkedArray) -> sparse.csr_array:
    """rows × distinct values, in order of first appearance. A null is no value."""
    values = column.dictionary_encode().combine_chunks()
    rows = np.flatnonzero(column.is_valid().to_numpy())
    return links(rows, values.indices.drop_null().to_numpy(), (len(column), len(values.dictionary)))


def years(items: pa.Table) -> sparse.csr_array:
    """items × years, 0/1."""
    return one_hot(items["year"]) if "year" in items.column_names else _nothing(len(items))


def attributes(users: pa.Table) -> sparse.csr_array:
    """users × (segment, value), 0/1, for values that at least two users have."""
    blocks = [
        one_hot(users[name]) for name in users.column_names if name not in ("user", "friends")
    ]
    return shared(sparse.hstack([_nothing(len(users)), *blocks], format="csr"), len(users))


def friendships(users: pa.Table) -> sparse.csr_array:
    """users × users, 0/1: each pair of friends once, whoever listed the other. Strangers to the data are left out."""
    first = second = np.empty(0, int)
    if "friends" in users.column_names:
        lists = users["friends"].combine_chunks()
        first = pc.list_parent_indices(lists).to_numpy()
        second = (
            pc.index_in(pc.list_flatten(lists).cast(pa.string()), users["user"])
            .fill_null(-1)
            .to_numpy()
        )
    known = (second >= 0) & (first != second)
    return links(
        np.minimum(first, second)[known], np.maximum(first, second)[known], (len(users), len(users))
    ).sign()


def _nothing(n_rows: int, width: int = 0) -> sparse.csr_array:
    return sparse.csr_array((n_rows, width), dtype=np.float32)
