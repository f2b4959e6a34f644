"""Labels for items that have too few.

Surprise is measured on a pair of labels, so without these there would be no curiosity curve.
"""

# ruff: noqa: SIM905

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from threadpoolctl import threadpool_limits

from .. import arrays
from ..arrays import Array
from .histories import Histories
from .labels import usable_labels

TOLERATED_SHARE = 0.2  # of the catalogue may lack a pair of labels

WORDS_PER_TITLE = 3
_MIN_WORD_TITLES = 3
_MAX_WORD_SHARE = 0.3
_STOP_WORDS = (
    "the and for with from that this you your our are was not all any its his her how who what why "
    "into out per der die das und ein eine les des une los las del"
).split()

MIN_GROUPS = 4
MAX_GROUPS = 24
_FACTORS = 12
_SAMPLE_ROWS = 300_000
_MIN_SAMPLE_USERS = 100
_SAMPLE_ITEMS = 4_000


@dataclass(frozen=True)
class Labelled:
    """An items × labels matrix, its columns' names, and which of them were inferred, and why."""

    labels: sparse.csr_array
    names: tuple[str, ...]
    inferred: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    from_behaviour: tuple[str, ...] = ()
    tags_cleaned: bool = False


class _Assignments(NamedTuple):
    """The item `items[k]` gets the label `names[k]`."""

    items: Array
    names: pa.Array
    from_behaviour: bool = False


def infer_labels(given: Labelled, items: pa.Table, train: Histories, n_catalogue: int) -> Labelled:
    """Add labels from one source after another, until most of the catalogue has a usable pair."""
    sources: dict[str, Callable[[Array], _Assignments]] = {
        "the year": lambda _: _periods(items, n_catalogue),
        "words in their titles": lambda lacking: _title_words(items, lacking),
        "who chose them in the training rows": lambda lacking: _taste_groups(items, train, lacking),
    }
    if given.tags_cleaned:  # Words such as “john” would bring back the noise that was removed.
        del sources["words in their titles"]
    current = given
    for source, assign in sources.items():
        usable = usable_labels(current.labels, n_catalogue).astype(np.float32)
        lacking = current.labels[:n_catalogue] @ usable < 2
        if lacking.mean() <= TOLERATED_SHARE:
            break
        note = (
            f"{lacking.mean():.0%} of the items had fewer than two usable labels, "
            f"so more were inferred from {source}."
        )
        current = _extended(current, assign(lacking), note)
    return current


def with_themes(given: Labelled, items: pa.Table, themes: pa.Table) -> Labelled:
    """`themes` has a row for each `item` and `theme`. They come from text, not from behaviour."""
    themes = themes.filter(pc.is_in(themes["item"], items["item"]))
    rows = pc.index_in(themes["item"], items["item"]).to_numpy()
    found = _Assignments(rows, themes["theme"].combine_chunks())
    return _extended(given, found, "Themes were inferred from the items' text by a model.")


def _extended(current: Labelled, found: _Assignments, note: str) -> Labelled:
    """`current` with a column for each label that is new, and all columns in alphabetical order."""
    is_known = pc.is_in(found.names, pa.array(current.names, pa.string()))
    is_new = ~is_known.to_numpy(zero_copy_only=False)
    if not is_new.any():
        return current
    new = found._replace(items=found.items[is_new], names=found.names.filter(is_new))
    encoded = new.names.dictionary_encode()
    new_names = encoded.dictionary.to_pylist()
    ones = np.ones(len(new.items), np.float32)
    new_columns = sparse.csr_array(
        (ones, (new.items, encoded.indices.to_numpy())),
        shape=(current.labels.shape[0], len(new_names)),
    )
    names = [*current.names, *new_names]
    alphabetical = sorted(range(len(names)), key=names.__getitem__)
    labels = sparse.hstack([current.labels, new_columns], format="csr")
    labels = labels[:, alphabetical].sorted_indices()
    labels.data[:] = 1  # a label assigned twice was summed
    return replace(
        current,
        labels=labels,
        names=tuple(sorted(names)),
        inferred=tuple(sorted([*current.inferred, *new_names])),
        notes=(*current.notes, note),
        from_behaviour=tuple(new_names) if new.from_behaviour else current.from_behaviour,
    )


