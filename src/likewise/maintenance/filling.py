"""Give every picture a vector: for the first time, or again with another encoder."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from likewise import encoders
from likewise.arrays import pack
from likewise.catalogue import Catalogue
from likewise.encoders.base import Encoder, Lesson
from likewise.errors import LikewiseError
from likewise.images.picture import Picture
from likewise.indexing import folders as folder_list
from likewise.indexing.cluster import cluster_engine
from likewise.indexing.encoding import encode_locally, try_decode
from likewise.indexing.run import IndexReport, IndexRun
from likewise.progress import Progress, tracked
from likewise.store.images import ImageInfo

FITTING_PICTURES = 300
STAGED_AT_ONCE = 64


def index(
    catalogue: Catalogue,
    folders: Sequence[str | os.PathLike[str]],
    exclude: Sequence[str] | None,
    ray: str | None,
    progress: Progress,
) -> IndexReport:
    store = catalogue.store
    with store.database.exclusively("index"):
        encoder = catalogue.matching_encoder()
        if not encoder.reads_pictures:
            encoder.load()  # which says so
        roots = folder_list.register(store.files, folders, exclude)
        if encoder.needs_fitting:
            paths = list(map(Path, folder_list.survey(store.files, roots).new))
            if paths and _fit(catalogue, encoder, _spread(paths), [], {}, progress):
                store.encoder.keep_arrays(pack(encoder.arrays()))
        if ray is None:
            return IndexRun(store, catalogue.engine(), progress, roots).run()
        with cluster_engine(ray, encoder) as engine:
            return IndexRun(store, engine, progress, roots).run()


def reencode(
    catalogue: Catalogue, name: str, settings: dict[str, Any], progress: Progress
) -> IndexReport:
    """Searches use the old vectors until the last new one is ready. A stopped run resumes."""
    store, report = catalogue.store, IndexReport()
    encoder = encoders.create(name, catalogue.runtime)
    if settings and not encoder.needs_fitting:
        raise LikewiseError(f"The {name} encoder has no setting {next(iter(settings))!r}.")
    with store.database.exclusively("index"):
        images = list(store.images.by_id(store.images.all_rows()).values())
        if bare := sum(image.digest is None for image in images):
            raise LikewiseError(
                f"{bare:,} images were added as vectors, so there is no picture to encode again. "
                "Export the log, and import it into a new collection."
            )
        images = [image for image in images if image.paths]
        label = repr(encoder.identity)
        if encoder.needs_fitting:
            _fit(catalogue, encoder, *_lessons(catalogue, images), settings, progress)
            label = os.urandom(8).hex()  # another fit gives other vectors
        staged = store.encoder.staged(label)
        todo = [image for image in images if image.digest not in staged]
        engine = partial(encode_locally, encoder, catalogue.decoder)
        batch = {}
        for position, outcome in engine(image.paths[0] for image in todo):
            if isinstance(outcome, str):
                report.skipped.append((todo[position].paths[0], outcome))
            else:
                batch[str(todo[position].digest)] = outcome[0]
            if len(batch) == STAGED_AT_ONCE or position == len(todo) - 1:
                store.encoder.stage(label, batch)
                batch = {}
            progress("Encoding", position + 1, len(todo))
        if todo and len(report.skipped) == len(images):
            raise LikewiseError(f"No picture could be read ({outcome}). Is the disk plugged in?")
        arrays = encoder.arrays()
        report.updated = store.encoder.swap(encoder.identity, pack(arrays) if arrays else None)
    return report


def _spread(paths: list[Path]) -> list[Path]:
    return paths[:: max(len(paths) // FITTING_PICTURES, 1)][:FITTING_PICTURES]


def _lessons(catalogue: Catalogue, images: list[ImageInfo]) -> tuple[list[Path], list[Lesson]]:
    """Pictures to fit an encoder to: those of the latest searches, and some from everywhere."""
    paths = {image.id: image.paths[0] for image in images}
    places: dict[Path, int] = {}

    def place(ids: Sequence[object]) -> list[int]:
        known = (paths[i] for i in ids if isinstance(i, str) and i in paths)
        return [places.setdefault(path, len(places)) for path in known]

    lessons = [
        Lesson(place(search.like + search.yes), place(search.unlike + search.no))
        for search in reversed(catalogue.store.searches.everything())
        if search.marks and len(places) < 2 * FITTING_PICTURES
    ]
    return list(dict.fromkeys([*places, *_spread(list(paths.values()))])), lessons


def _fit(
    catalogue: Catalogue,
    encoder: Encoder,
    paths: list[Path],
    lessons: list[Lesson],
    settings: dict[str, Any],
    progress: Progress,
) -> bool:
    def pictures() -> Iterator[Any]:
        for path in tracked(paths, "Fitting the encoder", progress):
            picture = try_decode(catalogue.decoder, path, encoder.side)
            yield picture.pixels if isinstance(picture, Picture) else None

    encoder.fit(pictures(), lessons, **settings)
    return not encoder.needs_fitting
