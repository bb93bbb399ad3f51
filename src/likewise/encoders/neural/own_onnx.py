"""A user's own ONNX model, in a folder with the config files that transformers would read."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from likewise.common.arrays import Bools, Floats, Ints, unit
from likewise.common.machine import Once
from likewise.encoders.base import Encoder, Runtime
from likewise.encoders.neural.checkpoint import WEIGHTS, Checkpoint, fingerprint
from likewise.encoders.neural.layout import Pixels, Tokens
from likewise.encoders.neural.session import open_session
from likewise.encoders.neural.tokenizer import Tokenizer, whole
from likewise.errors import LikewiseError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

IMAGE_MODELS, TEXT_MODEL = ("vision_model.onnx", "model.onnx"), "text_model.onnx"
#: The output that is taken, if there is one of these names. Otherwise it is the first with rows.
OUTPUTS = "image_embeds", "text_embeds", "pooler_output"
TOKENIZER_CONFIG, USUAL_TOKENS = "tokenizer_config.json", 64
_TYPES = {
    "tensor(float)": "f4",
    "tensor(float16)": "f2",
    "tensor(int32)": "i4",
    "tensor(int64)": "i8",
}


def is_in(folder: Path) -> bool:
    """Whether to run the folder's ONNX model. Safetensors take precedence over one in onnx/."""
    if any((folder / name).is_file() for name in IMAGE_MODELS):
        return True
    return not (folder / WEIGHTS).is_file() and _find(folder, *IMAGE_MODELS) is not None


class OwnOnnx(Encoder):
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        super().__init__(runtime)
        images, text = _find(folder, *IMAGE_MODELS), _find(folder, TEXT_MODEL)
        assert images
        files = [
            f for model in (images, text) if model for f in model.parent.glob(f"{model.name}*")
        ]
        self.name = str(folder)
        self.revision = fingerprint(sorted([*files, *folder.glob("*.json")]))
        self._files = Checkpoint(self.name, self.revision, folder)
        try:
            self._pixels = Pixels.read(self._files.json("preprocessor_config.json"))
        except (LikewiseError, KeyError, TypeError, ValueError) as error:
            raise LikewiseError(
                f"{folder} needs a preprocessor_config.json that gives the model's square input, "
                'such as {"size": 224, "image_mean": [0.5, 0.5, 0.5], "image_std": [1, 1, 1]}.'
            ) from error
        self.preprocessing, self.reads_text = str(self._pixels), text is not None
        self.side = self._pixels.decoded_side
        self._images, self._text = (Once(partial(self._open, model)) for model in (images, text))
        self._tokenizer = Once(self._read_tokenizer)

    def makes(self, identity: dict[str, str]) -> bool:
        """The revision names the model, whatever its folder is called now."""
        return super().makes(identity | {"name": self.name})

    def load(self) -> None:
        self._images()

    def encode_images(self, pictures: Sequence[Image.Image]) -> Floats:
        pixels = np.stack([np.asarray(self._pixels.prepare(one)) for one in pictures]) / 255
        pixels = ((pixels - self._pixels.mean) / self._pixels.spread).transpose(0, 3, 1, 2)
        return np.vstack([self._run(self._images(), one) for one in pixels])

    def encode_text(self, texts: Sequence[str]) -> Floats:
        self.require_text()
        return np.vstack(
            [
                self._run(self._text(), ids, attention_mask=np.arange(len(ids)) < count)
                for ids, count in map(self._tokenizer(), texts)
            ]
        )

    def _open(self, model: Path | None) -> "InferenceSession":
        assert model
        try:
            return open_session(model, self.runtime.device)
        except LikewiseError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise LikewiseError(f"Cannot load {model}: {error}") from error

    def _read_tokenizer(self) -> Tokenizer:
        has_config = Path(self.name, TOKENIZER_CONFIG).is_file()
        config = self._files.json(TOKENIZER_CONFIG) if has_config else {}
        lengths = self._text().get_inputs()[0].shape[-1], config.get("model_max_length")
        length = next((n for n in lengths if isinstance(n, int) and n < 10**4), USUAL_TOKENS)
        tokens = Tokens.read(config, length, padded="pad_token" in config)
        if tokens.padding is None and isinstance(lengths[0], int):
            raise LikewiseError(
                f"The text model in {self.name} takes exactly {length} tokens, so it needs a "
                f'{TOKENIZER_CONFIG} that names its filler, such as {{"pad_token": "<pad>"}}.'
            )
        return Tokenizer(self._files.read("tokenizer.json", whole), tokens)

    def _run(self, session: "InferenceSession", first: Floats | Ints, **named: Bools) -> Floats:
        """One input at a time, since many exports fix the size of the batch at one."""
        try:
            inputs = {
                one.name: named.get(one.name, first)[None].astype(_TYPES[one.type])
                for one in session.get_inputs()
            }
            names = [output.name for output in session.get_outputs()]
            outputs = dict(zip(names, session.run(None, inputs), strict=True))
        except Exception as error:
            raise LikewiseError(
                f"The model in {self.name} refuses an input of shape {(1, *first.shape)}: {error}"
            ) from error
        rows = [name for name in names if outputs[name].size == max(outputs[name].shape, default=0)]
        if not rows:
            raise LikewiseError(f"No output of the model in {self.name} is one vector: {names}.")
        name = next((name for name in OUTPUTS if name in rows), rows[0])
        return unit(outputs[name].reshape(1, -1).astype(np.float32))


def _find(folder: Path, *names: str) -> Path | None:
    paths = (place / name for place in (folder, folder / "onnx") for name in names)
    return next(filter(Path.is_file, paths), None)
