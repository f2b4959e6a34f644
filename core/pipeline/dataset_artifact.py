"""A Dataset as plain arrays and tables, and back."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from scipy import sparse

from ..arrays import Array
from ..data.dataset import Dataset, Facts
from ..data.histories import Histories
from .artifacts import Artifact

COLUMNS = ("indptr", "items", "ratings", "times", "liked", "counts")


def pack(dataset: Dataset) -> Artifact:
    arrays = {"label_indptr": dataset.labels.indptr, "label_indices": dataset.labels.indices}
    arrays |= _pack_histories("train", dataset.train)
    arrays |= _pack_histories("test", dataset.test)
    tables = {"users": dataset.users, "items": dataset.items}
    if dataset.reviews is not None:
        tables["reviews"] = pa.table({"text": dataset.reviews})
    return Artifact(arrays, tables, {"facts": dataset.facts.model_dump()})


def unpack(artifact: Artifact, reading_notes: tuple[str, ...]) -> Dataset:
    arrays = artifact.arrays
    tables = artifact.tables
    facts = Facts(**artifact.meta["facts"])
    facts = facts.model_copy(update={"notes": (*reading_notes, *facts.notes)})
    train = _unpack_histories("train", arrays)
    test = _unpack_histories("test", arrays)
    indices = arrays["label_indices"]
    labels = sparse.csr_array(
        (np.ones(len(indices), np.float32), indices, arrays["label_indptr"]),
        shape=(len(tables["items"]), len(facts.label_names)),
    )
    reviews = tables["reviews"]["text"] if "reviews" in tables else None
    return Dataset(tables["users"], tables["items"], labels, train, test, facts, reviews)


def _pack_histories(part: str, histories: Histories) -> dict[str, Array]:
    """Data without ratings or times has no such array."""
    columns = {f"{part}_{column}": getattr(histories, column) for column in COLUMNS}
    return {name: values for name, values in columns.items() if values is not None}


def _unpack_histories(part: str, arrays: Mapping[str, Array]) -> Histories:
    return Histories(
        indptr=arrays[f"{part}_indptr"],
        items=arrays[f"{part}_items"],
        ratings=arrays.get(f"{part}_ratings"),
        times=arrays.get(f"{part}_times"),
        liked=arrays.get(f"{part}_liked"),
        counts=arrays.get(f"{part}_counts"),
    )
