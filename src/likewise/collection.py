"""The collection, which wires the parts together."""

import os
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from likewise import encoders, files, limits, log, maintenance
from likewise.arrays import Floats
from likewise.catalogue import Catalogue, examples, names
from likewise.errors import LikewiseError, NotFoundError
from likewise.images import thumbnails
from likewise.indexing.folders import register
from likewise.indexing.run import IndexReport
from likewise.progress import Progress, silent
from likewise.search import Hit, Search
from likewise.search.options import Moment, Options
from likewise.search.rerank import rerank
from likewise.store import Store
from likewise.store.images import ImageInfo
from likewise.store.models import ModelInfo
from likewise.store.searches import LoggedSearch

if TYPE_CHECKING:
    from likewise.learning.report import LearnReport

Place = str | os.PathLike[str]


def open(
    path: Place,
    encoder: str | None = None,
    *,
    precision: str = "int8",
    device: str = "cpu",
    weights: Place | None = None,
    create: bool = True,
) -> "Collection":
    """Open the collection in a folder or at a postgresql:// URL, and make it if it is missing.

    A new collection uses `encoder`, or else siglip. `weights` is a folder that holds the
    encoder's published files, in place of a download.
    """
    runtime = encoders.Runtime(precision, device, None if weights is None else Path(weights))
    identity = encoders.create(encoder or encoders.DEFAULT, runtime).identity
    store = Store(path, identity if create else None)
    if encoder not in (None, stored := store.state().encoder["name"]):
        store.database.close()
        raise LikewiseError(
            f"{store.database.name} uses the {stored} encoder, not {encoder}. "
            f"Use another collection, or run `likewise reencode {encoder}`."
        )
    return Collection(Catalogue(store, runtime))


