"""Self-attention blocks for the sequence models. Imports torch."""

import numpy as np
from torch import Tensor
from torch.nn import functional

from .iterative import Arrays
from .neural import Weights, dense, dropout, layer


def norm_layer(name: str, width: int) -> Arrays:
    return {name: np.ones(width, np.float32), f"{name}_bias": np.zeros(width, np.float32)}


def block_layers(rng: np.random.Generator, blocks: int, width: int, inner: int) -> Arrays:
    layers: Arrays = {}
    for block in range(blocks):
        for name, inputs, outputs in (
            ("qkv", width, 3 * width),
            ("mix", width, width),
            ("up", width, inner),
            ("down", inner, width),
        ):
            layers |= layer(rng, f"{name}{block}", inputs, outputs)
        layers |= norm_layer(f"first{block}", width) | norm_layer(f"second{block}", width)
        layers[f"qkv{block}"][:, 2 * width :] = layers[f"mix{block}"][:] = np.eye(width)
        layers[f"down{block}"] *= 0.3
    return layers


def norm(w: Weights, name: str, x: Tensor) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], w[name], w[f"{name}_bias"])


def causal(
    w: Weights, x: Tensor, share: float = 0.0, rng: np.random.Generator | None = None
) -> Tensor:
    """SASRec's encoder on x (windows, length, width): one head that looks left, pre-norm, ReLU, a final norm."""
    x = dropout(x, share, rng)
    for block in _blocks(w):
        x = x + dropout(_attend(w, block, norm(w, f"first{block}", x), 1, None), share, rng)
        inner = dense(w, f"up{block}", norm(w, f"second{block}", x)).relu()
        x = x + dropout(dense(w, f"down{block}", inner), share, rng)
    return norm(w, "norm", x)


def bidirectional(
    w: Weights, x: Tensor, real: Tensor, share: float = 0.0, rng: np.random.Generator | None = None
) -> Tensor:
    """BERT's encoder: a first norm, two heads that see every `real` token, post-norm, GELU."""
    x = dropout(norm(w, "norm", x), share, rng)
    for block in _blocks(w):
        x = norm(
            w,
            f"first{block}",
            x + dropout(_attend(w, block, x, 2, real[:, None, None]), share, rng),
        )
        inner = functional.gelu(dense(w, f"up{block}", x))
        x = norm(w, f"second{block}", x + dropout(dense(w, f"down{block}", inner), share, rng))
    return x


def _blocks(w: Weights) -> range:
    return range(sum(name.startswith("qkv") for name in w) // 2)


def _attend(w: Weights, block: int, x: Tensor, heads: int, visible: Tensor | None) -> Tensor:
    """Attention to the `visible` tokens or, given none, to those on the left."""
    q, k, v = (
        part.unflatten(2, (heads, -1)).transpose(1, 2)
        for part in dense(w, f"qkv{block}", x).chunk(3, dim=2)
    )
    mixed = functional.scaled_dot_product_attention(q, k, v, visible, is_causal=visible is None)
    return dense(w, f"mix{block}", mixed.transpose(1, 2).flatten(2))
