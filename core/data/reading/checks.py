"""Every check of a guess against the values.

Names only propose a role. The first half of this file judges a proposal by a table's first rows,
and says what is wrong with it, or None. The second half judges whole columns, once they are read.
"""

import itertools
import re
import statistics
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from ...arrays import Array
from ..dataset import LIKED_SHARE
from .options import Role
from .sample import NUMBER, Sample
from .values import NO
from .vocabulary import NOBODY, ORDER, VAGUE, is_marked_as_id, plain

# Fewer rows than this show too little to overrule a name.
ENOUGH_ROWS = 20
ROUNDED = r"\d([.,]\d{1,8})?E\+\d\d"
_CALENDAR_DATE = re.compile(r"((19|20)\d\d[-/.][01]?\d[-/.]\d\d?|\d\d?[/.]\d\d?[/.]\d{4})([ T].*)?")
_DECIMAL = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*|-\d+[.,]\d+")
_LARGEST_RATING = 100


def not_an_id(sample: Sample, name: str) -> str | None:
    """What rules a column out as any kind of id."""
    if sample.mostly(name, _CALENDAR_DATE):
        return "holds dates"
    # Analytics tools do write ids such as 177.155, and call them ids.
    if sample.mostly(name, _DECIMAL) and not is_marked_as_id(name):
        return "holds decimals"
    return None


def id_fault(sample: Sample, name: str, role: Role, user: str | None) -> str | None:
    """What speaks against a column as the user or the item, where another might do."""
    if sample.share(name, re.compile(ROUNDED)):
        return "was rounded by a spreadsheet"
    if len(sample) < ENOUGH_ROWS:
        return None
    if role == "user":
        return _user_fault(sample, name)
    if _counts_lines(sample.numbers(name)):
        return "numbers the lines of an order"
    if user and sample.n_distinct(user) > 1 and not sample.is_shared(name, user):
        return "is never shared between users"
    return None


def known_share(sample: Sample, name: str) -> float:
    """The share of the rows in which an id column names somebody or something."""
    commonest, share = sample.commonest(name)
    filled = len(sample.values(name)) / max(1, len(sample))
    if commonest and commonest.lower() in NOBODY and sample.n_distinct(name) > 4:
        return filled - share
    return filled


def _user_fault(sample: Sample, name: str) -> str | None:
    if sample.n_distinct(name) == len(sample.values(name)):
        return "has a new value in every row"
    for order in sample.rows.column_names:
        if order != name and re.fullmatch(ORDER, plain(order)):
            pairs = set(zip(sample.cells(name), sample.cells(order), strict=True))
            if len(pairs) == sample.n_distinct(name) == sample.n_distinct(order):
                return f"has a new value for every {order!r}"
    return None


def _counts_lines(numbers: list[float]) -> bool:
    """Whether the values go 1, 2, 3, 1, 1, 2, in runs of any length."""
    runs = [after in (1, before + 1) for before, after in itertools.pairwise(numbers)]
    lengths = {before for before, after in itertools.pairwise(numbers) if after == 1}
    return bool(runs) and all(runs) and (len(lengths) > 1 or max(numbers) < 4)


def counts_rows(sample: Sample, name: str) -> bool:
    numbers = sample.numbers(name)
    if len(numbers) < max(len(sample), 5):
        return False
    return all(after == before + 1 for before, after in itertools.pairwise(numbers))


def fault(sample: Sample, name: str, role: Role, ids: Mapping[Role, str], sure: bool) -> str | None:
    """What speaks against any other role in a table of interactions.

    A name that is not `sure` of its role needs the values to speak for it.
    """
    item = ids.get("item")
    if role in ("rating", "count"):
        return _feedback_fault(sample, name, role, item, sure and plain(name) not in VAGUE)
    if role == "outcome" and not sample.is_flag(name, NO):
        return "is not yes or no"
    if role in ("outcome", "event") and item and sample.is_fixed_by(name, item):
        return "describes the item"
    if role in ("title", "labels", "year", "available") and item:
        if not sure and not sample.is_fixed_by(name, item):
            return "is not seen to describe the item"
        # Users' own tags do vary, but they are words, and stand in every row.
        are_tags = role == "labels" and not sample.mostly(name, NUMBER)
        are_tags &= not sample.is_flag(name) and known_share(sample, name) > 0.9
        if role in ("labels", "year") and sample.varies_within(name, item) and not are_tags:
            return "varies within an item"
        if role == "labels" and len(sample) >= ENOUGH_ROWS and sample.comes_and_goes(name, item):
            return "describes some rows of an item, and not others"
    return None