class Collection:
    """Made by `likewise.open`. Threads may share one, and processes may each open the same."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self._store = catalogue, catalogue.store
        #: Who may use a server: `add(name, admin=False)`, `remove(name)` and `all()`.
        self.users = self._store.users

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        """How many images a search can find."""
        return self.catalogue.view().count

    def close(self) -> None:
        self.catalogue.close()

    @property
    def read_only(self) -> bool:
        return self._store.database.read_only

    def status(self) -> maintenance.Status:
        """What the collection holds, and whether a `learn` is due."""
        return maintenance.status(self.catalogue)

    def index(
        self,
        *folders: Place | Iterable[Place],
        exclude: Sequence[str] | None = None,
        ray: str | None = None,
        progress: Progress = silent,
    ) -> IndexReport:
        """Bring the collection in line with these folders, or with all that it has indexed."""
        named = [folder for given in folders for folder in names.as_list(given)]
        patterns = None if exclude is None else names.as_list(exclude)
        return maintenance.index(self.catalogue, named, patterns, ray, progress)

    def add_vectors(self, ids: Iterable[str | int], vectors: Any) -> None:
        """Add images by your own ids and vectors. An id that is there gets the new vector."""
        maintenance.add_vectors(self.catalogue, ids, vectors)

    def import_vectors(self, file: Place, ids: Place | None = None) -> int:
        """Add the vectors of an .npz file, or of an .npy file with a text file of ids."""
        return maintenance.import_vectors(self.catalogue, file, ids)

    def export_vectors(self, file: Place) -> int:
        """Write an .npz file of `ids` and `vectors`, or an .npy file and its ids beside it."""
        return maintenance.export_vectors(self.catalogue, file)

    def encode(self, images: Any) -> Floats:
        """A row of float32 for each path, bytes or PIL image."""
        sources = [examples.as_source(image) for image in names.as_list(images)]
        vectors = examples.encode_all(self.catalogue, sources)
        width = len(vectors[0]) if vectors else self.catalogue.encoder.width or 0
        return np.array(vectors, np.float32).reshape(len(vectors), width)

    def add_folder(self, folder: Place) -> str:
        """Have the next `index` take in a folder, and return its full path."""
        return register(self._store.files, [folder], None)[0]

    def folders(self) -> list[str]:
        """Every folder that holds images, for the `folder` filter."""
        return self.catalogue.view().folders

    def sample(self, k: int) -> list[ImageInfo]:
        """Some images from all over the collection."""
        return list(self._store.images.by_row(self.catalogue.view().draw(k).tolist()).values())

    def images(self, ids: Iterable[str], *, skip_unknown: bool = False) -> list[ImageInfo]:
        """What is known of the images with exactly these ids."""
        ids = list(ids)
        found = self._store.images.by_id(filter(limits.is_text, ids))
        for id_ in ids:
            if id_ not in found and not skip_unknown:
                raise NotFoundError(f"No image in the collection has the id {id_!r}.")
        return [found[id_] for id_ in ids if id_ in found]

    def picture(self, id: str, *, large: bool = False) -> bytes:
        """An image as an upright JPEG: a cached thumbnail, or one that fills a screen."""
        [image] = self.images([id])
        if not image.paths or image.digest is None:
            raise NotFoundError(f"The image {id!r} has no file now.")
        decoder, path = self.catalogue.decoder, image.paths[0]
        if large:
            return thumbnails.render(decoder, path, thumbnails.PREVIEW_BOX)
        return thumbnails.thumbnail(decoder, path, image.digest, self._store.database.cache)

    def search(
        self,
        text: str | None = None,
        like: Any = (),
        unlike: Any = (),
        k: int | None = None,
        user: str | None = None,
        record: bool = True,
        *,
        min_relevance: float | None = None,
        folder: Place | None = None,
        since: Moment = None,
        until: Moment = None,
        method: str = "auto",
    ) -> Search:
        """Search by words, examples and counter-examples, in any mix.

        Examples are ids, paths, bytes, PIL images or vectors. `k` is 20, unless `min_relevance`
        alone says how many hits to return. `folder`, `since` and `until` filter the hits.
        """
        options = Options.read(k, min_relevance, folder, since, until, method)
        if text is not None:
            text = limits.checked_text(text, "query", limits.TEXT_CHARACTERS).strip() or None
        if text:
            self.catalogue.encoder.require_text()
        user = None if user is None else limits.checked_text(user, "user's name")
        entry = LoggedSearch(secrets.token_hex(6), user, text=text)
        entry.like = examples.to_examples(self.catalogue, like)
        entry.unlike = examples.to_examples(self.catalogue, unlike)
        if not (text or entry.like or entry.unlike):
            raise LikewiseError("There is nothing to search for. Give words or an example.")
        return Search.begin(self.catalogue, entry, options, record=record)

    def resume(self, id: str, **options: Any) -> Search:
        """Go on with a recorded search. The options are those of `search`, from `k` on."""
        entry = self._store.searches.get(id)
        return Search(self.catalogue, entry, Options.resumed(entry.options, options), recorded=True)

    def rerank(self, items: Iterable[names.Name], method: str = "auto") -> list[Hit]:
        """Reorder ids or paths, given in another engine's order. Unreadable ones come last."""
        return [hit for _, hit in self.rerank_positions(items, method)]

    def rerank_positions(
        self, items: Iterable[names.Name], method: str = "auto", near: Path | None = None
    ) -> list[tuple[int, Hit]]:
        """As `rerank`, with each hit's position in `items`. Paths may start from `near`."""
        return rerank(self.catalogue, names.as_list(items), method, near)

    def searches(self, limit: int = 20, user: str | None = None) -> list[LoggedSearch]:
        """The latest searches in the log."""
        user = None if user is None else limits.checked_text(user, "user's name")
        return self._store.searches.latest(min(max(limit, 0), 2**31), user)

    def import_log(
        self, file: files.File, *, dry_run: bool = False, skip_unknown: bool = False
    ) -> log.ImportReport:
        """Add the searches in JSON lines, CSV or TREC qrels, all or nothing."""
        return log.import_log(self._store, file, dry_run, skip_unknown)

    def export_log(self, file: files.File) -> int:
        """Write the whole log as JSON lines, and count its searches."""
        return log.export_log(self._store, file)

    def forget(self, *, user: str | None = None, search: str | None = None) -> tuple[int, int]:
        """Delete one user's searches and marks, or one search. Counts the searches and marks."""
        if (user is None) == (search is None):
            raise LikewiseError("Say what to forget: a user or a search.")
        limits.checked_text(search if user is None else user, "name")
        with self._store.database.exclusively("learn"):  # or a model could miss that it is outdated
            counts = self._store.searches.forget(user=user, search=search)
        if counts == (0, 0):
            raise NotFoundError(f"The log holds nothing of {user or search!r}.")
        return counts

    def learn(self, method: str = "auto", *, progress: Progress = silent) -> "LearnReport":
        """Learn from the log. "auto" adopts a model only if it passes a held-out test."""
        from likewise.learning import learn

        return learn(self.catalogue, method, progress)

    def models(self) -> list[ModelInfo]:
        """Every model that was adopted, oldest first."""
        return self._store.models.all()

    def use_model(self, version: int | None) -> None:
        """Make an earlier model active, or none."""
        self._store.models.use(version)

    def purge(self) -> int:
        """Drop the images whose files are missing, and count them. Their marks stay in the log."""
        return self._store.images.purge()

    def check(self) -> list[str]:
        """What is wrong with the stored data. An empty list is good news."""
        return maintenance.check(self._store)

    def copy_to(self, place: Place, *, progress: Progress = silent) -> None:
        """Copy one moment of the whole collection to a new folder or database, while in use."""
        maintenance.copy(self._store, place, progress)

    def reencode(
        self, encoder: str, *, progress: Progress = silent, **settings: Any
    ) -> IndexReport:
        """Change the encoder. Ids and the log stay, and a new `learn` is due."""
        return maintenance.reencode(self.catalogue, encoder, settings, progress)
