"""Record what transformers makes of a few inputs, for the encoders' tests to agree with.

It runs the named encoders, and a tiny model with random weights for each other layout. Run it in
an environment of its own, with torch, transformers, sentencepiece and Pillow:

    python scripts/record_reference.py
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers as tf
from PIL import Image
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

FIXTURES = Path(__file__).parents[1] / "tests/fixtures"
NAMED = {
    "siglip2": ("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"),
    "siglip": ("google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"),
    "dinov2": ("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"),
}
TEXTS = ["a horse", "A Red Barn, at dusk!", "  crème   brûlée ", "very " * 80 + "long"]
WORDS = ["<pad>", "<unk>", "<start>", "a", "horse", "red", "barn", "at", "very", "long", "<end>"]


def pictures():
    y, x = np.mgrid[:48, :72]
    disc = np.where(((x - 30) ** 2 + (y - 24) ** 2 < 250)[..., None], (220, 30, 20), (20, 90, 200))
    waves = 127 + 120 * np.sin(np.dstack([x / 3, y / 5, (x + y) / 9]))
    blocks = np.random.default_rng(0).integers(0, 256, (4, 6, 3)).repeat(12, 0).repeat(12, 1)
    return np.array([disc, waves, blocks]).astype(np.uint8)


def tiny_models():
    """Each with its image processor, and how it is saved. No size is its family's usual one."""
    stack = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2}
    mlp = stack | {"intermediate_size": 40}
    text = mlp | {"vocab_size": len(WORDS), "max_position_embeddings": 12, "num_attention_heads": 3}
    text |= {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": len(WORDS) - 1}
    vision = mlp | {"patch_size": 7, "image_size": 28, "num_hidden_layers": 3}
    cropped = {"size": {"shortest_edge": 32}, "crop_size": {"height": 28, "width": 28}}
    dino = stack | {"patch_size": 7, "image_size": 49}
    return {
        "clip": (
            tf.CLIPConfig(text_config=text, vision_config=vision, projection_dim=16),
            tf.CLIPImageProcessor(**cropped),
        ),
        "siglip-odd-side": (
            tf.SiglipConfig(text_config=text, vision_config=vision | {"image_size": 30}),
            tf.SiglipImageProcessor(size={"height": 30, "width": 30}),
        ),
        "dinov2-gated": (
            tf.Dinov2Config(use_swiglu_ffn=True, **dino),
            tf.BitImageProcessor(**cropped),
        ),
        "dinov2-registers": (tf.Dinov2WithRegistersConfig(**dino), tf.BitImageProcessor(**cropped)),
    }


def save_tiny(folder, config, processor):
    model = tf.AutoModel.from_config(config)
    for name, weight in model.named_parameters():  # new norms and biases would hide a mistake
        is_gain = "norm" in name and name.endswith("weight")
        weight.normal_(is_gain, 0.05 if weight.dim() == 4 else 0.2)
    if folder.name == "dinov2-gated":  # as the largest models are published
        model.bfloat16().save_pretrained(folder, max_shard_size="15KB")
    else:
        model.save_pretrained(folder)
    processor.save_pretrained(folder)
    if hasattr(config, "text_config"):
        numbers = {word: number for number, word in enumerate(WORDS)}
        words = Tokenizer(models.WordLevel(numbers, "<unk>"))
        words.normalizer, words.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
        ends = [(word, numbers[word]) for word in ("<start>", "<end>")]
        words.post_processor = processors.TemplateProcessing("<start> $A <end>", None, ends)
        tf.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>").save_pretrained(
            folder
        )


def outputs(name, place, revision=None):
    def load(kind, **options):
        return kind.from_pretrained(place, revision=revision, **options)

    small = {"size": {"height": 112, "width": 112}, "do_center_crop": False}
    inputs = load(tf.AutoImageProcessor)(
        list(map(Image.fromarray, pictures())),
        return_tensors="pt",
        **small if name == "dinov2" else {},
    )
    model = load(tf.AutoModel, dtype=torch.float32)
    if name.startswith("dinov2"):
        return {name: model(**inputs).pooler_output}
    tokens = load(tf.AutoTokenizer)(
        [text.lower() for text in TEXTS],  # as SigLIP 2's publisher says to
        padding="max_length",
        max_length=model.config.text_config.max_position_embeddings,
        truncation=True,
        return_tensors="pt",
    )
    both = model(input_ids=tokens.input_ids, **inputs)
    return {name: both.image_embeds, f"{name}_text": both.text_embeds}


@torch.no_grad()
def record():
    torch.manual_seed(0)
    recorded = {"pictures": pictures(), "texts": TEXTS}
    with tempfile.TemporaryDirectory() as folder:
        for name, parts in tiny_models().items():
            save_tiny(Path(folder, name), *parts)
            recorded |= outputs(name, Path(folder, name))
        shutil.make_archive(FIXTURES / "tiny-models", "zip", folder)
    for name, source in NAMED.items():
        recorded |= outputs(name, *source)
    np.savez_compressed(FIXTURES / "transformers.npz", **recorded)


if __name__ == "__main__":
    record()