def _feedback_fault(
    sample: Sample, name: str, role: Role, item: str | None, sure: bool
) -> str | None:
    numbers = sample.numbers(name)
    is_average = any(number % 0.5 for number in numbers)
    if item and (is_average or not sure) and sample.is_fixed_by(name, item):
        return "describes the item"
    if sure:
        return None
    if not sample.mostly(name, NUMBER):
        return "holds no numbers"
    if role == "rating" and numbers and statistics.median(numbers) > _LARGEST_RATING:
        return "is on no rating scale"
    return None


def is_category(sample: Sample, name: str, item: str) -> bool:
    """Whether a column holds words that each item keeps, and that several items share."""
    if sample.mostly(name, NUMBER) or sample.is_flag(name) or not_an_id(sample, name):
        return False
    is_shared = sample.n_distinct(name) <= sample.n_distinct(item) / 3
    return is_shared and known_share(sample, name) > 0.9 and sample.is_fixed_by(name, item)


def are_friends(sample: Sample, name: str, user: str) -> bool:
    """Whether users have several rows, which differ in a value that is spelled like their ids."""

    def spellings(column: str) -> set[str]:
        return {re.sub(r"\d+", "0", value) for value in sample.values(column)}

    is_varied = sample.n_distinct(name) >= sample.n_distinct(user) / 2
    return is_varied and sample.varies_within(name, user) and spellings(name) == spellings(user)


def is_count(numbers: list[float]) -> bool:
    """Whether whole numbers have a long tail, rather than a scale and perhaps a spike beyond it."""
    if not numbers or any(number % 1 or number < 0 for number in numbers):
        return False
    has_tail = max(numbers) > 10 and statistics.median(numbers) < max(numbers) / 4
    falls_from_least = min(numbers) in statistics.multimode(numbers)
    is_flat = numbers.count(min(numbers)) < len(numbers) / 3
    return has_tail and (len(set(numbers)) > 12 or (falls_from_least and not is_flat))


def is_scale(numbers: list[float]) -> bool:
    """Whether the values are whole or half stars, out of five or of ten."""
    levels = set(numbers)
    on_steps = all(level % 0.5 == 0 and level >= 0 for level in levels)
    return on_steps and len(levels) >= 3 and max(levels) in (5, 10)


def is_unshared(users: pa.DictionaryArray, items: pa.DictionaryArray) -> bool:
    """Whether no item at all has two users, although there are rows enough to expect it."""
    if len(users) < 2 * ENOUGH_ROWS:
        return False
    for n_rows in (100_000, len(users)):  # The first rows nearly always settle it.
        user_indices = users.indices[:n_rows].to_numpy()
        item_indices = items.indices[:n_rows].to_numpy()
        any_user = np.zeros(len(items.dictionary), user_indices.dtype)
        any_user[item_indices] = user_indices
        if (any_user[item_indices] != user_indices).any():
            return False
    return len(np.unique(user_indices)) > 2


def never_repeats(users: pa.DictionaryArray) -> bool:
    if not 2 * ENOUGH_ROWS <= len(users) <= len(users.dictionary):
        return False
    return len(users.indices.unique()) == len(users)


def outsized_id(ids: pa.DictionaryArray) -> tuple[str, float] | None:
    """An id with far more rows than is usual, and its share of all rows."""
    counts = np.bincount(ids.indices.drop_null().to_numpy(), minlength=1)
    most = counts.max()
    if len(counts) < 5 or most < max(ENOUGH_ROWS / 2, counts.sum() / 10, 5 * np.median(counts)):
        return None
    return ids.dictionary[int(counts.argmax())].as_py(), most / counts.sum()


def spikes(levels: Array, counts: Array) -> list[float]:
    """Which of the distinct ratings, in rising order, lie off the scale that the others form."""
    found = []
    for n_beyond in (3, 2, 1):
        if len(levels) - n_beyond < 3:
            continue
        top = levels[-n_beyond - 1]
        beyond = levels[-n_beyond]
        if beyond > 2 * top and (4 <= top <= 10 or set(f"{beyond:g}") == {"9"}):
            found += levels[-n_beyond:].tolist()
            break
    if len(levels) - len(found) < 4:
        return found
    top = levels[-len(found) - 1]
    if levels[0] < 0 <= levels[1] and top >= 4:
        found.append(levels[0])
    elif levels[0] == 0 and top >= 4:
        stands_apart = levels[1] > 0.3 * top and counts[0] > counts.sum() / 20
        towers = counts[0] > 3 * counts[1] and counts[0] > counts.sum() / 20
        # Values that fall from 0 onwards are amounts, and their 0 is meant.
        if stands_apart or (towers and counts[1:].argmax() > 0):
            found.append(0.0)
    return sorted(map(float, found))


def is_hardly_liked(levels: Array, counts: Array) -> bool:
    """Whether almost no rating comes near the highest, as with plays, prices and minutes."""
    near_top = levels >= LIKED_SHARE * levels[-1]
    return levels[-1] > 10 and counts[near_top].sum() < counts.sum() / 50
