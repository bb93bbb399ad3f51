"""A labelling as a table, or as a folder that a training script reads."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, cast

from likewise.common.arguments import as_choice, as_count
from likewise.common.machine import cores, workers
from likewise.common.progress import Progress, tracked
from likewise.context import Context
from likewise.copies.split_groups import kin
from likewise.curating.labellings import splitting
from likewise.errors import LikewiseError, UnreadableImageError
from likewise.exchange import archives, datasets, files, matches
from likewise.exchange.pictures import intact_file
from likewise.media.formats import suffix
from likewise.records.log import is_model
from likewise.records.results import Hit, ImageInfo
from likewise.search.options import Options
from likewise.store.databases.base import batches

FOLDERS = "imagefolder", "huggingface"
#: A plain list has no room for labels.
TABLES = tuple(ending[1:] for ending in matches.WRITERS if ending != ".txt")

#: A path, or a file that is open for bytes.
Target = Path | IO[bytes]
#: A suffix, and a file's bytes or a link to it.
Exported = tuple[str, bytes | archives.Link]


class ExportReport(NamedTuple):
    images: int
    #: How many of them each split has.
    splits: dict[str, int]
    #: The ids of those whose files have gone, have changed or cannot be read.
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
    """What a folder says of the labelling, beside its pictures."""

    name: str
    last_audit: str | None
    #: The ids of the images that were given a class, whether or not they can still be found.
    labelled: Sequence[str]


def checked_target(context: Context, place: files.File, format: str | None) -> tuple[Target, str]:
    """The place and the format. If none is given, a path's suffix says which."""
    path = files.path_of(place)
    if format is None:
        ending = suffix(path.name) if path else ""
        format = ending if ending[:1].isalpha() else "imagefolder"  # "set-1.0" is a folder
    if as_choice("format", format, FOLDERS + TABLES) in FOLDERS and path:
        archives.check_new(path, context.store.files.roots())
    return path or cast(IO[bytes], place), format


def write_table(
    context: Context,
    hits: Sequence[Hit],
    target: Target,
    format: str,
    settings: Settings,
    progress: Progress,
) -> ExportReport:
    columns = _columns(hits)
    if settings.shares:
        columns["split"] = _splits(context, hits, settings.shares, settings.seed, progress)
    with files.written(target) as stream:
        matches.WRITERS[f".{format}"](columns, stream)
    return ExportReport(len(hits), _counts(columns.get("split", [])), [])


def write_folder(
    context: Context,
    hits: Sequence[Hit],
    target: Target,
    format: str,
    settings: Settings,
    about: About,
    progress: Progress,
) -> ExportReport:
    wanted = [hit for hit in hits if hit.label or settings.others]
    images = context.store.images.by_id(hit.id for hit in wanted)
    there = {id_ for id_, image in images.items() if intact_file(context.store, image)}
    there.update(context.store.items.digests(images))
    hits = [hit for hit in wanted if hit.id in there]
    columns, shares = _columns(hits), settings.shares or splitting.USUAL
    columns["split"] = _splits(context, hits, shares, settings.seed, progress)
    links = settings.links and isinstance(target, Path)
    pictures = _pictures(context, [images[hit.id] for hit in hits], links=links)
    dataset, missing = datasets.Dataset(columns, metadata=format == "huggingface"), dict[str, str]()

    def entries() -> Iterator[archives.Entry]:
        places = tracked(range(len(hits)), "Writing", progress)
        yield from (dataset.add(n, *one) for n, one in zip(places, pictures, strict=True) if one)
        written = {row["id"] for row in dataset.rows}
        missing.update({hit.id: str(hit.path or hit.id) for hit in wanted if hit.id not in written})
        missing.update({id_: id_ for id_ in _lost(context, about.labelled) if id_ not in images})
        if not written:
            example = "".join(f" One without is {name}." for name in [*missing.values()][:1])
            raise LikewiseError(
                f"There is nothing to export: no image has both a class and a picture.{example}"
            )
        card = datasets.card(about.name, dataset.rows, settings.seed, about.last_audit)
        yield from dataset.finish(card, [*missing.values()])

    if isinstance(target, Path):
        archives.write_folder(entries(), target)
    else:
        archives.write_zip(entries(), target)
    splits = _counts([row["split"] for row in dataset.rows])
    return ExportReport(len(dataset.rows), splits, [*missing])


def _lost(context: Context, ids: Sequence[str]) -> list[str]:
    """The ids of the images whose files are missing, and that have not been purged yet."""
    images = context.store.images.by_id(context.store.rows.of(ids))
    return sorted(id_ for id_, image in images.items() if image.digest and not image.paths)


def _splits(
    context: Context, hits: Sequence[Hit], shares: dict[str, float], seed: int, progress: Progress
) -> list[str]:
    # Only pictures and their cameras' clocks can show kinship, so a bare vector stands alone.
    photos = [hit for hit in hits if hit.paths and len(shares) > 1]
    found = kin(context, photos, progress)
    groups: dict[str, int | str] = {hit.id: n for hit, n in zip(photos, found, strict=True)}
    groups |= context.store.items.digests(hit.id for hit in hits)  # products may share a picture
    return splitting.assign_splits(hits, [groups.get(hit.id, hit.id) for hit in hits], shares, seed)


def _counts(splits: Sequence[str]) -> dict[str, int]:
    counts = Counter(splits)
    return {name: counts[name] for name in splitting.SPLITS if counts[name]}


def _columns(hits: Sequence[Hit]) -> matches.Columns:
    columns = matches.columns_of([(hit.label, hit) for hit in hits])
    return {"label" if name == "tag" else name: values for name, values in columns.items()} | {
        "source": [_who_labelled(hit) for hit in hits]
    }


def _who_labelled(hit: Hit) -> str:
    return "model-labelled" if is_model(hit.marked_by) else "person" if hit.marked else "guess"


def _pictures(
    context: Context, images: Sequence[ImageInfo], *, links: bool
) -> Iterator[Exported | None]:
    """Half of the decoders stay free for other people, and few pictures are in memory at once."""
    with workers(count := max(cores() // 2, 1)) as pool:
        for batch in batches(images, 4 * count):
            yield from pool.map(partial(_picture, context, links=links), batch)


def _picture(context: Context, image: ImageInfo, *, links: bool) -> Exported | None:
    """None unless the file held the image both before and after it was read."""
    if not image.digest:
        return (".jpg", kept) if (kept := context.store.items.jpeg(image.id)) else None
    with suppress(OSError, UnreadableImageError):
        if file := intact_file(context.store, image):
            ending, converted = context.decoder.portable(file)
            content = converted or (archives.Link(file.absolute()) if links else file.read_bytes())
            if intact_file(context.store, image) == file:
                return ending, content
    return None
