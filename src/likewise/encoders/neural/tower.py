"""One ONNX graph: built once, cached, and loaded when it is first needed."""

import logging
import os
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from likewise.arrays import Floats, unit
from likewise.encoders.base import Runtime
from likewise.encoders.neural.checkpoint import Checkpoint
from likewise.errors import LikewiseError, StorageError
from likewise.machine import replacing

BUILDER_VERSION = 1  # part of the cached graph's name

logger = logging.getLogger(__name__)


class Tower:
    def __init__(self, layout: str, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self._layout, self._checkpoint, self._runtime = layout, checkpoint, runtime
        on_gpu = runtime.device == "cuda"
        self._provider = "CUDAExecutionProvider" if on_gpu else "CPUExecutionProvider"
        self._precision = "float16" if on_gpu and runtime.precision == "int8" else runtime.precision
        self._session: Any = None
        self._lock = threading.Lock()

    def run(self, inputs: NDArray[Any]) -> Floats:
        """A vector of length one for each input."""
        self.load()
        # An int8 step is measured over the whole call, so each input gets a call of its own.
        batches = inputs[:, None] if self._precision == "int8" else [inputs]
        return unit(np.vstack([self._session.run(None, {"input": batch})[0] for batch in batches]))

    def load(self) -> None:
        with self._lock:
            if self._session is not None:
                return
            path = (
                self._checkpoint.cache / f"{self._layout}-{self._precision}-{BUILDER_VERSION}.onnx"
            )
            try:
                self._session = self._open(path)
            except LikewiseError:
                raise
            except Exception:  # missing or damaged; ONNX Runtime's errors share no base class
                self._build(path)
                self._session = self._open(path)

    def _open(self, path: Path) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when the library is imported
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        if self._provider not in onnxruntime.get_available_providers():
            raise LikewiseError(
                "--device cuda needs the 'gpu' extra. In Likewise's folder, run: "
                "pip install '.[gpu]' && pip install --force-reinstall --no-deps onnxruntime-gpu"
            )
        options = onnxruntime.SessionOptions()
        # Callers run one picture on each core, which beats splitting every picture among them.
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(path, options, providers=[self._provider])

    def _build(self, path: Path) -> None:
        from likewise.encoders.neural.graph import Graph
        from likewise.encoders.neural.layouts import LAYOUTS, Weights

        weights = Weights(self._checkpoint.weights(self._runtime.weights))
        logger.info("Converting %s to %s, once.", self._layout, self._precision)
        try:
            with replacing(path) as scratch:
                scratch.write_bytes(LAYOUTS[self._layout](weights, Graph(self._precision)))
        except OSError as error:
            raise StorageError(
                f"Cannot write to {path.parent}: {error.strerror}. "
                "Set LIKEWISE_CACHE to another folder."
            ) from error
