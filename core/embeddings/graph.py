"""The heterogeneous graph of Li & Tuzhilin (section 4.1.1), and typed random walks over it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .. import arrays
from ..arrays import Array
from ..compiling import compiled
from ..data.dataset import Training
from . import features

N_TYPES = 3
ITEM, USER, ENTITY = range(N_TYPES)
TERMS = 5
"""An item or a user is linked to this many of the words that set its reviews apart."""

Edges = tuple[Array, Array]
"""The nodes at one end of each edge, and those at the other."""


@dataclass(frozen=True)
class Graph:
    """Nodes are the trained items, then users, then entities. A repeated edge counts as often.

    Node v has the type `types[v]`. Its neighbours of type t are row N_TYPES·v + t of the ragged
    array (`indptr`, `neighbours`).
    """

    types: Array
    indptr: Array
    neighbours: Array

    @classmethod
    def of(cls, counts: tuple[int, int, int], edges: dict[tuple[int, int], Edges]) -> "Graph":
        """From the number of nodes of each type, and undirected edges for each pair of types.

        In `edges`, the nodes of each type are numbered from 0.
        """
        first_node = arrays.offsets(np.array(counts))
        # A key has the row in its high 32 bits and the neighbour in its low 32, so that one sort
        # in place orders all the edges.
        parts = []
        for (v_type, w_type), (v, w) in edges.items():
            v = v + first_node[v_type]
            w = w + first_node[w_type]
            parts.append((N_TYPES * v + w_type) << 32 | w)
            parts.append((N_TYPES * w + v_type) << 32 | v)
        keys = np.concatenate(parts)
        keys.sort()

        n_rows = N_TYPES * sum(counts)
        return cls(
            types=np.repeat(np.arange(N_TYPES), counts),
            indptr=np.searchsorted(keys, np.arange(n_rows + 1) << 32),
            neighbours=keys.astype(np.int32),  # The low 32 bits.
        )

    def odds(self, coefficients: Array) -> Array:
        """(nodes, types): C(type of v, t) where v has neighbours of type t, and 0 elsewhere."""
        degrees = np.diff(self.indptr).reshape(-1, N_TYPES)
        return coefficients[self.types] * (degrees > 0)

    def walk(self, starts: Array, odds: Array, length: int, rng: np.random.Generator) -> Array:
        """Random walks, int32 (starts, length), by eq. 2:

            p(w | v) ∝ C(type of v, type of w) / (v's number of neighbours of w's type)

        Every start needs a neighbour with positive odds.
        """
        walks = np.empty((len(starts), length), np.int32)
        walks[:, 0] = starts
        draws = rng.random((length - 1, len(starts), 2))
        _walk(self.indptr, self.neighbours, odds, draws, walks)
        return walks


@compiled()
def _walk(indptr: Array, neighbours: Array, odds: Array, draws: Array, walks: Array) -> None:
    """Fill in `walks`. Of a step's two draws, one picks a type and one a neighbour of that type."""
    # All walks advance together, so that their cache misses overlap.
    for step in range(len(draws)):
        for walk in range(len(walks)):
            v = walks[walk, step]
            items_end = odds[v, ITEM]
            users_end = items_end + odds[v, USER]
            total = users_end + odds[v, ENTITY]
            draw = draws[step, walk, 0] * total
            # A sum and not an `if`, which the processor would guess wrong half of the time.
            w_type = (draw >= items_end) + (draw >= users_end)

            row = N_TYPES * v + w_type
            degree = indptr[row + 1] - indptr[row]
            place = int(draws[step, walk, 1] * degree)
            walks[walk, step + 1] = neighbours[indptr[row] + place]


def build_graph(data: Training, seed: int) -> Graph:
    """Entities are labels, users' attributes and review terms. The six relations are:

    user-item        an interaction
    item-item        one came right after the other in a history
    user-user        friends
    item-entity      a label or a term
    user-entity      an attribute or a term
    entity-entity    labels of one item
    """
    rng = np.random.default_rng(seed)
    histories = data.histories
    n_items = data.n_items
    labels = features.shared_columns(data.labels[:n_items], n_items)
    attributes = features.attributes(data.users)
    # (items, then users) × (labels, then attributes, then terms)
    entities = sparse.hstack(
        [sparse.block_diag([labels, attributes]), _review_terms(data, seed)], format="csr"
    )
    # An item's labels are chained in random order. Linking every pair would be quadratic.
    label_chains = _chains(arrays.owners(labels.indptr), labels.indices, np.zeros(labels.nnz), rng)
    edges = {
        (USER, ITEM): (histories.owners, histories.items),
        (USER, USER): features.friendships(data.users).nonzero(),
        (ITEM, ENTITY): entities[:n_items].nonzero(),
        (USER, ENTITY): entities[n_items:].nonzero(),
        (ENTITY, ENTITY): label_chains,
    }
    if histories.times is not None:
        edges[ITEM, ITEM] = _chains(histories.owners, histories.items, histories.times, rng)
    return Graph.of((n_items, len(histories), entities.shape[1]), edges)


def _review_terms(data: Training, seed: int) -> sparse.csr_array:
    """(trained items, then users) × words, 0/1: the TERMS words of each with the highest tf·idf."""
    by_item, by_user = features.review_words(data, seed)
    counts = sparse.vstack([by_item[: data.n_items], by_user], format="csr")
    n_rows = counts.shape[0]
    weights = features.tf_idf(features.shared_columns(counts, n_rows), n_rows)
    terms = features.top_per_row(weights, TERMS)
    # A term that only one node has kept would be a dead end.
    return features.shared_columns(terms, n_rows)


def _chains(owners: Array, members: Array, times: Array, rng: np.random.Generator) -> Edges:
    """Each member with the next one of the same owner, given in order of owner and time.

    Ties in time fall at random. In the order of their ids, they would link items by their names.
    """
    new_owner = np.diff(owners, prepend=0) != 0
    new_time = np.diff(times, prepend=0) != 0
    tie_group = np.cumsum(new_owner | new_time)
    tie_break = rng.integers(2**31, size=len(members))
    chain = members[np.argsort(tie_group * 2**31 + tie_break, kind="stable")]
    same_owner = owners[1:] == owners[:-1]
    return chain[:-1][same_owner], chain[1:][same_owner]
