"""A dataset's labels as the analyst is shown them: with counts and examples."""

from dataclasses import dataclass

import numpy as np

from .dataset import Dataset
from .labels import usable_labels

EXAMPLES = 3


@dataclass(frozen=True)
class LabelRow:
    label: str
    items: int
    """How many items with interactions have it."""
    share: float
    """Of the training rows."""
    source: str
    usable: bool
    """Whether it can carry surprise."""
    examples: list[str]
    """The titles of its most popular items."""


def label_list(dataset: Dataset, containing: str = "", limit: int | None = None) -> list[LabelRow]:
    """The labels whose name has this text in it, those on the most items first."""
    facts = dataset.facts
    names = facts.label_names
    counts = dataset.labels[: facts.n_catalogue].sum(axis=0).astype(int)
    shares = dataset.popularity @ dataset.labels / len(dataset.train.items)
    usable = usable_labels(dataset.labels, facts.n_catalogue)
    sources = dict.fromkeys(facts.inferred_labels, "inferred")
    sources |= dict.fromkeys(facts.behaviour_labels, "inferred from behaviour")
    by_label = dataset.labels.tocsc()

    def row(label: int) -> LabelRow:
        items = by_label.indices[by_label.indptr[label] : by_label.indptr[label + 1]]
        best_known = items[np.argsort(-dataset.popularity[items], kind="stable")[:EXAMPLES]]
        return LabelRow(
            label=names[label],
            items=int(counts[label]),
            share=float(shares[label]),
            source=sources.get(names[label], "given"),
            usable=bool(usable[label]),
            examples=dataset.titles(best_known),
        )

    wanted = containing.strip().casefold()
    commonest_first = np.argsort(-counts, kind="stable")
    found = [label for label in commonest_first if wanted in names[label].casefold()]
    return [row(label) for label in found[:limit]]
