"""Finding an item by what people really type."""

from dataclasses import replace

import pyarrow as pa
import pytest

TITLES = [  # The most popular first.
    "Matrix, The (1999)",
    "Star Wars: Episode IV - A New Hope (1977)",
    "Rock, The (1996)",
    "Léon: The Professional (a.k.a. The Professional) (1994)",
    "Schindler's List (1993)",
    "Matrix Reloaded, The (2003)",
    "WALL·E (2008)",
    "Napoleon Dynamite (2004)",
    "Arthur 2: On the Rocks (1988)",
    "War of the Worlds (2005)",
    "War of the Worlds (2005)",
    "千と千尋の神隠し",
    "!!!",
    "i3",
]


@pytest.fixture(scope="module")
def dataset(engine):
    dataset = engine.dataset
    titles = dataset.items["title"].to_pylist()
    for item, title in zip((-dataset.popularity).argsort(kind="stable"), TITLES, strict=False):
        titles[item] = title
    items = dataset.items.drop_columns("title").append_column("title", pa.array(titles))
    return replace(dataset, items=items)


@pytest.mark.parametrize(
    ("typed", "first", "opens"),
    [
        ("The Matrix", 0, True),
        ("matrix 1999 the", 0, True),
        ("matrix", 0, False),
        ("matirx", 0, False),
        ("Star Wars A New Hope", 1, False),
        ("The Rock", 2, True),
        ("Leon", 3, False),
        ("schindlers list", 4, True),
        ("Wall-E", 6, True),
        ("napol", 7, False),
        ("War of the Worlds", 9, False),
        ("神隠し", 11, False),
        ("!!!", 12, False),
    ],
)
def test_the_best_match_comes_first_and_only_a_sole_exact_one_opens(dataset, typed, first, opens):
    found = dataset.find_items(typed, 30)
    assert dataset.titles(found.items[:1]) == [TITLES[first]]
    assert found.exact == (found.items[0] if opens else None)


def test_an_id_opens_its_item_unless_it_is_also_a_title(dataset):
    assert dataset.find_items("i7", 30).exact == dataset.item_index("i7")
    both = dataset.find_items("i3", 30)
    assert both.exact is None
    assert both.items[0] == dataset.item_index("i3")
    assert dataset.titles(both.items[1:2]) == ["i3"]


@pytest.mark.parametrize("typed", ["zzzzqq", "the zzzzqq", "(.*", "2006 2007"])
def test_nothing_alike_finds_nothing(dataset, typed):
    assert not len(dataset.find_items(typed, 30).items)
