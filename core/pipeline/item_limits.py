"""Business rules, from the analyst's ids, labels and columns to a dataset's `Limits`."""

from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Array
from ..caching import memoized
from ..data.dataset import Dataset
from ..errors import WundtError
from ..ranking.business import BusinessRules
from ..ranking.limits import Limits

NO_GROUPS = ("item", "text", "image", "audio", "vector", "available")
"""Item columns that cannot be capped."""


def cap_columns(dataset: Dataset) -> list[str]:
    """The item columns that a cap may name."""
    return [name for name in dataset.training.shape.item_columns if name not in NO_GROUPS]


def blockable_labels(dataset: Dataset) -> list[str]:
    """Inferred labels are guesses, and change with the training rows, so no block rests on them."""
    inferred = set(dataset.facts.inferred_labels)
    return [name for name in dataset.facts.label_names if name not in inferred]


@memoized(32)
def check_names(dataset: Dataset, rules: BusinessRules) -> None:
    """A mistyped name would block nothing, so it is refused."""
    item_ids = pa.array(rules.block_items, pa.string())
    unknown = item_ids.filter(pc.invert(pc.is_in(item_ids, dataset.items["item"]))).to_pylist()
    if unknown:
        shown = ", ".join(map(repr, unknown[:5]))
        more = f" and {len(unknown) - 5:,} more" if len(unknown) > 5 else ""
        raise WundtError(f"Cannot block {shown}{more}: this dataset has no item with such an id.")

    labels = blockable_labels(dataset)
    for label in rules.block_labels:
        if label in dataset.facts.inferred_labels:
            raise WundtError(f"Cannot block {label!r}: that label is inferred, and not your own.")
        if label not in labels:
            by_lower_case = {name.lower(): name for name in labels}
            alike = get_close_matches(label.lower(), by_lower_case, cutoff=0)
            nearest = ", ".join(repr(by_lower_case[name]) for name in alike) or "none"
            raise WundtError(f"Cannot block {label!r}: no item has that label. Nearest: {nearest}.")

    columns = cap_columns(dataset)
    for column, _ in rules.cap:
        if column not in columns:
            raise WundtError(
                f"Cannot cap {column!r}. The item columns that can be capped here: "
                f"{', '.join(columns) or 'none'}. To add one, import it with the role 'group'."
            )


@memoized(32)
def limits_of(dataset: Dataset, rules: BusinessRules) -> Limits | None:
    """None if there are no rules."""
    if not rules:
        return None
    by_id = pc.is_in(dataset.items["item"], pa.array(rules.block_items, pa.string())).to_numpy()
    blocked_labels = set(rules.block_labels)
    is_blocked_label = np.array([name in blocked_labels for name in dataset.facts.label_names])
    by_label = dataset.labels @ is_blocked_label > 0
    groups = np.empty((len(rules.cap), len(dataset.items)), np.int32)
    for row, (column, _) in zip(groups, rules.cap, strict=True):
        row[:] = _codes(dataset.items[column])
    most = np.array([most for _, most in rules.cap], np.int64)
    return Limits(by_id | by_label, groups, most, rules.keep_top, rules.max_changes)


def _codes(column: pa.ChunkedArray) -> Array:
    """Values that differ only in letter case, such as Acme and ACME, share a code."""
    values = pc.utf8_lower(column.cast(pa.string())).combine_chunks()
    return values.dictionary_encode().indices.fill_null(-1).to_numpy()
