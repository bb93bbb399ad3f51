"""A transformer encoder as data, read from its publisher's config files."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from PIL import Image

from likewise.errors import LikewiseError

SUPPORTED = (
    "Likewise runs SigLIP, SigLIP 2 (of a fixed resolution), CLIP and DINOv2 of any size from "
    "their safetensors, and any other model from a folder with its model.onnx."
)
#: For each name in a config file, ONNX Runtime's operator and its attributes.
ACTIVATIONS: dict[str, tuple[str, dict[str, float]]] = {
    "gelu": ("Gelu", {}),
    "gelu_new": ("FastGelu", {}),
    "gelu_pytorch_tanh": ("FastGelu", {}),
    "quick_gelu": ("QuickGelu", {"alpha": 1.702}),
    "swiglu": ("QuickGelu", {"alpha": 1.0}),
}
USUAL_MEAN_AND_SPREAD = 0.5, 0.5, 0.5
#: A publisher's JSON file. Each family has keys of its own.
Config = dict[str, Any]


@dataclass(frozen=True)
class Stack:
    """The blocks of one tower."""

    width: int = 768
    depth: int = 12
    heads: int = 12
    activation: str = "gelu_pytorch_tanh"
    epsilon: float = 1e-6
    #: Where tokens are merged: a block's number, and how many its attention leaves.
    merges: tuple[tuple[int, int], ...] = ()

    def changed_by(self, config: Config) -> "Stack":
        """A config file leaves out whatever is usual for its family."""
        activation = config.get("hidden_act", self.activation)
        if activation not in ACTIVATIONS:
            raise LikewiseError(f"The activation {activation!r} is not supported. {SUPPORTED}")
        return Stack(
            int(config.get("hidden_size", self.width)),
            int(config.get("num_hidden_layers", self.depth)),
            int(config.get("num_attention_heads", self.heads)),
            "swiglu" if config.get("use_swiglu_ffn") else activation,
            float(config.get("layer_norm_eps", self.epsilon)),
        )


@dataclass(frozen=True)
class Pixels:
    """How a picture becomes a model's square input."""

    side: int
    resample: Image.Resampling = Image.Resampling.BICUBIC
    mean: tuple[float, ...] = USUAL_MEAN_AND_SPREAD
    spread: tuple[float, ...] = USUAL_MEAN_AND_SPREAD
    #: The shorter side is brought to this, and the middle cut out. If None, it is squeezed.
    shorter: int | None = None

    @classmethod
    def read(cls, config: Config) -> Self:
        """From preprocessor_config.json."""
        size, crop = config["size"], config.get("do_center_crop", "crop_size" in config)
        resample = Image.Resampling(config.get("resample", Image.Resampling.BICUBIC))
        mean, spread = (
            tuple(config.get(key, USUAL_MEAN_AND_SPREAD)) for key in ("image_mean", "image_std")
        )
        if not config.get("do_normalize", True):
            mean, spread = (0, 0, 0), (1, 1, 1)
        if not config.get("do_rescale", True):
            mean, spread = (tuple(value / 255 for value in values) for values in (mean, spread))
        side = _length((crop and config.get("crop_size")) or size)
        keeps_shape = "shortest_edge" in size if isinstance(size, dict) else crop
        return cls(side, resample, mean, spread, _length(size) if keeps_shape else None)

    @property
    def decoded_side(self) -> int:
        """The shorter side to decode pictures at, with a margin for the final resize."""
        return 3 * (self.shorter or self.side) // 2

    def prepare(self, picture: Image.Image) -> Image.Image:
        box = None
        if self.shorter is not None:  # only the middle is resized, so a long strip costs no more
            size = np.array(picture.size)
            scaled = self.shorter * size // size.min()
            corners = (scaled - self.side) // 2 + np.array([[0], [self.side]])
            box = tuple(((corners / scaled).clip(0, 1) * size).ravel().tolist())
        return picture.resize((self.side, self.side), self.resample, box)

    def __str__(self) -> str:
        """Collections record these words, so they must never change."""
        method, square = self.resample.name.lower(), f"{self.side} x {self.side}"
        if self.shorter is None:
            return f"{method} to {square}"
        return f"{method} to {self.shorter} on the shorter side, cropped to {square}"


@dataclass(frozen=True)
class Tokens:
    """How words become a model's input."""

    length: int
    lower_case: bool = False
    #: The token that fills the input up. If None, it ends where the words do.
    padding: str | None = None

    @classmethod
    def read(cls, config: Config, length: int, *, padded: bool) -> Self:
        """From tokenizer_config.json."""
        padding = config["pad_token"] if padded else None
        padding = padding["content"] if isinstance(padding, dict) else padding
        return cls(int(length), bool(config.get("do_lower_case")), padding)


@dataclass(frozen=True)
class Layout:
    #: "siglip", "clip" or "dinov2".
    family: str
    #: The length of a vector.
    width: int
    pixels: Pixels
    images: Stack
    text: Stack | None = None
    tokens: Tokens | None = None
    #: SigLIP's scale and bias, where they are known without reading the weights.
    logit: tuple[float, float] | None = field(default=None, compare=False)


def family_of(config: Config) -> str:
    kind = str(config.get("model_type")).removesuffix("_with_registers")
    if kind not in ("siglip", "clip", "dinov2"):
        raise LikewiseError(f"A model of the type {kind!r} is not supported. {SUPPORTED}")
    return kind


def read_layout(config: Config, preprocessor: Config, tokenizer: Config) -> Layout:
    family, pixels = family_of(config), Pixels.read(preprocessor)
    if family == "dinov2":
        images = Stack(activation="gelu").changed_by(config)
        return Layout(family, images.width, pixels, images)
    vision, text = (config.get(key) or {} for key in ("vision_config", "text_config"))
    if family == "siglip":
        images = Stack().changed_by(vision)
        tokens = Tokens.read(tokenizer, text.get("max_position_embeddings", 64), padded=True)
        return Layout(family, images.width, pixels, images, Stack().changed_by(text), tokens)
    return Layout(
        family,
        int(config.get("projection_dim", 512)),
        pixels,
        Stack(768, 12, 12, "quick_gelu", 1e-5).changed_by(vision),
        Stack(512, 12, 8, "quick_gelu", 1e-5).changed_by(text),
        Tokens.read(tokenizer, text.get("max_position_embeddings", 77), padded=False),
    )


def _length(size: int | dict[str, int]) -> int:
    lengths = set(size.values()) if isinstance(size, dict) else {size}
    if len(lengths := lengths - {None}) != 1:
        raise LikewiseError(f"The model's input must be square, not {size}.")
    return int(lengths.pop())
