"""The registry of encoders. Other packages add theirs under the entry point `likewise.encoders`."""

from importlib.metadata import entry_points
from pkgutil import resolve_name

from likewise.encoders.base import Encoder, Runtime
from likewise.errors import LikewiseError

__all__ = ["DEFAULT", "Encoder", "Runtime", "create", "registry"]

DEFAULT = "siglip"
_BUILT_IN = {
    "siglip": "likewise.encoders.siglip:SigLIP",
    "dinov2": "likewise.encoders.dinov2:DINOv2",
    "classic": "likewise.encoders.classic:Classic",
    "words": "likewise.encoders.words:VisualWords",
    "external": "likewise.encoders.external:External",
}


def registry() -> dict[str, str]:
    """Each encoder's name, and where its class is."""
    return _BUILT_IN | {
        point.name: point.value
        for point in entry_points(group="likewise.encoders")
        if point.name not in _BUILT_IN
    }


def create(name: str, runtime: Runtime | None = None) -> Encoder:
    place = _BUILT_IN.get(name) or registry().get(name)
    if place is None:
        raise LikewiseError(f"Unknown encoder {name!r}. Use one of: {', '.join(registry())}.")
    encoder: Encoder = resolve_name(place)(runtime or Runtime())
    return encoder
