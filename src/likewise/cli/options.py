"""The options that several commands share."""

import getpass
import os
import sys
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import likewise
from likewise.cli.sheets import checked_sheet
from likewise.media.formats import SUFFIXES, suffix

if TYPE_CHECKING:
    from likewise.collection import Collection
    from likewise.curating.tags import Search
    from likewise.search.options import Cut

CollectionPlace = Annotated[
    str | None,
    typer.Option(
        "--collection",
        "-c",
        metavar="DIR",
        help="A folder or postgresql:// URL. Default: $LIKEWISE_COLLECTION, else the data folder.",
    ),
]
ENCODERS = "siglip2, siglip2-fast, siglip, dinov2, classic or words; a hub name; or a folder."
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Null = Annotated[bool, typer.Option("-0", "--null", help="End each path with NUL, for xargs -0.")]
User = Annotated[
    str | None,
    typer.Option(envvar="LIKEWISE_USER", help="Who you are in the log. Default: your login name."),
]
HitCutOff = Annotated[
    float | None,
    typer.Option(min=0, max=1, metavar="P", help="Every hit that is at least this likely."),
]
MatchCutOff = Annotated[
    float | None,
    typer.Option(
        min=0,
        max=1,
        metavar="P",
        help="How likely an unmarked match must be. Default: a tag's own cut-off, or 0.5.",
    ),
]
Spreadsheet = Annotated[
    bool, typer.Option("--spreadsheet", help="Write a .csv file whose accents Excel reads.")
]
Sheet = Annotated[
    Path | None,
    typer.Option(
        callback=checked_sheet, metavar="FILE", help="Also draw the list as a numbered .jpg sheet."
    ),
]
ToFile = Annotated[
    str | None,  # a Path would lose the slash that says "folder"
    typer.Option(
        metavar="PATH",
        help="Write a .txt, .csv, .jsonl or .parquet file, or the pictures to a folder or a .zip.",
    ),
]
HowMany = Annotated[int, typer.Option("-k", min=0, metavar="N", help="How many.")]
Marked = Annotated[bool, typer.Option("--marked", help="Only the yes marks.")]
Vectors = Annotated[bool, typer.Option("--vectors", help="Write each image's vector too.")]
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


def _place_of(place: str | None) -> str:
    import platformdirs

    chosen = place or _default.get() or os.environ.get("LIKEWISE_COLLECTION")
    return chosen or str(platformdirs.user_data_path("likewise") / "default")


def opened(place: str | None, *, create: bool = False, **settings: Any) -> "Collection":
    """The `settings` are those of `likewise.open`."""
    return likewise.open(_place_of(place), create=create, **settings)


def has_a_folder(names: list[str] | None) -> bool:
    """Only then is a collection made, so that a mistyped name leaves no empty one behind."""
    return any(Path(name).expanduser().is_dir() for name in names or ())


def read_list(name: str) -> tuple[str, Path | None]:
    """The text of a file, or with "-" of stdin, and the folder from which its paths may start."""
    from likewise.exchange import files, lists

    source: files.File = sys.stdin.buffer if name == "-" else name
    return lists.read(source), files.folder_of(source)


def user_of(user: str | None) -> str | None:
    """It reads $LIKEWISE_USER itself, for the commands that have no --user."""
    try:
        return user or os.environ.get("LIKEWISE_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None


def cut_of(min_relevance: float | None, *, marked: bool = False) -> "Cut":
    """The cut-off as `matches` takes it, to which None means the yes marks alone."""
    if marked:
        return None
    return "own" if min_relevance is None else min_relevance


def resumed(c: "Collection", name: str, user: str | None) -> "Search":
    """The search that a user means by an id, a tag's name, or "last"."""
    user = user_of(user)
    if name == "last":
        if (latest := c.last_search(user)) is None:
            raise likewise.NotFoundError(
                "You have no search yet. Start one with `likewise search`."
            )
        return c.resume(latest, user=user)
    return c.tags[name].search(user) if name in c.tags else c.resume(name, user=user)


def image_test(c: "Collection", near: Path | None) -> Callable[[str], bool]:
    """A test of whether a name in a list is an image's id, or a picture's file."""

    def known(name: str) -> bool:
        is_file = any(os.path.isfile(folder / name) for folder in (near or Path(), Path()))  # noqa: PTH113 - never raises
        return (is_file and suffix(name) in SUFFIXES) or bool(c.images([name], skip_unknown=True))

    return known
