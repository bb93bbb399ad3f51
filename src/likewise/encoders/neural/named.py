"""The models that have a short name. Their layouts stand here, so that opening needs no network."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from PIL import Image

from likewise.encoders.base import Runtime
from likewise.encoders.neural.checkpoint import WEIGHTS, Checkpoint
from likewise.encoders.neural.layout import Layout, Pixels, Stack, Tokens
from likewise.encoders.neural.published import Published


class Named(Published):
    source: ClassVar[tuple[Checkpoint, Layout]]

    def __init__(self, runtime: Runtime | None = None) -> None:
        runtime, (checkpoint, layout) = runtime or Runtime(), self.source
        super().__init__(self.name, replace(checkpoint, folder=runtime.weights), layout, runtime)


class SigLIP2(Named):
    """The default: words in many languages, and pictures."""

    name = "siglip2"
    source = (
        Checkpoint(
            "google/siglip2-base-patch16-224",
            "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
            size=1_500_800_904,
            sha256="612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
        ),
        Layout(
            "siglip",
            768,
            Pixels(224, Image.Resampling.BILINEAR),
            Stack(),
            Stack(),
            Tokens(64, lower_case=True, padding="<pad>"),
            logit=(112.67, -16.77),
        ),
    )


class SigLIP2Fast(Named):
    """The default's weights, with 60 tokens left of 196 by the last blocks."""

    name = "siglip2-fast"
    source = (
        SigLIP2.source[0],
        replace(
            SigLIP2.source[1],
            images=Stack(merges=((3, 120), (6, 80), (9, 60))),
        ),
    )


class SigLIP(Named):
    """English words and pictures, at half the download."""

    name = "siglip"
    source = (
        Checkpoint(
            "google/siglip-base-patch16-224",
            "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
            size=812_672_320,
            sha256="2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
        ),
        Layout(
            "siglip",
            768,
            Pixels(224),
            Stack(),
            Stack(),
            Tokens(64, lower_case=True, padding="</s>"),
            logit=(117.33, -12.93),
        ),
    )


class DINOv2(Named):
    """The fast one, since it sees 112 pixels where its publisher shows it 224. Pictures only."""

    name = "dinov2"
    source = (
        Checkpoint(
            "facebook/dinov2-small",
            "ed25f3a31f01632728cabb09d1542f84ab7b0056",
            size=88_249_960,
            sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        ),
        Layout(
            "dinov2",
            384,
            Pixels(112, mean=(0.485, 0.456, 0.406), spread=(0.229, 0.224, 0.225)),
            Stack(384, heads=6, activation="gelu"),
        ),
    )


#: The names on the hub that mean the very same as a short one.
ALIASES = {kind.source[0].repository: kind.name for kind in (SigLIP2, SigLIP)}


def owner(folder: Path) -> str | None:
    """The short name of the model whose weights are in this folder."""
    size = (folder / WEIGHTS).is_file() and (folder / WEIGHTS).stat().st_size
    return next((k.name for k in (SigLIP2, SigLIP, DINOv2) if k.source[0].size == size), None)
