"""Labellings: tags that exclude each other, taught together."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from likewise.common import limits
from likewise.common.arguments import (
    AnyName,
    Name,
    as_count,
    as_few,
    as_list,
    as_name,
    as_user,
)
from likewise.common.progress import Progress, silent
from likewise.context import Context
from likewise.curating import refreshing
from likewise.curating.by_name import ByName
from likewise.curating.labellings import exporting
from likewise.curating.labellings.audit import LabellingAudit
from likewise.curating.labellings.classes import Classes, Start, searches_of
from likewise.curating.labellings.exporting import ExportReport
from likewise.curating.labellings.labelled_images import LabelledImages, with_image_ids
from likewise.curating.refreshing import Refresh
from likewise.errors import LikewiseError, NoSuchTagError, NotAllowedError
from likewise.exchange.files import File
from likewise.records.filters import Filters
from likewise.records.hit_list import Hits
from likewise.records.labellings import LabelRound, LoggedLabelling
from likewise.records.log import LoggedSearch, TagInfo, is_model, new_id
from likewise.records.results import ClassCount, Hit
from likewise.search import filters
from likewise.search.marking import checked_time
from likewise.search.options import Options
from likewise.search.stored import fits
from likewise.store import names
from likewise.store.log.fits import NO_GROUNDS, Fit
from likewise.store.log.tags import check_allowed

Images = Name | Iterable[Name]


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
        return list(self.class_ids)

    @property
    def class_ids(self) -> dict[str, str]:
        """The id of each class, by its name. It may stand for the name, and outlasts a rename."""
        return {name: id_ for id_, name in self._store.labellings.classes(self.id).items()}

    def suggest(self, k: int = 10) -> Hits:
        """The images whose labels would settle the most, each with its guess in `label`."""
        return self._labels().suggestions(as_count("k", k))

    def label(
        self,
        labels: Mapping[AnyName, str | None],
        *,
        add: Classes = (),
        deny: Mapping[AnyName, str] | None = None,
        clear: Images = (),
        keep: Images = (),
        when: float | None = None,
    ) -> float:
        """Give images, by id or path, their classes, whatever they had. Returns a time for `undo`.

        Those classes in `add` that it lacks are added first. `deny`, `clear` and `keep` do what
        those methods do. All of it is stored on return, or none. `when` is the time of labels that
        were held up, in seconds since 1970.
        """
        given = with_image_ids(self._store, labels)
        denied = {} if deny is None else with_image_ids(self._store, deny)
        cleared, kept = self._ids(clear), self._ids(keep)
        round_ = LabelRound(given, self.user, checked_time(when), denied, cleared, kept)
        new = searches_of(self._context, add, self.user, self.name, self.classes)
        return self._store.labellings.give(self.id, round_, new)

    def deny(self, images: Images, name: str) -> None:
        """Say that images are not of a class, without saying which they are of."""
        self.label({}, deny=dict.fromkeys(self._ids(images), name))

    def clear(self, images: Images) -> None:
        """Take back what you have said of these images."""
        self.label({}, clear=images)

    def keep(self, images: Images) -> None:
        """Confirm the labels of these images, so that they are no longer doubtful to anyone."""
        self.label({}, keep=images)

    def undo(self, images: Images, given: float | None = None, *, when: float | None = None) -> int:
        """Take back your last `label` of these images, or the one of the `given` time. Counts them.

        What stood before counts again. An image of which you have said something else since stays.
        """
        times = checked_time(given), checked_time(when)
        return self._store.labellings.undo(self.id, self._ids(images), self.user, *times)

    def labelled(self, name: str | None, k: int | None = None, *, offset: int = 0) -> Hits:
        """The images that people have given one class, the latest first."""
        start = as_count("offset", offset)
        end = None if k is None else start + as_count("k", k)
        return self._labels().labelled(name, slice(start, end))

    def labels(self) -> Hits:
        """Every image with its `label`. One that is not `marked` has a guess."""
        return (labels := self._labels()).hits(labels.rows)

    def guesses(self, name: str | None, k: int | None = None) -> Hits:
        """The images of one class that no person has labelled, the surest first."""
        return self._labels().guesses(name, None if k is None else as_count("k", k))

    def counts(self) -> dict[str | None, ClassCount]:
        """How many images each class has, and last how many are of none."""
        if not self._context.snapshots.contents().count:
            return dict.fromkeys([*self.classes, None], ClassCount(0, 0, 0))
        return self._labels().counts()

    def doubtful(self) -> Hits:
        """The labels that look mistaken and that nobody has confirmed, the oddest first."""
        return self._labels().doubtful()

    def refresh(self, *, dry_run: bool = False, by: str | None = None) -> Refresh:
        """As `Tag.refresh`. Each hit has the class that it has joined, or left, in `label`."""

        def in_classes(fit: Fit) -> Hits:
            labels = LabelledImages(self._context, self.id, None, fit)
            return Hits(hit for hit in labels.hits(labels.rows) if hit.label)

        return refreshing.refresh(self._context, self._own(by), in_classes, dry_run=dry_run)

    def undo_refresh(self, *, by: str | None = None) -> None:
        """Go back to what it rested on before. Labels that were given since still count."""
        self._store.fits.go_back(self._own(by).search)

    def _own(self, by: str | None) -> TagInfo:
        check_allowed(head := self._store.labellings.get(self.id, ()).head, by)
        return head

    def accept(self) -> int:
        """Make the labels that models gave your own, so that they teach. Counts them."""
        if is_model(self.user):
            raise NotAllowedError("Only a person can accept what a model has labelled.")
        when, said = time.time(), self._logged().verdicts(of_models=True)
        theirs = {i: its.label for i, its in said.items() if its.label and is_model(its.user)}
        self._store.labellings.label(self.id, theirs, self.user, when)
        self._store.tags.adopt(self.id, self.user)
        return len(theirs)

    def add(self, name: str, start: Start = None) -> None:
        """Add a class, from words, from examples, or from nothing but the labels that it gets."""
        self.add_classes((name, start))

    def add_classes(self, *classes: str | tuple[str, Start]) -> None:
        """Add all of them or none. Each is a name that is its own words, or a name and a start."""
        new = searches_of(self._context, classes, self.user, self.name, self.classes)
        self._store.labellings.add(self.id, new)

    def rename_class(self, name: str, new_name: str, *, by: str | None = None) -> None:
        self._store.labellings.rename_class(self.id, self._class(name), new_name, by)

    def merge(self, names: str | Iterable[str], into: str, *, by: str | None = None) -> int:
        """Let one class take the words and labels of others, and count the labels that move.

        `tags.restore` undoes that.
        """
        target = self._class(into)
        return self._remove({*map(self._class, as_list(names))} - {target}, target, by)

    def remove(self, name: str, *, by: str | None = None) -> int:
        """Its images are then unlabelled, and counted. `tags.restore` undoes that."""
        return self._remove({self._class(name)}, None, by)

    def _remove(self, classes: set[str], into: str | None, by: str | None) -> int:
        verdicts = self._logged().verdicts(of_models=True)
        self._store.labellings.remove(self.id, [*classes], into, by)
        return sum(its.label in classes for its in verdicts.values())

    def rename(self, name: str, *, by: str | None = None) -> None:
        self._store.labellings.rename(self.id, name, by)
        self.name = self._logged(()).head.name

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
        place: File,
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
        the images that are of no class. A guess under `min_relevance` is left out. A file
        that is open for bytes takes a table, or the folder as a ZIP file.
        """
        exporter = exporting.Exporter(self._context, place, format, split, seed, progress)
        least = Options(min_relevance=min_relevance).min_relevance or 0
        hits = [hit for hit in self.labels() if hit.relevance >= least]
        if exporter.format in exporting.TABLES:
            return exporter.write_table(hits)
        said, audit = self._logged(), next((str(a) for a in self.audits() if a.judges), None)
        given = [i for i, its in said.verdicts(of_models=True).items() if its.label in said.names]
        about = exporting.About(self.name, audit, given)
        return exporter.write_folder([h for h in hits if h.label or others], about, links=links)

    @property
    def shown(self) -> list[str]:
        """The last list that this user saw of it."""
        return self._store.lists.get(self.id, self.user) or []

    def remember_list(self, hits: Sequence[Hit]) -> None:
        """Store the list by whose numbers this user can label."""
        if not self._store.database.read_only:
            self._store.lists.put(self.id, self.user, list(map(as_name, as_list(hits))))

    def _class(self, name: str) -> str:
        if (id_ := self._logged(()).live_id_of(name)) == self.id:
            raise LikewiseError('"None of these" is no class, and cannot be changed.')
        return id_

    def _ids(self, images: Images) -> list[str]:
        return names.require(self._store, as_few(images, limits.MARKS_PER_SEARCH, "labels"))

    def _logged(self, images: Iterable[str] | None = None) -> LoggedLabelling:
        return self._store.labellings.get(self.id, images)

    def _labels(self) -> LabelledImages:
        return LabelledImages(self._context, self.id, self.user)

    def __repr__(self) -> str:
        return f"Labelling({self.name!r})"


