"""One autoencoder for the features of users and items (Li & Tuzhilin, section 4.1.2)."""

import numpy as np
from scipy import sparse

from ..data.dataset import Shape, Training
from ..errors import Unavailable
from ..models import Fit, Model, Progress
from . import features
from .reconstruction import ReconstructionOptions, epoch_rows, train_and_encode

MAX_LABELS = 2_000
MAX_WORDS = 1_000
MAX_ATTRIBUTES = 500
MAX_USERS = 20_000
WORDS_PER_ITEM = 20


class Autoencoder(Model):
    """One dense layer encodes a row of `feature_rows` as its vector, and one decodes it."""

    name = "autoencoder"
    title = "Autoencoder"
    summary = (
        "Places items by their labels, year, words and audience, "
        "compressed by a small neural network."
    )
    options = ReconstructionOptions

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        item_columns = {"year", "text"} & set(shape.item_columns)
        user_attributes = set(shape.user_columns) - {"user", "friends"}
        if shape.labels or shape.has_reviews or item_columns or user_attributes:
            return None
        return (
            "It needs labels, years, descriptions, reviews or user attributes, "
            "and this data has none."
        )

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        n_features = min(shape.labels, MAX_LABELS) + MAX_WORDS
        training = epoch_rows(shape.items + shape.users) * n_features * 6e-7
        encoding = shape.items * 3e-5
        return 4 + training + encoding + features.review_seconds(shape)

    @classmethod
    def fit(cls, data: Training, options: ReconstructionOptions, progress: Progress) -> Fit:
        from .networks import Denoiser

        progress(0, "reading features")
        x = feature_rows(data, options.seed)
        if not x.shape[1]:
            raise Unavailable(
                "The autoencoder needs a feature that two items or two users share, and found none."
            )
        # The untrained items, which lie between these two, are encoded but not learnt from.
        trained_items = np.arange(data.n_items)
        users = np.arange(len(data.items), x.shape[0])
        rows = np.concatenate([trained_items, users])
        means = x[rows].mean(axis=0)
        return train_and_encode(
            lambda: Denoiser(x, means, options.dropout), rows, data, options, progress
        )


def feature_rows(data: Training, seed: int) -> sparse.csr_array:
    """(every item, then at most MAX_USERS users) × (content, attributes), float32 in [0, 1].

    Content is an item's labels, year and telling words; a user has the mean over their history.
    Attributes are a user's segments; an item has the mean over its audience. So both kinds of row
    live in one space.
    """
    histories = data.histories
    user_items = histories.matrix(len(data.items))
    active_users = np.flatnonzero(histories.lengths)
    users = np.random.default_rng(seed).permutation(active_users)[:MAX_USERS]

    item_content = _item_content(data, seed)
    user_content = features.row_normalised(user_items[users]) @ item_content
    user_attributes = features.shared_columns(
        features.attributes(data.users), len(histories), MAX_ATTRIBUTES
    )
    item_attributes = features.row_normalised(user_items.T.tocsr()) @ user_attributes

    blocks = [[item_content, item_attributes], [user_content, user_attributes[users]]]
    x = sparse.block_array(blocks, format="csr", dtype=np.float32).sorted_indices()
    return x.minimum(1)  # A mean of ones can round to just over 1.


def _item_content(data: Training, seed: int) -> sparse.csr_array:
    """items × (labels, words, years), 0/1."""
    n_trained = data.n_items
    review_words, _ = features.review_words(data, seed)
    counts = features.shared_columns(features.item_words(data) + review_words, n_trained, MAX_WORDS)
    words = features.top_per_row(features.tf_idf(counts, n_trained), WORDS_PER_ITEM)
    labels = features.shared_columns(data.labels, n_trained, MAX_LABELS)
    years = features.shared_columns(features.years(data.items), n_trained)
    return sparse.hstack([labels, words, years], format="csr")
