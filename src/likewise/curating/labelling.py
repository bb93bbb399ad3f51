"""Labellings: tags that exclude each other, taught together."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from likewise.arguments import AnyName, Name, Place, as_count, as_list, as_name, as_user
from likewise.curating import exporting
from likewise.curating.classes import Classes, Start, searches_of
from likewise.curating.exporting import ExportReport
from likewise.curating.labelling_audit import LabellingAudit
from likewise.curating.labels import Labels, with_image_ids
from likewise.errors import LikewiseError, NoSuchTagError, NotAllowedError
from likewise.filters import Filters
from likewise.labelled import LoggedLabelling
from likewise.logged import Answers, LoggedSearch, TagInfo, is_model, new_id
from likewise.progress import Progress, silent
from likewise.records import ClassCount, Hit
from likewise.search import filters
from likewise.search.context import Context
from likewise.search.hits import Hits
from likewise.store import names


class Labelling:
    """Made by `Collection.labelling`. Each call reads the log as it is then.

    None stands for the label "none of these". A change `by` a user is refused unless that user
    made the labelling.
    """

    def __init__(self, context: Context, info: TagInfo, user: str | None) -> None:
        self._context, self._store = context, context.store
        self.name, self.id, self.maker = info.name, info.search, info.maker
        #: Who labels.
        self.user = user

    @property
    def classes(self) -> list[str]:
        return list(self._logged().names.values())

    def suggest(self, k: int = 10) -> Hits:
        """The images whose labels would settle the most, each with its guess in `label`."""
        return self._labels().suggestions(as_count("k", k))

    def label(self, labels: Mapping[AnyName, str | None]) -> None:
        """Give images, by id or path, their classes. The labels are stored on return."""
        given = with_image_ids(self._store, labels)
        self._store.labellings.label_by_name(self.id, given, self.user)

    def deny(self, images: Name | Iterable[Name], name: str) -> None:
        """Say that images are not of a class, without saying which they are of."""
        logged, ids = self._logged(), names.require(self._store, as_list(images))
        if (class_ := logged.id_of(name)) == self.id:
            raise LikewiseError("An image that is of some class needs that class as its label.")
        self._store.searches.mark(class_, Answers(dict.fromkeys(ids, False), self.user), None)

    def clear(self, images: Name | Iterable[Name]) -> None:
        """Take back what you have said of these images."""
        ids = names.require(self._store, as_list(images))
        self._store.labellings.label(self.id, dict.fromkeys(ids), self.user)

    def labels(self) -> Hits:
        """Every image with its `label`. One that is not `marked` has a guess."""
        return (labels := self._labels()).hits(labels.rows)

    def guesses(self, name: str | None, k: int | None = None) -> Hits:
        """The images of one class that no person has labelled, the surest first."""
        return self._labels().guesses(name, None if k is None else as_count("k", k))

    def counts(self) -> dict[str | None, ClassCount]:
        """For each class, and last for None."""
        return self._labels().counts()

    def doubtful(self) -> Hits:
        """The labels that look mistaken, the oddest first."""
        return self._labels().doubtful()

    def accept(self) -> int:
        """Make the labels that models gave your own, so that they teach. Counts them."""
        if is_model(self.user):
            raise NotAllowedError("Only a person can accept what a model has labelled.")
        said = self._logged().verdicts(of_models=True)
        theirs = {i: its.label for i, its in said.items() if its.label and is_model(its.user)}
        self._store.labellings.label(self.id, theirs, self.user)
        self._store.tags.adopt(self.id, self.user)
        return len(theirs)

    def add(self, name: str, start: Start = None) -> None:
        """Add a class, from words, from examples, or from nothing but the labels that it gets."""
        self.add_classes((name, start))

    def add_classes(self, *classes: str | tuple[str, Start]) -> None:
        """Add all of them or none. Each is a name that is its own words, or a name and a start."""
        self._store.labellings.add(self.id, searches_of(self._context, classes, self.user))

    def rename_class(self, name: str, new_name: str, *, by: str | None = None) -> None:
        self._store.labellings.rename_class(self.id, self._class(name), new_name, by)

    def merge(self, names: str | Iterable[str], into: str, *, by: str | None = None) -> None:
        """Let one class take the words and labels of others. `tags.restore` undoes that."""
        target = self._class(into)
        merged = [id_ for id_ in map(self._class, as_list(names)) if id_ != target]
        self._store.labellings.remove(self.id, merged, target, by)

    def remove(self, name: str, *, by: str | None = None) -> None:
        """Its images are then unlabelled. `tags.restore` undoes that."""
        self._store.labellings.remove(self.id, [self._class(name)], None, by)

    def rename(self, name: str, *, by: str | None = None) -> None:
        self._store.labellings.rename(self.id, name, by)
        self.name = self._logged().head.name

    def delete(self, *, by: str | None = None) -> None:
        """`tags.restore` brings it back. Its labels stay in the log."""
        self._store.labellings.delete(self.id, by)

    def audit(self, size: int = 60, *, seed: int | None = None) -> LabellingAudit:
        """Draw a random sample, whose answers measure the accuracy."""
        return LabellingAudit.draw(self._context, self.id, self.user, size, seed)

    def audits(self) -> list[LabellingAudit]:
        """The latest is first."""
        found = self._store.audits.of(self.id)
        return [LabellingAudit(self._context, logged, self.user) for logged in found]

    def export(
        self,
        place: Place,
        format: str | None = None,
        *,
        split: Sequence[float] | None = None,
        seed: int = 0,
        links: bool = False,
        others: bool = False,
        min_relevance: float = 0,
        progress: Progress = silent,
    ) -> ExportReport:
        """Write a new folder, as "imagefolder" or "huggingface", or a CSV, JSONL or Parquet file.

        `split` has the shares of train, validation and test. A folder's are 0.8, 0.1 and 0.1, and
        a table has none unless asked. A folder holds copies, or `links`, and only with `others`
        the images that are of no class. A guess under `min_relevance` is left out.
        """
        path, format = exporting.checked_target(self._context, place, format)
        settings = exporting.Settings(
            split=split, seed=seed, links=links, others=others, min_relevance=min_relevance
        )
        hits = [hit for hit in self.labels() if hit.relevance >= settings.min_relevance]
        if format in exporting.TABLES:
            return exporting.write_table(self._context, hits, path, format, settings, progress)
        about = exporting.About(self.name, next((str(a) for a in self.audits() if a.judges), None))
        return exporting.write_folder(self._context, hits, path, format, settings, about, progress)

    @property
    def shown(self) -> list[str]:
        """The last list that this user saw of it."""
        return self._store.lists.get(self.id, self.user) or []

    def remember_list(self, hits: Sequence[Hit]) -> None:
        """Store the list by whose numbers this user can label."""
        if not self._store.database.read_only:
            self._store.lists.put(self.id, self.user, list(map(as_name, as_list(hits))))

    def _class(self, name: str) -> str:
        if (id_ := self._logged().id_of(name)) == self.id:
            raise LikewiseError('"None of these" is no class, and cannot be changed.')
        return id_

    def _logged(self) -> LoggedLabelling:
        return self._store.labellings.get(self.id)

    def _labels(self) -> Labels:
        return Labels(self._context, self.id, self.user)

    def __repr__(self) -> str:
        return f"Labelling({self.name!r})"


class Labellings(Mapping[str, Labelling]):
    """A collection's labellings by name, in any letter case."""

    def __init__(self, context: Context) -> None:
        self._context, self._store = context, context.store

    def __getitem__(self, name: str) -> Labelling:
        return self.open(name, None, None, {})

    def __iter__(self) -> Iterator[str]:
        return (info.name for info in self._store.labellings.all())

    def __len__(self) -> int:
        return len(self._store.labellings.all())

    def open(
        self, name: str, classes: Classes | None, user: str | None, given: Mapping[str, object]
    ) -> Labelling:
        """See `Collection.labelling`."""
        info, user = self._store.labellings.find(name), as_user(user)
        if unknown := given.keys() - (vars(Filters()).keys() - {"tag"}):
            raise LikewiseError(f"A labelling has no filter {min(unknown)!r}.")
        given = {name: value for name, value in given.items() if value is not None}
        options = filters.read(self._store, {}, given).flat()
        if classes is not None and info is None:
            if not (searches := searches_of(self._context, classes, user)):
                raise LikewiseError("A labelling needs a class.")
            head = LoggedSearch(new_id(), user, options=options)
            self._store.labellings.create(name, head, searches)
            info = self._store.tags.of(head.id)
        elif info and (classes is not None or given):
            logged = self._store.labellings.get(info.search)
            self._check_same(logged, classes, options if given else None)
        if info is None:
            raise NoSuchTagError(
                f"There is no labelling {name!r}. `likewise label show` lists them."
            )
        return Labelling(self._context, info, user)

    def _check_same(
        self, logged: LoggedLabelling, classes: Classes | None, options: Mapping[str, object] | None
    ) -> None:
        """A script that runs twice starts the same labelling twice, so only a change is refused."""
        is_same = options is None or options == logged.searches[logged.id].options
        if classes is not None:
            asked = searches_of(self._context, classes, None).items()
            has = Counter((name, logged.searches[id_].text) for id_, name in logged.names.items())
            is_same &= Counter((name, search.text) for name, search in asked) <= has
        if not is_same:
            raise LikewiseError(
                f"There is a labelling {logged.head.name!r} already, with other classes or "
                "filters. Open it by its name alone, or choose another name."
            )
