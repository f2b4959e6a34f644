"""Items' labels as a matrix."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse


def label_matrix(items: pa.Table) -> tuple[sparse.csr_array, tuple[str, ...]]:
    """items × labels (0/1, float32, sorted indices), and the labels' names in alphabetical order."""
    if "labels" not in items.column_names:
        return sparse.csr_array((len(items), 0), dtype=np.float32), ()
    lists = items["labels"].combine_chunks()
    flat = pc.list_flatten(lists)
    names = pc.unique(flat).sort()
    cells = (pc.list_parent_indices(lists).to_numpy(), pc.index_in(flat, names).to_numpy())
    matrix = sparse.csr_array((np.ones(len(flat), np.float32), cells), shape=(len(items), len(names)))
    matrix.data[:] = 1
    return matrix, tuple(names.to_pylist())
