"""Items' labels as a matrix."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ..arrays import Array

COMMON_SHARE = 0.9


def label_matrix(items: pa.Table) -> tuple[sparse.csr_array, tuple[str, ...]]:
    """items × labels (0/1, float32, sorted indices), and the labels' names, alphabetically."""
    if "labels" not in items.column_names:
        return sparse.csr_array((len(items), 0), dtype=np.float32), ()
    lists = items["labels"].combine_chunks()
    flat = pc.list_flatten(lists)
    names = pc.unique(flat).sort()
    rows = pc.list_parent_indices(lists).to_numpy()
    columns = pc.index_in(flat, names).to_numpy()
    ones = np.ones(len(flat), np.float32)
    matrix = sparse.csr_array((ones, (rows, columns)), shape=(len(items), len(names)))
    matrix.data[:] = 1  # a label listed twice was summed
    return matrix, tuple(names.to_pylist())


def usable_labels(labels: sparse.csr_array, n_catalogue: int) -> Array:
    """A mask of the labels that can carry surprise.

    They are on two or more catalogue items, and on at most 90% of those that have any label.
    """
    indptr = labels.indptr[: n_catalogue + 1]
    counts = np.bincount(labels.indices[: indptr[-1]], minlength=labels.shape[1])
    n_labelled = np.count_nonzero(np.diff(indptr))
    most = COMMON_SHARE * n_labelled + 1e-9  # so that exactly 90% passes, however it is rounded
    return (counts > 1) & (counts <= most)
