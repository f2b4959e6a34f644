"""Narrowing a dataset to the items with given labels, such as Yelp's restaurants."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import WundtError
from .labels import label_matrix
from .tables import Tables


def only_labelled(tables: Tables, wanted: Sequence[str]) -> Tables:
    """The items that have any of these labels, and their interactions. No label keeps all."""
    if not wanted:
        return tables
    matrix, names = label_matrix(tables.items)
    is_wanted = np.isin(names, [name for label in wanted for name in _spellings(label, names)])
    items = tables.items.filter(matrix @ is_wanted > 0)
    is_kept = pc.is_in(tables.interactions["item"], items["item"].cast(pa.string()))
    interactions = tables.interactions.filter(is_kept)

    labelled = f"labelled {' or '.join(wanted)}"
    if not len(interactions):
        raise WundtError(f"No item {labelled} has an interaction.")
    note = (
        f"Kept only the {len(items):,} items {labelled}, "
        f"with {len(interactions):,} of {len(tables.interactions):,} interactions."
    )
    return replace(tables, interactions=interactions, items=items, notes=(*tables.notes, note))


def _spellings(label: str, names: Sequence[str]) -> list[str]:
    """The names that are this label, in any letter case."""
    if not names:
        raise WundtError(f"Items cannot be kept by the label {label!r}: this data has no labels.")
    found = [name for name in names if name.casefold() == label.strip().casefold()]
    if not found:
        nearest = ", ".join(get_close_matches(label, names, cutoff=0))
        raise WundtError(f"No item has the label {label!r}. The nearest are: {nearest}.")
    return found
