from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.generate import generate
from core.data.tables import Tables
from core.embeddings.graph import ENTITY, ITEM, USER, Graph, build_graph
from core.embeddings.hine import Hine, HineOptions
from core.embeddings.neighbours import neighbours
from core.embeddings.skipgram import descend
from core.errors import WundtError
from tests.embeddings.given import as_given
from tests.planted import planted


def walk(graph, starts, length, **coefficients):
    odds = graph.odds(HineOptions(**coefficients).coefficients)
    return graph.walk(np.array(starts), odds, length, np.random.default_rng(0))


def edges(graph):
    sources = np.repeat(np.arange(len(graph.indptr) - 1) // 3, np.diff(graph.indptr))
    return set(zip(sources.tolist(), graph.neighbours.tolist(), strict=True))


@pytest.mark.parametrize(("c_ue", "share"), [(1, 0.5), (3, 0.75), (0, 0)])
def test_a_step_picks_a_type_by_its_coefficient_and_then_a_neighbour_evenly(c_ue, share):
    user_has = {
        (USER, ITEM): (np.zeros(9, int), np.arange(9)),
        (USER, ENTITY): (np.zeros(1, int), np.zeros(1, int)),
    }
    reached = walk(Graph.of((9, 1, 1), user_has), [9] * 20_000, 2, c_ue=c_ue)[:, 1]
    np.testing.assert_allclose(
        np.bincount(reached, minlength=11) / 20_000, [*[(1 - share) / 9] * 9, 0, share], atol=0.01
    )


def small_graph():
    """Items x y z are nodes 0-2, users a b c 3-5, labels p q 6-7, and the plan 'free' is 8."""
    rows = pa.table({"user": list("aaabc"), "item": list("yxzxz"), "timestamp": [1, 2, 3, 1, 1]})
    items = pa.table({"item": list("xyz"), "labels": [["p", "q"], ["p", "rare"], ["q"]]})
    users = pa.table(
        {
            "user": list("abc"),
            "friends": [["b", "a", "stranger"], ["a"], None],
            "plan": ["free", None, "free"],
        }
    )
    return build_graph(as_given(Tables(rows, items, users), "none").training, 0)


RELATIONS = {
    "c_ui": {(0, 3), (1, 3), (2, 3), (0, 4), (2, 5)},
    "c_ii": {(0, 1), (0, 2)},
    "c_uu": {(3, 4)},
    "c_ei": {(0, 6), (0, 7), (1, 6), (2, 7)},
    "c_ue": {(3, 8), (5, 8)},
    "c_ee": {(6, 7)},
}


def test_the_graph_has_exactly_the_six_relations():
    graph, expected = small_graph(), set().union(*RELATIONS.values())
    assert edges(graph) == expected | {(w, v) for v, w in expected}
    assert len(graph.neighbours) == 2 * len(expected)


@pytest.mark.parametrize("closed", list(RELATIONS)[1:])
def test_a_coefficient_of_zero_closes_its_own_relation(closed):
    walks = walk(small_graph(), [0] * 50, 50, **{closed: 0})
    taken = {
        tuple(sorted(step))
        for step in zip(walks[:, :-1].ravel(), walks[:, 1:].ravel(), strict=True)
    }
    out_of_reach = RELATIONS["c_ee"] if closed == "c_ei" else set()
    assert taken == set().union(*RELATIONS.values()) - RELATIONS[closed] - out_of_reach


def test_tied_times_do_not_link_items_by_their_ids():
    rows = pa.table(
        {"user": ["a"] * 50, "item": [f"{n:02}" for n in range(50)], "timestamp": [7] * 50}
    )
    found = edges(build_graph(as_given(Tables(rows), "none").training, 0))
    steps = [w - v for v, w in found if v < w < 50]
    assert len(steps) == 49 and steps.count(1) < 10


@pytest.mark.parametrize("source", ["friends", "attribute", "reviews"])
def test_side_information_alone_joins_items(source):
    """Each user has one item of their own, so that only the side information connects anything."""
    n = np.arange(40)
    rows, users = {"user": [f"u{i:02}" for i in n], "item": [f"i{i:02}" for i in n]}, {}
    if source == "reviews":
        rows["text"] = [["The smoky peat!", "the sweet vanilla"][i % 2] for i in n]
    elif source == "friends":
        users["friends"] = [[f"u{j:02}" for j in n[i % 2 :: 2]] for i in n]
    else:
        users["city"] = [["Oslo", "Lima"][i % 2] for i in n]
    dataset = as_given(Tables(pa.table(rows), users=pa.table({"user": rows["user"], **users})))
    vectors = Hine.train(dataset.training).arrays["vectors"]
    assert np.mean(neighbours(vectors, n, 10)[0] % 2 == n[:, None] % 2) > 0.85  # Chance: 0.5.


def test_a_step_of_skip_gram_follows_the_gradient():
    rng = np.random.default_rng(0)
    v, c = rng.normal(0, 0.2, (2, 9, 128)).astype(np.float32)
    walks = np.array([[0, 1, 0, 2, 3]], np.int32)
    noise = rng.integers(4, 6, (1, 5, 1), np.int32) + np.array([0, 2], np.int32)
    naive_v, naive_c = v.astype(float), c.astype(float)
    for place, w in enumerate(walks[0]):
        context = [j for j in walks[0, max(0, place - 2) : place + 3] if j != w]
        pulls = [(j, 1 / (1 + np.exp(naive_v[w] @ naive_c[j]))) for j in context]
        pulls += [
            (n, -3 * len(context) / 2 / (1 + np.exp(-naive_v[w] @ naive_c[n])))
            for n in noise[0, place]
        ]
        step = 0
        for j, g in pulls:
            step += 0.1 * g * naive_c[j]
            naive_c[j] += 0.1 * g * naive_v[w]
        naive_v[w] += step
    descend(v, c, walks, noise, 2, 3.0, 0.1)
    np.testing.assert_allclose([v, c], [naive_v, naive_c], atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_recovers_long_tailed_tastes_without_labels(seed):
    made = generate(12_000, 400, 1_000)
    dataset = as_given(replace(made.tables, items=made.tables.items.select(["item"])))
    vectors = Hine.train(dataset.training, {"walks": 15, "seed": seed}).arrays["vectors"]
    assert made.recovery(vectors, dataset) > 0.8  # Chance is 0.05.


def test_divergence_is_an_error_and_not_a_result():
    with pytest.raises(WundtError, match="diverged"):
        Hine.train(as_given(planted()).training, {"rate": 50, "walks": 2})
