"""The commands under `likewise label`, for labellings."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from likewise.cli import hits, terminal
from likewise.cli.help import add_group
from likewise.cli.options import CollectionPlace, HowMany, Json, Sheet, User, opened, user_of
from likewise.cli.sheets import write_sheet
from likewise.common.messages import NONE_OF_THESE, counted
from likewise.errors import LikewiseError

if TYPE_CHECKING:
    from likewise import Collection, Hit, Labelling

app = typer.Typer()
label = add_group(app, "label", "Sort the images into classes.")
Classes = Annotated[
    list[str] | None, Argument(metavar="[CLASS]...", help="A name, or NAME=WORDS that describe it.")
]


@label.command()
def new(
    name: str,
    classes: Classes = None,
    folder: Annotated[
        Path | None,
        Option("--from", metavar="FOLDER", help="Has a folder of examples for each class."),
    ] = None,
    within: Annotated[
        list[str] | None, Option("--in", metavar="FOLDER", help="Sort only this indexed folder.")
    ] = None,
    user: User = None,
    collection: CollectionPlace = None,
) -> None:
    """Start a labelling. Every image gets one class, or "none of these"."""
    if bool(classes) == bool(folder):
        raise typer.BadParameter("Give the classes, or --from FOLDER.")
    with opened(collection) as c:
        job = c.labelling(name, folder or _classes(classes), user=user_of(user), folder=within)
        _print_counts(job, as_json=False)
    terminal.notice(
        f"Go on in the page, or with: likewise label suggest {terminal.quoted(job.name)}"
    )


def _classes(given: list[str] | None) -> list[str | tuple[str, str]]:
    pairs = (one.partition("=") for one in given or ())
    return [(name, words) if words else name for name, _, words in pairs]


@label.command()
def suggest(
    name: str,
    k: HowMany = 10,
    sheet: Sheet = None,
    user: User = None,
    as_json: Json = False,
    collection: CollectionPlace = None,
) -> None:
    """List the images whose labels would settle the most, with their guesses."""
    with opened(collection) as c:
        job = c.labelling(name, user=user_of(user))
        _print_labels(c, job, job.suggest(k), sheet, as_json)
    terminal.notice(
        f"Answer with: likewise label set {terminal.quoted(job.name)} CLASS=1,4-6 none=2"
    )


@label.command("set")
def set_labels(
    name: str,
    labels: Annotated[
        list[str],
        Argument(
            metavar="CLASS=X...",
            help="X is an id, a path, or numbers of your last list. 'none' is none of these, and "
            "'clear' takes your label back. 'keep' confirms a doubtful one.",
        ),
    ],
    new: Annotated[bool, Option("--new", help="Add those classes that it lacks.")] = False,
    user: User = None,
    collection: CollectionPlace = None,
) -> None:
    """Give images their classes, or move them to others."""
    with opened(collection) as c:
        job = c.labelling(name, user=user_of(user))
        classes = job.classes
        given = read_labels(c, labels, classes, job.shown)
        by_class = defaultdict(list)
        for image, class_ in given.items():
            by_class[class_ or "None of these"].append(image)
        cleared, kept = (
            [image for image in given if _is_keyword(given[image], word, classes)]
            for word in ("clear", "keep")
        )
        for image in cleared + kept:
            del given[image]
        added = dict.fromkeys(filter(None, given.values())) if new else ()
        job.label(given, add=list(added), clear=cleared, keep=kept)
        hits.echo(c, by_class)


def read_labels(
    c: "Collection", given: Sequence[str], classes: Sequence[str], shown: Sequence[str]
) -> dict[str, str | None]:
    """Each image's class, from words like lemon=1,4-6."""
    from likewise.records.labellings import one_label_each

    pairs: list[tuple[str, str | None]] = []
    for words in given:
        # A class's name may hold "=" itself, so the longest name that fits is the one.
        known = [one for one in classes if words.casefold().startswith(f"{one.casefold()}=")]
        name = max(known, key=len, default=words.partition("=")[0])
        if not (images := words[len(name) + 1 :]):
            raise LikewiseError(f"Write {words!r} as CLASS=IMAGE, such as lemon=1,4-6.")
        class_ = None if _is_keyword(name, "none", classes) else name
        pairs += [(image, class_) for image in hits.resolve(c, shown, [images])]
    return one_label_each(pairs)


def _is_keyword(name: str | None, keyword: str, classes: Sequence[str]) -> bool:
    """Whether it is that word, in any letter case. A class of that name comes first."""
    return (name or "").casefold() == keyword and keyword not in map(str.casefold, classes)


@label.command()
def show(
    name: Annotated[str | None, Argument(help="Without it, the labellings are listed.")] = None,
    class_: Annotated[
        str | None, Argument(metavar="[CLASS]", help="List its guesses, the surest first.")
    ] = None,
    labelled: Annotated[
        bool, Option("--labelled", help="List the class's labels instead, the latest first.")
    ] = False,
    doubtful: Annotated[bool, Option("--doubtful", help="The labels that look mistaken.")] = False,
    k: Annotated[int, Option("-k", min=0, metavar="N", help="How many of a class.")] = 40,
    sheet: Sheet = None,
    user: User = None,
    as_json: Json = False,
    collection: CollectionPlace = None,
) -> None:
    """Count each class's images, and say what the last audit found."""
    if labelled and not class_:
        raise typer.BadParameter("Name the class whose labels to list.")
    with opened(collection) as c:
        if name is None:
            rows = [(job.name, len(job.classes), job.maker) for job in c.labellings.values()]
            return terminal.print_rows(("labelling", "classes", "maker"), rows, as_json)
        job = c.labelling(name, user=user_of(user))
        if doubtful or class_:
            is_none = _is_keyword(class_, "none", job.classes)
            of_class = job.labelled if labelled else job.guesses
            listed = job.doubtful() if doubtful else of_class(None if is_none else class_, k)
            return _print_labels(c, job, listed, sheet, as_json)
        _print_counts(job, as_json=as_json)
        audit = next((one for one in job.audits() if one.judges), None)
        terminal.notice(
            str(audit or f"Measure it with: likewise audit {terminal.quoted(job.name)}")
        )
        if count := len(job.doubtful()):
            terminal.notice(f"Doubtful: {counted(count, 'label')}. See them with --doubtful.")
        return None


