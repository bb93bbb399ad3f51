"""Each family's towers: where the publisher keeps each weight, and how the ends are wired."""

from collections.abc import Callable
from math import isqrt

import numpy as np
from PIL import Image

from likewise.common.arrays import Floats
from likewise.encoders.neural.graph import Dense, Graph
from likewise.encoders.neural.layout import Layout
from likewise.encoders.neural.transformer import Block, Transformer
from likewise.encoders.neural.weights import Weights

TOKENS_AT_ONCE = 16_384


def siglip_images(weights: Weights, layout: Layout, g: Graph) -> bytes:
    weights, net = weights.under("vision_model"), Transformer(g, layout.images)
    patches = weights.under("embeddings")
    bias = patches["patch_embedding.bias"] + patches["position_embedding.weight"]
    x = net.embed_patches(patches["patch_embedding.weight"], bias, layout.pixels)
    x = _clip_stack(net, x, weights)

    # The head pools the tokens by attention from one learned probe.
    head, norm = weights.under("head"), net.exit(weights.norm("post_layernorm"))
    matrices = np.split(head["attention.in_proj_weight"].T, 3, axis=1)
    query, key, value = map(Dense, matrices, np.split(head["attention.in_proj_bias"], 3))
    probe = _for_each_image(g, head["probe"] @ query.weight + query.bias)
    output, mlp = head.dense("attention.out_proj"), (head.dense("mlp.fc1"), head.dense("mlp.fc2"))
    alone = norm.then(value).then(output)  # what attention gives when it sees one token only
    keys, values, tokens, stream = g.dense_of_normalised(
        x, norm.then(key), norm.then(value), alone, alone.times(net.entry)
    )
    tokens = g.op("Add", tokens, net.mix(stream, head.norm("layernorm"), *mlp))
    x = g.dense(net.attention(probe, keys, values), output)
    affine = g.floats(head["layernorm.weight"]), g.floats(head["layernorm.bias"])
    mixed = g.op("LayerNormalization", x, *affine, epsilon=net.stack.epsilon)
    mixed = g.dense(net.activate(g.dense(mixed, mlp[0])), mlp[1])
    return _serialise_image_tower(g, layout, g.op("Add", x, mixed), tokens=net.merging.undo(tokens))


def siglip_text(weights: Weights, layout: Layout, g: Graph) -> bytes:
    return _text(weights, layout, g, weights.dense("text_model.head"), causal=False)


def clip_images(weights: Weights, layout: Layout, g: Graph) -> bytes:
    projection, net = weights.dense("visual_projection"), Transformer(g, layout.images)
    weights = weights.under("vision_model")
    patches = weights.under("embeddings")
    positions = patches["position_embedding.weight"]
    x = net.embed_patches(patches["patch_embedding.weight"], positions[1:], layout.pixels)
    summary = _for_each_image(g, (patches["class_embedding"] + positions[:1]) @ net.entry)
    x = net.normalise(g.op("Concat", summary, x, axis=1))
    x = g.dense(x, net.exit(weights.norm("pre_layrnorm")).times(net.entry))  # the publisher's typo
    x = g.op("Gather", _clip_stack(net, x, weights), g.ints(0), axis=1)
    head = net.exit(weights.norm("post_layernorm")).then(projection)
    return _serialise_image_tower(g, layout, g.dense(x, head))


def clip_text(weights: Weights, layout: Layout, g: Graph) -> bytes:
    return _text(weights, layout, g, weights.dense("text_projection"), causal=True)


def dinov2_images(weights: Weights, layout: Layout, g: Graph) -> bytes:
    net, patches = Transformer(g, layout.images), weights.under("embeddings")
    kernel, has_registers = (
        patches["patch_embeddings.projection.weight"],
        "register_tokens" in patches,
    )
    positions, grid = patches["position_embeddings"][0], layout.pixels.side // kernel.shape[-1]
    bias = patches["patch_embeddings.projection.bias"] + _regrid(positions[1:], grid, has_registers)
    first = [patches["cls_token"][0] + positions[0]]
    first += [patches["register_tokens"][0]] if has_registers else []
    summary = _for_each_image(g, np.vstack(first) @ net.entry)
    x = g.op("Concat", summary, net.embed_patches(kernel, bias, layout.pixels), axis=1)
    layers = (weights.under(f"encoder.layer.{n}") for n in range(net.stack.depth))
    x = g.op("Gather", net.run(x, map(_dinov2_block, layers)), g.ints(0), axis=1)
    return _serialise_image_tower(g, layout, g.dense(x, net.exit(weights.norm("layernorm"))))


