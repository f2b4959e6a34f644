"""The bubble: how closely the backbone's list repeats a person's history."""

import numpy as np

from ..arrays import Array
from ..cohort import Cohort
from ..errors import Unavailable
from ..settings import Settings
from .lists import valued_list
from .theme import View, shortened


def bubble_view(person: Cohort, settings: Settings, name: str) -> View:
    """The latest items beside the backbone's list, each marked with those of the person's pet labels that it has."""
    dataset, history = person.built.dataset, person.histories.row(0)
    listed = person.pools(settings).items[: settings.k]
    if not len(listed):
        raise Unavailable("This backbone has no candidates for this user.")
    met = dataset.labels[history].sum(0)
    everywhere = dataset.labels.sum(0) / dataset.labels.shape[0]
    excess = met - len(history) * everywhere
    pets = [label for label in np.argsort(-excess, kind="stable")[:2].tolist() if excess[label] > 0]
    names = [shortened(dataset.facts.label_names[label], 24) for label in pets]
    having = dataset.labels[:, pets].sum(1) > 0

    def column(label: str, items: Array) -> str:
        marks = [
            ", ".join(np.array(names, object)[row > 0])
            for row in dataset.labels[items][:, pets].toarray()
        ]
        return f"<div>{valued_list(label, dataset.titles(items), marks)}</div>"

    takeaway = (
        f"The most popular {max(dataset.head.mean(), 0.01):.0%} of items fill {dataset.head[listed].mean():.0%} "
        "of their list."
    )
    if pets:
        takeaway = (
            f"{name} leans to {' and '.join(names)}. Such items are {having[listed].mean():.0%} of what they are "
            f"offered, against {having.mean():.0%} of the catalogue. {takeaway}"
        )
    columns = column("What they chose last", history[::-1][: len(listed)]) + column(
        "What they are offered", listed
    )
    return View(takeaway, html=f'<div class="w-pair">{columns}</div>')
