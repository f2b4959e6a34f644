import numpy as np
import pyarrow as pa
import pytest

from core.data.prepare import prepare
from core.data.split import Split
from core.data.tables import Tables
from core.errors import WundtError
from core.scores.imported import ImportedScores, match_scores, match_vectors

ROWS = [
    ("007", "a", False),
    ("007", "b", True),
    ("x", "b", False),
    ("x", "c", False),
    ("x", "d", True),
]


def table(names, rows):
    return pa.table(dict(zip(names.split(), zip(*rows, strict=True), strict=True)))


@pytest.fixture(scope="module")
def dataset():
    """a, b and c are trained on; d is only held out."""
    return prepare(Tables(table("user item held_out", ROWS)), Split())


def scored(dataset, *rows):
    arrays, notes = match_scores(table("user item score", rows), dataset)
    return ImportedScores(arrays).score(np.arange(2), dataset.train), " ".join(notes)


def test_a_hand_worked_table(dataset):
    ours = [
        ("007", item, score) for item, score in zip("abbcdz", (9.0, 1, 2, -3, 5, 6), strict=True)
    ]
    matrix, notes = scored(dataset, *ours, ("y", "a", 1))
    np.testing.assert_array_equal(matrix, [[np.nan, 2, -3], [np.nan] * 3])
    for words in (
        "such as 'y'",
        "such as 'z'",
        "kept: 1.",
        "left out: 1.",
        "no training row: 1.",
        "not judged: 1.",
    ):
        assert words in notes
    assert "No list holds" not in notes and "as numbers" not in notes


def test_lists_without_any_held_out_item_are_pointed_out(dataset):
    assert "No list holds any held-out item" in scored(dataset, ("007", "c", 1.0))[1]


@pytest.mark.parametrize("mangled", ["7", "7.0"])
def test_ids_that_were_read_as_numbers_are_not_matched_but_explained(dataset, mangled):
    with pytest.raises(WundtError, match="read as numbers: the dataset has '007'"):
        scored(dataset, (mangled, "b", 1.0))


@pytest.mark.parametrize(
    ("low", "high"), [(1e9, 1e9 + 1), (-1e9 - 1, -1e9), (1e-60, 2e-60), (1e200, 1e300), (0, 1)]
)
def test_order_survives_single_precision(dataset, low, high):
    matrix, _ = scored(dataset, ("007", "b", float(high)), ("007", "c", float(low)))
    assert np.inf > matrix[0, 1] > matrix[0, 2] > -np.inf


def test_vectors_get_unit_length_and_gaps_the_average_direction(dataset):
    given = table(
        "item vector", [("b", [0.0, 5.0]), ("a", [2.0, 0.0]), ("c", [0.0, 0.0]), ("z", [1.0, 1.0])]
    )
    vectors, notes = match_vectors(given, dataset)
    np.testing.assert_allclose(vectors, [[1, 0], [0, 1], [0.5**0.5] * 2, [0.5**0.5] * 2], atol=1e-6)
    assert "such as 'z'" in notes[0] and notes[1].endswith(": 2.")
    with pytest.raises(WundtError, match="None of these vectors"):
        match_vectors(given.slice(2), dataset)
