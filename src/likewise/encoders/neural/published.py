"""An encoder whose graphs are built from its publisher's weights, cached, and loaded on demand."""

import json
import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from PIL import Image
from zlib_ng.zlib_ng import crc32

from likewise.common.arrays import Floats, Ints, unit
from likewise.common.machine import Once, replacing
from likewise.encoders.base import Encoder, Regions, Runtime
from likewise.encoders.neural.checkpoint import CONFIG, Checkpoint
from likewise.encoders.neural.layout import SUPPORTED, Layout, family_of, read_layout
from likewise.encoders.neural.session import open_session, run
from likewise.encoders.neural.tokenizer import Tokenizer, in_pieces
from likewise.errors import LikewiseError, StorageError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

BUILDER_VERSION = 3  # part of the cached graph's name
#: For so long after a check, a graph that nothing has written to is not read through again.
TRUSTED_SECONDS = 3600

logger = logging.getLogger(__name__)


class Published(Encoder):
    def __init__(self, name: str, checkpoint: Checkpoint, layout: Layout, runtime: Runtime) -> None:
        super().__init__(runtime)
        self.checkpoint, self.layout = checkpoint, layout
        self.name, self.revision, self.preprocessing = name, checkpoint.revision, str(layout.pixels)
        if merges := layout.images.merges:
            self.preprocessing += f", merged to {merges[-1][1]} tokens"
        self.width, self.reads_text = layout.width, layout.text is not None
        self.has_parts = layout.family == "siglip" and layout.pixels.shorter is None
        self.side = layout.pixels.decoded_side
        on_gpu = runtime.device == "cuda"
        self._precision = "float16" if on_gpu and runtime.precision == "int8" else runtime.precision
        self._images, self._text = (
            Once(partial(self._open, tower)) for tower in ("images", "text")
        )
        self._tokenizer, self._logit = Once(self._read_tokenizer), Once(self._read_logit)

    @staticmethod
    def read(checkpoint: Checkpoint, runtime: Runtime) -> "Published":
        """The encoder that a checkpoint's config files describe."""
        config, name = checkpoint.json(CONFIG), checkpoint.repository
        has_text = family_of(config) != "dinov2"
        try:
            layout = read_layout(
                config,
                checkpoint.json("preprocessor_config.json"),
                checkpoint.json("tokenizer_config.json") if has_text else {},
            )
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise LikewiseError(f"The config files of {name} are unusable: {error!r}.") from error
        return Published(name, checkpoint, layout, runtime)

    def makes(self, identity: dict[str, str]) -> bool:
        """The revision names the weights, whatever their folder is called now."""
        return super().makes(identity | {"name": self.name})

    def load(self) -> None:
        self._images()

    def load_text(self) -> None:
        """Preload only a graph that is already built. Conversion waits until a search needs it."""
        if self.reads_text and self._graph("text").with_suffix(".sum").exists():
            self._text()

    def encode_images(self, pictures: Sequence[Image.Image]) -> Floats:
        return unit(_run(self._images(), self._batches(pictures), "vector")[0])

    def encode_parts(self, pictures: Sequence[Image.Image]) -> tuple[Floats, list[Regions | None]]:
        if not self.has_parts:
            return super().encode_parts(pictures)
        from likewise.encoders.neural.regions import merge

        vectors, tokens = _run(self._images(), self._batches(pictures), "vector", "tokens")
        return unit(vectors), [merge(grid.reshape(-1, self.layout.width)) for grid in tokens]

    def encode_text(self, texts: Sequence[str]) -> Floats:
        self.require_text()
        batches = [self._tokenizer()(text)[0][None] for text in texts]
        return unit(_run(self._text(), batches, "vector")[0])

    def logit(self) -> tuple[float, float] | None:
        return self.layout.logit or (self._logit() if self.layout.family == "siglip" else None)

    def _batches(self, pictures: Sequence[Image.Image]) -> list[NDArray[np.uint8]]:
        pixels = np.stack([np.asarray(self.layout.pixels.prepare(one)) for one in pictures])
        # An int8 step is measured over the whole call, so each picture gets a call of its own.
        return list(pixels[:, None]) if self._precision == "int8" else [pixels]

    def _read_logit(self) -> tuple[float, float]:
        kept = self.checkpoint.cache / "logit.json"
        with suppress(OSError, ValueError):
            scale, bias = json.loads(kept.read_text())
            return scale, bias
        from likewise.encoders.neural.weights import Weights

        weights = Weights.of(self.checkpoint.weights())
        logit = np.exp(weights["logit_scale"]).item(), weights["logit_bias"].item()
        with suppress(OSError), replacing(kept) as scratch:
            scratch.write_text(json.dumps(logit))
        return logit

    def _read_tokenizer(self) -> Tokenizer:
        assert self.layout.tokens
        return Tokenizer(in_pieces(self.checkpoint), self.layout.tokens)

    def _graph(self, tower: str) -> Path:
        merges = self.layout.images.merges if tower == "images" else ()
        shape = "-".join(map(str, [self.layout.pixels.side, *dict(merges).values()]))
        return self.checkpoint.cache / f"{tower}-{shape}-{self._precision}-{BUILDER_VERSION}.onnx"

    def _open(self, tower: str) -> "InferenceSession":
        """A graph is three files, so processes take turns: none sees half of another's work."""
        path = self._graph(tower)
        with ExitStack() as turn:
            with suppress(OSError, NotImplementedError):  # a read-only cache needs no lock
                turn.enter_context(FileLock(path.with_suffix(".lock")))
            return self._open_or_build(tower, path)

    def _open_or_build(self, tower: str, path: Path) -> "InferenceSession":
        try:
            if not _passes_checksum(path):
                logger.warning("The converted %s is damaged.", self.name)
                raise OSError
            return open_session(path, self.runtime.device)
        except LikewiseError:
            raise
        except Exception:  # missing or damaged; ONNX Runtime's errors share no base class
            path.with_suffix(".sum").unlink(missing_ok=True)
            self._build(tower, path)
            _passes_checksum(path)
            return open_session(path, self.runtime.device)

    def _build(self, tower: str, path: Path) -> None:
        from safetensors import SafetensorError

        from likewise.encoders.neural.graph import Graph
        from likewise.encoders.neural.towers import TOWERS
        from likewise.encoders.neural.weights import Weights

        files, data = self.checkpoint.weights(), path.with_suffix(".data")
        logger.info("Converting %s for %s, once.", self.name, tower)
        try:
            with (
                replacing(path) as model,
                replacing(data) as scratch,
                scratch.open("wb") as tensors,
            ):
                build = TOWERS[self.layout.family][tower]
                graph = Graph(self._precision, tensors, data.name)
                model.write_bytes(build(Weights.of(files), self.layout, graph))
        except OSError as error:
            raise StorageError(
                f"Cannot write to {path.parent}: {error.strerror}. "
                "Set LIKEWISE_CACHE to another folder."
            ) from error
        except (KeyError, ValueError, SafetensorError) as error:
            raise LikewiseError(
                f"The weights of {self.name} are damaged, or do not fit its config files "
                f"({error!r}). {SUPPORTED}"
            ) from error


def _passes_checksum(graph: Path) -> bool:
    """The first call stores the checksum. Damaged weights would load, and give wrong vectors."""
    checksum, kept, paths = 0, graph.with_suffix(".sum"), (graph, graph.with_suffix(".data"))
    written = max(path.stat().st_ctime for path in paths)
    if kept.exists() and kept.stat().st_mtime > max(written, time.time() - TRUSTED_SECONDS):
        return True
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                checksum = crc32(block, checksum)
    if kept.exists() and kept.read_bytes() != checksum.to_bytes(4):
        return False
    with suppress(OSError), replacing(kept) as scratch:
        scratch.write_bytes(checksum.to_bytes(4))
    return True


def _run(session: "InferenceSession", batches: Sequence[Ints], *outputs: str) -> list[Floats]:
    results = (run(session, outputs, {"input": batch}) for batch in batches)
    return [np.vstack(rows) for rows in zip(*results, strict=True)]
