"""Labels for items that have too few. Surprise needs a pair, so without these there would be no curve."""

# ruff: noqa: SIM905

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from .. import arrays
from ..arrays import Array
from .histories import Histories
from .labels import usable_labels

TOLERATED_SHARE = 0.2
WORDS_PER_TITLE = 3
MAX_GROUPS = 24
_FACTORS = 12
_SAMPLE_ROWS = 300_000
_SAMPLE_ITEMS = 4_000
_FILLER = (
    "the and for with from that this you your our are was not all any its his her how who what why into out per "
    "der die das und ein eine les des une los las del"
).split()

Found = tuple[Array, pa.Array]  # an item and a label's name, for each new label of an item


@dataclass(frozen=True)
class Labelled:
    labels: sparse.csr_array
    names: tuple[str, ...]
    inferred: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def infer_labels(given: Labelled, items: pa.Table, train: Histories, n_catalogue: int) -> Labelled:
    """While over a fifth of the catalogue has fewer than two usable labels, add more from the next source."""
    sources: dict[str, Callable[[Array], Found]] = {
        "the year": lambda _: _periods(items, n_catalogue),
        "words in their titles": lambda lacking: _title_words(items, lacking),
        "who chose them in the training rows": lambda lacking: _taste_groups(items, train, lacking),
    }
    current = given
    for source, find in sources.items():
        held = current.labels[:n_catalogue] @ usable_labels(current.labels, n_catalogue).astype(
            np.float32
        )
        lacking = held < 2
        if lacking.mean() <= TOLERATED_SHARE:
            break
        rows, names = find(lacking)
        new = pc.invert(pc.is_in(names, pa.array(current.names, pa.string()))).to_numpy(
            zero_copy_only=False
        )
        if new.any():
            reason = f"{lacking.mean():.0%} of the items had fewer than two usable labels"
            current = _extended(
                current,
                rows[new],
                names.filter(new),
                f"{reason}, so more were inferred from {source}.",
            )
    return current


def _extended(current: Labelled, rows: Array, names: pa.Array, note: str) -> Labelled:
    encoded = names.dictionary_encode()
    added = encoded.dictionary.to_pylist()
    cells = (np.ones(len(rows), np.float32), (rows, encoded.indices.to_numpy()))
    extra = sparse.csr_array(cells, shape=(current.labels.shape[0], len(added)))
    together = [*current.names, *added]
    order = sorted(range(len(together)), key=together.__getitem__)
    labels = sparse.hstack([current.labels, extra], format="csr")[:, order].sorted_indices()
    labels.data[:] = 1
    return Labelled(
        labels,
        tuple(sorted(together)),
        tuple(sorted([*current.inferred, *added])),
        (*current.notes, note),
    )


