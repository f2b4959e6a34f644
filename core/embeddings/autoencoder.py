"""One autoencoder for the features of users and items (Li & Tuzhilin, section 4.1.2)."""

import numpy as np
from scipy import sparse

from ..data.dataset import Shape, Training
from ..errors import Unavailable
from ..models import Fit, Model, Progress
from . import features
from .reconstruction import ReconstructionOptions, epoch_rows, learn

MAX_LABELS = 2_000
MAX_WORDS = 1_000
MAX_ATTRIBUTES = 500
MAX_USERS = 20_000
WORDS_PER_ITEM = 20


class Autoencoder(Model):
    """One dense layer encodes a row of `feature_rows` and one decodes it. An item's code is its embedding."""

    name = "autoencoder"
    title = "Autoencoder"
    summary = "Places items by their labels, year, words and audience, compressed by a small neural network."
    options = ReconstructionOptions

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        described = shape.labels or shape.has_reviews or {"year", "text"} & set(shape.item_columns)
        if described or set(shape.user_columns) - {"user", "friends"}:
            return None
        return "It needs labels, years, descriptions, reviews or user attributes, and this data has none."

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        width = min(shape.labels, MAX_LABELS) + MAX_WORDS
        training = epoch_rows(shape.items + shape.users) * width * 6e-7
        return 4 + training + shape.items * 3e-5 + features.review_seconds(shape)

    @classmethod
    def fit(cls, data: Training, options: ReconstructionOptions, progress: Progress) -> Fit:
        from .networks import Denoiser

        progress(0, "reading features")
        x = feature_rows(data, options.seed)
        if not x.shape[1]:
            raise Unavailable(
                "The autoencoder needs a feature that two items or two users share, and found none."
            )
        rows = np.r_[: data.n_items, len(data.items) : x.shape[0]]
        means = x[rows].mean(axis=0)
        return learn(
            lambda: Denoiser(x, means, options.dropout),
            rows,
            data.n_items,
            len(data.items),
            options,
            progress,
        )


def feature_rows(data: Training, seed: int) -> sparse.csr_array:
    """(every item, then at most MAX_USERS users) × (content, attributes), float32 in [0, 1].

    Content is an item's labels, year and telling words; a user has the mean over their history. Attributes are a
    user's segments; an item has the mean over its audience. So both kinds of row live in one space.
    """
    n, histories = data.n_items, data.histories
    vocabulary = features.shared(
        features.item_words(data) + features.review_words(data, seed)[0], n, MAX_WORDS
    )
    blocks = [
        features.shared(data.labels, n, MAX_LABELS),
        features.strongest(features.tf_idf(vocabulary, n), WORDS_PER_ITEM),
        features.shared(features.years(data.items), n),
    ]
    content = sparse.hstack(blocks, format="csr")
    attributes = features.shared(features.attributes(data.users), len(histories), MAX_ATTRIBUTES)
    chose = histories.matrix(len(data.items))
    users = np.random.default_rng(seed).permutation(np.flatnonzero(histories.lengths))[:MAX_USERS]
    rows = [
        [content, features.averaging(chose.T.tocsr()) @ attributes],
        [features.averaging(chose[users]) @ content, attributes[users]],
    ]
    return sparse.block_array(rows, format="csr", dtype=np.float32).sorted_indices().minimum(1)
