"""Trained state, to and from the arrays that are stored."""

from dataclasses import dataclass

import numpy as np
import pytest

from core.arrays import Array
from core.backbones import BACKBONES
from core.backbones.ratings import Scale
from core.backbones.state import State
from core.data.histories import Histories


@dataclass(frozen=True)
class Toy(State):
    table: Array
    scale: Scale
    count: int


def test_fields_become_plain_arrays_and_come_back_typed():
    table = np.eye(2)
    arrays = Toy(table, Scale(3, 0.5, 5).in_float32(), 7).to_arrays()
    assert {name: array.tolist() for name, array in arrays.items()} == {
        "table": [[1, 0], [0, 1]],
        "scale": [3, 0.5, 5],
        "count": [7],
    }
    toy = Toy.from_arrays({**arrays, "unnamed": table})
    assert toy.table is table
    assert toy.scale.spread == 0.5 and type(toy.scale.spread) is np.float32
    assert toy.count == 7 and type(toy.count) is int


# One user and two items, with the scores by hand.
FACTORS = {"p": [[2.0]], "q": [[1], [3]]}
BIASES = {"b_u": [1], "b_i": [0, -1]}
STORED = [
    ("svd", {**FACTORS, **BIASES, "scale": [3, 0.5, 5], "reg": [0.1]}, [4.5, 6]),
    ("nmf", {**FACTORS, "typical": [2], "scale": [1, 0.5, 5], "reg": [0.1]}, [2, 4]),
    ("apr", {**FACTORS, "negatives": [0], "user_norm": [2]}, [2, 6]),
    ("ease", {"b": [[0, 2], [3, 0]], "kept": [0, 1], "n_items": [2], "confidence": [0]}, [0, 2]),
    ("coclustering", {**BIASES, "g": [0], "h": [0, 0], "d": [[2]], "scale": [3, 5, 1]}, [6, 5]),
]


@pytest.mark.parametrize(("name", "stored", "expected"), STORED)
def test_stored_models_keep_their_meaning(name, stored, expected):
    model = BACKBONES[name]({key: np.array(value) for key, value in stored.items()})
    scores = model.score(np.array([0]), Histories.of([[0]]))
    np.testing.assert_allclose(scores, [expected])
