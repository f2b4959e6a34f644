"""The bubble: how closely the backbone's list repeats a person's history."""

import numpy as np

from ..arrays import Array
from ..cohort import Cohort
from ..data.dataset import Dataset
from ..errors import Unavailable
from ..settings import Settings
from .lists import valued_list
from .theme import View, shortened


def bubble_view(person: Cohort, settings: Settings, name: str) -> View:
    """The latest items beside the backbone's list, marked with the person's favourite labels."""
    dataset = person.dataset
    history = person.histories.row(0)
    today = person.lists(settings.but(rule="base"))
    listed = today.items[today.filled]
    if not len(listed):
        raise Unavailable("This backbone has no candidates for this user.")
    favourites = _favourite_labels(dataset, history)

    sentences = []
    if favourites:
        has_favourite = dataset.labels[:, favourites].sum(1) > 0
        sentences.append(
            f"{name} leans to {' and '.join(_names(dataset, favourites))}. "
            f"Such items are {has_favourite[listed].mean():.0%} of what they are offered, "
            f"against {has_favourite.mean():.0%} of the catalogue."
        )
    head_share = max(dataset.head.mean(), 0.01)  # So that it never reads 0%.
    sentences.append(
        f"The most popular {head_share:.0%} of items fill "
        f"{dataset.head[listed].mean():.0%} of their list."
    )

    latest = history[::-1][: len(listed)]
    chosen = _column(dataset, "What they chose last", latest, favourites)
    offered = _column(dataset, "What they are offered", listed, favourites)
    return View(" ".join(sentences), html=f'<div class="w-pair">{chosen}{offered}</div>')


def _favourite_labels(dataset: Dataset, history: Array) -> list[int]:
    """Up to two: those that the history has most often beyond what random items would."""
    catalogue_shares = dataset.labels.sum(0) / dataset.labels.shape[0]
    excess = dataset.labels[history].sum(0) - len(history) * catalogue_shares
    highest = np.argsort(-excess, kind="stable")[:2]
    return highest[excess[highest] > 0].tolist()


def _names(dataset: Dataset, labels: list[int]) -> list[str]:
    return [shortened(dataset.facts.label_names[label], 24) for label in labels]


def _column(dataset: Dataset, heading: str, items: Array, favourites: list[int]) -> str:
    names = np.array(_names(dataset, favourites), object)
    has_label = dataset.labels[items][:, favourites].toarray() > 0
    marks = [", ".join(names[row]) for row in has_label]
    return f"<div>{valued_list(heading, dataset.titles(items), marks)}</div>"
