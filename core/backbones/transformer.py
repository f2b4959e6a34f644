"""Self-attention blocks for the sequence models. Imports torch."""

import numpy as np
from torch import Tensor
from torch.nn import functional

from .neural import Weights, dense, dropout, layer
from .state import Arrays


def norm_layer(name: str, width: int) -> Arrays:
    return {name: np.ones(width, np.float32), f"{name}_bias": np.zeros(width, np.float32)}


def block_layers(rng: np.random.Generator, blocks: int, width: int, inner: int) -> Arrays:
    """The start of each block: attention (qkv, mix), feed-forward (up, down) and two norms."""
    layers: Arrays = {}
    for block in range(blocks):
        layers |= layer(rng, f"qkv{block}", width, 3 * width)
        layers |= layer(rng, f"mix{block}", width, width)
        layers |= layer(rng, f"up{block}", width, inner)
        layers |= layer(rng, f"down{block}", inner, width)
        layers |= norm_layer(f"first{block}", width)
        layers |= norm_layer(f"second{block}", width)
        # A block starts by passing on a mean of its tokens, and little else. From a random start,
        # BERT4Rec learns no more than popularity in the few steps that it gets.
        layers[f"qkv{block}"][:, 2 * width :] = np.eye(width)
        layers[f"mix{block}"][:] = np.eye(width)
        layers[f"down{block}"] *= 0.3
    return layers


def norm(w: Weights, name: str, x: Tensor) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], w[name], w[f"{name}_bias"])


def causal(
    w: Weights, x: Tensor, dropped: float = 0.0, rng: np.random.Generator | None = None
) -> Tensor:
    """SASRec's encoder: one head that looks left, pre-norm, ReLU and a final norm.

    x and the result are (windows, length, width). `dropped` is the share that dropout takes.
    """
    x = dropout(x, dropped, rng)
    for block in _blocks(w):
        attended = _attend(w, block, norm(w, f"first{block}", x), heads=1, visible=None)
        x = x + dropout(attended, dropped, rng)
        inner = dense(w, f"up{block}", norm(w, f"second{block}", x)).relu()
        x = x + dropout(dense(w, f"down{block}", inner), dropped, rng)
    return norm(w, "norm", x)


def bidirectional(
    w: Weights,
    x: Tensor,
    real: Tensor,
    dropped: float = 0.0,
    rng: np.random.Generator | None = None,
) -> Tensor:
    """BERT's encoder: a first norm, two heads that see every `real` token, post-norm and GELU."""
    x = dropout(norm(w, "norm", x), dropped, rng)
    for block in _blocks(w):
        attended = _attend(w, block, x, heads=2, visible=real[:, None, None])
        x = norm(w, f"first{block}", x + dropout(attended, dropped, rng))
        inner = functional.gelu(dense(w, f"up{block}", x))
        x = norm(w, f"second{block}", x + dropout(dense(w, f"down{block}", inner), dropped, rng))
    return x


def _blocks(w: Weights) -> range:
    """The block numbers. Each has one qkv layer, which is two arrays: weights and a bias."""
    return range(sum(name.startswith("qkv") for name in w) // 2)


def _attend(w: Weights, block: int, x: Tensor, heads: int, visible: Tensor | None) -> Tensor:
    """Attention to the `visible` tokens or, given none, to those on the left."""
    projections = dense(w, f"qkv{block}", x).chunk(3, dim=2)
    # (windows, length, width) → (windows, heads, length, width / heads)
    q, k, v = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in projections)
    attended = functional.scaled_dot_product_attention(q, k, v, visible, is_causal=visible is None)
    return dense(w, f"mix{block}", attended.transpose(1, 2).flatten(2))