def _periods(items: pa.Table, n_catalogue: int) -> _Assignments:
    """Each item's decade, from its year or the end of its title.

    Where the catalogue spans under three decades they tell too little, and the year is used.
    """
    in_title = pc.extract_regex(items["title"], r"\((?P<year>1[89]\d\d|20\d\d)(?:[-–]\d* ?)?\)\s*$")
    column = pc.struct_field(in_title, "year").cast(pa.int32())
    if "year" in items.column_names:
        column = pc.coalesce(items["year"].cast(pa.int32()), column)
    every_year = column.fill_null(0).to_numpy()
    dated = np.flatnonzero(every_year)
    years = every_year[dated]
    decades = years // 10 * 10
    if len(np.unique(decades[dated < n_catalogue])) < 3:
        return _Assignments(dated, pa.array(years).cast(pa.string()))
    names = pc.binary_join_element_wise(pa.array(decades).cast(pa.string()), "s", "")
    return _Assignments(dated, names)


def _title_words(items: pa.Table, lacking: Array) -> _Assignments:
    """The commonest words of each lacking item's title, less those too rare or common to tell."""
    titled = np.flatnonzero(lacking & _has_title(items)[: len(lacking)])
    lower_case = pc.utf8_lower(items["title"].take(titled))
    word_lists = pc.split_pattern_regex(lower_case, r"[^\pL\pM]+").combine_chunks()
    tokens = pc.list_flatten(word_lists)
    is_long = pc.greater(pc.utf8_length(tokens), 2)
    is_word = pc.and_not(is_long, pc.is_in(tokens, pa.array(_STOP_WORDS)))
    tokens = tokens.filter(is_word)
    vocabulary = pc.unique(tokens).sort()

    # A word counts once in a title, so each (title, word) becomes one number, to drop repeats.
    titles = pc.list_parent_indices(word_lists).filter(is_word).to_numpy().astype(np.int64)
    words = pc.index_in(tokens, vocabulary).to_numpy()
    pairs = np.unique(titles * len(vocabulary) + words)
    titles, words = np.divmod(pairs, len(vocabulary))

    uses = np.bincount(words)[words]
    is_telling = (uses >= _MIN_WORD_TITLES) & (uses <= _MAX_WORD_SHARE * len(titled))
    ranked = np.lexsort((words, -uses, titles))  # by title, and in it the commonest word first
    ranked = ranked[is_telling[ranked]]
    place_in_title = arrays.places(arrays.offsets(np.bincount(titles[ranked])))
    chosen = ranked[place_in_title < WORDS_PER_TITLE]
    names = pc.binary_join_element_wise("“", vocabulary.take(words[chosen]), "”", "")
    return _Assignments(titled[titles[chosen]], names)


def _has_title(items: pa.Table) -> Array:
    """A mask of the items whose title is neither a one-word id nor a text that was cut short."""
    titles = items["title"]
    return ~pc.or_(is_id(titles, items["item"]), pc.ends_with(titles, "…")).to_numpy()


