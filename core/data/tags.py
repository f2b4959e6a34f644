"""Cleaning free tags.

Surprise is that of an item's oddest pair of labels. In free tags the oddest pair is one person's
whim, so only tags that many items have, and that lead an item's list, are kept.
"""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import arrays
from ..arrays import Array

# Labels are free tags if they are many, often used only once, and come several to an item.
# Genres and taxonomies fail one of the first two tests, and brands and authors the third.
MIN_DISTINCT = 200
MIN_SINGLE_SHARE = 0.4
SEVERAL = 4
MIN_SHARE_WITH_SEVERAL = 0.1

TAGS_PER_ITEM = 5
MIN_SUPPORT = 5
MIN_SUPPORT_SHARE = 0.002
"""Of the labelled items."""
MAX_LEAST_SUPPORT = 100
"""However large the catalogue is, a tag on this many items is no whim."""


def cleaned(items: pa.Table) -> tuple[pa.Table, tuple[str, ...]]:
    """The items with cleaned tags, and a note. Labels that are no free tags stay as they are."""
    if "labels" not in items.column_names:
        return items, ()
    lists = items["labels"].combine_chunks()
    rows = pc.list_parent_indices(lists).to_numpy()
    encoded = pc.list_flatten(lists).dictionary_encode()
    names = encoded.dictionary
    tags = encoded.indices.to_numpy()
    if not _are_free_tags(rows, tags):
        return items, ()

    n_labelled = len(np.unique(rows))
    least = int(np.clip(math.ceil(MIN_SUPPORT_SHARE * n_labelled), MIN_SUPPORT, MAX_LEAST_SUPPORT))
    is_ranked = not _is_alphabetical(rows, tags, names)
    rows, tags = _without_repeats(rows, _one_spelling(tags, names))
    if not is_ranked:
        commonest_first = np.lexsort((-np.bincount(tags)[tags], rows))
        tags = tags[commonest_first]
    kept = _leading(rows, tags, least)
    if not kept.any():  # Poor labels are better than none.
        return items, ()

    offsets = arrays.offsets(np.bincount(rows[kept], minlength=len(items)))
    lists = pa.ListArray.from_arrays(offsets, names.take(tags[kept]))
    note = (
        f"The labels look like free tags, so {len(np.unique(tags[kept])):,} of {len(names):,} were "
        f"kept: those on {least} items or more, and at most {TAGS_PER_ITEM} to an item."
    )
    return items.set_column(items.column_names.index("labels"), "labels", lists), (note,)


def _are_free_tags(rows: Array, tags: Array) -> bool:
    support = np.bincount(tags)
    if len(support) < MIN_DISTINCT:
        return False
    _, lengths = np.unique(rows, return_counts=True)
    are_often_single = np.mean(support == 1) >= MIN_SINGLE_SHARE
    come_several = np.mean(lengths >= SEVERAL) >= MIN_SHARE_WITH_SEVERAL
    return bool(are_often_single and come_several)


def _is_alphabetical(rows: Array, tags: Array, names: pa.Array) -> bool:
    """If so, a tag's place in its list says nothing of its weight."""
    ranks = pc.rank(pc.utf8_lower(names)).to_numpy().astype(np.int64)
    rises = np.diff(ranks[tags])[np.diff(rows) == 0] > 0
    return bool(rises.mean() > 0.8)  # Half do by chance. Not all need to, since collations differ.


def _one_spelling(tags: Array, names: pa.Array) -> Array:
    """Tags that differ only in case, spaces, hyphens or underscores become the commonest one."""
    bare = pc.replace_substring_regex(pc.utf8_lower(names), r"[\s_-]+", "")
    groups = bare.dictionary_encode().indices.to_numpy()
    alphabetical = pc.rank(names).to_numpy()
    commonest_first = np.lexsort((alphabetical, -np.bincount(tags)))
    _, leaders = np.unique(groups[commonest_first], return_index=True)
    return commonest_first[leaders][groups[tags]]


def _without_repeats(rows: Array, tags: Array) -> tuple[Array, Array]:
    _, firsts = np.unique(rows.astype(np.int64) * (tags.max() + 1) + tags, return_index=True)
    firsts.sort()
    return rows[firsts], tags[firsts]


def _leading(rows: Array, tags: Array, least: int) -> Array:
    """A mask of each item's first tags, among those that end up on `least` items or more."""
    kept = np.ones(len(tags), bool)
    # The cut takes some tags below their support, and the next ones move up. That only adds to the
    # support of the rest, so a second round is the last.
    for _ in range(2):
        is_supported = np.bincount(tags, kept)[tags] >= least
        eligible = np.flatnonzero(is_supported)
        places = arrays.places(arrays.offsets(np.bincount(rows[eligible])))
        kept = np.zeros(len(tags), bool)
        kept[eligible[places < TAGS_PER_ITEM]] = True
    return kept
