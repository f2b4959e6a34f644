"""Themes: labels that a pretrained text encoder finds in items' titles and descriptions.

A theme is a k-means cluster of encoded texts, named by phrases from those texts. No interaction
comes into it.
"""

import re
from itertools import product

import numpy as np
import pyarrow as pa
from scipy import sparse

from ..arrays import Array
from ..errors import WundtError
from ..models import Progress, part_of, silent
from . import encoders
from .vectors import unit

MIN_TEXTS = 20
MAX_THEMES = 80
SAMPLE_TEXTS = 20_000
"""The themes are found and named on at most this many."""
MAX_PHRASES = 3_000
PHRASES_PER_NAME = 3
NAMED_SHARE = 0.7
"""A name takes further phrases until this share of the theme's texts has one of them."""
MENTION_BONUS = 0.25
"""Added to a text's cosine with a theme if it has a phrase of the theme's name."""
PAIRED_SHARE = 0.85
"""Of the items get a second theme. The poorest fits would only be noise."""
_FILLER = re.compile(
    r"\b((set|pack|box|pair) of|set|pack|assorted|design|small|medium|large|mini|big|\d+\w*"
    r"|red|pink|blue|green|yellow|purple|black|white|grey|gray|brown|ivory)\b",
    re.IGNORECASE,
)
"""Numbers, sizes and colours fill shops' titles, and would make themes such as "set" and "pink"."""
_WORD = r"\b[^\W\d_]{3,}\b"


def find_themes(items: pa.Table, model: str, progress: Progress = silent) -> pa.Table:
    """A row for each `item` and `theme`: one or two for every item that has text."""
    texts = encoders.descriptions(items)
    ids = items["item"].filter(pa.array(map(bool, texts), pa.bool_()))
    texts = list(filter(None, texts))
    if len(set(texts)) < MIN_TEXTS:
        raise WundtError(
            f"Themes need {MIN_TEXTS} different titles or descriptions, "
            f"and this data has {len(set(texts))}."
        )
    texts = [_FILLER.sub("", text).strip() or text for text in texts]
    sample = np.random.default_rng(0).permutation(len(texts))[:SAMPLE_TEXTS]
    phrases, mentions = _phrases(texts, sample)

    encoder = encoders.TextEncoder(model)
    encoded = encoder.encode([*texts, *phrases], part_of(progress, 0, 0.9))
    # What all texts share tells none of them apart.
    vectors = unit(encoded - encoded[: len(texts)].mean(axis=0))
    text_vectors, phrase_vectors = np.split(vectors, [len(texts)])

    progress(0.9, "naming themes")
    centres = _centres(text_vectors[sample])
    fits = text_vectors @ centres.T
    nearest = fits[sample].argmax(axis=1)
    names = []
    for theme, centre in enumerate(centres):
        chosen = _naming(mentions[sample], nearest == theme, phrase_vectors @ centre, phrases)
        fits[:, theme] += MENTION_BONUS * (mentions[:, chosen].sum(axis=1) > 0)
        names.append(" / ".join(phrases[chosen]))
    rows, themes = _assign(fits, names)
    return pa.table({"item": ids.take(rows), "theme": pa.array(names).take(themes)})


def _phrases(texts: list[str], sample: Array) -> tuple[Array, sparse.csr_array]:
    """The words and pairs of words that recur, and texts × those phrases, 0/1."""
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(
        token_pattern=_WORD,
        stop_words="english",
        ngram_range=(1, 2),
        min_df=2,
        max_features=MAX_PHRASES,
        binary=True,
    )
    try:
        counter.fit([texts[row] for row in sample])
    except ValueError:
        raise WundtError("No word recurs in the items' text, so no theme can be named.") from None
    return counter.get_feature_names_out(), sparse.csr_array(counter.transform(texts))


def _centres(vectors: Array) -> Array:
    """√(2n) centres of unit length, with at least ten vectors to each on average."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    n = len(np.unique(vectors, axis=0))
    n_themes = max(2, min(round(np.sqrt(2 * n)), n // 10, MAX_THEMES))
    with threadpool_limits(1):  # The rounding would otherwise depend on the number of threads.
        return unit(KMeans(n_themes, n_init=3, random_state=0).fit(vectors).cluster_centers_)


def _naming(
    mentions: sparse.csr_array, members: Array, cosines: Array, phrases: Array
) -> list[int]:
    """The phrases that name a theme. Each is the best for the members that the others miss:

    score = F1 of "has the phrase" for "is such a member" × the phrase's cosine with the theme
    """
    outside = ~members @ mentions
    unnamed = members.copy()
    chosen: list[int] = []
    while len(chosen) < PHRASES_PER_NAME and unnamed.sum() > (1 - NAMED_SHARE) * members.sum():
        hits = unnamed @ mentions
        scores = 2 * hits / (hits + outside + unnamed.sum()) * cosines
        scores[hits < 2] = 0
        best = int(scores.argmax())
        if scores[best] <= 0:
            break
        unnamed &= mentions[:, best].toarray() == 0
        if not any(_repeats(phrases[best], phrases[earlier]) for earlier in chosen):
            chosen.append(best)
    return chosen or [int(cosines.argmax())]


def _repeats(phrase: str, other: str) -> bool:
    """As "tea lights" repeats "light", and "cake stand" repeats "cake tin"."""
    pairs = product(re.findall(_WORD, phrase), re.findall(_WORD, other))
    return any(a.startswith(b) or b.startswith(a) for a, b in pairs)


def _assign(fits: Array, names: list[str]) -> tuple[Array, Array]:
    """(text, theme) pairs: each text's best fit, and for most the best under another name."""
    rows = np.arange(len(fits))
    first = fits.argmax(axis=1)
    repeats = np.array([[_repeats(name, other) for other in names] for name in names])
    others = np.where(repeats[first], -np.inf, fits)
    second = others.argmax(axis=1)
    second_fits = others[rows, second]
    least = np.quantile(second_fits, 1 - PAIRED_SHARE, method="lower")
    paired = (second_fits >= least) & np.isfinite(second_fits)
    return np.concatenate([rows, rows[paired]]), np.concatenate([first, second[paired]])
