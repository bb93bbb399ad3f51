"""A labelling as a table, or as a folder that a training script reads."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from likewise.arguments import Place, as_choice, as_count, as_path
from likewise.curating import splitting
from likewise.errors import LikewiseError
from likewise.exchange import datasets, files, matches
from likewise.indexing.folders import real_path
from likewise.logged import is_model
from likewise.media.formats import suffix
from likewise.progress import Progress, tracked
from likewise.records import Hit
from likewise.search.context import Context
from likewise.search.copies.kin import kin
from likewise.search.options import Options
from likewise.search.pictures import intact_file, picture

FOLDERS = "imagefolder", "huggingface"
#: A plain list has no room for labels.
TABLES = tuple(ending[1:] for ending in matches.WRITERS if ending != ".txt")
#: torchvision and Hugging Face both read these. Any other file is written as a JPEG.
PLAIN = {"jpg", "jpeg", "png", "webp", "bmp"}


class ExportReport(NamedTuple):
    images: int
    #: How many of them each split has.
    splits: dict[str, int]
    #: The ids of those whose files have gone or changed.
    left_out: list[str]


class Settings:
    """The keywords of `Labelling.export`, checked."""

    def __init__(
        self,
        *,
        split: Sequence[float] | None,
        seed: int,
        links: bool,
        others: bool,
        min_relevance: float,
    ) -> None:
        self.shares = None if split is None else splitting.checked_shares(split)
        self.seed, self.links, self.others = as_count("The seed", seed), links, others
        self.min_relevance = Options(min_relevance=min_relevance).min_relevance or 0


class About(NamedTuple):
    """What a folder's README says of the labelling."""

    name: str
    last_audit: str | None


def checked_target(context: Context, place: Place, format: str | None) -> tuple[Path, str]:
    """The path and the format. If none is given, the suffix says which."""
    path = as_path(place)
    if format is None:
        ending = suffix(path.name)
        format = ending if ending[:1].isalpha() else "imagefolder"  # "set-1.0" is a folder
    if as_choice("format", format, FOLDERS + TABLES) in FOLDERS:
        _check_new_folder(context, path)
    return path, format


def write_table(
    context: Context,
    hits: Sequence[Hit],
    path: Path,
    format: str,
    settings: Settings,
    progress: Progress,
) -> ExportReport:
    columns, counts = _columns(hits), dict[str, int]()
    if settings.shares:
        columns["split"], counts = _splits(context, hits, settings.shares, settings.seed, progress)
    with files.written(path) as stream:
        matches.WRITERS[f".{format}"](columns, stream)
    return ExportReport(len(hits), counts, [])


def write_folder(
    context: Context,
    hits: Sequence[Hit],
    path: Path,
    format: str,
    settings: Settings,
    about: About,
    progress: Progress,
) -> ExportReport:
    wanted = [hit for hit in hits if hit.label or settings.others]
    sources = _sources(context, wanted)
    if not (hits := [hit for hit in wanted if hit.id in sources]):
        raise LikewiseError("There is nothing to export: no image has both a class and a file.")
    columns, shares = _columns(hits), settings.shares or splitting.USUAL
    columns["split"], counts = _splits(context, hits, shares, settings.seed, progress)
    content = (sources[hit.id]() for hit in tracked(hits, "Writing", progress))
    card = datasets.card(about.name, columns, settings.seed, about.last_audit)
    metadata = format == "huggingface"
    datasets.write(path, columns, content, card, links=settings.links, metadata=metadata)
    return ExportReport(len(hits), counts, [hit.id for hit in wanted if hit.id not in sources])


def _splits(
    context: Context, hits: Sequence[Hit], shares: dict[str, float], seed: int, progress: Progress
) -> tuple[list[str], dict[str, int]]:
    """The split of each hit, and how many hits each split has."""
    groups = kin(context, hits, progress) if len(shares) > 1 else range(len(hits))
    splits = splitting.assign_splits(hits, groups, shares, seed)
    counts = Counter(splits)
    return splits, {name: counts[name] for name in shares if counts[name]}


def _columns(hits: Sequence[Hit]) -> matches.Columns:
    columns = matches.columns_of([(hit.label, hit) for hit in hits])
    return {"label" if name == "tag" else name: values for name, values in columns.items()} | {
        "source": [_who_labelled(hit) for hit in hits]
    }


def _who_labelled(hit: Hit) -> str:
    return "model-labelled" if is_model(hit.marked_by) else "person" if hit.marked else "guess"


def _check_new_folder(context: Context, path: Path) -> None:
    try:
        is_taken = path.exists() and not (path.is_dir() and not any(path.iterdir()))
    except OSError as error:
        raise LikewiseError(f"Cannot write {path}: {error.strerror}.") from error
    if is_taken:
        raise LikewiseError(f"{path} holds something already. Name a new folder.")
    if any(map(Path(real_path(path)).is_relative_to, context.store.files.roots())):
        raise LikewiseError(f"{path} lies among your indexed photos. Name a folder elsewhere.")


def _sources(context: Context, hits: Sequence[Hit]) -> dict[str, Callable[[], Path | bytes]]:
    """For each image that still has a file: what gives that file, or else a JPEG of it."""
    store, found = context.store, dict[str, Callable[[], Path | bytes]]()
    for id_, image in store.images.by_id(hit.id for hit in hits).items():
        if file := intact_file(store, image):
            is_plain = suffix(file.name) in PLAIN
            found[id_] = (
                file.absolute
                if is_plain
                else partial(picture, store, context.decoder, id_, large=True)
            )
    return found
