"""Check the classes that a user gives, and make a logged search of each."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from likewise.common import limits
from likewise.common.arguments import Place, as_few, as_path, as_words
from likewise.common.messages import displayed
from likewise.context import Context
from likewise.errors import LikewiseError
from likewise.records.log import LoggedSearch, key, new_id
from likewise.retrieval import examples
from likewise.retrieval.examples import Givens
from likewise.store.log.labellings import tag_name
from likewise.store.log.tags import checked_name

#: Words; examples; a folder of examples, as a `Path`; or nothing but a name.
Start = str | Givens
#: Names with what each starts from; a list of such pairs and bare names; or a folder of folders.
Classes = Mapping[str, Start] | Iterable[str | tuple[str, Start]] | Place

logger = logging.getLogger(__name__)


def searches_of(
    context: Context, classes: Classes, user: str | None, labelling: str, has: Iterable[str] = ()
) -> dict[str, LoggedSearch]:
    """The search of each class's tag, by the class's name, for a labelling that `has` some already.

    Every limit is checked before any example is looked up or encoded.
    """
    starts = [(checked_name(name), _checked(start)) for name, start in _starts(context, classes)]
    names = [name for name, _ in starts]
    limits.at_most(len({*map(key, names), *map(key, has)}), limits.CLASSES, "classes")
    for name in names:
        tag_name(labelling, name)
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise LikewiseError(f"Two classes are called {name!r}. Give each its own name.")
    found = {name: _search(context, start, user) for name, start in starts}
    _warn_of_shared_examples(found)
    return found


def _warn_of_shared_examples(searches: Mapping[str, LoggedSearch]) -> None:
    owners: dict[str, str] = {}
    for name, search in searches.items():
        for image in search.images:
            if (other := owners.setdefault(image, name)) != name:
                logger.warning("The image %s is in %r and %r. The last counts.", image, other, name)


def _starts(context: Context, classes: Classes) -> list[tuple[str, Start]]:
    if isinstance(classes, Mapping):
        return as_few(classes.items(), limits.CLASSES, "classes")
    if not isinstance(classes, str | os.PathLike):
        return [_with_start(context, one) for one in as_few(classes, limits.CLASSES, "classes")]
    folder = as_path(classes)
    entries = folder.glob("[!.@]*") if os.path.isdir(folder) else ()  # noqa: PTH112 - never raises
    inner = sorted(one for one in entries if one.is_dir() and one.name != "__MACOSX")
    if not inner:
        raise LikewiseError(f"{folder} is not a folder with a subfolder for each class.")
    return [(displayed(one.name), one) for one in as_few(inner, limits.CLASSES, "classes")]


def _checked(start: Start) -> Start:
    if isinstance(start, str):
        return as_words("words", start)
    if isinstance(start, Path) and start.is_dir():
        examples.files_in(start)
        return start
    return as_few(start, limits.EXAMPLES, "examples")


def _with_start(context: Context, given: str | tuple[str, Start]) -> tuple[str, Start]:
    """A bare name is its own words, if the encoder reads words."""
    if isinstance(given, tuple) and len(given) == 2:
        return given
    return given, given if context.encoder().reads_text else None


def _search(context: Context, start: Start, user: str | None) -> LoggedSearch:
    search = LoggedSearch(new_id(), user, options={"literal": True})
    if isinstance(start, str):
        search.text = start
        context.encoder().require_text()
    elif isinstance(start, Path) and start.is_dir():
        if any(not file.name.startswith(".") for file in start.iterdir()):
            search.like = examples.from_folder(context.store, context.encoder, start)
    else:
        search.like = examples.to_examples(context.store, context.encoder, start)
    return search
