import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from core.data.labels import usable_labels
from core.data.prepare import prepare
from core.data.split import Split
from core.data.tables import Tables
from tests.planted import planted

ROWS = planted().interactions


def dataset(**columns):
    items = {
        name: [make(n) for n in range(150)]
        for name, make in {"item": "i{}".format, **columns}.items()
    }
    return prepare(Tables(ROWS, pa.table(items)), Split())


def paired_share(data):
    n_catalogue = data.facts.n_catalogue
    usable = usable_labels(data.labels, n_catalogue)
    return np.mean(data.labels[:n_catalogue] @ usable >= 2)


def test_usable_labels_are_neither_unique_nor_nearly_universal():
    labels = np.zeros((12, 4))
    labels[:10, 0] = 1  # on every labelled item of the catalogue: item 10 has no label
    labels[:9, 1] = 1
    labels[:2, 2] = 1
    labels[[0, 11], 3] = 1  # item 11 is outside the catalogue
    assert usable_labels(sparse.csr_array(labels), 11).tolist() == [False, True, True, False]


def test_items_that_mostly_have_two_genres_keep_exactly_their_own():
    data = dataset(
        title=lambda n: f"Film ({1950 + n % 60})",
        labels=lambda n: [f"a{n % 3}", f"b{n % 4}"][: 1 + (n % 6 > 0)],
    )
    assert data.facts.label_names == ("a0", "a1", "a2", "b0", "b1", "b2", "b3")
    assert data.facts.inferred_labels == data.facts.notes == ()


def test_the_decade_comes_first():
    data = dataset(
        title=lambda n: f"Red film ({1970 + n % 30})",
        labels=lambda n: [f"a{n % 4}", "root", f"own {n}"],
    )
    assert data.facts.inferred_labels == ("1970s", "1980s", "1990s")
    assert data.labels_of(data.item_index("i13")) == ["1980s", "a1", "own 13", "root"]
    assert data.facts.notes == (
        "100% of the items had fewer than two usable labels, so more were inferred from the year.",
    )


def test_then_words_of_titles():
    colours, things = ["red", "blue", "pink", "grey"], ["mug", "bag", "hat", "pen", "tin"]
    data = dataset(title=lambda n: f"THE {colours[n % 4].upper()} shop {things[n % 5]} no. {n}")
    assert data.labels_of(data.item_index("i6")) == ["“bag”", "“pink”"]
    assert len(data.facts.inferred_labels) == 9


def test_then_behaviour_which_finds_the_planted_clusters():
    data = dataset()
    assert paired_share(data) > 0.95
    clusters = np.array([int(item[1:]) % 3 for item in data.items["item"].to_pylist()])
    members = data.labels.T @ np.eye(3)[clusters]
    assert members.max(axis=1).sum() / members.sum() > 0.8


@pytest.mark.parametrize(("n_users", "n_items"), [(1, 1), (1, 30), (30, 1), (2, 13), (40, 40)])
def test_behaviour_labels_every_item_even_where_all_chose_the_same(n_users, n_items):
    rows = [{"user": f"u{u}", "item": f"i{i}"} for u in range(n_users) for i in range(n_items)]
    data = prepare(Tables(pa.Table.from_pylist(rows)), Split(kind="none"))
    assert set(data.labels.sum(axis=1)) <= {1, 2}


def test_behaviour_never_sees_held_out_rows():
    held = np.arange(len(ROWS)) % 5 == 0
    marked = Tables(ROWS.append_column("held_out", pa.array(held)))
    other_items = ROWS["item"].take(np.where(held, 1, np.arange(len(ROWS))))
    first = prepare(marked, Split())
    second = prepare(Tables(marked.interactions.set_column(1, "item", other_items)), Split())
    trained = first.facts.n_trained
    assert first.facts.label_names == second.facts.label_names
    assert not (first.labels[:trained] != second.labels[:trained]).nnz
