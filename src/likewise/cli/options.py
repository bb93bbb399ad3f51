"""The options that several commands share."""

import getpass
import os
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import likewise

if TYPE_CHECKING:
    from likewise.collection import Collection

Place = Annotated[
    str | None,
    typer.Option(
        "--collection",
        "-c",
        metavar="DIR",
        help="A folder or postgresql:// URL. Default: $LIKEWISE_COLLECTION, else the data folder.",
    ),
]
ENCODERS = "A short name (siglip2, siglip, dinov2, classic, words), a hub name or a folder."
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Null = Annotated[bool, typer.Option("-0", "--null", help="End each path with NUL, for xargs -0.")]
User = Annotated[
    str | None,
    typer.Option(envvar="LIKEWISE_USER", help="Who you are in the log. Default: your login name."),
]
EncoderName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"For a new collection. Default: siglip2. {ENCODERS}"),
]
Precision = Annotated[str, typer.Option(metavar="NAME", help="int8, or float32, which is exact.")]
Device = Annotated[str, typer.Option(metavar="NAME", help="cpu or cuda.")]
Weights = Annotated[
    Path | None,
    typer.Option(
        envvar="LIKEWISE_WEIGHTS",
        metavar="FOLDER",
        help="The encoder's published files, in place of a download.",
    ),
]

_default: ContextVar[str | None] = ContextVar("collection", default=None)


def choose_default(place: str | None) -> None:
    """Note a `-c` that stood before the command's name."""
    _default.set(place)


def place_of(place: str | None) -> str:
    import platformdirs

    chosen = place or _default.get() or os.environ.get("LIKEWISE_COLLECTION")
    return chosen or str(platformdirs.user_data_path("likewise") / "default")


def opened(place: str | None, *, create: bool = False, **settings: Any) -> "Collection":
    return likewise.open(place_of(place), create=create, **settings)


def user_of(user: str | None) -> str | None:
    try:
        return user or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
