"""Greedy pickers that spread a list out in embedding space.

u is a candidate's total and t the trade-off. The utility is K for the first pick, down to 1 for
the last, and 0 for the rest.
"""

import numpy as np

from ..arrays import Array
from ..compiling import compiled
from ..palette import BASELINE
from .causes import Cause, Move
from .dials import TRADEOFF
from .picking import HIGHEST, Picker, Terms

SPANNED = 1e-6
"""A candidate whose d² is below this adds nothing to the span of the picks."""


def _dpp(terms: Terms) -> Array:
    """Fast greedy MAP for a DPP (Chen, Zhang & Zhou, 2018), with S = (1 + cosine) / 2.

    For L = diag(q)·S·diag(q) and q = exp(u / 2t), the gain in log det L is proportional to
    u + t·ln d², d² being the gain in det S. This form cannot overflow.
    """
    return _pick(terms, by_determinant=True)


def _mmr(terms: Terms) -> Array:
    """Maximal marginal relevance (Carbonell & Goldstein, 1998): u − t·(top cosine to a pick)."""
    return _pick(terms, by_determinant=False)


def _pick(terms: Terms, by_determinant: bool) -> Array:
    candidates = terms.candidates
    items = terms.dealt(candidates.items)
    t = float(terms.dials[TRADEOFF.name])
    return _greedy(
        candidates.indptr, items, terms.total, candidates.vectors, t, terms.k, by_determinant
    )


@compiled(fastmath=True)
def _greedy(
    indptr: Array, items: Array, u: Array, vectors: Array, t: float, k: int, by_determinant: bool
) -> Array:
    utility = np.zeros(len(items))
    for person in range(len(indptr) - 1):
        start = indptr[person]
        n = indptr[person + 1] - start
        picks = min(k, n)
        d2 = np.ones(n)
        nearest = np.full(n, -1.0)
        cholesky = np.empty((n, picks))
        for step in range(picks):
            j = -1
            best = -1e300
            for i in range(n):
                if utility[start + i] == 0 and d2[i] > SPANNED:
                    spread = np.log(d2[i]) if by_determinant else -nearest[i]
                    if u[start + i] + t * spread > best:
                        j = i
                        best = u[start + i] + t * spread
            if j < 0:  # The picks span the pool; the backbone's order fills the list.
                break
            utility[start + j] = k - step
            if step == picks - 1:
                break

            picked = vectors[items[start + j]]
            d = np.sqrt(d2[j])
            for i in range(n):
                other = vectors[items[start + i]]
                cosine = np.float32(0)
                for axis in range(len(picked)):
                    cosine += picked[axis] * other[axis]
                nearest[i] = max(nearest[i], cosine)
                if by_determinant:
                    residual = (1 + cosine) / 2
                    for earlier in range(step):
                        residual -= cholesky[j, earlier] * cholesky[i, earlier]
                    cholesky[i, step] = residual / d
                    d2[i] -= cholesky[i, step] ** 2
    return utility


def _diversity_words(move: Move) -> str:
    candidates = move.candidates
    assert candidates.vectors is not None
    others = move.companions
    if move.rose or not len(others):
        return "less like the rest of the list"
    cosines = candidates.vectors[others] @ candidates.vectors[move.item]
    return f"too like {move.title(others[cosines.argmax()])}, which is in the list"


_DIVERSITY = Cause(
    "diversity", BASELINE, _diversity_words, favours="items unlike the rest of the list"
)
DPP = Picker(_dpp, (TRADEOFF,), _DIVERSITY, plain=HIGHEST)
MMR = Picker(_mmr, (TRADEOFF,), _DIVERSITY, plain=HIGHEST)
