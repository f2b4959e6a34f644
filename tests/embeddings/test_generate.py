import numpy as np
import pytest

from benchmarks.generate import LOYALTY, generate, write
from core.data.prepare import prepare
from core.data.reading import Sources, read
from core.data.split import Split


def test_sizes_are_exact_and_tastes_and_a_long_tail_are_planted():
    made = generate(40_000, 1_003, 5_007, labels=3_001, heavy_user=2_000)
    dataset = prepare(made.tables, Split(kind="none"))
    shape, rows = dataset.training.shape, dataset.train
    assert (shape.rows, shape.users, shape.items, shape.labels) == (40_000, 1_003, 5_007, 3_001)
    assert rows.lengths[dataset.user_index("u0")] >= 2_000
    assert dataset.head.mean() < 0.1
    user_tastes = made.user_tastes[[int(user[1:]) for user in dataset.users["user"].to_pylist()]]
    own = user_tastes[rows.owners] == made.tastes_of(dataset)[rows.items]
    assert own.mean() == pytest.approx(LOYALTY, abs=0.15)
    assert rows.ratings[own].mean() > rows.ratings[~own].mean() + 1
    assert made.recovery(np.eye(20)[made.tastes_of(dataset)], dataset) == 1


def test_the_seed_decides_and_the_files_read_back(tmp_path):
    tables = generate(2_000, 100, 300).tables
    assert tables == generate(2_000, 100, 300).tables != generate(2_000, 100, 300, seed=1).tables
    write(tables, tmp_path)
    direct = prepare(tables, Split())
    back = prepare(
        read(Sources(interactions=tmp_path / "ratings.csv", items=tmp_path / "items.csv")), Split()
    )
    for column in ("indptr", "items", "ratings", "times"):
        np.testing.assert_array_equal(getattr(back.train, column), getattr(direct.train, column))
    assert (back.labels != direct.labels).nnz == 0


def test_impossible_sizes_are_refused():
    with pytest.raises(ValueError, match="as many items as the heavy user"):
        generate(2_000, 100, 300, heavy_user=301)
    with pytest.raises(ValueError, match="pairs free"):
        generate(30_000, 100, 300)