def _periods(items: pa.Table, n_catalogue: int) -> Found:
    """Each item's decade, from its year or the end of its title; its year where the catalogue spans under three."""
    in_title = pc.extract_regex(items["title"], r"\((?P<year>1[89]\d\d|20\d\d)(?:[-–]\d* ?)?\)\s*$")
    years = pc.struct_field(in_title, "year").cast(pa.int32())
    if "year" in items.column_names:
        years = pc.coalesce(items["year"].cast(pa.int32()), years)
    found = years.fill_null(0).to_numpy()
    rows = np.flatnonzero(found)
    by_decade = len(np.unique(found[rows[rows < n_catalogue]] // 10)) > 2
    periods = pa.array(found[rows] // 10 * 10 if by_decade else found[rows]).cast(pa.string())
    return rows, pc.binary_join_element_wise(periods, "s" if by_decade else "", "")


def _title_words(items: pa.Table, lacking: Array) -> Found:
    """The commonest words of each lacking item's title, among those in at least 3 and at most 30% of these titles."""
    bare_id = pc.and_not(
        pc.equal(items["title"], items["item"]), pc.match_substring(items["title"], " ")
    )
    stand_in = pc.or_(bare_id, pc.ends_with(items["title"], "…"))
    titled = np.flatnonzero(lacking & ~stand_in.to_numpy()[: len(lacking)])
    words = pc.split_pattern_regex(
        pc.utf8_lower(items["title"].take(titled)), r"[^\pL\pM]+"
    ).combine_chunks()
    flat = pc.list_flatten(words)
    telling = pc.and_not(pc.greater(pc.utf8_length(flat), 2), pc.is_in(flat, pa.array(_FILLER)))
    flat, owners = flat.filter(telling), pc.list_parent_indices(words).filter(telling).to_numpy()
    vocabulary = pc.unique(flat).sort()
    pairs = np.unique(owners.astype(np.int64) << 32 | pc.index_in(flat, vocabulary).to_numpy())
    owner, word = pairs >> 32, pairs & 0xFFFFFFFF
    uses = np.bincount(word)[word]
    order = np.lexsort((word, -uses, owner))
    order = order[(uses[order] >= 3) & (uses[order] <= 0.3 * len(titled))]
    order = order[arrays.places(arrays.offsets(np.bincount(owner[order]))) < WORDS_PER_TITLE]
    return titled[owner[order]], pc.binary_join_element_wise(
        "“", vocabulary.take(word[order]), "”", ""
    )


def _taste_groups(items: pa.Table, train: Histories, lacking: Array) -> Found:
    """The two nearest of a few clusters of items that the same people chose, each named after its most popular item."""
    popularity = np.bincount(train.items)
    rng = np.random.default_rng(0)
    vectors = _item_vectors(train, len(popularity), rng)
    popular = np.argsort(-popularity, kind="stable")[:_SAMPLE_ITEMS]
    n_groups = min(int(np.clip(np.sqrt(len(popularity) / 2), 4, MAX_GROUPS)), len(popularity))
    centres = _centres(vectors[popular], n_groups, rng)
    leaders: list[int] = []
    nearest = (vectors[popular] @ centres.T).argmax(axis=1)
    for group in range(n_groups):
        ranked = np.concatenate([popular[nearest == group], popular[: n_groups + 1]])
        leaders.append(next(int(item) for item in ranked if item not in leaders))
    titles = items["title"].take(leaders).to_pylist()
    names = pa.array([f"taste {group}: like {title[:40]}" for group, title in enumerate(titles, 1)])

    rows = np.flatnonzero(lacking[: len(popularity)])
    likeness = vectors[rows] @ centres.T
    first = likeness.argmax(axis=1)
    likeness[np.arange(len(rows)), first] = -np.inf
    return np.tile(rows, 2), names.take(np.concatenate([first, likeness.argmax(axis=1)]))


def _item_vectors(train: Histories, n_items: int, rng: np.random.Generator) -> Array:
    """Each item's place among the leading factors V, which power iteration finds on a sample of the users."""
    share = max(_SAMPLE_ROWS / len(train.items), 100 / len(train))
    sample = train.take(np.flatnonzero(rng.random(len(train)) < share))
    seen, items = np.unique(sample.items, return_inverse=True)
    smooth = _smoothing(Histories(sample.indptr, items.astype(np.int32)), len(seen))
    v = rng.standard_normal((len(seen), _FACTORS), np.float32)
    for _ in range(8):
        v = smooth(v)
        sizes, axes = np.linalg.eigh((v.T @ v).astype(np.float64))
        v = v @ (axes / np.sqrt(np.maximum(sizes, 1e-6 * sizes[-1] + 1e-30))).astype(np.float32)
    factors = np.zeros((n_items, _FACTORS), np.float32)
    factors[seen] = v
    return _unit(_smoothing(train, n_items)(factors))


def _smoothing(rows: Histories, n_items: int) -> Callable[[Array], Array]:
    """V → P·Xᵀ·centred(X·P·V / history length), with P = (popularity + 5)^-½ so that neither hits nor one-offs rule."""
    ones = np.ones(len(rows.items), np.float32)
    x = sparse.csr_array(
        (ones, rows.items, rows.indptr.astype(np.int32)), shape=(len(rows), n_items)
    )
    p = ((np.bincount(rows.items, minlength=n_items) + 5) ** -0.5).astype(np.float32)[:, None]
    lengths = rows.lengths.astype(np.float32)

    def smooth(v: Array) -> Array:
        tastes = (x @ (p * v)) / np.maximum(lengths, 1)[:, None]
        return p * (x.T @ (tastes - lengths @ tastes / len(ones)))

    return smooth


def _centres(points: Array, k: int, rng: np.random.Generator) -> Array:
    """Spherical k-means, started from points that are far apart."""
    centres = points[:1]
    while len(centres) < k:
        distance = (
            np.maximum(1 - (points @ centres.T).max(axis=1), 0).astype(np.float64) ** 2 + 1e-12
        )
        centres = np.vstack([centres, points[rng.choice(len(points), p=distance / distance.sum())]])
    for _ in range(15):
        members = np.eye(k, dtype=np.float32)[(points @ centres.T).argmax(axis=1)]
        centres = _unit(members.T @ points + 1e-3 * centres)
    return centres


def _unit(rows: Array) -> Array:
    return rows / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-30)[:, None]
