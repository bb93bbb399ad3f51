"""The entry points of indexing: `index`, `purge` and `reencode`."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from likewise.common.arguments import Place
from likewise.common.arrays import pack
from likewise.common.messages import counted
from likewise.common.progress import Progress
from likewise.encoders import Encoder
from likewise.encoders.reader import Reader
from likewise.errors import LikewiseError, Unreadable
from likewise.indexing import backfill
from likewise.indexing.active_encoder import ActiveEncoder
from likewise.indexing.backfill import READING
from likewise.indexing.edits import EditDetector
from likewise.indexing.encoder_fitting import fit
from likewise.indexing.encoding import Engine, encode_locally
from likewise.indexing.folders import register, retiring_roots, survey
from likewise.indexing.live_photos_and_trash import leave_out
from likewise.indexing.moved_folders import anchor_folders, follow_folders
from likewise.indexing.notices import announce
from likewise.indexing.ray_cluster import cluster_engine
from likewise.indexing.run import IndexReport, IndexRun
from likewise.indexing.substitutes import keep_substitutes
from likewise.media.decoder_pool import Decoder
from likewise.store import Store
from likewise.store.examples import substitutes_for

STAGED_AT_ONCE = 64
#: A change of encoder is refused if more than this share of the images would lose their vectors.
MOST_LOST = 0.2
ENCODING_AGAIN = (
    "Encoding %s again, once, to find things inside them. Searches work meanwhile, and if you "
    "stop, the next `index` goes on from there."
)

logger = logging.getLogger(__name__)


def index(
    store: Store,
    active: ActiveEncoder,
    folders: Sequence[Place],
    exclude: Sequence[str] | None,
    ray: str | None,
    progress: Progress,
    ready: Callable[[], None],
    *,
    writing: bool,
) -> IndexReport:
    """A run has decoders of its own, so that no thumbnail and no example waits behind it.

    It calls `ready` when every picture has its vector, and then goes on to read their writing.
    """
    with store.database.exclusively("index"), closing(Decoder()) as decoder:
        encoder = active.matching()
        if not encoder.reads_pictures:
            encoder.load()  # raises an error that says so
        roots = register(store.files, folders, exclude)
        anchor_folders(store)
        sift = partial(leave_out, decoder=decoder, cache=store.database.cache)
        announce(changes := survey(store.files, roots, sift), roots, exclude or ())
        if encoder.needs_fitting and (new := changes.new):
            fit(encoder, decoder, {path: Path(path) for path in new}, [], {}, progress)
            if arrays := encoder.arrays():
                store.encoder.keep_arrays(pack(arrays))

        def engine_of(one: Encoder) -> AbstractContextManager[Engine]:
            local: Engine = partial(encode_locally, one, decoder)
            return nullcontext(local) if ray is None else cluster_engine(ray, one)

        with engine_of(encoder) as engine:
            edits = EditDetector(store, encoder, decoder)
            with retiring_roots(store.files):
                report = IndexRun(store, engine, edits, decoder, progress, changes).run()
            follow_folders(store)
            add = partial(backfill.complete, progress=progress, skipped=report.skipped)
            if encoder.has_parts:
                parts = backfill.records(store, "parts", "Adding parts", engine, roots)
                if parts.lacking:
                    logger.warning(ENCODING_AGAIN, counted(len(parts.lacking), "picture"))
                report.gained_parts = add(parts)
            if find_spec("av"):
                add(backfill.moments(store, encoder, decoder, roots))
            ready()
            # A file that cannot be read for these still has its vector, and so is not "skipped".
            add(backfill.sketches(store, decoder, roots), skipped=[])
            if writing:
                with engine_of(Reader()) as reader:
                    add(backfill.records(store, "writing", READING, reader, roots), skipped=[])
        return report


def purge(store: Store) -> int:
    """Drop the missing images. A tag keeps what it has learned from them."""
    with store.database.exclusively("index"), retiring_roots(store.files):
        anchor_folders(store)
        tags = store.tags.all() + store.tags.all(deleted=True)
        store.substitutes.keep(
            substitutes_for(store, (store.searches.get(tag.search) for tag in tags))
        )
        return store.images.purge()


def reencode(
    store: Store,
    active: ActiveEncoder,
    encoder: Encoder,
    settings: Mapping[str, object],
    progress: Progress,
) -> IndexReport:
    """Searches use the old vectors until the last new one is ready. A stopped run resumes."""
    report = IndexReport()
    if settings and not encoder.needs_fitting:
        raise LikewiseError(f"The {encoder.name} encoder has no setting {next(iter(settings))!r}.")
    with store.database.exclusively("index"), closing(Decoder()) as decoder:
        images = list(store.images.by_id(store.rows.ids()).values())
        kept = {id_: f"put:{its}" for id_, its in store.items.digests(i.id for i in images).items()}
        images = [replace(image, digest=image.digest or kept.get(image.id)) for image in images]
        if bare := sum(image.digest is None for image in images):
            raise LikewiseError(
                f"{bare:,} images were added as vectors, so there is no picture to encode again. "
                "Export the log, and import it into a new collection."
            )
        count, images = len(images), [one for one in images if one.paths or one.id in kept]
        _refuse_to_lose(count - len(images), count)
        label = repr(encoder.identity)
        if encoder.needs_fitting:
            paths = {image.id: image.paths[0] for image in images if image.paths}
            fit(encoder, decoder, paths, store.searches.everything(), settings, progress)
            label = os.urandom(8).hex()  # another fit gives other vectors
        staged = store.encoder.staged(label)
        todo = [*{image.digest: image for image in images if image.digest not in staged}.values()]
        sources = (one.paths[0] if one.paths else store.items.jpeg(one.id) or b"" for one in todo)
        batch = {}
        for position, outcome in encode_locally(encoder, decoder, sources):
            if isinstance(outcome, Unreadable):
                name = next(iter(todo[position].paths), Path(todo[position].id))
                report.skipped.append((name, outcome.reason))
            else:
                batch[str(todo[position].digest)] = outcome.vector, outcome.records
            if len(batch) == STAGED_AT_ONCE or position == len(todo) - 1:
                store.encoder.stage(label, batch)
                batch = {}
            progress("Encoding", position + 1, len(todo))
        _refuse_to_lose(count - len(images) + len(report.skipped), count)
        staged = store.encoder.staged(label)
        keep_substitutes(store, active(), {image.id for image in images if image.digest in staged})
        arrays = encoder.arrays()
        report.updated = store.encoder.swap(encoder.identity, pack(arrays) if arrays else None)
        films = backfill.moments(store, encoder, decoder, list(store.files.roots()))
        backfill.complete(films, progress, report.skipped)
    return report


def _refuse_to_lose(lost: int, count: int) -> None:
    if lost > MOST_LOST * count:
        raise LikewiseError(
            f"{lost:,} of {count:,} pictures cannot be read, and would lose their vectors. "
            "Plug their disk in, or drop them with `likewise index` and `likewise purge`."
        )
