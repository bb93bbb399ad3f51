"""ONNX Runtime, with its telemetry off."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from likewise.errors import LikewiseError

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def open_session(path: Path, device: str, *, varied_shapes: bool = False) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when the library is imported
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    if PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise LikewiseError(
            "--device cuda needs the 'gpu' extra. In Likewise's folder, run: "
            "pip install '.[gpu]' && pip install --force-reinstall --no-deps onnxruntime-gpu"
        )
    if device == "cuda":
        onnxruntime.preload_dlls()  # the extra's CUDA libraries are not on the system's path
    options = onnxruntime.SessionOptions()
    # Callers run one picture on each core, which beats splitting every picture among them.
    options.intra_op_num_threads = 1
    # Memory that is kept for each shape of input would pile up.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = not varied_shapes
    options.log_severity_level = 4  # a failure is raised, and need not be printed too
    session = onnxruntime.InferenceSession(path, options, providers=[PROVIDERS[device]])
    if PROVIDERS[device] not in session.get_providers():  # it silently fell back to the CPU
        raise LikewiseError(
            "The GPU cannot be used. It needs NVIDIA's driver, and the 'gpu' extra."
        )
    return session


def run(session: Any, outputs: Sequence[str], inputs: dict[str, Any]) -> list[Any]:
    """Work out these outputs, and nothing that only the others need."""
    import onnxruntime

    options = onnxruntime.RunOptions()
    options.only_execute_path_to_fetches = True
    return list(session.run(list(outputs), inputs, options))
