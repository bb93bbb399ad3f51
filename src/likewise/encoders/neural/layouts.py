"""The three towers: where each publisher keeps each weight, and how the ends are wired."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors import safe_open

from likewise.arrays import Floats
from likewise.encoders.neural.graph import CONTRIB, Dense, Graph
from likewise.encoders.neural.transformer import Block, Norm, Transformer

DEPTH = 12


class Weights:
    """The tensors of a safetensors file under one prefix, each read when it is asked for."""

    def __init__(self, path: Path, prefix: str = "") -> None:
        self._path, self._prefix = path, prefix

    def under(self, prefix: str) -> "Weights":
        return Weights(self._path, f"{self._prefix}{prefix}.")

    def __getitem__(self, name: str) -> Floats:
        with safe_open(self._path, "numpy") as file:
            tensor: Floats = file.get_tensor(self._prefix + name)
        return tensor

    def dense(self, name: str) -> Dense:
        return Dense(self[f"{name}.weight"].T, self[f"{name}.bias"])

    def norm(self, name: str) -> Norm:
        return Norm(self[f"{name}.weight"], self[f"{name}.bias"])


def _siglip_block(weights: Weights) -> Block:
    query, key, value, output = (
        weights.dense(f"self_attn.{name}_proj") for name in ("q", "k", "v", "out")
    )
    mlp = weights.norm("layer_norm2"), weights.dense("mlp.fc1"), weights.dense("mlp.fc2")
    return Block(weights.norm("layer_norm1"), query, key, value, output, *mlp)


def _siglip_stack(net: Transformer, x: str, weights: Weights) -> str:
    return net.run(x, (_siglip_block(weights.under(f"encoder.layers.{n}")) for n in range(DEPTH)))


def siglip_images(weights: Weights, g: Graph) -> bytes:
    weights, net = weights.under("vision_model"), Transformer(g, 768, "FastGelu")
    patches, half = weights.under("embeddings"), np.full(3, 0.5, np.float32)
    bias = patches["patch_embedding.bias"] + patches["position_embedding.weight"]
    x = net.embed_patches(patches["patch_embedding.weight"], bias, half, half, 224)
    x = _siglip_stack(net, x, weights)

    # The head pools the tokens by attention from one learned probe.
    head, norm = weights.under("head"), net.exit(weights.norm("post_layernorm"))
    matrices = np.split(head["attention.in_proj_weight"].T, 3, axis=1)
    query, key, value = map(Dense, matrices, np.split(head["attention.in_proj_bias"], 3))
    probe = _for_each_image(g, head["probe"] @ query.weight + query.bias)
    x = net.attention(probe, *g.dense_of_normalised(x, norm.then(key), norm.then(value)))
    x = g.dense(x, head.dense("attention.out_proj"))
    affine = g.floats(head["layernorm.weight"]), g.floats(head["layernorm.bias"])
    mixed = g.dense(g.op("LayerNormalization", x, *affine, epsilon=1e-6), head.dense("mlp.fc1"))
    mixed = g.dense(g.op("FastGelu", mixed, domain=CONTRIB), head.dense("mlp.fc2"))
    return g.serialise(np.uint8, (224, 224, 3), g.op("Add", x, mixed))


def siglip_text(weights: Weights, g: Graph) -> bytes:
    weights, net = weights.under("text_model"), Transformer(g, 768, "FastGelu")
    table = weights["embeddings.token_embedding.weight"] @ net.entry
    x = g.op("Gather", g.constant(table.astype(np.float16 if g.quantised else g.dtype)), "input")
    positions = g.floats(weights["embeddings.position_embedding.weight"] @ net.entry)
    x = _siglip_stack(net, g.op("Add", g.cast(x), positions), weights)
    head = net.exit(weights.norm("final_layer_norm")).then(weights.dense("head"))
    return g.serialise(np.int64, (64,), g.dense(g.op("Gather", x, g.ints(-1), axis=1), head))


def _dinov2_block(weights: Weights) -> Block:
    query, key, value = (
        weights.dense(f"attention.attention.{name}") for name in ("query", "key", "value")
    )
    output = weights.dense("attention.output.dense").times(np.diag(weights["layer_scale1.lambda1"]))
    contract = weights.dense("mlp.fc2").times(np.diag(weights["layer_scale2.lambda1"]))
    mlp = weights.norm("norm2"), weights.dense("mlp.fc1"), contract
    return Block(weights.norm("norm1"), query, key, value, output, *mlp)


def dinov2_images(weights: Weights, g: Graph) -> bytes:
    import cv2

    net, patches = Transformer(g, 384, "Gelu"), weights.under("embeddings")
    positions = patches["position_embeddings"][0]
    # The positions were trained on a grid of 37 patches a side; 112 pixels give 8.
    grids = positions[1:].T.reshape(-1, 37, 37)
    resized = np.array([cv2.resize(grid, (8, 8), interpolation=cv2.INTER_CUBIC) for grid in grids])
    bias = patches["patch_embeddings.projection.bias"] + resized.reshape(-1, 64).T
    mean, spread = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
    x = net.embed_patches(patches["patch_embeddings.projection.weight"], bias, mean, spread, 112)
    summary = _for_each_image(g, (patches["cls_token"] + positions[0]) @ net.entry)
    blocks = (_dinov2_block(weights.under(f"encoder.layer.{n}")) for n in range(DEPTH))
    x = net.run(g.op("Concat", summary, x, axis=1), blocks)
    x = g.dense(g.op("Gather", x, g.ints(0), axis=1), net.exit(weights.norm("layernorm")))
    return g.serialise(np.uint8, (112, 112, 3), x)


def _for_each_image(g: Graph, token: Floats) -> str:
    shape = g.op("Concat", g.op("Shape", "input", end=1), g.ints(1, 1), axis=0)
    return g.op("Expand", g.floats(token), shape)


LAYOUTS: dict[str, Callable[[Weights, Graph], bytes]] = {
    "siglip-images": siglip_images,
    "siglip-text": siglip_text,
    "dinov2-images": dinov2_images,
}
