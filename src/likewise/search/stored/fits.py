"""Keep the stored fit of a tag or a labelling up to date with its marks and new images.

A fit depends only on marks, definition, model and sample. So it may be made lazily, after
a mark, and taking that mark back gives the same matches as before.
"""

import hashlib
import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple
from zipfile import BadZipFile

from likewise.context import Context
from likewise.encoders.external import Unavailable
from likewise.errors import StorageError
from likewise.ranking.images.model import Model
from likewise.ranking.images.pool import Features
from likewise.ranking.packing import packed, unpacked
from likewise.ranking.query import Listed, Lookup
from likewise.records.log import TagInfo
from likewise.retrieval.candidates import StoredRows
from likewise.retrieval.snapshot import Contents
from likewise.retrieval.text_lookup import TextLookup
from likewise.store.log.fits import NO_GROUNDS, Fit, Grounds

logger = logging.getLogger(__name__)


class Subject(NamedTuple):
    """A tag or a labelling as someone asks for it, perhaps with other options or marks."""

    tag: TagInfo
    #: The images that are its examples, or are marked.
    images: list[str]
    #: A hash of its marks and options, and a function that gives the same for the logged tag.
    stamp: str
    own_stamp: Callable[[], str]
    #: Gives a fit its scorer and results, from so many rows.
    fitted: Callable[[Fit, int], Fit]
    #: Gives a fit the results of the images that have come or changed.
    caught_up: Callable[[Fit], Fit]
    has_words: bool


def stamp_of(*facts: object) -> str:
    """Stored fits hold it, so it is the same in every release."""
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]


def regrounded(context: Context, now: Contents, fit: Fit, *, with_model: bool = True) -> Fit:
    """An empty fit on the collection as it is, whose words are read as before."""
    trust = context.store.models.trust() if with_model else {}
    grounds = context.snapshots.grounds(now, with_model=with_model)
    return Fit(fit.search, grounds, now.state.rows, time.time(), fit.request, fit.literal, trust)


def current(context: Context, now: Contents, subject: Subject, stored: Fit | None) -> Fit:
    """The `stored` fit, brought in line with the subject's marks and with new images."""
    is_fitted = stored and stored.stamp == subject.stamp
    if stored and is_fitted and (stored.generation or 0) >= now.state.generation:
        return stored
    key = subject.tag.search, stored and stored.token, subject.stamp, now.state.generation
    return context.snapshots.fits.get(key, lambda: _renewed(context, now, subject, stored))


def made(context: Context, now: Contents, subject: Subject, fit: Fit) -> Fit:
    """As `current`, but the updated fit is not stored."""
    if fit.stamp != subject.stamp:
        rows = known_rows(context, now, subject, fit)
        fit = replace(subject.fitted(fit.emptied(), rows), stamp=subject.stamp)
    return replace(subject.caught_up(fit) if fit.scorer else fit, generation=now.state.generation)


def known_rows(context: Context, now: Contents, subject: Subject, fit: Fit) -> int:
    """How many rows may be pseudo-labelled: those it began with, or up to the last marked one."""
    marked = context.store.rows.of(subject.images).values()
    rows = min(max(fit.rows, max(marked, default=0) + 1), now.state.rows)
    return rows if now.visible[:rows].any() else now.state.rows


def _renewed(context: Context, now: Contents, subject: Subject, stored: Fit | None) -> Fit:
    store, fit = context.store, stored or Fit(subject.tag.search, NO_GROUNDS, 0)
    if is_new := _needs_grounds(context, now, fit):
        fit = regrounded(context, now, fit, with_model=False)
        fit = replace(fit, awaited=sorted({*subject.images} - store.rows.of(subject.images).keys()))
    # Without their encoder, words rank only roughly, and a tag must not stay so.
    is_rough = fit.stamp != subject.stamp and subject.has_words
    is_rough = is_rough and isinstance(context.encoder(), Unavailable)
    fit = made(context, now, subject, replace(fit, rows=fit.rows or now.state.rows))
    if not (is_rough or store.database.read_only) and subject.stamp == subject.own_stamp():
        with suppress(StorageError):  # it is made again next time, and a full disk stops no search
            if store.fits.put(fit, stored, now.state) and is_new and fit.scorer:
                announce(subject.tag, "to its own query and marks, without the team's model")
    return fit


def _needs_grounds(context: Context, now: Contents, fit: Fit) -> bool:
    if fit.grounds == NO_GROUNDS or context.store.rows.of(fit.awaited):
        return True
    # An import may come before the vectors, which may then be of another length.
    return (
        not fit.rows
        and len(stored_rows(context, fit.grounds).features.model.mean) != now.state.width
    )


def announce(tag: TagInfo, how: str) -> None:
    logger.warning("The %s %r was fitted anew, %s.", tag.kind, tag.name, how)


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except BadZipFile as error:
        raise StorageError(
            "A tag's stored fit is damaged. Run `likewise check --repair`."
        ) from error


@reading()
def stored_rows(context: Context, grounds: Grounds) -> StoredRows:
    """The collection's rows, with the features of a fit's own model. It needs no ranker."""

    def model() -> Model:
        return Model.from_bytes(context.store.fits.whole(grounds).model or b"")

    features = Features(context.snapshots.models.get(grounds.id, model), grounds.uses_parts)
    return StoredRows(context.store, features)


def pack_scorer(context: Context, now: Contents, scorer: object) -> bytes:
    def lookup_of(listed: Listed) -> Lookup:
        leads = now.moments.lead(listed.rows)
        ids = context.store.rows.ids_of(leads)
        each = zip(leads.tolist(), listed.chances, strict=True)
        weights = {ids[row]: float(chance) for row, chance in each if row in ids}
        return Lookup("images", (*weights,), (*weights.values(),))

    return packed(scorer, lookup_of)


@reading()
def unpack_scorer(context: Context, now: Contents, fit: Fit) -> tuple[Any, TextLookup]:
    """A fit's stored scorer, and the `TextLookup` in which its images were looked up again."""

    def unpack() -> tuple[Any, TextLookup]:
        texts, stored = TextLookup(context.store, now), stored_rows(context, fit.grounds)
        hooks = stored.features, texts.listed, lambda: context.encoder.nouns().vectors
        return unpacked(fit.scorer or b"", *hooks), texts

    key = hashlib.sha1(fit.scorer or b"").digest(), fit.grounds.id, now.state.generation
    return context.snapshots.scorers.get(key, unpack)
