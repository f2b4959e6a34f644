"""From requests to lists. Histories and pools are made as a dataset's are; `Rule.rank` ranks."""

from typing import NamedTuple

import numpy as np

from .. import arrays
from ..arrays import Array
from ..closures import distances
from ..curiosity.model import CurveFitter
from ..data.histories import AFTER_ALL_DATA, Histories
from ..ranking.candidates import Candidates
from ..ranking.reasons import Reasons
from ..ranking.rules import RULES
from ..scores.precision import are_masks, rescale_for_float32
from .contents import Bundle
from .requests import Requests

NEW_ITEM = "Stays: too new to judge, so it keeps the place that its score gives it."


class Pick(NamedTuple):
    row: int
    """The row of the requests' scores that offered the item."""
    reason: str | None


def answer(
    bundle: Bundle, requests: Requests, keep_new_items: bool, with_reasons: bool
) -> list[list[Pick]]:
    """Each person's list."""
    settings = bundle.settings
    rule = RULES[settings.rule]
    offered = _offered_rows(requests)
    is_rankable = _look_up(bundle.rankable, requests.scored[offered], unknown=False)
    rows, candidates = _candidates(bundle, requests, offered[is_rankable])
    lists = rule.rank(candidates, settings.dials, limits=bundle.limits)
    reasons = Reasons(rule, lists, lambda items: [bundle.titles[item] for item in items])

    answers = []
    for person, positions in enumerate(lists.positions):
        listed = rows[positions[positions >= 0]].tolist()
        if with_reasons:
            sentences = [reason.sentence for reason in reasons.listed(person)]
            answers.append(list(map(Pick, listed, sentences)))
        else:
            answers.append([Pick(row, None) for row in listed])
    if keep_new_items:
        _insert_new_items(answers, bundle, requests, offered)
    return answers


def _insert_new_items(
    answers: list[list[Pick]], bundle: Bundle, requests: Requests, offered: Array
) -> None:
    """An available item that cannot be ranked takes the place that its score alone gives it."""
    k = bundle.settings.k
    rows = offered[_look_up(bundle.available, requests.scored[offered], unknown=True)]
    rows = rows[np.lexsort((rows, -requests.scores[rows], requests.scored_people[rows]))]
    people = requests.scored_people[rows]
    places = arrays.places(_indptr(people, requests.n_people))
    is_new = ~_look_up(bundle.rankable, requests.scored[rows], unknown=False)
    for index in np.flatnonzero(is_new & (places < k)):
        picks = answers[people[index]]
        picks.insert(places[index], Pick(int(rows[index]), NEW_ITEM))
        del picks[k:]


def histories_of(bundle: Bundle, requests: Requests) -> Histories:
    """Of the known items. A repeated one keeps its earliest time and its latest rating."""
    known = np.flatnonzero(requests.chosen < len(bundle.item_ids))
    is_timed = ~np.isnan(requests.times[known])
    times = AFTER_ALL_DATA + known  # Rows without a time are the latest, in the order given.
    times[is_timed] = requests.times[known[is_timed]]
    order = np.lexsort((times, requests.choosers[known]))
    rows = known[order]

    pairs = _pairs(requests.choosers[rows], requests.chosen[rows])
    _, firsts, pair_of_row = np.unique(pairs, return_index=True, return_inverse=True)
    latest_rated = firsts.copy()
    rated = np.flatnonzero(~np.isnan(requests.ratings[rows]))
    np.maximum.at(latest_rated, pair_of_row[rated], rated)
    ever_liked = np.bincount(pair_of_row, requests.liked[rows]) > 0
    kept = np.sort(firsts)
    return Histories(
        indptr=_indptr(requests.choosers[rows[kept]], requests.n_people),
        items=requests.chosen[rows[kept]].astype(np.int32),
        ratings=requests.ratings[rows[latest_rated[pair_of_row[kept]]]],
        times=times[order[kept]],
        liked=ever_liked[pair_of_row[kept]],
    )


def _offered_rows(requests: Requests) -> Array:
    """By person, the best-scored row of each item that they lack and that no score rules out."""
    pairs = _pairs(requests.scored_people, requests.scored)
    rows = np.flatnonzero(np.isfinite(requests.scores))
    rows = rows[np.lexsort((-requests.scores[rows], pairs[rows]))]
    # An item that they have comes first among its equals, so that only the others' firsts are left.
    had = _pairs(requests.choosers, requests.chosen)
    _, firsts = np.unique(np.concatenate([had, pairs[rows]]), return_index=True)
    rows = rows[firsts[firsts >= len(had)] - len(had)]
    return rows[~are_masks(requests.scores[rows])]


def _candidates(bundle: Bundle, requests: Requests, rows: Array) -> tuple[Array, Candidates]:
    """Each person's pool from these rows of the scores, and the row of each candidate."""
    people = requests.scored_people[rows]
    items = requests.scored[rows].astype(np.int32)
    indptr = _indptr(people, requests.n_people)
    scores = rescale_for_float32(requests.scores[rows], arrays.lengths(indptr)).astype(np.float32)
    # As in a score table, ties go to the more popular item, and then by index.
    order = np.lexsort((items, -bundle.catalogue.popularity[items], -scores, people))
    in_pool = arrays.places(indptr) < bundle.pool
    pooled = order[in_pool]
    indptr = arrays.keep_where(indptr, in_pool)
    items = items[pooled]

    settings = bundle.settings
    histories = histories_of(bundle, requests)
    distance = None
    if bundle.vectors is not None and RULES[settings.rule].reads_distances:
        distance = distances(settings.closure, bundle.vectors, histories, indptr, items)
    weights = bundle.forecast_weights
    candidates = Candidates(
        catalogue=bundle.catalogue,
        curve_fitter=CurveFitter(bundle.catalogue.curiosity, histories, settings.familiarity),
        # A request names no user, so the history seeds a control's random order.
        users=arrays.row_sums(histories.indptr, histories.items).astype(np.int64),
        indptr=indptr,
        items=items,
        scores=scores[pooled].astype(np.float64),
        vectors=bundle.vectors,
        distance=distance,
        regions=bundle.regions,
        forecast_weights=None if weights is None else lambda: weights,
        scores_are_ratings=bundle.scores_are_ratings,
    )
    return rows[pooled], candidates


def _pairs(people: Array, items: Array) -> Array:
    """Each (person, item) as one number."""
    return people << 32 | items


def _indptr(people: Array, n_people: int) -> Array:
    """Of rows that are sorted by person."""
    return people.searchsorted(np.arange(n_people + 1))


def _look_up(mask: Array, items: Array, unknown: bool) -> Array:
    """`mask[items]`, and `unknown` for an item that the bundle lacks."""
    return np.where(items < len(mask), mask.take(items, mode="clip"), unknown)
