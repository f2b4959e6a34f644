"""Free tags are cleaned, and curated labels are left alone."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from core.data import sample
from core.data.prepare import prepare
from core.data.split import Split
from core.data.tags import cleaned
from tests.planted import planted

STYLES = ["rock", "pop", "jazz", "folk", "soul", "blues", "metal"]


def clean(lists):
    table, notes = cleaned(pa.table({"item": list(map(str, range(len(lists)))), "labels": lists}))
    return table["labels"].to_pylist(), notes


def whims(n=300):
    """Items with two styles, and two tags that no other item has."""
    return [["rock", f"whim {item}", "pop", f"fancy {item}"] for item in range(n)]


def test_an_item_keeps_its_first_five_tags_of_those_with_support():
    lists, notes = clean([*whims(), *[[f"own {n}", *STYLES] for n in range(5)], None, ["odd"]])
    assert lists[0] == ["rock", "pop"]
    assert lists[300] == ["rock", "pop", "jazz", "folk", "soul"]
    assert lists[-2:] == [[], []]
    assert "5 of 613 were kept: those on 5 items or more, and at most 5" in notes[0]


def test_a_tag_that_the_cut_leaves_without_support_makes_room_for_the_next():
    usual = [[*STYLES[:5], "rare"]] * 5
    lists, _ = clean([*whims(), *usual, ["rare", *STYLES[:5]]])
    assert lists[-1] == STYLES[:5]


def test_spellings_of_a_tag_count_together():
    spelt = [["hip hop", "Hip-Hop"], ["hip hop"], ["hip hop"], ["hiphop"], ["hip_hop"]]
    assert clean([*whims(), *spelt])[0][-5:] == [["hip hop"]] * 5


def test_alphabetical_lists_keep_their_commonest_tags():
    lists, _ = clean([sorted(tags) for tags in [*whims(), *[STYLES] * 5]])
    assert {"rock", "pop"} < set(lists[-1])


@pytest.mark.parametrize("seed", range(5))
def test_whatever_is_kept_was_given_and_has_support(seed):
    rng = np.random.default_rng(seed)
    given = [[f"t{tag}" for tag in dict.fromkeys(rng.zipf(1.3, 12))] for _ in range(400)]
    lists, notes = clean(given)
    assert notes and max(map(len, lists)) == 5
    assert min(Counter(tag for tags in lists for tag in tags).values()) >= 5
    for before, after in zip(given, lists, strict=True):
        assert after == [tag for tag in before if tag in after]


@pytest.mark.parametrize(
    "lists",
    [
        sample.load().items["labels"].to_pylist(),
        [[STYLES[item % 7], f"brand {item % 500}"] for item in range(600)],
        [[f"shelf {(item + step * 37) % 300}" for step in range(8)] for item in range(600)],
        [[f"{item} {step}" for step in range(6)] for item in range(100)],
        [[], None],
    ],
    ids=["genres", "brands", "a taxonomy", "nothing would be left", "none"],
)
def test_other_labels_stay_exactly_as_they_are(lists):
    typed = pa.array(lists, pa.list_(pa.string()))
    assert clean(typed) == (lists, ())


def test_cleaning_is_the_default_and_lets_no_title_word_bring_the_noise_back():
    tables = planted(items=300)
    lists = [tags if item % 2 else [] for item, tags in enumerate(whims())]
    titles = [f"{['John', 'Mary', 'Paul', 'Anne', 'Luke'][n % 5]} Band" for n in range(300)]
    items = pa.table({"item": tables.items["item"], "title": titles, "labels": lists})
    tables = replace(tables, items=items)

    facts = prepare(tables, Split()).facts
    assert set(facts.label_names) - set(facts.behaviour_labels) == {"rock", "pop"}
    assert facts.tags_cleaned and "free tags" in facts.label_notes[0]
    raw = prepare(tables, Split(), clean_tags=False).facts
    assert {"whim 1", "“john”"} < set(raw.label_names) and not raw.tags_cleaned
