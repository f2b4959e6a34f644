"""What every registered embedder promises."""

import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
import pytest

from core.data.tables import Tables
from core.embeddings import EMBEDDERS
from core.embeddings.neighbours import neighbours
from core.errors import Unavailable
from tests.embeddings.given import as_given
from tests.planted import planted

# Those that download need real words and pictures, and make their promises in test_pretrained.py.
pytestmark = pytest.mark.parametrize(
    "name", [name for name, model in EMBEDDERS.items() if not model.downloads]
)


def embed(name, dataset, **chosen):
    quick = {"epochs": 4} if "epochs" in EMBEDDERS[name].options.model_fields else {"walks": 10}
    vectors = EMBEDDERS[name].train(dataset.training, quick | chosen).arrays["vectors"]
    assert vectors.dtype == np.float32 and vectors.shape == (len(dataset.items), 128)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    return vectors


@cache
def tables():
    """Planted data with reviews, a supplied test part, and four items that nobody has touched."""
    base = planted()
    rows = base.interactions
    rows = rows.append_column(
        "text", pa.array([f"word{n % 40} word{n % 7}" for n in range(len(rows))])
    )
    rows = rows.append_column("held_out", pa.array(np.arange(len(rows)) % 5 == 0))
    new = {
        "item": ["new0", "new1", "new2", "nothing"],
        "title": [None] * 4,
        "labels": [["cluster 0"], ["cluster 1"], ["cluster 2"], None],
    }
    return replace(
        base,
        interactions=rows,
        items=pa.concat_tables([base.items, pa.table(new, base.items.schema)]),
    )


@cache
def trained(name, seed=0):
    dataset = as_given(tables())
    return dataset, embed(name, dataset, seed=seed)


def clusters(dataset):
    return np.array(
        [int(item[1:]) % 3 for item in dataset.item_ids(np.arange(dataset.facts.n_trained))]
    )


@pytest.mark.parametrize("seed", range(3))
def test_recovers_planted_clusters(name, seed):
    dataset, vectors = trained(name, seed)
    truth = clusters(dataset)
    found, _ = neighbours(vectors[: len(truth)], np.arange(len(truth)), 5)
    assert np.mean(truth[found] == truth[:, None]) > 0.65  # Chance is a third.


@pytest.mark.parametrize("seed", range(3))
def test_an_untouched_item_joins_the_items_with_its_label(name, seed):
    dataset, vectors = trained(name, seed)
    truth = clusters(dataset)
    centres = np.array(
        [vectors[: len(truth)][truth == cluster].mean(axis=0) for cluster in range(3)]
    )
    untouched = [dataset.item_index(f"new{cluster}") for cluster in range(3)]
    assert (vectors[untouched] @ centres.T).argmax(axis=1).tolist() == [0, 1, 2]


def test_the_seed_decides_the_result(name):
    dataset, vectors = trained(name)
    assert embed(name, dataset).tobytes() == vectors.tobytes()
    assert not np.allclose(embed(name, dataset, seed=1), vectors)


def test_held_out_rows_change_nothing(name):
    dataset, vectors = trained(name)
    rows = tables().interactions.to_pylist()
    for n, row in enumerate(rows):
        if row["held_out"]:
            row.update(item=["nothing", "new2", "unlisted"][n % 3], rating=0.5, text="word1 leak")
    altered = as_given(replace(tables(), interactions=pa.Table.from_pylist(rows)))
    same_items = [altered.item_index(item) for item in dataset.items["item"].to_pylist()]
    assert same_items != sorted(same_items)
    # An item's place within a matrix product can change its last digits.
    np.testing.assert_allclose(embed(name, altered)[same_items], vectors, atol=1e-5)


def test_progress_only_advances(name):
    shares, model = [], EMBEDDERS[name]
    data = trained(name)[0].training
    model.train(
        data,
        {"epochs": 2} if name != "hine" else {"walks": 5},
        lambda share, step: shares.append(share),
    )
    assert len(shares) > 2 and shares == sorted(shares) and shares[0] >= 0 and shares[-1] <= 1
    assert model.declines(data.shape) is None and model.seconds(data.shape) > 0


@pytest.mark.parametrize("pairs", [["ax"], ["ax", "ay"], ["ax", "bx", "by", "cz"]])
def test_bare_and_tiny_data_embeds_or_says_why_not(name, pairs):
    rows = pa.table({"user": [pair[0] for pair in pairs], "item": [pair[1] for pair in pairs]})
    if name == "hine":
        embed(name, as_given(Tables(rows)), walks=40)
    else:
        with pytest.raises(Unavailable, match="found none"):
            embed(name, as_given(Tables(rows)))
    items = pa.table({"item": ["w", "x", "y", "z"], "labels": [["p"], ["p", "q"], ["p"], ["q"]]})
    if len(pairs) > 2:
        assert len(np.unique(embed(name, as_given(Tables(rows, items)))[:3], axis=0)) == 3


@cache
def imported_with_the_registry():
    code = "import sys, core.embeddings, core.embeddings.map; print(*sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    return set(result.stdout.split())


def test_importing_it_loads_nothing_heavy(name):
    assert EMBEDDERS[name].__module__ in imported_with_the_registry()
    heavy = {"torch", "umap", "numba", "sklearn", "PIL", "soundfile", "transformers"}
    assert not imported_with_the_registry() & heavy