class Labellings(ByName[Labelling]):
    """A collection's labellings by name, in any letter case."""

    def __getitem__(self, name: str) -> Labelling:
        return self.open(name, None, None, {})

    def _all(self) -> dict[str, Labelling]:
        found = self._store.labellings.all()
        return {info.name: Labelling(self._context, info, None) for info in found}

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
            if not (searches := searches_of(self._context, classes, user, name)):
                raise LikewiseError("A labelling needs a class.")
            head = LoggedSearch(new_id(), user, options=options)
            now, fit = self._context.snapshots.contents(), Fit(head.id, NO_GROUNDS, 0)
            first = (fits.regrounded(self._context, now, fit), now.state) if now.count else None
            self._store.labellings.create(name, head, searches, first)
            info = self._store.tags.of(head.id)
        elif info and (classes is not None or given):
            logged = self._store.labellings.get(info.search, ())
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
        has_options = Options.resumed(logged.searches[logged.id].options, {}).flat()
        is_same = options in (None, has_options)
        if classes is not None:
            asked = searches_of(self._context, classes, None, logged.head.name).items()
            has = Counter((name, logged.searches[id_].text) for id_, name in logged.names.items())
            is_same &= Counter((name, search.text) for name, search in asked) <= has
        if not is_same:
            raise LikewiseError(
                f"There is a labelling {logged.head.name!r} already, with other classes or "
                "filters. Open it by its name alone, or choose another name."
            )
