"""Pictures and words to vectors.

An encoder is chosen by a name in the registry, by a model's name on the hub, by a folder, or as
an `Encoder` object. Other packages add names under the entry point `likewise.encoders`.
"""

import os
import re
from pathlib import Path
from pkgutil import resolve_name

from likewise.encoders.base import Encoder, Runtime
from likewise.encoders.external import Unavailable
from likewise.encoders.neural import named, own_onnx, published
from likewise.encoders.neural.checkpoint import Checkpoint
from likewise.errors import LikewiseError

__all__ = ["DEFAULT", "Choice", "Encoder", "Runtime", "create", "default", "recorded", "registry"]

Choice = str | os.PathLike[str] | Encoder

DEFAULT = "siglip2"
_BUILT_IN = {
    "siglip2": "likewise.encoders.neural.named:SigLIP2",
    "siglip2-fast": "likewise.encoders.neural.named:SigLIP2Fast",
    "siglip": "likewise.encoders.neural.named:SigLIP",
    "dinov2": "likewise.encoders.neural.named:DINOv2",
    "classic": "likewise.encoders.classic:Classic",
    "words": "likewise.encoders.words:VisualWords",
    "external": "likewise.encoders.external:External",
}
_ON_THE_HUB = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def registry() -> dict[str, str]:
    """Each encoder's name, and where its class is."""
    from importlib.metadata import entry_points

    return _BUILT_IN | {
        point.name: point.value
        for point in entry_points(group="likewise.encoders")
        if point.name not in _BUILT_IN
    }


def default(runtime: Runtime) -> str:
    """The encoder of a new collection. Whoever brings a known model's weights means that model."""
    return (runtime.weights and named.owner(runtime.weights)) or DEFAULT


def create(name: Choice, runtime: Runtime | None = None, revision: str | None = None) -> Encoder:
    """`revision` holds a model on the hub to one commit. Otherwise the latest is taken."""
    if isinstance(name, Encoder):
        return name
    if not isinstance(name, str | os.PathLike):
        raise LikewiseError(f"An encoder is a name, a folder or an Encoder, not {name!r}.")
    runtime, given = runtime or Runtime(), os.fsdecode(name)
    given = named.ALIASES.get(given, given)
    if isinstance(name, str) and (place := _BUILT_IN.get(given) or registry().get(given)):
        encoder: Encoder = resolve_name(place)(runtime)
        return encoder
    if given and os.path.isdir(folder := Path(given).expanduser()):  # noqa: PTH112 - never raises
        folder = folder.resolve()
        if own_onnx.is_in(folder):
            return own_onnx.OwnOnnx(folder, runtime)
        return published.Published.read(Checkpoint.in_folder(folder), runtime)
    if _ON_THE_HUB.fullmatch(given):
        return published.Published.read(
            Checkpoint.on_hub(given, revision, runtime.weights), runtime
        )
    raise LikewiseError(
        f"Unknown encoder {given!r}. Use one of {', '.join(registry())}; a model's name on "
        "Hugging Face, such as google/siglip2-large-patch16-256; or a folder that holds a model."
    )


def recorded(identity: dict[str, str], runtime: Runtime) -> Encoder:
    """The encoder that a collection has recorded, or a stand-in that says why it is not here."""
    name = identity["name"]
    try:
        was_moved = Path(name).is_absolute() and runtime.weights
        return create(was_moved or name, runtime, identity["revision"])
    except LikewiseError as error:
        cause = str(error)
    if Path(name).is_absolute() and not Path(name).is_dir():
        cause = "Its folder has gone. Say where it is now with --weights."
    elif "/" not in name and not Path(name).is_absolute():
        cause = "Install its package, or pass the object: likewise.open(..., encoder=...)."
    return Unavailable(identity, f"The collection's encoder, {name}, is not here. {cause}")
