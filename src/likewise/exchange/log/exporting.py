"""The log as JSON lines, with all that a restore needs."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from likewise.errors import LikewiseError
from likewise.exchange import files
from likewise.exchange.log import fits
from likewise.records.audits import LoggedAudit
from likewise.records.log import LoggedSearch, Substitute, TagInfo, outside_of
from likewise.store import Store
from likewise.store.databases.base import batches
from likewise.store.examples import substitutes_for
from likewise.store.library.filter_folders import Anchors, named_in
from likewise.store.log.query_keys import of_example

MOST_UNREVIEWED = 20_000
_TAG_FIELDS = "name", "time", "heard", "cut", "deleted", "former", "labelling", "merged"
#: The suffixes that a log may have. Any other, such as .csv, would promise another format.
_SUFFIX = re.compile(r"|\.(jsonl?|ndjson|jl|txt|log|out|bak|backup|tmp|[\d_-]+)", re.IGNORECASE)


def export_log(store: Store, file: files.File) -> int:
    if (path := files.path_of(file)) and not _SUFFIX.fullmatch(path.suffix):
        raise LikewiseError(f"The log is written as JSON lines, so {file} should end in .jsonl.")
    log, watched = store.searches.everything(), store.folders.watched()
    tags = {
        tag.search: tag
        for tag in (*store.tags.all(), *store.labellings.all(), *store.tags.all(deleted=True))
    }
    audits = defaultdict(list)
    for audit in store.audits.of():
        audits[audit.search].append(audit)
    anchors = {folder: store.folders.anchors(folder) or its for folder, its in watched.items()}
    grounds: set[str] = set()
    with files.written(file) as stream:
        for batch in batches(log, 500):
            kept = _substitutes(store, batch)
            lines = [
                _line(store, search, tags.get(search.id), anchors, audits[search.id], kept, grounds)
                for search in batch
            ]
            images = store.images.by_id(id_ for _, named in lines for id_ in named)
            for line, named in lines:
                digests = {id_: images[id_].digest for id_ in named if id_ in images}
                stream.write(json.dumps(line | {"images": digests}).encode() + b"\n")
        stream.writelines(
            json.dumps(v.as_line()).encode() + b"\n" for v in store.visits.everything()
        )
    return len(log)


def _substitutes(store: Store, searches: Sequence[LoggedSearch]) -> dict[str, Substitute]:
    """Those of the searches' outside examples, by each example's key."""
    outside = outside_of(one for search in searches for one in search.like + search.unlike)
    found = zip(outside, store.substitutes.of(outside), strict=True)
    return {of_example(one): its for one, its in found if its}


def _line(
    store: Store,
    search: LoggedSearch,
    tag: TagInfo | None,
    anchors: dict[str, Anchors],
    audits: list[LoggedAudit],
    kept: dict[str, Substitute],
    grounds: set[str],
) -> tuple[dict[str, object], list[str]]:
    """The line, and every image that it names."""
    outside = outside_of(search.like + search.unlike)
    fit: Any = tag and fits.as_line(store, search, grounds)
    typed = fit["request"]["folders"] if fit and fit["request"] else ()
    folders = {folder: anchors.get(folder, {}) for folder in (*named_in(search.options), *typed)}
    unreviewed = _unreviewed(store, tag) if tag else None
    if tag:
        stand_ins = substitutes_for(store, [search])
    else:
        stand_ins = [(one, its) for one in outside if (its := kept.get(of_example(one)))]
    about_tag = {key: getattr(tag, key) for key in _TAG_FIELDS} if tag else {}
    more = {
        "tags": tag and [about_tag | {"unreviewed": unreviewed}],
        "audits": list(map(vars, audits)),
        "fit": fit,
        "folders": folders,
        "stand_ins": [{"example": one} | its._asdict() for one, its in stand_ins],
    }
    named = [
        *search.images,
        *(one["image"] for one in outside if "image" in one),
        *(search.options.get("among") or ()),
        *(unreviewed or ()),
        *(draw.image for audit in audits for draw in audit.draws),
        *(image for audit in audits for image in audit.examples),
        *(id_ for its in folders.values() for id_ in its),
        *(id_ for _, its in stand_ins for id_ in its.images),
    ]
    return search.as_line() | {key: value for key, value in more.items() if value}, named


def _unreviewed(store: Store, tag: TagInfo) -> list[str] | None:
    """None stands for too many to list. After an import, all that is unmarked is then new."""
    if (rows := store.state().rows) - tag.reviewed > MOST_UNREVIEWED:
        return None
    later = store.rows.images(np.arange(tag.reviewed, rows)).values()
    return [*store.tags.unreviewed(tag.search), *(image.id for image in later)]