def _print_counts(job: "Labelling", *, as_json: bool) -> None:
    rows = [(name or NONE_OF_THESE, sum(count), *count) for name, count in job.counts().items()]
    terminal.print_rows(("class", "images", "labelled", "model-labelled", "guessed"), rows, as_json)


def _print_labels(
    c: "Collection", job: "Labelling", listed: Sequence["Hit"], sheet: Path | None, as_json: bool
) -> None:
    write_sheet(c, listed, sheet)
    job.remember_list(listed)
    rows = [
        (n, hit.label or (None if as_json else "none"), round(hit.relevance, 2), hit.id, hit.path)
        for n, hit in enumerate(listed, 1)
    ]
    terminal.print_rows(("#", "label", "relevance", "id", "path"), rows, as_json)


@label.command()
def export(
    name: str,
    to: Annotated[Path, Argument(help="A new folder, or a .csv, .jsonl or .parquet file.")],
    format: Annotated[
        str | None, Option(metavar="NAME", help="For a folder: imagefolder, or huggingface.")
    ] = None,
    split: Annotated[
        str | None,
        Option(metavar="SHARES", help="Of train, validation and test. A folder's are 80,10,10."),
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="Of the split.")] = 0,
    links: Annotated[
        bool, Option("--links", help="Link to the photos, in place of copies.")
    ] = False,
    others: Annotated[bool, Option("--others", help='Give "none of these" a folder too.')] = False,
    min_relevance: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Leave out guesses that are less likely.")
    ] = 0,
    user: User = None,
    collection: CollectionPlace = None,
) -> None:
    """Write the labels for a training script. Copies and bursts stay on one side of the split."""
    try:
        shares = None if split is None else list(map(float, split.replace("/", ",").split(",")))
    except ValueError:
        raise typer.BadParameter(f"Write the split like 80,10,10, not {split!r}.") from None
    with opened(collection) as c, terminal.progress() as progress:
        job = c.labelling(name, user=user_of(user))
        report = job.export(
            to,
            format,
            split=shares,
            seed=seed,
            links=links,
            others=others,
            min_relevance=min_relevance,
            progress=progress,
        )
    splits = ", ".join(f"{count:,} {name}" for name, count in report.splits.items())
    terminal.say(f"Wrote {counted(report.images, 'image')} to {to}{f': {splits}' * bool(splits)}.")
    if report.left_out:
        left = counted(len(report.left_out), "image")
        terminal.notice(f"Left out {left} without a readable file: see {to / 'missing.txt'}.")


@label.command()
def add(
    name: str, classes: Classes = None, user: User = None, collection: CollectionPlace = None
) -> None:
    """Add classes."""
    with opened(collection) as c:
        job = c.labelling(name, user=user_of(user))
        job.add_classes(*_classes(classes))
        _print_counts(job, as_json=False)


@label.command()
def rename(
    name: str,
    new_name: str,
    class_: Annotated[str | None, Option("--class", metavar="NAME", help="Rename this.")] = None,
    collection: CollectionPlace = None,
) -> None:
    """Give a labelling, or one of its classes, another name."""
    with opened(collection) as c:
        job = c.labelling(name)
        if class_ is not None:
            job.rename_class(class_, new_name)
        else:
            job.rename(new_name)
    terminal.say(f"Renamed {class_ or name!r} to {new_name!r}.")


@label.command()
def merge(
    name: str,
    classes: list[str],
    into: Annotated[str, Option(metavar="CLASS", help="It takes their words and labels.")],
    collection: CollectionPlace = None,
) -> None:
    """Make one class of several. `tag restore NAME/CLASS` undoes that."""
    with opened(collection) as c:
        job = c.labelling(name)
        count = job.merge(classes, into)
        _print_counts(job, as_json=False)
    terminal.notice(f"{counted(count, 'label')} moved to {into!r}.")
    for one in (one for one in classes if one.casefold() != into.casefold()):
        terminal.notice(
            f"Undo that with: likewise tag restore {terminal.quoted(f'{job.name}/{one}')}"
        )


@label.command()
def delete(
    name: str,
    class_: Annotated[str | None, Option("--class", metavar="NAME", help="Only this.")] = None,
    collection: CollectionPlace = None,
) -> None:
    """Delete a labelling, or one of its classes. Its labels stay in the log."""
    with opened(collection) as c:
        job = c.labelling(name)
        if class_ is not None:
            done = f"Deleted, with {counted(job.remove(class_), 'label')}"
        else:
            job.delete()
            done = "Deleted"
    whole = terminal.quoted(f"{job.name}/{class_}" if class_ else job.name)
    terminal.say(f"{done}. Undo that with: likewise tag restore {whole}")
