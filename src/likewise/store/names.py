"""Find images by what people call them: an id, a path or a content hash."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from likewise.common import limits
from likewise.common.arguments import as_name
from likewise.common.machine import as_bytes
from likewise.errors import LikewiseError, NotFoundError, UnreadableImageError
from likewise.media.picture import digest
from likewise.store import Store

_DIGEST = re.compile(r"(?:sha256:)?([0-9a-f]{64})", re.IGNORECASE)
#: How an export writes a line break, or a byte that is no text.
_ESCAPE = re.compile(r"\\(udc[89a-f][0-9a-f]|[nr])")


def find(store: Store, names: Iterable[str], near: Path | None = None) -> dict[str, str]:
    """The id of each name that means an image. A relative path may also start from `near`."""
    names = list(dict.fromkeys(names))
    found = store.images.known(filter(limits.is_text, names))
    rest = [name for name in names if name not in found and name and "\0" not in name]
    if not rest:
        return found
    composed = store.images.known(normalize("NFC", name) for name in rest if limits.is_text(name))
    found |= {name: id_ for name in rest if (id_ := composed.get(normalize("NFC", name)))}
    # A table has an apostrophe before what a spreadsheet would take for a formula.
    bare = store.images.known(n[1:] for n in rest if n.startswith("'") and limits.is_text(n))
    found |= {name: bare[name[1:]] for name in rest if name[0] == "'" and name[1:] in bare}
    digests = {name: match[1].lower() for name in rest if (match := _DIGEST.fullmatch(name))}
    starts = [[near or Path()], [Path()], list(map(Path, store.files.roots()))]
    for folders in starts:
        found |= _by_path(store, [name for name in rest if name not in found], folders)
    for name in rest:
        if name not in found and name not in digests:  # a copy of an indexed file is that image
            with suppress(UnreadableImageError):
                digests[name] = digest(local_path(name, near))
    ids = store.images.ids_of_digests(digests.values())
    return {name: ids[hashed] for name, hashed in digests.items() if hashed in ids} | found


def require(store: Store, items: Iterable[object]) -> list[str]:
    names = [as_name(item) for item in items]
    found = find(store, names)
    for name in names:
        if name not in found:
            raise NotFoundError(f"No image in the collection has the id or path {name!r}.")
    return [found[name] for name in names]


def local_path(name: str, near: Path | None = None) -> Path:
    """The file that a name means on this machine, whether or not it is indexed."""
    paths = [folder / path for folder in (near or Path(), Path()) for path in _spellings(name)]
    return next((path for path in paths if os.path.lexists(path)), paths[0])


def _spellings(name: str) -> list[str]:
    """A path as it was given, and as another system may have written it."""
    forms = [name, *(normalize(form, name) for form in ("NFC", "NFD"))]
    forms.append(_ESCAPE.sub(lambda found: found[0].encode().decode("unicode_escape"), name))
    forms += [form.replace("\\", "/") for form in forms]
    return [os.path.expanduser(os.fsdecode(as_bytes(form))) for form in dict.fromkeys(forms)]  # noqa: PTH111


def _by_path(store: Store, names: list[str], folders: list[Path]) -> dict[str, str]:
    paths = {
        (name, os.fsencode(resolve(folder / spelling)))
        for name in names
        for spelling in _spellings(name)
        for folder in folders
        for resolve in (os.path.abspath, os.path.realpath)
    }
    ids, found = store.images.ids_of_paths(path for _, path in paths), defaultdict(set)
    for name, path in paths:
        if path in ids:
            found[name].add(ids[path])
    for name, images in found.items():
        if len(images) > 1:
            raise LikewiseError(f"{name!r} is in several indexed folders. Give its full path.")
    return {name: images.pop() for name, images in found.items()}
