"""The collection, which wires the parts together."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from likewise import encoders
from likewise.browsing.export_pictures import Delivery
from likewise.browsing.overview import overview
from likewise.common import limits
from likewise.common.arguments import (
    Name,
    Place,
    as_count,
    as_few,
    as_list,
    as_name,
    as_path,
    as_user,
)
from likewise.common.arrays import Floats
from likewise.common.messages import counted, some_of
from likewise.common.progress import Progress, silent
from likewise.context import Context
from likewise.curating.refreshing import after_forget, update_all_fits
from likewise.curating.tags import Search, Tags
from likewise.errors import LikewiseError, NotFoundError
from likewise.exchange import vectors as vector_files
from likewise.exchange.files import File
from likewise.exchange.pictures import intact_file, picture, sheet, stretch
from likewise.exchange.record_visits import add_visits
from likewise.indexing import indexer, putting
from likewise.indexing.active_encoder import ActiveEncoder, choose
from likewise.indexing.folders import register, remove
from likewise.indexing.moved_folders import follow_folders
from likewise.indexing.run import IndexReport
from likewise.indexing.substitutes import reencode_cropped_examples
from likewise.learning.clicks import ClickMemory
from likewise.learning.remembered_phrases import phrases
from likewise.media.decoder_pool import Decoder
from likewise.ranking.images.sample import draw
from likewise.records.hit_list import Hits
from likewise.records.log import LoggedSearch
from likewise.records.results import (
    Folder,
    Group,
    Hit,
    ImageInfo,
    Item,
    ModelInfo,
    Phrase,
    PutReport,
    Removal,
    Status,
)
from likewise.records.visits import Receipt, Visit
from likewise.retrieval import examples
from likewise.retrieval.indexes import PARTS_AT_ONCE
from likewise.retrieval.snapshot import Snapshots
from likewise.search import starting
from likewise.search.dates import Moment
from likewise.search.options import Options, checked_options
from likewise.search.reranking.by_query import ListQuery
from likewise.search.reranking.lists import rerank
from likewise.store import Store, migrations, names
from likewise.store.upkeep import checking, copying
from likewise.store.upkeep.forgetting import forget_search, forget_user
from likewise.users import Users

if TYPE_CHECKING:
    from likewise.curating.labellings.classes import Classes
    from likewise.curating.labellings.labelling import Labelling, Labellings
    from likewise.curating.stored_audits import EitherAudit
    from likewise.exchange.log.importing import ImportReport
    from likewise.learning.evidence import Evidence
    from likewise.learning.report import LearnReport
    from likewise.ranking.images.model import Model

logger = logging.getLogger(__name__)


def open(
    path: Place,
    encoder: encoders.Choice | None = None,
    *,
    precision: str = "int8",
    device: str = "cpu",
    weights: Place | None = None,
    create: bool = True,
) -> "Collection":
    """Open the collection in a folder or at a postgresql:// URL, and make it if it is missing.

    A new collection uses `encoder`, or else siglip2. That is a short name, a model's name on the
    hub, a folder that holds a model, or an `Encoder`. `weights` is a folder that holds the
    encoder's published files, in place of a download.
    """
    runtime = encoders.Runtime(precision, device, None if weights is None else as_path(weights))
    try:
        store = Store(path, None)
    except NotFoundError:
        if not create:
            raise
        encoder = encoders.create(encoder or encoders.default(runtime), runtime)
        store = Store(path, encoder.identity)
    try:
        return Collection(store, runtime, choose(store, encoder, runtime) if encoder else None)
    except BaseException:
        store.database.close()
        raise


class Collection:
    """Made by `likewise.open`. Threads may share one, and processes may each open the same."""

    def __init__(
        self, store: Store, runtime: encoders.Runtime, encoder: encoders.Encoder | None
    ) -> None:
        self._store, self._runtime, self._decoder = store, runtime, Decoder()
        self._encoder = ActiveEncoder(store, runtime, self._decoder, encoder)
        self._snapshots = Snapshots(store, self._encoder)
        #: Who may use a server: `add(name)`, `remove(name)` and `all()`.
        self.users = Users(store.users)
        self._context = Context(
            store, self._encoder, self._snapshots, self._decoder, ClickMemory(store)
        )
        #: A mapping of names to tags.
        self.tags: Tags = Tags(self._context)
        if store.was_upgraded:
            update_all_fits(self._context)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        """How many images a search can find."""
        return self._snapshots.contents().count

    def close(self) -> None:
        for part in (self._snapshots, self._encoder, self._decoder, self._store.database):
            part.close()

    @property
    def read_only(self) -> bool:
        return self._store.database.read_only

    def warm_up(self) -> None:
        """Load now what the first search would otherwise wait for."""
        words = "a photo" if self._encoder().reads_text else None
        if images := self.sample(1):
            self.search(words, images, record=False)
            self.rerank([images[0].id], like=images)
        elif words:
            self.encode_text(words)

    def status(self) -> Status:
        """What the collection holds, and whether a `learn` is due."""
        store, state = self._store, self._store.state()
        new_visits = store.visits.count_after(state.learned) if state.visits else 0
        return Status(
            store.database.name,
            migrations.FORMAT,
            state.encoder["name"],
            self._encoder().reads_text,
            list(store.files.roots()),
            len(self),
            store.images.count_missing(),
            *store.searches.count(),
            state.model,
            state.marks - max(state.learned, 0) - new_visits,
            state.marks != state.learned,
            state.pinned,
            store.copies.has_begun(),
            state.visits,
            new_visits,
        )

    def index(
        self,
        *folders: Place | Iterable[Place],
        exclude: Sequence[str] | None = None,
        ray: str | None = None,
        writing: bool = True,
        progress: Progress = silent,
    ) -> IndexReport:
        """Bring the collection in line with these folders, or with all that it has indexed."""
        named = [folder for given in folders for folder in as_list(given)]
        patterns = (
            None
            if exclude is None
            else [os.fspath(p) if isinstance(p, os.PathLike) else p for p in as_list(exclude)]
        )
        ready = partial(self._snapshots.build_indexes, progress)
        parts = self._store, self._encoder, named, patterns, ray, progress, ready
        report = indexer.index(*parts, writing=writing)
        update_all_fits(self._context)
        return report

    def add_vectors(self, ids: Iterable[str | int], vectors: ArrayLike) -> None:
        """Add images by your own ids and vectors. An id that is there gets the new vector."""
        vector_files.add_vectors(self._store, ids, vectors, self._encoder().width)
        self._snapshots.build_indexes(silent)
        update_all_fits(self._context)

    def put(
        self, id: str | int, image: object = None, fields: Mapping[str, Any] | None = None
    ) -> PutReport:
        """Add or replace an image under your own id, from bytes, a path, a PIL image or a vector.

        `fields` replace all that it had. Whichever of the two is left out stays as it is.
        """
        report = self.put_all([Item(id, image, fields)])
        for _, name, error in report.failed:
            raise type(error)(f"Cannot put {name!r}. {error}") from error
        return report

    def put_all(self, items: Iterable[Item]) -> PutReport:
        """In one transaction. The report names those that `failed`, and the others are stored."""
        given = as_few(items, limits.PUT_AT_ONCE, "items in a batch")
        report = putting.put(self._store, self._encoder, self._decoder, given)
        if report.added + report.replaced >= PARTS_AT_ONCE:  # a search takes in fewer by itself
            self._snapshots.build_indexes(silent)
        update_all_fits(self._context)
        return report

    def remove(self, ids: Iterable[str | int | Hit]) -> Removal:
        """Remove images that no folder owns. Their marks and clicks stay in the log."""
        removal = putting.remove(self._store, as_few(ids, limits.AMONG, "images to remove"))
        update_all_fits(self._context)
        return removal

    def import_vectors(self, file: Place, ids: Place | None = None) -> int:
        """Add the vectors of an .npz file, or of an .npy file with a text file of ids."""
        names, vectors = vector_files.read_vectors(file, ids)
        self.add_vectors(names, vectors)
        return len(names)

    def export_vectors(self, file: Place) -> int:
        """Write an .npz file of `ids` and `vectors`, or an .npy file and its ids beside it."""
        return vector_files.export_vectors(self._store, file)

    def encode(self, images: examples.Givens) -> Floats:
        """A row of float32 for each path, bytes or PIL image."""
        sources = [examples.as_source(image) for image in as_list(images)]
        return self._as_rows([one.vector for one in examples.encode_all(self._encoder, sources)])

    def encode_text(self, texts: str | Iterable[str]) -> Floats:
        """A row of float32 for each text, to compare with those of `encode`."""
        texts = [limits.checked_text(t, "text", limits.TEXT_CHARACTERS) for t in as_list(texts)]
        self._encoder().require_text()
        known = self._encoder.phrases(texts, keep=False)
        return self._as_rows([known[text] for text in texts])

    def _as_rows(self, vectors: list[Floats]) -> Floats:
        width = len(vectors[0]) if vectors else self._encoder().width or 0
        return np.array(vectors, np.float32).reshape(len(vectors), width)

    def add_folder(self, folder: Place) -> str:
        """Have the next `index` take in a folder, and return its full path."""
        return register(self._store.files, [folder], None)[0]

    def indexed_folders(self) -> list[Folder]:
        files = self._store.files
        return [Folder(path, files.count(path), its) for path, its in files.roots().items()]

    def remove_folder(self, folder: Place) -> int:
        """Stop indexing a folder. Its images are hidden and counted, and their marks stay."""
        with self._store.database.exclusively("index"):
            return remove(self._store.files, folder)

    def folders(self) -> list[str]:
        """Every folder that holds images, for the `folder` filter."""
        return self._snapshots.contents().folders()

    def sample(self, k: int) -> list[ImageInfo]:
        """Some images from all over the collection."""
        rows = draw(self._snapshots.contents().visible, as_count("k", k))
        return list(self._store.rows.images(rows).values())

    def images(
        self, ids: Iterable[str | Hit | ImageInfo], *, skip_unknown: bool = False
    ) -> list[ImageInfo]:
        """What is known of the images with exactly these ids."""
        asked = list(map(as_name, as_list(ids)))
        found = self._store.images.by_id(filter(limits.is_text, asked))
        for id_ in asked:
            if id_ not in found and not skip_unknown:
                raise NotFoundError(f"No image in the collection has the id {id_!r}.")
        return [found[id_] for id_ in asked if id_ in found]

    def picture(
        self, id: str | Hit | ImageInfo, *, large: bool = False, time: float | None = None
    ) -> bytes:
        """An image as an upright JPEG: a cached thumbnail, or one that fills a screen.

        Of a video, it is the frame at `time`, or else the one at which the hit matched.
        """
        time = id.time if time is None and isinstance(id, Hit) else time
        return picture(self._store, self._decoder, as_name(id), large=large, time=time)

    def stretch(self, id: str | Hit | ImageInfo, start: float = 0) -> bytes:
        """Some seconds of a video, as an MP4 file that any browser plays."""
        return stretch(self._store, self._decoder, as_name(id), start)

    def file(self, id: str | Hit | ImageInfo) -> Path | None:
        """A file that still holds the image. One that was replaced since it was indexed is none."""
        return intact_file(self._store, self.images([as_name(id)])[0])

    def _delivery(self, images: Sequence[Hit | ImageInfo], tag: str | None) -> Delivery:
        """For the server, which sends a ZIP file as it is written."""
        return Delivery(self._context, [(tag, images)])

    def overview(self, groups: int | None = None) -> list[Group]:
        """The main groups of like images, the largest first."""
        count, now = Options(k=groups).k, self._snapshots.contents()
        limits.at_most(count or 0, limits.GROUPS, "groups")
        return overview(self._context, now, count) if now.count else []

    def search(
        self,
        text: str | None = None,
        like: examples.Givens = (),
        unlike: examples.Givens = (),
        k: int | None = None,
        user: str | None = None,
        record: bool = True,
        *,
        min_relevance: float | None = None,
        folder: Place | Iterable[Place] | None = None,
        since: Moment = None,
        until: Moment = None,
        method: str = "auto",
        taught: bool = True,
        tag: str | None = None,
        without: str | None = None,
        says: str | None = None,
        among: Iterable[Name] | None = None,
        rating: int | None = None,
        camera: str | None = None,
        orientation: str | None = None,
        min_size: int | None = None,
        kind: str | None = None,
        fold: str | bool | None = None,
        place: str | None = None,
        literal: bool | str | Iterable[str] = False,
        today: Moment = None,
        varied: bool = False,
        where: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    ) -> Search:
        """Search by words, examples and counter-examples, in any mix.

        Examples are ids, paths, bytes, PIL images, vectors or `Part`s. `k` is 20, unless
        `min_relevance` alone says how many hits to return. With `taught=False`, earlier marks for
        the same query do not count. `without` is words for what must not show. `fold` shows
        "copies", or those and "bursts", as one hit. The other options filter the hits; given alone,
        they list all that pass, the newest first. `literal` words are not read for dates and such:
        True is all of them, and a phrase such as "in Japan" is that piece alone. "Yesterday"
        is counted from `today`, which is this machine's day unless it is given. `where` maps
        fields to a value, a list of values, or a range such as {"lte": 50}. With `varied`, the
        first hits cover the different things that fit.
        """
        return starting.start(Search, self._context, starting.NewSearch.of(self._store, locals()))

    def resume(self, id: str, *, user: str | None = None, **options: object) -> Search:
        """Go on with a recorded search, as `user` or else as its owner.

        The options are those of `search`, from `k` on.
        """
        return starting.resume(Search, self._context, id, user, options)

    @property
    def labellings(self) -> "Labellings":
        """A mapping of names to labellings."""
        from likewise.curating.labellings.labelling import Labellings

        return Labellings(self._context)

    def labelling(
        self,
        name: str,
        classes: "Classes | None" = None,
        *,
        user: str | None = None,
        **filters: Any,
    ) -> "Labelling":
        """Start to sort the images into classes, or go on with that by its name alone.

        `classes` maps names to words or examples. It may also be a list of names, or a folder with
        a subfolder for each. The `filters` of `search` say which images to sort.
        """
        return self.labellings.open(name, classes, user, filters)

    def audit(self, id: str, *, user: str | None = None) -> "EitherAudit":
        """Go on with a stored audit, or read it."""
        from likewise.curating.stored_audits import resume

        return resume(self._context, self._store.audits.get(id), as_user(user))

    def audits(self, subject: str | None = None, *, user: str | None = None) -> "list[EitherAudit]":
        """Those of the search, tag or labelling with this id, or else all. The latest is first."""
        from likewise.curating.stored_audits import resume_all

        subject = None if subject is None else limits.checked_text(subject, "id")
        return resume_all(self._context, subject, as_user(user))

    def sheet(self, images: Iterable[str | Hit | ImageInfo]) -> bytes:
        """A contact sheet of some images, numbered from 1 and with their names, as a JPEG."""
        images = as_few(images, limits.ON_A_SHEET, "images on a sheet")
        known = self.images(one for one in images if not getattr(one, "unknown", False))
        ids, paths = list(map(as_name, images)), {one.id: one.paths for one in known}
        paths |= {one.id: one.paths for one in images if isinstance(one, Hit) and one.paths}
        names = [paths[id_][0].name if paths.get(id_) else id_ for id_ in ids]
        return sheet(self._store, self._decoder, ids, names)

    def last_search(self, user: str | None) -> str | None:
        """The id of the search that this user started or listed last."""
        return self._store.lists.latest_search(as_user(user))

    def rerank(
        self,
        items: Iterable[Name],
        method: str = "auto",
        *,
        text: str | None = None,
        like: examples.Givens = (),
        user: str | None = None,
    ) -> Hits:
        """Reorder ids or paths, given in another engine's order, by its query and its clicks.

        An item that is `unknown` keeps its place, or without a query comes last.
        """
        ranked = self.rerank_positions(items, method, text=text, like=like, user=user)
        return Hits((hit for _, hit in ranked), self.picture)

    def rerank_positions(
        self,
        items: Iterable[Name],
        method: str = "auto",
        near: Path | None = None,
        *,
        text: str | None = None,
        like: examples.Givens = (),
        user: str | None = None,
        paths: bool = True,
    ) -> list[tuple[int, Hit]]:
        """As `rerank`, with each hit's position in `items`.

        Paths may start from `near`. Without `paths`, every name is an id, and no file is read.
        """
        query = ListQuery.of(self._context, text, like, user)
        items = as_few(items, limits.RERANK_ITEMS, "items to rerank")
        method = limits.checked_text(method, "method")
        return rerank(self._context, items, method, query, near, paths=paths)

    def feedback(
        self,
        text: str,
        shown: Iterable[str | int | Hit] = (),
        clicked: Iterable[str | int | Hit] = (),
        yes: Iterable[str | int | Hit] = (),
        no: Iterable[str | int | Hit] = (),
        user: str | None = None,
        *,
        id: str | None = None,
        time: float | None = None,
    ) -> Receipt:
        """Record what someone was shown for a query, and clicked. It is on the disk on return.

        With an `id`, the visit may be sent again: to be sure of it, or with later clicks.
        """
        shown, clicked, yes, no = (
            as_few(ids, limits.RERANK_ITEMS, "images in a visit")
            for ids in (shown, clicked, yes, no)
        )
        receipt = self.add_visits([Visit(text, shown, clicked, yes, no, user, id, time)])
        if receipt.unknown:
            logger.warning("Not in the collection yet: %s.", some_of(receipt.unknown))
        return receipt

    def add_visits(self, visits: Iterable[Visit], *, paths: bool = True) -> Receipt:
        """As `feedback`, for many in one transaction. Without `paths`, every name is an id."""
        visits = as_few(visits, limits.VISITS_AT_ONCE, "visits in a batch")
        return add_visits(self._store, visits, paths=paths)

    def visits(self, user: str | None = None) -> Iterator[Visit]:
        """Every visit, in the order of arrival. Its yeses and noes are among the `searches`."""
        return self._store.visits.everything(as_user(user))

    def copies(self, image: examples.Given) -> list[Hit]:
        """The other files that hold this photograph, resized, edited or cropped. The best is first.

        The image is an id, a path, bytes or a PIL image.
        """
        from likewise.copies.finding import copies

        return Hits(copies(self._context, image), self.picture)

    def duplicates(self, *, compare: bool = True, progress: Progress = silent) -> list[list[Hit]]:
        """Each group of files whose first shows all that the others do. Nothing is deleted.

        It first compares the images that are new since its last call, unless told not to.
        """
        from likewise.copies.duplicates import compare_new, groups

        new = compare_new(self._context, progress) if compare else set()
        return [Hits(group, self.picture) for group in groups(self._context, new)]

    def not_a_copy(self, image: Name, of: Iterable[Name] = (), *, undo: bool = False) -> int:
        """Keep an image apart from these, or else from the rest of its group. Counts them.

        An `undo` takes back all that was said of it.
        """
        from likewise.copies.duplicates import deny

        if undo:
            return self._store.copies.allow(*names.require(self._store, [image]))
        return deny(self._context, image, as_list(of))

    def searches(self, limit: int = 20, user: str | None = None) -> list[LoggedSearch]:
        """The latest searches in the log."""
        return self._store.searches.latest(
            as_count("limit", max(limit, 0) if isinstance(limit, int) else limit), as_user(user)
        )

    def phrases(self, searches: int = 1000) -> list[Phrase]:
        """The words that so many of the latest searches have marks for, the most marked first."""
        return phrases(self.searches(searches))

    def markers(self) -> dict[str | None, int]:
        """How many marks each user has in the log."""
        return self._store.searches.markers()

    def import_log(
        self,
        file: File,
        *,
        dry_run: bool = False,
        skip_unknown: bool = False,
        service: str | None = None,
    ) -> "ImportReport":
        """Add searches and visits from JSON, CSV, TREC qrels or UBI, all or nothing.

        With the name of a `service`, the visits are stored as if it had sent them.
        """
        from likewise.exchange.log.importing import import_log

        report = import_log(
            self._store, file, checked_options, dry_run, skip_unknown, as_user(service)
        )
        if not dry_run:
            follow_folders(self._store)
            update_all_fits(self._context)
        return report

    def export_log(self, file: File) -> int:
        """Write the whole log as JSON lines, and count its searches."""
        from likewise.exchange.log.exporting import export_log

        return export_log(self._store, file)

    def forget(self, *, user: str | None = None, search: str | None = None) -> tuple[int, int]:
        """Delete one user's searches, visits and marks, or one search or visit. Counts them.

        A user's tags stay, without their name and marks. So do marks that another search holds too.
        """
        if (user is None) == (search is None):
            raise LikewiseError("Say what to forget: a user or a search.")
        name = limits.checked_text(search if user is None else user, "name")
        with self._store.database.exclusively("learn"):  # or a model could miss that it is outdated
            gone = (forget_search if user is None else forget_user)(self._store.database, name)
            self._restore(self._store.state().model)
            self._store.database.drop_cached("background")  # some are made from a model
        after_forget(self._context, gone.unfitted)
        if not any(gone):
            raise NotFoundError(f"The log holds nothing of {name!r}.")
        for tag in gone.tags:
            logger.warning("The tag %r stays, without the name and the marks of %r.", tag, name)
        if gone.kept:
            logger.warning("Other searches or tags still hold %s.", counted(gone.kept, "mark"))
        return gone.searches, gone.marks

    def learn(self, method: str = "auto", *, progress: Progress = silent) -> "LearnReport":
        """Learn from the log. "auto" adopts a model only if it passes a held-out test."""
        from likewise.learning.learn import learn

        report = learn(self._store, self._encoder, limits.checked_text(method, "method"), progress)
        self._snapshots.adopt()
        return report

    def _evidence(self) -> tuple["Evidence", list[str | None], "Model"]:
        """For `eval replay`: the log as `learn` reads it, its ids, and the model of no log."""
        from likewise.learning.build_evidence import gather

        evidence, ids = gather(self._store, self._encoder)
        return evidence, ids, evidence.blank(self._encoder())

    def models(self) -> list[ModelInfo]:
        """Every model that was adopted, oldest first."""
        return self._store.models.all()

    def use_model(self, version: int | None) -> None:
        """Make a model active, or none. Any but the newest is pinned until the next `learn`."""
        version = None if version is None else as_count("A model's version", version)
        self._restore(version)
        self._store.models.use(version)

    def _restore(self, version: int | None) -> None:
        """Fit a model again, if a forget or another encoder has emptied it."""
        if version is not None and self._store.models.get(version).outdated:
            from likewise.learning.learn import refit

            refit(self._store, self._encoder, version)

    def purge(self) -> int:
        """Drop the images whose files are missing, and count them. Their marks stay in the log."""
        return indexer.purge(self._store)

    def check(self, *, repair: bool = False) -> list[str]:
        """What is wrong with the stored data. An empty list is good news.

        A `repair` first drops damaged vectors and models, and makes again what it can.
        """
        if repair:
            if checking.drop_damaged(self._store) and self._store.files.roots():
                self.index()
            self._restore(self._store.state().model)
            self._snapshots.build_indexes(silent)
            update_all_fits(self._context)
        return checking.check(self._store)

    def copy_to(self, place: Place, *, progress: Progress = silent) -> None:
        """Copy one moment of the whole collection to a new folder or database, while in use."""
        copying.copy(self._store, place, progress)

    def reencode(
        self, encoder: encoders.Choice, *, progress: Progress = silent, **settings: Any
    ) -> IndexReport:
        """Change the encoder. Ids and the log stay, and a new `learn` is due."""
        new = encoders.create(encoder, self._runtime)
        report = indexer.reencode(self._store, self._encoder, new, settings, progress)
        self._encoder.offer(new)
        reencode_cropped_examples(self._store, self._encoder)
        self._snapshots.build_indexes(progress)
        update_all_fits(self._context)
        return report
