"""Finding items by title: in any word order, whatever the accents, and with slips of the finger."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy import sparse

from ..arrays import Array

# What a typed word is worth, by how a title has it.
WHOLE = 1.0
BEGUN = 0.85
MISSPELT = 0.8
INSIDE = 0.6
LEAST_SHARE = 0.55
"""A title must be worth this share of the typed letters."""
NEAR_BEST = 0.75
"""And this share of what the best title is worth."""
MOST_WORDS = 12
_BRACKETS = r"\([^()]*\)|\[[^\[\]]*\]"


@dataclass(frozen=True)
class Matches:
    items: Array
    """The best first."""
    exact: int | None
    """The item, if just one has exactly that title or id."""


class TitleIndex:
    """Which words each title has. Typed words are matched with those words, not with all titles."""

    def __init__(self, titles: pa.ChunkedArray, popularity: Array) -> None:
        self.titles = titles.combine_chunks()
        self.popularity = popularity
        words = _words(self.titles)
        encoded = pc.dictionary_encode(words.flatten())
        self.words = encoded.dictionary
        self.spellings = self.words.to_pylist()
        columns = encoded.indices.to_numpy()
        self.holders = sparse.csr_array(
            (np.ones(len(columns), bool), columns, words.offsets.to_numpy()),
            shape=(len(titles), len(self.words)),
        ).T.tocsr()
        """words × items."""

    def find(self, text: str) -> tuple[Array, Array]:
        """The matching items, best first and then most popular; and those that match exactly."""
        (typed,) = _words(pa.array([text])).to_pylist()
        if not any(typed):  # Such as the band !!!
            found = np.flatnonzero(pc.match_substring(self.titles, text).to_numpy(False))
            return self._popular_first(found), found[:0]

        weighed = typed[:MOST_WORDS]
        worth = np.sum([len(word) * self._worth(word) for word in weighed], axis=0)
        share = np.round(worth / sum(map(len, weighed)), 6)
        found = self._popular_first(
            np.flatnonzero(share >= max(LEAST_SHARE, NEAR_BEST * share.max()))
        )
        found = found[np.argsort(-share[found], kind="stable")]
        complete = found[share[found] == WHOLE]
        return found, complete[self._are_titled(complete, typed)]

    def _popular_first(self, items: Array) -> Array:
        return items[np.argsort(-self.popularity[items], kind="stable")]

    def _worth(self, word: str) -> Array:
        """For each item, the best that any word of its title does for a typed word."""
        starts = pc.find_substring(self.words, word).to_numpy()
        alike = [(INSIDE, np.flatnonzero(starts > 0))]
        if slips := _allowed_slips(word):
            close = process.extract(
                word, self.spellings, scorer=OSA.distance, score_cutoff=slips, limit=None
            )
            alike.append((MISSPELT, np.array([index for _, _, index in close], int)))
        alike.append((BEGUN, np.flatnonzero(starts == 0)))
        alike.append((WHOLE, np.flatnonzero(pc.equal(self.words, word).to_numpy(False))))
        worth = np.zeros(len(self.titles))
        for value, words in alike:
            worth[self.holders[words].indices] = value
        return worth

    def _are_titled(self, items: Array, typed: list[str]) -> Array:
        """Whether a title has just these words, with or without what it has in brackets."""
        titles = self.titles.take(items)
        exact = np.zeros(len(items), bool)
        for spelling in (titles, pc.replace_substring_regex(titles, _BRACKETS, " ")):
            words = _words(spelling)
            as_long = np.flatnonzero(pc.list_value_length(words).to_numpy() == len(typed))
            same = [sorted(own) == sorted(typed) for own in words.take(as_long).to_pylist()]
            exact[as_long] |= np.array(same, bool)
        return exact


def _allowed_slips(word: str) -> int:
    """None in a number or a short word, where one slip makes another word."""
    if len(word) < 4 or re.search(r"\d", word):
        return 0
    return 1 if len(word) < 8 else 2


def _words(texts: pa.Array) -> pa.ListArray:
    """In lower case, without accents or apostrophes. A text without letters has one empty word."""
    plain = pc.utf8_lower(pc.utf8_normalize(texts, "NFKD"))
    plain = pc.replace_substring_regex(plain, r"[\x{300}-\x{36f}'’]", "")
    spaced = pc.replace_substring_regex(plain, r"[^\pL\pN\pM ]+", " ")
    return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(spaced))
