"""What is known about items and users besides who chose what, as sparse matrices.

Where a function takes `n_counted`, only that many leading rows decide which columns count and how
much. They are the trained items, so that an item that is only held out changes no other's vector.
"""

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
# Chinese and Japanese are written without spaces, so there each character counts as a word.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"[{_IDEOGRAPHS}]|[^\W{_IDEOGRAPHS}]{{2,}}"


def item_words(data: Training) -> sparse.csr_array:
    """items × hashed words, 0/1, from titles and descriptions."""
    items = data.items
    # An item without a title shows its id instead, which is not text.
    untitled = pc.equal(items["title"], items["item"])
    words = _hashed_words(pc.if_else(untitled, None, items["title"]))
    if "text" in items.column_names:
        words = words.maximum(_hashed_words(items["text"]))
    return words


def review_words(data: Training, seed: int) -> tuple[sparse.csr_array, sparse.csr_array]:
    """How many of at most MAX_REVIEWS reviews use each word: items × words, and users × words."""
    n_items = len(data.items)
    n_users = len(data.histories)
    if data.reviews is None or data.reviews.null_count == len(data.reviews):
        return _zeros(n_items, _HASHES), _zeros(n_users, _HASHES)

    reviewed = np.flatnonzero(data.reviews.is_valid().to_numpy())
    rows = np.sort(np.random.default_rng(seed).permutation(reviewed)[:MAX_REVIEWS])
    words = _hashed_words(data.reviews.take(rows))
    reviews = np.arange(len(rows))
    item_reviews = _count_pairs(data.histories.items[rows], reviews, (n_items, len(rows)))
    user_reviews = _count_pairs(data.histories.owners[rows], reviews, (n_users, len(rows)))
    return item_reviews @ words, user_reviews @ words


def review_seconds(shape: Shape) -> float:
    """A rough estimate of the time that `review_words` takes."""
    if not shape.has_reviews:
        return 0
    return min(shape.rows, MAX_REVIEWS) * 1.5e-4


def years(items: pa.Table) -> sparse.csr_array:
    """items × years, 0/1."""
    if "year" not in items.column_names:
        return _zeros(len(items), 0)
    return _one_hot(items["year"])


def attributes(users: pa.Table) -> sparse.csr_array:
    """users × (segment, value), 0/1, for values that at least two users have."""
    blocks = [_zeros(len(users), 0)]  # hstack needs a block even where there is no segment.
    for name in users.column_names:
        if name not in ("user", "friends"):
            blocks.append(_one_hot(users[name]))
    return shared_columns(sparse.hstack(blocks, format="csr"), len(users))


def friendships(users: pa.Table) -> sparse.csr_array:
    """users × users, 0/1: each pair of friends once, whoever listed the other.

    Friends who are not in the data are left out.
    """
    shape = (len(users), len(users))
    if "friends" not in users.column_names:
        return _zeros(*shape)
    lists = users["friends"].combine_chunks()
    user = pc.list_parent_indices(lists).to_numpy()
    friend_ids = pc.list_flatten(lists).cast(pa.string())
    friend = pc.index_in(friend_ids, users["user"]).fill_null(-1).to_numpy()
    known = (friend >= 0) & (friend != user)
    lower = np.minimum(user, friend)[known]
    higher = np.maximum(user, friend)[known]
    return _count_pairs(lower, higher, shape).sign()


def shared_columns(
    features: sparse.csr_array, n_counted: int, limit: int | None = None
) -> sparse.csr_array:
    """The columns that at least two rows have; of those, the `limit` most frequent."""
    df = _document_frequency(features, n_counted)
    shared = np.flatnonzero(df >= 2)
    most_frequent = shared[np.argsort(-df[shared], kind="stable")[:limit]]
    return features[:, np.sort(most_frequent)]


def tf_idf(counts: sparse.csr_array, n_counted: int) -> sparse.csr_array:
    """tf·idf, with tf = ln(1 + count) and idf = ln((1 + n_counted) / df)."""
    df = _document_frequency(counts, n_counted)
    tf = np.log1p(counts.data)
    idf = np.log((1 + n_counted) / df[counts.indices])
    weights = (tf * idf).astype(np.float32)
    return sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)


def top_per_row(weights: sparse.csr_array, count: int) -> sparse.csr_array:
    """0/1: the `count` highest cells of each row. Ties go to the lower column."""
    rows = arrays.owners(weights.indptr)
    highest_first = np.lexsort((weights.indices, -weights.data, rows))
    kept = highest_first[arrays.places(weights.indptr) < count]
    return _count_pairs(rows[kept], weights.indices[kept], weights.shape)


def row_normalised(features: sparse.csr_array) -> sparse.csr_array:
    """Each row divided by its sum, so that a product with it is a mean."""
    inverse_sums = arrays.ratio(np.ones(1), features.sum(axis=1), otherwise=0.0)
    return sparse.diags_array(inverse_sums.astype(np.float32)) @ features


def _document_frequency(features: sparse.csr_array, n_counted: int) -> Array:
    """df: how many rows have each column."""
    columns = features.indices[: features.indptr[n_counted]]
    return np.bincount(columns, minlength=features.shape[1])


def _hashed_words(texts: pa.ChunkedArray) -> sparse.csr_array:
    """texts × hashed words, 0/1, from the start of each text, less English stop words."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        n_features=_HASHES,
        token_pattern=_WORD,
        stop_words="english",
        binary=True,
        norm=None,
        dtype=np.float32,
    )
    texts = texts.cast(pa.large_string()).fill_null("")
    beginnings = pc.utf8_slice_codeunits(texts, 0, MAX_CHARACTERS)
    return sparse.csr_array(hasher.transform(beginnings.to_pylist()))


def _one_hot(column: pa.ChunkedArray) -> sparse.csr_array:
    """rows × distinct values, in order of first appearance. A null is no value."""
    encoded = column.dictionary_encode().combine_chunks()
    rows = np.flatnonzero(column.is_valid().to_numpy())
    values = encoded.indices.drop_null().to_numpy()
    return _count_pairs(rows, values, (len(column), len(encoded.dictionary)))


def _count_pairs(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each (row, column) is listed, as float32."""
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows, columns)), shape=shape)


def _zeros(n_rows: int, n_columns: int) -> sparse.csr_array:
    return sparse.csr_array((n_rows, n_columns), dtype=np.float32)
