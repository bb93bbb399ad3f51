"""A labelling as a table, or as a folder that a training script reads."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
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


def export(
    context: Context,
    name: str,
    labels: Callable[[], Sequence[Hit]],
    audits: Iterable[str],
    place: Place,
    format: str | None,
    split: Sequence[float] | None,
    seed: int,
    links: bool,
    others: bool,
    min_relevance: float,
    progress: Progress,
) -> ExportReport:
    """See `Labelling.export`. `labels` is not called until the rest is known to be sound."""
    path, cut = as_path(place), Options(min_relevance=min_relevance).min_relevance or 0
    is_numbered = not (ending := suffix(path.name))[:1].isalpha()  # as "set-1.0" is
    implied = FOLDERS[0] if is_numbered else ending
    format = as_choice("format", implied if format is None else format, FOLDERS + TABLES)
    if is_folder := format in FOLDERS:
        _check_place(context, path)
    shares = splitting.checked_shares(splitting.USUAL if split is None else split)
    seed = as_count("The seed", seed)
    hits = [
        hit for hit in labels() if hit.relevance >= cut and (hit.label or others or not is_folder)
    ]
    sources = _sources(context, hits) if is_folder else {}
    left_out = [hit.id for hit in hits if is_folder and hit.id not in sources]
    hits = [hit for hit in hits if not is_folder or hit.id in sources]
    if is_folder and not hits:
        raise LikewiseError("There is nothing to export: no image has both a class and a file.")
    columns = _columns(hits)
    if is_folder or split is not None:
        groups = kin(context, hits, progress) if len(shares) > 1 else range(len(hits))
        columns["split"] = splitting.dealt(hits, groups, shares, seed)
    if is_folder:
        content = (sources[hit.id]() for hit in tracked(hits, "Writing", progress))
        card = datasets.card(name, columns, seed, next(iter(audits), None))
        datasets.write(path, columns, content, card, links=links, metadata=format == FOLDERS[1])
    else:
        with files.written(path) as stream:
            matches.WRITERS[f".{format}"](columns, stream)
    counts = Counter(columns.get("split", ()))
    return ExportReport(len(hits), {one: counts[one] for one in shares if counts[one]}, left_out)


def _columns(hits: Sequence[Hit]) -> matches.Columns:
    columns = matches.columns_of([(hit.label, hit) for hit in hits])
    return {"label" if name == "tag" else name: values for name, values in columns.items()} | {
        "source": [_source(hit) for hit in hits]
    }


def _source(hit: Hit) -> str:
    return "model-labelled" if is_model(hit.marked_by) else "person" if hit.marked else "guess"


def _check_place(context: Context, path: Path) -> None:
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
