"""`evaluate` and `reevaluate`: run a protocol by name, and keep what a rerun needs."""

import logging
import os
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from importlib.metadata import distributions
from typing import Any

import cloudpickle

import likewise
from likewise.common.arguments import Place, as_choice, as_count, as_list, as_path
from likewise.common.progress import Progress, silent
from likewise.encoders import DEFAULT
from likewise.errors import LikewiseError
from likewise.evaluation import (
    clicks,
    codebook,
    cpsl,
    everyday,
    feedback,
    output,
    replay,
    team,
    toy,
)
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.gallery import Gallery
from likewise.evaluation.relevance import study
from likewise.evaluation.relevance.sources import Source
from likewise.evaluation.results import Result
from likewise.exchange import files

#: Each takes its data and an `Experiment`. Its keyword arguments are its options.
PROTOCOLS: dict[str, Callable[..., Result]] = {
    "cpsl": cpsl.compare,
    "parameters": cpsl.sweep,
    "feedback": feedback.run,
    "toy": toy.run,
    "codebook": codebook.run,
    "everyday": everyday.run,
    "relevance": study.run,
    "team": team.run,
    "replay": replay.run,
    "clicks": clicks.run,
}
WITH_METHODS = "cpsl", "feedback", "codebook"
LEAST = {"seed": 0, "queries": 2, "side": 32}

logger = logging.getLogger(__name__)


def evaluate(
    protocol: str,
    data: Any = None,
    *,
    methods: Mapping[str, Any] | Sequence[Any] | None = None,
    baseline: str | None = None,
    seed: int = 0,
    encoder: str = DEFAULT,
    out: Place | None = "likewise-eval",
    progress: Progress = silent,
    **options: Any,
) -> Result:
    """Compare methods on the same draws, and write a new folder in `out`, unless that is None.

    `data` is a folder of topics, an .npz file, or `(vectors, labels)`; for "replay" and "clicks",
    a collection. `methods` are built-in names and estimators. Each is tested against `baseline`,
    by default the first. `options` are the flags of `likewise eval PROTOCOL`.
    """
    run = PROTOCOLS[as_choice("protocol", protocol, list(PROTOCOLS))]
    options = _checked({"seed": 0, **(run.__kwdefaults__ or {})}, {"seed": seed, **options})
    named = _named(protocol, methods, baseline)
    given = {"data": data, "encoder": encoder, **options}
    call = {"protocol": protocol} | {name: _plain(value) for name, value in given.items()}
    gallery, kept = Gallery([]), _pickled(named) if out is not None else {}
    with ExitStack() as stack:
        if protocol in ("replay", "clicks"):
            if not isinstance(data, likewise.Collection):
                data = stack.enter_context(likewise.open(data, create=False))
            call["data"] = _plain(data.status().collection)
        elif protocol == "relevance":
            data = [Source.load(as_path(one), encoder, progress) for one in as_list(data)]
        elif protocol != "toy":
            data = gallery = Gallery.load(data, encoder, progress)
            if out is not None and not gallery.folder:
                call["data"], kept["data.npz"] = "data.npz", gallery.packed()
        if out is not None:  # a long run should not be the way to find that it cannot be written
            as_path(out).mkdir(parents=True, exist_ok=True)
        result = run(data, Experiment(options.pop("seed"), named, progress), **options)
    if out is not None:
        call["methods"] = named and {
            t: m if isinstance(m, str) else repr(m) for t, m in named.items()
        }
        record: dict[str, Any] = {"likewise": likewise.__version__, "call": call, "files": [*kept]}
        record |= {"python": sys.version, "packages": {d.name: d.version for d in distributions()}}
        result.folder = output.write(result, gallery, record, kept, as_path(out))
    return result


def reevaluate(folder: Place, *, trust: bool = False, **changes: Any) -> Result:
    """Run an evaluation again from its folder, and warn if any figure differs.

    A caller's estimators are in a pickle, which can run any code, so they need `trust`.
    `changes` are arguments of `evaluate`, such as the `data` of photos that have moved.
    """
    folder = as_path(folder).resolve()
    earlier: Any = files.parse_json(files.read_text(folder / "results.json"))
    record: Any = files.parse_json(files.read_text(folder / "run.json"))
    call = record["call"] | {"out": folder.parent}
    if "data.npz" in record["files"]:
        call["data"] = folder / "data.npz"
    if "methods.pkl" in record["files"] and "methods" not in changes:
        if not trust:
            raise LikewiseError(f"{folder} holds code. If it is safe, give --trust or trust=True.")
        with files.opened(folder / "methods.pkl") as stream:
            call["methods"] = pickle.load(stream)
    result = evaluate(**call | changes)
    if output.summary(result) != earlier["tables"]:
        logger.warning(
            "The figures differ from %s. So may the data, or run.json's packages.", folder
        )
    return result


def _checked(defaults: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    for name, value in given.items():
        if type(defaults[as_choice("option", name, list(defaults))]) is int:
            if as_count(name, value) < LEAST.get(name, 1):
                raise LikewiseError(f"{name} must be at least {LEAST.get(name, 1)}.")
            given[name] = int(value)
    return defaults | given


def _named(protocol: str, methods: Any, baseline: str | None) -> dict[str, Any] | None:
    """The methods by their titles, with the baseline first."""
    if methods is None and baseline is None:
        return None
    if protocol not in WITH_METHODS:
        raise LikewiseError(f"Only these protocols take methods: {', '.join(WITH_METHODS)}.")
    if not isinstance(methods, Mapping):
        listed = [methods] if hasattr(methods, "fit") else as_list(methods)
        methods = {one if isinstance(one, str) else type(one).__name__: one for one in listed}
        if len(methods) < len(listed):
            raise LikewiseError("Two methods have one name. Give a dict of titles to methods.")
    if not (named := {str(title): one for title, one in methods.items()}):
        raise LikewiseError("Give at least one method. The baseline is one of them.")
    for title, one in named.items():
        if isinstance(one, type) or not (isinstance(one, str) or hasattr(one, "fit")):
            raise LikewiseError(f"The method {title!r} must be a name, or an instance with `fit`.")
    return {as_choice("baseline", baseline or next(iter(named)), list(named)): None} | named


def _plain(value: Any) -> Any:
    """For JSON, with paths that hold in any working folder."""
    if isinstance(value, list | tuple):
        return [_plain(one) for one in value if isinstance(one, str | os.PathLike)]
    if isinstance(value, str | os.PathLike) and os.path.exists(path := as_path(value)):  # noqa: PTH110
        return str(path.resolve())
    return value


def _pickled(methods: dict[str, Any] | None) -> dict[str, bytes]:
    """Unlike pickle, cloudpickle keeps the code of a class from a script or a notebook."""
    if all(isinstance(one, str) for one in (methods or {}).values()):
        return {}
    try:
        return {"methods.pkl": cloudpickle.dumps(methods)}
    except (pickle.PicklingError, TypeError) as error:
        raise LikewiseError(f"The methods cannot be saved: {error}. Give out=None.") from error
