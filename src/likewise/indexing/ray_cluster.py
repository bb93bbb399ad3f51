"""Decode and encode on a Ray cluster. Only the driver touches the collection."""

import logging
import os
import pickle
import socket
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from likewise import encoders
from likewise.common.machine import cores
from likewise.encoders import Encoder
from likewise.errors import LikewiseError, Unreadable, import_extra
from likewise.indexing.encoding import GPU_BATCH, Engine, Outcome, encode_batch
from likewise.media.decoder_pool import Decoder
from likewise.media.picture import Source

FILES_PER_DATASET = 100_000
FILES_PER_TASK = 16
#: Ray Data's columns, by name.
Batch = dict[str, NDArray[np.generic]]
#: What a worker says of a file. None means that it cannot see the file.
Answer = Outcome | LikewiseError | None


class Worker:
    """One encoder and one decoder. Results travel as bytes, since Arrow has no type for them."""

    def __init__(
        self, make: Callable[[], Encoder], arrays: dict[str, NDArray[np.generic]], known: set[str]
    ) -> None:
        self._encoder, self._decoder, self._known = make(), Decoder(), known
        if arrays:
            self._encoder.restore(arrays)

    def __call__(self, batch: Batch) -> Batch:
        paths = [Path(os.fsdecode(bytes.fromhex(path))) for path in batch["path"]]
        try:
            self._encoder.load()
            made = encode_batch(self._encoder, self._decoder, paths, self._known)
            outcomes: list[Answer] = [
                one if path.exists() else None for path, one in zip(paths, made, strict=True)
            ]
        except LikewiseError as error:
            outcomes = [error] * len(paths)
        packed = np.array([pickle.dumps(outcome) for outcome in outcomes], object)
        return {"position": batch["position"], "outcome": packed}


@contextmanager
def cluster_engine(address: str, encoder: Encoder) -> Iterator[Engine]:
    """Connects when there is first something to encode, and leaves Ray as it found it."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system: loopback only
    ray = import_extra("ray", "ray")
    import_extra("ray.data", "ray")
    was_connected = ray.is_initialized()
    try:
        yield partial(_encode, ray, address, encoder)
    except ray.exceptions.RayError as error:
        raise LikewiseError(
            f"The Ray cluster failed: {str(error).strip().splitlines()[-1]} Check that every node "
            "has this version of Likewise. Finished work is kept, so run the command again."
        ) from error
    finally:
        if not was_connected:
            ray.shutdown()


@contextmanager
def no_plain_http() -> Iterator[None]:
    """Processes started in here send plain HTTP to a closed port on loopback.

    A Ray head asks the clouds' metadata addresses where it runs, even with usage reporting off.
    """
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings = {
            "http_proxy": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "no_proxy": "127.0.0.0/8",
        }
        before = {name: os.environ[name] for name in settings if name in os.environ}
        os.environ.update(settings)
        try:
            yield
        finally:
            for name in settings:
                del os.environ[name]
            os.environ.update(before)


def _connect(ray: ModuleType, address: str, encoder: Encoder) -> None:
    quiet = {"logging_level": "ERROR", "log_to_driver": False}
    try:
        if address != "local":
            ray.init(address, **quiet)
        else:
            encoder.load()  # one download, and not one for each worker
            with no_plain_http():
                ray.init(
                    address,
                    num_cpus=cores(),
                    include_dashboard=False,
                    _node_ip_address="127.0.0.1",
                    **quiet,
                )
    except (OSError, ValueError, RuntimeError) as error:
        raise LikewiseError(f"Cannot reach Ray at {address}: {error}") from error
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    ray.data.DataContext.get_current().enable_progress_bars = False


def _encode(
    ray: ModuleType,
    address: str,
    encoder: Encoder,
    sources: Iterable[Source],
    known: Collection[str],
) -> Iterator[tuple[int, Outcome]]:
    numbered, on_gpu = enumerate(map(str, sources)), encoder.runtime.device == "cuda"
    while paths := dict(islice(numbered, FILES_PER_DATASET)):
        if not ray.is_initialized():
            _connect(ray, address, encoder)
        if not (slots := int(ray.cluster_resources().get("GPU" if on_gpu else "CPU", 0))):
            raise LikewiseError(f"The Ray cluster has no {'GPU' if on_gpu else 'CPU'}.")
        size = GPU_BATCH if on_gpu else FILES_PER_TASK
        tasks = -(-len(paths) // size)
        # A path travels in hexadecimal, since Arrow refuses text that is not valid UTF-8.
        items = [{"position": p, "path": os.fsencode(path).hex()} for p, path in paths.items()]
        # Ray restarts a dead actor and gives its task to another, so each file comes back once.
        encoded = ray.data.from_items(items, override_num_blocks=tasks).map_batches(
            Worker,
            fn_constructor_args=(_maker(encoder), encoder.arrays(), set(known)),
            # A pool that may grow starts its workers one after another. It also stays small for
            # minutes after a run was killed, since Ray goes on saving a share for that run.
            compute=ray.data.ActorPoolStrategy(size=min(slots, tasks)),
            batch_size=size,
            **{"num_gpus": 1} if on_gpu else {"num_cpus": 1},
        )
        for batch in encoded.iter_batches(batch_size=None, prefetch_batches=0):
            for position, packed in zip(batch["position"].tolist(), batch["outcome"], strict=True):
                yield position, _checked(pickle.loads(packed), paths[position])


def _maker(encoder: Encoder) -> Callable[[], Encoder]:
    """A worker makes a registered encoder anew. Any other has to travel as it is."""
    if encoder.name in encoders.registry():
        return partial(encoders.create, encoder.name, encoder.runtime)
    return lambda: encoder


def _checked(outcome: Answer, path: str) -> Outcome:
    if isinstance(outcome, LikewiseError):
        raise LikewiseError(f"On a Ray worker: {outcome}")
    if outcome is None and Path(path).exists():
        raise LikewiseError(
            f"A Ray worker cannot see {path}. Mount the photos at the same path on every node."
        )
    return Unreadable("the file has gone") if outcome is None else outcome
