"""What was clicked or lassoed on the map."""

import numpy as np

from ..arrays import Array
from ..closures import CLOSURES, distances
from ..cohort import Cohort
from ..engine import Engine
from ..settings import Settings
from .lists import valued_list
from .map import placing
from .theme import View, count

NEAREST = 6


def item_view(engine: Engine, person: Cohort, settings: Settings, item: int) -> View:
    """One item's distance, and the history items nearest to it."""
    dataset = engine.dataset
    vectors = engine.vectors(settings.embedder)
    history = person.histories.row(0)

    if item in history:
        where = "in this user's history"
    else:
        pool_of_one = (np.array([0, 1]), np.array([item]))
        distance = distances(settings.closure, vectors, person.histories, *pool_of_one)[0]
        where = placing(distance, CLOSURES[settings.closure].title.lower())
        others = person.candidates(settings).distance
        if others is not None and len(others):
            where += f", farther than {(others < distance).mean():.0%} of the candidates"

    apart = np.linalg.norm(vectors[history] - vectors[item], axis=1)
    nearest = np.argsort(apart, kind="stable")[:NEAREST]
    gaps = [f"{gap:.2f}" for gap in apart[nearest]]
    html = valued_list("Nearest in the history", dataset.titles(history[nearest]), gaps)

    note = ""
    if labels := dataset.labels_of(item)[:12]:
        note = f"Its labels: {', '.join(labels)}."
    return View(f"{dataset.titles([item])[0]} is {where}.", html=html, note=note)


def lasso_view(engine: Engine, person: Cohort, items: Array, limit: int = 12) -> View:
    """What a lasso holds."""
    if not len(items):
        return View("The lasso holds no item.")
    dataset = engine.dataset
    label_counts = dataset.labels[items].sum(0)
    shares = [
        f"{label_counts[label] / len(items):.0%} {dataset.facts.label_names[label]}"
        for label in np.argsort(-label_counts, kind="stable")[:2]
        if label_counts[label]
    ]
    contents = count(len(items), "item")
    if shares:
        contents += ", " + " and ".join(shares)
    known = int(np.isin(items, person.histories.items).sum())

    popular = items[np.argsort(-dataset.popularity[items], kind="stable")[:limit]]
    audiences = [count(int(users), "user") for users in dataset.popularity[popular]]
    html = valued_list("Most popular here", dataset.titles(popular), audiences)
    return View(f"The lasso holds {contents}; this user knows {known:,}.", html=html)
