"""The heterogeneous network of Li & Tuzhilin (section 4.1.1), and typed random walks over it."""

from dataclasses import dataclass

import numba
import numpy as np
from scipy import sparse

from .. import arrays
from ..arrays import Array
from ..data.dataset import Training
from . import features

ITEM, USER, ENTITY = range(3)
TERMS = 5
"""An item or a user is linked to this many of the words that set its reviews apart."""

Edges = tuple[Array, Array]


@dataclass(frozen=True)
class Graph:
    """Nodes are the trained items, then users, then entities. An edge may be repeated, and then counts as often.

    Node v has type `types[v]`, and its neighbours of type t are `neighbours[indptr[3v + t]:indptr[3v + t + 1]]`.
    """

    types: Array
    indptr: Array
    neighbours: Array

    @classmethod
    def of(cls, counts: tuple[int, int, int], edges: dict[tuple[int, int], Edges]) -> "Graph":
        """From the number of nodes of each type, and undirected edges by pair of types, numbered within each type."""
        first = arrays.offsets(np.array(counts))
        keys = []
        for (s, t), (v, w) in edges.items():
            v, w = v + first[s], w + first[t]
            keys += [(3 * v + t) << 32 | w, (3 * w + s) << 32 | v]
        ordered = np.concatenate(keys)
        ordered.sort()
        indptr = np.searchsorted(ordered, np.arange(3 * first[-1] + 1) << 32)
        return cls(np.repeat(np.arange(3), counts), indptr, ordered.astype(np.int32))

    def odds(self, coefficients: Array) -> Array:
        """(nodes, 3): C(type of v, t) for the types t that v has neighbours of, and 0 for the others."""
        return coefficients[self.types] * (np.diff(self.indptr).reshape(-1, 3) > 0)

    def walk(self, starts: Array, odds: Array, length: int, rng: np.random.Generator) -> Array:
        """int32 (starts, length), by eq. 2: p(w | v) ∝ C(type of v, type of w) / (v's neighbours of w's type).

        Every start needs a neighbour with positive odds.
        """
        walks = np.empty((len(starts), length), np.int32)
        walks[:, 0] = starts
        _walk(self.indptr, self.neighbours, odds, rng.random((length - 1, len(starts), 2)), walks)
        return walks


@numba.njit(cache=True, nogil=True)
def _walk(indptr: Array, neighbours: Array, odds: Array, draws: Array, walks: Array) -> None:
    for step in range(
        len(draws)
    ):  # All walks advance together, so that their cache misses overlap.
        for row in range(len(walks)):
            v = walks[row, step]
            draw = draws[step, row, 0] * (odds[v, 0] + odds[v, 1] + odds[v, 2])
            slot = 3 * v + (draw >= odds[v, 0]) + (draw >= odds[v, 0] + odds[v, 1])
            degree = indptr[slot + 1] - indptr[slot]
            walks[row, step + 1] = neighbours[indptr[slot] + int(draws[step, row, 1] * degree)]


def network(data: Training, seed: int) -> Graph:
    """Entities are labels, users' attributes and review terms. The six relations are:

    user-item: an interaction.  item-item: one came right after the other in a history.  user-user: friends.
    entity-item: a label or a term.  user-entity: an attribute or a term.  entity-entity: labels of one item.
    """
    rng = np.random.default_rng(seed)
    histories, n_items, n_users = data.histories, data.n_items, len(data.histories)
    labels, attributes = (
        features.shared(data.labels[:n_items], n_items),
        features.attributes(data.users),
    )
    by_item, by_user = features.review_words(data, seed)
    n_writers = n_items + n_users
    counts = features.shared(sparse.vstack([by_item[:n_items], by_user], format="csr"), n_writers)
    terms = features.shared(
        features.strongest(features.tf_idf(counts, n_writers), TERMS), n_writers
    )
    entities = sparse.hstack([sparse.block_diag([labels, attributes]), terms], format="csr")
    edges = {
        (USER, ITEM): (histories.owners, histories.items),
        (USER, USER): features.friendships(data.users).nonzero(),
        (ITEM, ENTITY): entities[:n_items].nonzero(),
        (USER, ENTITY): entities[n_items:].nonzero(),
        (ENTITY, ENTITY): _chains(
            arrays.owners(labels.indptr), labels.indices, np.zeros(labels.nnz), rng
        ),
    }
    if histories.times is not None:
        edges[ITEM, ITEM] = _chains(histories.owners, histories.items, histories.times, rng)
    return Graph.of((n_items, n_users, entities.shape[1]), edges)


def _chains(owners: Array, members: Array, times: Array, rng: np.random.Generator) -> Edges:
    """Each member with the next one of the same owner. Ties in time fall at random, not in the order of the ids."""
    moments = np.cumsum((np.diff(owners, prepend=0) != 0) | (np.diff(times, prepend=0) != 0))
    chain = members[
        np.argsort(moments << 31 | rng.integers(2**31, size=len(members)), kind="stable")
    ]
    together = owners[1:] == owners[:-1]
    return chain[:-1][together], chain[1:][together]
