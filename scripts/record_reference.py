"""Record what transformers makes of a few inputs, for the encoders' tests to agree with.

Run it in an environment of its own, with torch, transformers, sentencepiece and Pillow:

    python scripts/record_reference.py
"""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

SIGLIP = "google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
DINOV2 = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
TEXTS = ["a horse", "A Red Barn, at dusk!", "  crème   brûlée ", "very " * 80 + "long"]


def pictures():
    y, x = np.mgrid[:48, :72]
    disc = np.where(((x - 30) ** 2 + (y - 24) ** 2 < 250)[..., None], (220, 30, 20), (20, 90, 200))
    waves = 127 + 120 * np.sin(np.dstack([x / 3, y / 5, (x + y) / 9]))
    blocks = np.random.default_rng(0).integers(0, 256, (4, 6, 3)).repeat(12, 0).repeat(12, 1)
    return np.array([disc, waves, blocks]).astype(np.uint8)


def load(kind, model):
    return kind.from_pretrained(model[0], revision=model[1])


@torch.no_grad()
def record():
    images = [Image.fromarray(pixels) for pixels in pictures()]
    tokens = load(AutoTokenizer, SIGLIP)(
        TEXTS, padding="max_length", max_length=64, truncation=True, return_tensors="pt"
    )
    pixels = load(AutoImageProcessor, SIGLIP)(images, return_tensors="pt")
    siglip = load(AutoModel, SIGLIP)(input_ids=tokens.input_ids, **pixels)
    small = load(AutoImageProcessor, DINOV2)(
        images, size={"height": 112, "width": 112}, do_center_crop=False, return_tensors="pt"
    )
    np.savez_compressed(
        Path(__file__).parents[1] / "tests/fixtures/transformers.npz",
        pictures=pictures(),
        texts=TEXTS,
        siglip=siglip.image_embeds,
        siglip_text=siglip.text_embeds,
        dinov2=load(AutoModel, DINOV2)(**small).pooler_output,
    )


if __name__ == "__main__":
    record()
