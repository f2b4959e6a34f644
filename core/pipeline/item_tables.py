"""A dataset's `Catalogue`: the tables that take a pass over all rows, and putting them together."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Array
from ..breadth.main_labels import main_labels, subject_labels
from ..curiosity.population import Population
from ..data.dataset import Dataset
from ..data.panel import panel_users
from ..ranking.catalogue import Catalogue
from ..ranking.signals.label_distance import usual_label_distance
from ..ranking.timeline import Timeline

AVERAGE_ROWS = 10
"""An item's liked share starts from this many average rows, so that one rating decides little."""


def study_items(dataset: Dataset) -> dict[str, Array]:
    train = dataset.train
    liked = dataset.liked(train)
    likes = np.bincount(train.items, liked, len(dataset.items)) + AVERAGE_ROWS * liked.mean()
    panel = train.take(panel_users(len(train)))
    studied = {
        "liked_share": likes / (dataset.popularity + AVERAGE_ROWS),
        "usual_label_distance": np.array([usual_label_distance(dataset.labels, panel)]),
    }
    if train.times is not None:
        studied |= vars(Timeline.of(train.owners, train.items, train.times))
    return studied


def catalogue(dataset: Dataset, studied: Mapping[str, Array], population: Population) -> Catalogue:
    timeline = None
    if dataset.train.times is not None:
        timeline = Timeline(studied["starts"], studied["cells"], studied["rows_before"])
    return Catalogue(
        popularity=dataset.popularity,
        head=dataset.head,
        liked_share=studied["liked_share"],
        liked_from=dataset.liked_from,
        timeline=timeline,
        labels=dataset.labels,
        label_names=dataset.facts.label_names,
        is_subject=subject_labels(dataset),
        main_labels=main_labels(dataset),
        curiosity=population.curiosity(),
        default_decay=population.default_decay,
        usual_label_distance=float(studied["usual_label_distance"][0]),
    )
