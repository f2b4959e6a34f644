"""What a rule or a signal may need. Each function says what is lacking, or returns None."""

from collections.abc import Callable

from .candidates import Candidates

Need = Callable[[Candidates], str | None]
"""The text completes a sentence that begins with the name of whatever has the need."""


def first_lack(needs: tuple[Need, ...], candidates: Candidates) -> str | None:
    lacks = (need(candidates) for need in needs)
    return next(filter(None, lacks), None)


def curve(candidates: Candidates) -> str | None:
    if candidates.catalogue.curiosity.surprise.fault:
        return "needs a curiosity curve, and this dataset's labels give none."
    return None


def vectors(candidates: Candidates) -> str | None:
    if candidates.vectors is None:
        return "needs item embeddings, and none are built yet."
    return None


def labels(candidates: Candidates) -> str | None:
    if not candidates.catalogue.labels.nnz:
        return "needs item labels, and this dataset has none."
    return None


def main_labels(candidates: Candidates) -> str | None:
    if not candidates.catalogue.main_labels.names:
        return "needs labels that say what items are, and this dataset has none."
    return None


def regions_or_labels(candidates: Candidates) -> str | None:
    if candidates.regions is None and main_labels(candidates):
        return "needs item embeddings or labels, and there are none yet."
    return None


def ratings(candidates: Candidates) -> str | None:
    if not candidates.scores_are_ratings:
        return "adds to an estimated rating, so it needs a rating backbone, such as SVD."
    return None
