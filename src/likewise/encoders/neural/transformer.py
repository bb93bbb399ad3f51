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

from likewise.common.arrays import Floats
from likewise.encoders.neural.graph import CONTRIB, Dense, Graph
from likewise.encoders.neural.layout import ACTIVATIONS, Pixels, Stack
from likewise.encoders.neural.token_merging import Merging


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
    #: In a gated block, what the activation's output is multiplied by.
    gated: Dense | None = None


def rotation(width: int) -> Floats:
    """An orthogonal matrix that spreads each channel evenly, the same on every machine."""
    signs = np.random.RandomState(0).choice([-1, 1], (width, 1))
    matrix: Floats = (signs * dct(np.eye(width), type=4, norm="ortho")).astype(np.float32)
    return matrix


class Transformer:
    def __init__(self, graph: Graph, stack: Stack, *, causal: bool = False) -> None:
        self.graph, self.stack, self._causal = graph, stack, causal
        self.merging, self._rotation = Merging(graph, stack), rotation(stack.width)
        #: Centres and rotates whatever is added to the residual stream.
        self.entry = self._rotation - self._rotation.mean(axis=0)

    def exit(self, norm: Norm) -> Dense:
        """The map from a normalised token of the stream to the output of its layer norm."""
        return Dense(self._rotation.T * norm.gain, norm.bias)

    def embed_patches(self, kernel: Floats, bias: Floats, pixels: Pixels) -> str:
        """Tokens from bytes of RGB. `bias` has a row for each patch, and holds its position."""
        g, patch = self.graph, kernel.shape[-1]
        x, (grid, spare) = "input", divmod(pixels.side, patch)
        if spare:
            x = g.op("Slice", x, g.ints(0, 0), g.ints(-spare, -spare), g.ints(1, 2))
        x = g.op("Reshape", x, g.ints(0, grid, patch, grid, 3 * patch))
        x = g.op("Reshape", g.op("Transpose", x, perm=[0, 1, 3, 2, 4]), g.ints(0, grid * grid, -1))
        mean, spread = 255 * np.array([pixels.mean, pixels.spread], np.float32)
        x = g.op("Sub", g.cast(x), g.floats(np.tile(mean, patch * patch)))
        weight = (kernel.transpose(0, 2, 3, 1) / spread).reshape(self.stack.width, -1).T
        return g.dense(x, Dense(weight, bias).times(self.entry))

    def run(self, x: str, blocks: Iterable[Block]) -> str:
        """Pass the stream through the blocks, and normalise it."""
        for number, block in enumerate(blocks):
            x = self._attend(x, block, dict(self.stack.merges).get(number))
            mlp = block.mlp_norm, block.expand, block.contract.times(self.entry), block.gated
            x = self.graph.op("Add", x, self.mix(x, *mlp))
        return self.normalise(x)

    def normalise(self, x: str) -> str:
        return self.graph.normalise(x, self.stack.width, self.stack.epsilon)

    def activate(self, x: str) -> str:
        kind, attributes = ACTIVATIONS[self.stack.activation]
        return self.graph.op(kind, x, domain=CONTRIB, **attributes)

    def attention(self, query: str, key: str, value: str) -> str:
        if self.stack.merges:
            return self.merging.attention(query, key, value)[0]
        settings = {"num_heads": self.stack.heads, "unidirectional": int(self._causal)}
        return self.graph.op("MultiHeadAttention", query, key, value, domain=CONTRIB, **settings)

    def _attend(self, x: str, block: Block, kept: int | None) -> str:
        """The stream after a block's attention, merged down to `kept` tokens if that is given."""
        g, norm, heads = self.graph, self.exit(block.attention_norm), self.stack.heads
        # Attention only averages values, so each head's values can be rotated too.
        turn = block_diag(*[rotation(self.stack.width // heads)] * heads)
        layers = [norm.then(layer) for layer in (block.query, block.key, block.value.times(turn))]
        query, key, value = g.dense_of_normalised(self.normalise(x), *layers)
        output = Dense(turn.T @ block.output.weight, block.output.bias).times(self.entry)
        if kept is None:
            return g.op("Add", x, g.dense_of_any(self.attention(query, key, value), output))
        attended, weights = self.merging.attention(query, key, value)
        x = g.op("Add", x, g.dense_of_any(attended, output))
        return self.merging.merge(x, weights, kept)

    def mix(
        self, x: str, norm: Norm, expand: Dense, contract: Dense, gated: Dense | None = None
    ) -> str:
        """A block's perceptron, on tokens of the stream."""
        g, leaving = self.graph, self.exit(norm)
        layers = [leaving.then(layer) for layer in (expand, gated) if layer]
        x, *gate = g.dense_of_normalised(self.normalise(x), *layers)
        x = self.activate(x)
        # A gated product has no floor and huge outliers, which eight bits cannot hold.
        return g.dense(g.op("Mul", x, *gate), contract) if gate else g.dense_of_gelu(x, contract)
