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
from likewise.copies.split_groups import split_groups
from likewise.curating.labellings import splitting
from likewise.errors import LikewiseError, UnreadableImageError
from likewise.exchange import archives, datasets, files, matches
from likewise.exchange.pictures import intact_file
from likewise.media.formats import suffix
from likewise.records.log import is_model
from likewise.records.results import Hit, ImageInfo
from likewise.store.databases.base import batches

FOLDERS = "imagefolder", "huggingface"
#: A plain list has no room for labels.
TABLES = tuple(ending[1:] for ending in matches.WRITERS if ending != ".txt")

#: A suffix, and a file's bytes or a link to it.
Exported = tuple[str, bytes | archives.Link]


class ExportReport(NamedTuple):
    images: int
    #: How many of them each split has.
    splits: dict[str, int]
    #: The ids of those whose files have gone, have changed or cannot be read.
    left_out: list[str]


class About(NamedTuple):
    """What a folder says of the labelling, beside its pictures."""

    name: str
    last_audit: str | None
    #: The ids of the images that were given a class, whether or not they can still be found.
    labelled: Sequence[str]


class Exporter:
    """One call of `Labelling.export`. It checks its arguments before any image is classified."""

    def __init__(
        self,
        context: Context,
        place: files.File,
        format: str | None,
        split: Sequence[float] | None,
        seed: int,
        progress: Progress,
    ) -> None:
        """Without a `format`, a path's suffix says which."""
        path = files.path_of(place)
        if format is None:
            ending = suffix(path.name) if path else ""
            format = ending if ending[:1].isalpha() else "imagefolder"  # "set-1.0" is a folder
        self.format = as_choice("format", format, FOLDERS + TABLES)
        if format in FOLDERS and path:
            archives.check_new(path, context.store.files.roots())
        self._context, self._target = context, path or cast(IO[bytes], place)
        self._shares = None if split is None else splitting.checked_shares(split)
        self._seed, self._progress = as_count("The seed", seed), progress

    def write_table(self, hits: Sequence[Hit]) -> ExportReport:
        columns = self._columns(hits, self._shares)
        with files.written(self._target) as stream:
            matches.WRITERS[f".{self.format}"](columns, stream)
        return ExportReport(len(hits), _counts(columns.get("split", [])), [])

    def write_folder(self, wanted: Sequence[Hit], about: About, *, links: bool) -> ExportReport:
        """An open file gets the folder as a ZIP file."""
        context, store, target = self._context, self._context.store, self._target
        images = store.images.by_id(hit.id for hit in wanted)
        there = {id_ for id_, image in images.items() if intact_file(store, image)}
        there.update(store.items.digests(images))
        hits = [hit for hit in wanted if hit.id in there]
        columns = self._columns(hits, self._shares or splitting.USUAL)
        links = links and isinstance(target, Path)
        pictures = _pictures(context, [images[hit.id] for hit in hits], links=links)
        dataset = datasets.Dataset(columns, metadata=self.format == "huggingface")
        missing: dict[str, str] = {}

        def entries() -> Iterator[archives.Entry]:
            each = zip(tracked(range(len(hits)), "Writing", self._progress), pictures, strict=True)
            yield from (dataset.add(place, *picture) for place, picture in each if picture)
            written = {row["id"] for row in dataset.rows}
            missing.update({h.id: str(h.path or h.id) for h in wanted if h.id not in written})
            missing.update({i: i for i in _lost(context, about.labelled) if i not in images})
            if not written:
                example = "".join(f" One without is {name}." for name in [*missing.values()][:1])
                raise LikewiseError(
                    f"There is nothing to export: no image has both a class and a picture.{example}"
                )
            card = datasets.card(about.name, dataset.rows, self._seed, about.last_audit)
            yield from dataset.finish(card, [*missing.values()])

        if isinstance(target, Path):
            archives.write_folder(entries(), target)
        else:
            archives.write_zip(entries(), target)
        splits = _counts([row["split"] for row in dataset.rows])
        return ExportReport(len(dataset.rows), splits, [*missing])

    def _columns(self, hits: Sequence[Hit], shares: dict[str, float] | None) -> matches.Columns:
        """Those of a tag's matches with `label` for `tag`, each label's source, and any split."""
        of_tag = matches.columns_of([(hit.label, hit) for hit in hits])
        columns = {"label" if name == "tag" else name: values for name, values in of_tag.items()}
        columns["source"] = list(map(_who_labelled, hits))
        return columns | ({"split": self._splits(hits, shares)} if shares else {})

    def _splits(self, hits: Sequence[Hit], shares: dict[str, float]) -> list[str]:
        # Copies and bursts are found by pictures and cameras' clocks, which a bare vector lacks.
        photos = [hit for hit in hits if hit.paths and len(shares) > 1]
        found = split_groups(self._context, photos, self._progress)
        groups: dict[str, int | str] = {hit.id: n for hit, n in zip(photos, found, strict=True)}
        # Products may share a picture.
        groups |= self._context.store.items.digests(hit.id for hit in hits)
        each = [groups.get(hit.id, hit.id) for hit in hits]
        return splitting.assign_splits(hits, each, shares, self._seed)


def _lost(context: Context, ids: Sequence[str]) -> list[str]:
    """The ids of the images whose files are missing, and that have not been purged yet."""
    images = context.store.images.by_id(context.store.rows.of(ids))
    return sorted(id_ for id_, image in images.items() if image.digest and not image.paths)


def _counts(splits: Sequence[str]) -> dict[str, int]:
    counts = Counter(splits)
    return {name: counts[name] for name in splitting.SPLITS if counts[name]}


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
