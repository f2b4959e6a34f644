"""A Dataset as plain arrays and tables, and back."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from ..data.dataset import Dataset, Facts
from ..data.histories import Histories
from .artifacts import Artifact

COLUMNS = ("indptr", "items", "ratings", "times")


def pack(dataset: Dataset) -> Artifact:
    arrays = {"label_indptr": dataset.labels.indptr, "label_indices": dataset.labels.indices}
    for part in ("train", "test"):
        columns = {
            f"{part}_{column}": getattr(getattr(dataset, part), column) for column in COLUMNS
        }
        arrays |= {name: values for name, values in columns.items() if values is not None}
    tables = {"users": dataset.users, "items": dataset.items}
    if dataset.reviews is not None:
        tables["reviews"] = pa.table({"text": dataset.reviews})
    return Artifact(arrays, tables, {"facts": dataset.facts.model_dump()})


def unpack(artifact: Artifact, reading_notes: tuple[str, ...]) -> Dataset:
    arrays = artifact.arrays
    tables = artifact.tables
    facts = Facts(**artifact.meta["facts"])
    facts = facts.model_copy(update={"notes": (*reading_notes, *facts.notes)})
    train, test = (
        Histories(
            **{column: arrays[name] for column in COLUMNS if (name := f"{part}_{column}") in arrays}
        )
        for part in ("train", "test")
    )
    indices = arrays["label_indices"]
    labels = sparse.csr_array(
        (np.ones(len(indices), np.float32), indices, arrays["label_indptr"]),
        shape=(len(tables["items"]), len(facts.label_names)),
    )
    reviews = tables["reviews"]["text"] if "reviews" in tables else None
    return Dataset(tables["users"], tables["items"], labels, train, test, facts, reviews)
