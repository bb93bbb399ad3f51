"""Fewer tokens in the later blocks: those that say little of their own join their nearest.

A token stays if it draws attention and no token that draws more is like it. A merged token is the
mean of its members, and attention counts it once for each. After Bolya et al., "Token Merging:
Your ViT But Faster" (2023), who pair tokens by likeness alone.
"""

from likewise.encoders.neural.graph import Graph
from likewise.encoders.neural.layout import Stack


class Merging:
    """Follows one tower's tokens as its graph is built. Each tensor has the batch first."""

    def __init__(self, graph: Graph, stack: Stack) -> None:
        self._graph, self._stack = graph, stack
        #: How many patches each token stands for, as a row. None until the first merge.
        self._sizes: str | None = None
        #: Which token each patch went to, as rows with a single one.
        self._assignments: str | None = None

    def attention(self, query: str, key: str, value: str) -> tuple[str, str]:
        """The attended values, and the weights: for each head and query, a row over the keys."""
        g, heads = self._graph, self._stack.heads

        def by_head(x: str, *order: int) -> str:
            return g.op("Transpose", g.op("Reshape", x, g.ints(0, 0, heads, -1)), perm=order)

        query = g.op("Mul", query, g.floats((self._stack.width / heads) ** -0.5))
        logits = g.op("MatMul", by_head(query, 0, 2, 1, 3), by_head(key, 0, 2, 3, 1))
        if self._sizes:
            logits = g.op("Add", logits, g.op("Unsqueeze", g.op("Log", self._sizes), g.ints(1)))
        weights = g.op("Softmax", logits)
        x = g.op(
            "Transpose", g.op("MatMul", weights, by_head(value, 0, 2, 1, 3)), perm=[0, 2, 1, 3]
        )
        return g.op("Reshape", x, g.ints(0, 0, -1)), weights

    def merge(self, x: str, weights: str, count: int) -> str:
        """Bring the stream down to `count` tokens, given its block's attention."""
        g = self._graph
        unit = g.op("Div", x, g.op("ReduceL2", x, g.ints(2)))
        alike = g.op("MatMul", unit, self._transposed(unit))
        drawn = g.op("ReduceMean", g.op("ReduceMean", weights, g.ints(2), keepdims=0), g.ints(1))
        above = g.op("Greater", self._transposed(drawn), drawn)
        rival = g.op("ReduceMax", g.op("Where", above, alike, g.floats(-1)), g.ints(1))
        kept = g.largest(g.op("Mul", drawn, g.op("Sub", g.floats(1), rival)), count)
        to_kept = g.op("GatherND", alike, self._transposed(kept), batch_dims=1)
        members = g.op("Hardmax", to_kept, axis=1)
        homes = self._transposed(members)
        self._assignments = g.op("MatMul", self._assignments, homes) if self._assignments else homes
        members = g.op("Mul", members, self._sizes) if self._sizes else members
        # If two identical tokens are both kept, one gets no members, so avoid dividing by zero.
        sizes = g.op("Max", g.op("ReduceSum", members, g.ints(2)), g.floats(1e-3))
        self._sizes = self._transposed(sizes)
        return g.op("MatMul", g.op("Div", members, sizes), x)

    def undo(self, x: str) -> str:
        """A token for each patch again."""
        return self._graph.op("MatMul", self._assignments, x) if self._assignments else x

    def _transposed(self, x: str) -> str:
        return self._graph.op("Transpose", x, perm=[0, 2, 1])