TOWERS: dict[str, dict[str, Callable[[Weights, Layout, Graph], bytes]]] = {
    "siglip": {"images": siglip_images, "text": siglip_text},
    "clip": {"images": clip_images, "text": clip_text},
    "dinov2": {"images": dinov2_images},
}


def _text(weights: Weights, layout: Layout, g: Graph, head: Dense, *, causal: bool) -> bytes:
    """A text tower whose last token stands for the whole."""
    assert layout.text
    weights, net = weights.under("text_model"), Transformer(g, layout.text, causal=causal)
    table, kind = (
        weights["embeddings.token_embedding.weight"],
        np.float16 if g.quantised else g.dtype,
    )
    parts = np.array_split(table, len(table) // TOKENS_AT_ONCE + 1)
    table = np.vstack([(part @ net.entry).astype(kind) for part in parts])
    x = g.cast(g.op("Gather", g.constant(table), "input"))
    positions = g.floats(weights["embeddings.position_embedding.weight"] @ net.entry)
    positions = g.op("Slice", positions, g.ints(0), g.op("Shape", "input", start=1))
    x = g.op("Gather", _clip_stack(net, g.op("Add", x, positions), weights), g.ints(-1), axis=1)
    head = net.exit(weights.norm("final_layer_norm")).then(head)
    return g.serialise(np.int64, ("tokens",), vector=g.dense(x, head))


def _clip_stack(net: Transformer, x: str, weights: Weights) -> str:
    """SigLIP names its weights as CLIP does."""
    layers = (weights.under(f"encoder.layers.{n}") for n in range(net.stack.depth))
    return net.run(x, map(_clip_block, layers))


def _clip_block(weights: Weights) -> Block:
    query, key, value, output = (
        weights.dense(f"self_attn.{name}_proj") for name in ("q", "k", "v", "out")
    )
    mlp = weights.norm("layer_norm2"), weights.dense("mlp.fc1"), weights.dense("mlp.fc2")
    return Block(weights.norm("layer_norm1"), query, key, value, output, *mlp)


def _dinov2_block(weights: Weights) -> Block:
    query, key, value = (
        weights.dense(f"attention.attention.{name}") for name in ("query", "key", "value")
    )
    output = weights.dense("attention.output.dense").times(np.diag(weights["layer_scale1.lambda1"]))
    if "mlp.fc1.weight" in weights:
        expand, gated, contract = weights.dense("mlp.fc1"), None, weights.dense("mlp.fc2")
    else:
        both, contract = weights.dense("mlp.weights_in"), weights.dense("mlp.weights_out")
        expand, gated = map(Dense, np.split(both.weight, 2, axis=1), np.split(both.bias, 2))
    contract = contract.times(np.diag(weights["layer_scale2.lambda1"]))
    mlp = weights.norm("norm2"), expand, contract, gated
    return Block(weights.norm("norm1"), query, key, value, output, *mlp)


def _regrid(positions: Floats, grid: int, antialias: bool) -> Floats:
    """Positions for a grid of another size than the one that they were trained on."""
    import cv2

    def resize(plane: Floats) -> Floats:
        if antialias:
            return np.asarray(Image.fromarray(plane).resize((grid, grid), Image.Resampling.BICUBIC))
        return np.asarray(
            cv2.resize(plane, (grid, grid), interpolation=cv2.INTER_CUBIC), np.float32
        )

    trained = isqrt(len(positions))
    return np.array(
        [resize(plane).ravel() for plane in positions.T.reshape(-1, trained, trained)]
    ).T


def _for_each_image(g: Graph, tokens: Floats) -> str:
    shape = g.op("Concat", g.op("Shape", "input", end=1), g.ints(1, 1), axis=0)
    return g.op("Expand", g.floats(tokens), shape)


def _serialise_image_tower(g: Graph, layout: Layout, vector: str, **more: str) -> bytes:
    return g.serialise(np.uint8, (layout.pixels.side, layout.pixels.side, 3), vector=vector, **more)
