"""What the analyst has decided about labels. None of it changes an interaction or the split."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
from pydantic import BaseModel
from scipy import sparse

from ..errors import WundtError
from .dataset import Dataset


class LabelEdit(BaseModel, frozen=True):
    """Merge `labels` into one called `into`, or without that, drop them."""

    labels: tuple[str, ...]
    into: str | None = None

    def __str__(self) -> str:
        listed = ", ".join(f"'{label}'" for label in self.labels)
        if self.into is None:
            return f"Dropped {listed}."
        if len(self.labels) == 1:
            return f"Renamed {listed} to '{self.into}'."
        return f"Merged {listed} into '{self.into}'."


class LabelPlan(BaseModel, frozen=True):
    clean: bool = True
    """Whether labels that look like free tags are cleaned."""
    themes: str | None = None
    """The text encoder that finds themes, if they are wanted."""
    edits: tuple[LabelEdit, ...] = ()
    """Applied in order, after all else. A label that the data no longer has is passed over."""

    @property
    def unedited(self) -> "LabelPlan":
        return self.model_copy(update={"edits": ()})

    def with_edit(
        self, labels: Sequence[str], into: str | None, names: Sequence[str]
    ) -> "LabelPlan":
        """With one more edit. `names` are the labels as they now stand."""
        if not labels:
            raise WundtError("Choose at least one label.")
        for label in labels:
            if label not in names:
                alike = ", ".join(map(repr, get_close_matches(label, names)))
                hint = f" Labels like it: {alike}." if alike else ""
                raise WundtError(f"There is no label called {label!r}.{hint}")
        if into is not None:
            into = " ".join(into.split())
            if not into:
                raise WundtError("The merged label needs a name.")
        edit = LabelEdit(labels=tuple(dict.fromkeys(labels)), into=into)
        if edit.labels == (into,):
            raise WundtError(f"Choose another label to merge with {into!r}, or a new name for it.")
        return self.model_copy(update={"edits": (*self.edits, edit)})

    def undone(self) -> "LabelPlan":
        """Without the last edit."""
        if not self.edits:
            raise WundtError("No label has been dropped or merged, so there is nothing to undo.")
        return self.model_copy(update={"edits": self.edits[:-1]})


def edited(dataset: Dataset, edits: Sequence[LabelEdit]) -> Dataset:
    """A merged label counts as inferred, or as behaviour, if any of its parts does."""
    if not edits:
        return dataset
    facts = dataset.facts
    renamed = _renamed(facts.label_names, edits)

    def new_names(old_names: Sequence[str]) -> tuple[str, ...]:
        return tuple(sorted({renamed[name] for name in old_names if name in renamed}))

    names = new_names(facts.label_names)
    column_of = {name: column for column, name in enumerate(names)}
    old_columns = [column for column, name in enumerate(facts.label_names) if name in renamed]
    new_columns = [column_of[name] for name in renamed.values()]
    old_to_new = sparse.csr_array(
        (np.ones(len(renamed), np.float32), np.array([old_columns, new_columns], np.int32)),
        shape=(len(facts.label_names), len(names)),
    )
    changes = {
        "label_names": names,
        "inferred_labels": new_names(facts.inferred_labels),
        "behaviour_labels": new_names(facts.behaviour_labels),
    }
    labels = (dataset.labels @ old_to_new).sign().sorted_indices()
    return replace(dataset, labels=labels, facts=facts.model_copy(update=changes))


def _renamed(names: Sequence[str], edits: Sequence[LabelEdit]) -> dict[str, str]:
    """The final name of each label that is not dropped, in the order of `names`."""
    renamed = {name: name for name in names}
    for edit in edits:
        chosen = set(edit.labels)
        for original in [original for original, name in renamed.items() if name in chosen]:
            if edit.into is None:
                del renamed[original]
            else:
                renamed[original] = edit.into
    return renamed
