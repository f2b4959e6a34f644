import numpy as np
import pyarrow as pa
import pytest

from core.data.prepare import prepare
from core.data.reading import ReadOptions, read_vectors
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
    matrix = ImportedScores(arrays).score(np.arange(2), dataset.train)
    return matrix[:, [dataset.item_index(item) for item in "abc"]], " ".join(notes)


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
    vectors = vectors[[dataset.item_index(item) for item in "abcd"]]
    np.testing.assert_allclose(vectors, [[1, 0], [0, 1], [0.5**0.5] * 2, [0.5**0.5] * 2], atol=1e-6)
    assert "such as 'z'" in notes[0] and notes[1].endswith(": 2.")
    with pytest.raises(WundtError, match="None of these vectors"):
        match_vectors(given.slice(2), dataset)


@pytest.mark.parametrize("mask", [np.finfo(np.float64).min, np.finfo(np.float32).min, -1e9])
def test_a_masking_score_is_left_out_and_spoils_no_other(dataset, mask):
    rows = [("007", "b", 0.25), ("007", "c", 0.5), ("x", "a", float(mask))]
    matrix, notes = scored(dataset, *rows)
    np.testing.assert_array_equal(matrix, [[np.nan, 0.25, 0.5], [np.nan] * 3])
    assert "must mean 'never': 1." in notes


@pytest.mark.parametrize("other", [np.finfo(np.float64).max, 1.0])
@pytest.mark.parametrize(("low", "high"), [(0.25, 0.5), (1e9, 1e9 + 1), (1e-60, 2e-60)])
def test_one_users_score_spoils_no_other_users_order(dataset, other, low, high):
    matrix, _ = scored(dataset, ("007", "b", high), ("007", "c", low), ("x", "a", float(other)))
    assert matrix[0, 1] > matrix[0, 2] and np.isfinite(matrix[1, 0])


def test_a_unicode_minus_drops_no_dimension(tmp_path):
    (tmp_path / "v.csv").write_text("item,d0,d1,d2\na,1,−0.5,2\nb,3,−2e−1,4\n", encoding="utf-8")
    found = read_vectors(tmp_path / "v.csv", ReadOptions())["vector"].to_pylist()
    np.testing.assert_allclose(found, [[1, -0.5, 2], [3, -0.2, 4]], rtol=1e-6)
