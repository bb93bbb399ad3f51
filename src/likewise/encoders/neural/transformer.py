"""A pre-norm transformer, rewritten so that eight bits are enough.

A few channels of a trained transformer's residual stream are a hundred times the rest, and they
would take up the whole range of an int8. Layer norm is a centring, a division by the root mean
square and an affine map. The first and last fold into the neighbouring weights, and the division
commutes with any rotation. So the stream is carried in a rotated basis, where the outliers are
spread over all channels. The function is the same, and nothing is added at run time.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.fft import dct
from scipy.linalg import block_diag

from likewise.arrays import Floats
from likewise.encoders.neural.graph import CONTRIB, Dense, Graph

HEAD_WIDTH = 64


@dataclass(frozen=True)
class Norm:
    """The affine part of a layer norm."""

    gain: Floats
    bias: Floats


@dataclass(frozen=True)
class Block:
    attention_norm: Norm
    query: Dense
    key: Dense
    value: Dense
    output: Dense
    mlp_norm: Norm
    expand: Dense
    contract: Dense


def rotation(width: int) -> Floats:
    """An orthogonal matrix that spreads each channel evenly, the same on every machine."""
    signs = np.random.RandomState(0).choice([-1, 1], (width, 1))
    matrix: Floats = (signs * dct(np.eye(width), type=4, norm="ortho")).astype(np.float32)
    return matrix


class Transformer:
    def __init__(self, graph: Graph, width: int, activation: str) -> None:
        self.graph, self.width, self.activation = graph, width, activation
        self.heads = width // HEAD_WIDTH
        self._rotation = rotation(width)
        #: Centres and rotates whatever is added to the residual stream.
        self.entry = self._rotation - self._rotation.mean(axis=0)

    def exit(self, norm: Norm) -> Dense:
        """The map from a normalised token of the stream to the output of its layer norm."""
        return Dense(self._rotation.T * norm.gain, norm.bias)

    def embed_patches(
        self, kernel: Floats, bias: Floats, mean: Floats, spread: Floats, side: int
    ) -> str:
        """Tokens from bytes of RGB. `bias` has a row for each patch, and holds its position."""
        g, patch = self.graph, kernel.shape[-1]
        grid = side // patch
        x = g.op("Reshape", "input", g.ints(0, grid, patch, grid, 3 * patch))
        x = g.op("Reshape", g.op("Transpose", x, perm=[0, 1, 3, 2, 4]), g.ints(0, grid * grid, -1))
        x = g.op("Sub", g.cast(x), g.floats(np.tile(255 * mean, patch * patch)))
        weight = (kernel.transpose(0, 2, 3, 1) / (255 * spread)).reshape(self.width, -1).T
        return g.dense(x, Dense(weight, bias).times(self.entry))

    def run(self, x: str, blocks: Iterable[Block]) -> str:
        """Pass the stream through the blocks, and normalise it."""
        for block in blocks:
            x = self.graph.op("Add", x, self._attend(x, block))
            x = self.graph.op("Add", x, self._mix(x, block))
        return self.graph.normalise(x, self.width)

    def attention(self, query: str, key: str, value: str) -> str:
        return self.graph.op(
            "MultiHeadAttention", query, key, value, num_heads=self.heads, domain=CONTRIB
        )

    def _attend(self, x: str, block: Block) -> str:
        g, norm = self.graph, self.exit(block.attention_norm)
        # Attention only averages values, so each head's values can be rotated too.
        turn = block_diag(*[rotation(HEAD_WIDTH)] * self.heads)
        layers = [norm.then(layer) for layer in (block.query, block.key, block.value.times(turn))]
        x = self.attention(*g.dense_of_normalised(g.normalise(x, self.width), *layers))
        output = Dense(turn.T @ block.output.weight, block.output.bias)
        return g.dense_of_any(x, output.times(self.entry))

    def _mix(self, x: str, block: Block) -> str:
        g, expand = self.graph, self.exit(block.mlp_norm).then(block.expand)
        [x] = g.dense_of_normalised(g.normalise(x, self.width), expand)
        x = g.op(self.activation, x, domain=CONTRIB)
        return g.dense_of_gelu(x, block.contract.times(self.entry))