def is_id(titles: pa.ChunkedArray, ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """Where a title only repeats the id. An id of several words does say something."""
    return pc.and_not(pc.equal(titles, ids), pc.match_substring(titles, " "))


def _taste_groups(items: pa.Table, train: Histories, lacking: Array) -> _Assignments:
    """The two nearest of a few clusters of items that the same people chose."""
    popularity = np.bincount(train.items)
    n_items = len(popularity)
    vectors = _item_vectors(train, n_items)
    popular = np.argsort(-popularity, kind="stable")[:_SAMPLE_ITEMS]
    n_groups = int(np.clip(np.sqrt(n_items / 2), MIN_GROUPS, MAX_GROUPS))
    centres = _centres(vectors[popular], min(n_groups, n_items))
    names = _group_names(items, popular, vectors[popular] @ centres.T)

    unlabelled = np.flatnonzero(lacking[:n_items])
    similarity = vectors[unlabelled] @ centres.T
    nearest = similarity.argmax(axis=1)
    similarity[np.arange(len(unlabelled)), nearest] = -np.inf
    second_nearest = similarity.argmax(axis=1)
    groups = np.concatenate([nearest, second_nearest])
    return _Assignments(np.tile(unlabelled, 2), names.take(groups), from_behaviour=True)


def _group_names(items: pa.Table, popular: Array, similarity: Array) -> pa.Array:
    """Each group is named after its most popular item. `similarity` is popular items × groups."""
    n_groups = similarity.shape[1]
    nearest = similarity.argmax(axis=1)
    namesakes: list[int] = []
    for group in range(n_groups):
        # A group without members borrows a popular item that no earlier group has taken.
        candidates = np.concatenate([popular[nearest == group], popular[: n_groups + 1]])
        namesakes.append(next(int(item) for item in candidates if item not in namesakes))
    titles = items["title"].take(namesakes).to_pylist()
    return pa.array([f"taste {group}: like {title[:40]}" for group, title in enumerate(titles, 1)])


def _item_vectors(train: Histories, n_items: int) -> Array:
    """items × factors, of unit length.

    The factors are found on a sample of the users. One more product, over all users, then places
    the items that the sample missed.
    """
    from scipy.sparse.linalg import LinearOperator, eigsh

    rng = np.random.default_rng(0)
    share = max(_SAMPLE_ROWS / len(train.items), _MIN_SAMPLE_USERS / len(train))
    sample = train.take(np.flatnonzero(rng.random(len(train)) < share))
    seen, renumbered = np.unique(sample.items, return_inverse=True)

    # ARPACK needs more dimensions than factors, and a matrix that is not zero. Adding items that
    # nobody chose, and a little of the identity, changes no factor.
    size = max(len(seen), _FACTORS + 1)
    covariance = _covariance(Histories(sample.indptr, renumbered.astype(np.int32)), size)
    operator = LinearOperator(
        (size, size), matvec=lambda v: covariance(v[:, None])[:, 0] + 1e-3 * v, dtype=np.float32
    )
    # On many small products, BLAS's threads spend longer waiting for each other than working.
    with threadpool_limits(1):
        _, eigenvectors = eigsh(operator, _FACTORS, tol=0.05, rng=rng)  # rough will do for clusters

    factors = np.zeros((n_items, _FACTORS), np.float32)
    factors[seen] = eigenvectors[: len(seen)]
    return _unit(_covariance(train, n_items)(factors))


def _covariance(rows: Histories, n_items: int) -> Callable[[Array], Array]:
    """Multiplication by the items' covariance, without forming it: V → P·Xᵀ·(T − mean of T).

    X is users × items. A user's taste, in T, is the mean of their items' rows in P·V.
    P = (popularity + 5)^-½, so that neither hits nor one-offs decide the factors.
    """
    ones = np.ones(len(rows.items), np.float32)
    indptr = rows.indptr.astype(np.int32)  # or SciPy would copy the items to int64
    x = sparse.csr_array((ones, rows.items, indptr), shape=(len(rows), n_items))
    popularity = np.bincount(rows.items, minlength=n_items)
    p = ((popularity + 5) ** -0.5).astype(np.float32)[:, None]
    lengths = rows.lengths.astype(np.float32)

    def multiply(v: Array) -> Array:
        tastes = x @ (p * v) / np.maximum(lengths, 1)[:, None]
        mean_taste = lengths @ tastes / len(rows.items)
        return p * (x.T @ (tastes - mean_taste))

    return multiply


def _centres(points: Array, n_groups: int) -> Array:
    """At most `n_groups` k-means centres, of unit length so that a product is a cosine."""
    # Not scikit-learn's: importing that takes as long as reading millions of rows.
    from scipy.cluster.vq import kmeans

    with threadpool_limits(1):
        centres, _ = kmeans(points, n_groups, iter=3, thresh=1e-4, rng=0)
    return _unit(centres)


def _unit(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
