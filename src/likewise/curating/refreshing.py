"""Update a tag or labelling for new images, or refit it with the current model."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from likewise.common.messages import counted
from likewise.context import Context
from likewise.errors import LikewiseError, StorageError
from likewise.records.hit_list import Hits
from likewise.records.log import TagInfo
from likewise.retrieval.snapshot import Contents
from likewise.search.definition import of_tag
from likewise.search.dispatch import request_of
from likewise.search.results import Results
from likewise.search.stored import fits
from likewise.search.stored.labelling_fits import LabellingPredictions
from likewise.search.stored.tag_fits import TagFitter
from likewise.store.log.fits import Fit


class Refresh(NamedTuple):
    """What a refresh changes. In a labelling, an image leaves one class and joins another."""

    joined: Hits
    left: Hits

    def __str__(self) -> str:
        return f"{counted(len(self.joined), 'image')} in, {len(self.left):,} out"


def update_fit(context: Context, id_: str) -> None:
    """Update a tag's or labelling's stored fit now. Any error is left for its next reading."""
    with suppress(LikewiseError):
        if (now := context.snapshots.contents()).count:
            fits.current(context, now, _subject(context, now, id_), context.store.fits.get(id_))


def update_all_fits(context: Context) -> None:
    """Update every outdated fit. Call it after changing images, so that tags read quickly."""
    if not context.store.database.read_only:
        for id_ in context.store.fits.behind(context.store.state().generation):
            update_fit(context, id_)


def after_forget(context: Context, unfitted: Mapping[str, bool]) -> None:
    """Refit tags after `forget`. One whose model used the forgotten marks gets the current one."""
    store, now = context.store, context.snapshots.contents()
    for id_, has_lost_its_model in unfitted.items():
        if (tag := store.tags.of(id_)) and not tag.deleted and (fit := store.fits.get(id_)):
            if has_lost_its_model and now.count:
                store.fits.put(fits.regrounded(context, now, fit), fit, now.state)
            fits.announce(tag, "without what was forgotten")
    update_all_fits(context)


def refresh(
    context: Context, tag: TagInfo, members: Callable[[Fit], Hits], *, dry_run: bool
) -> Refresh:
    """`members` gives a tag's matches, or the images of a labelling's classes, by some fit."""
    store, now = context.store, context.snapshots.contents()
    if not now.count:
        return Refresh(Hits(), Hits())
    subject = _subject(context, now, tag.search)
    old = fits.current(context, now, subject, store.fits.get(tag.search))
    stored = store.fits.get(tag.search)
    new = fits.made(context, now, subject, fits.regrounded(context, now, old))
    before, after = members(old), members(new)
    change = Refresh(_less(context, after, before), _less(context, before, after))
    is_news = any(change) or (old.grounds.id, old.rows) != (new.grounds.id, new.rows)
    if is_news and not dry_run and not store.fits.put(new, stored, now.state, keep_old=True):
        raise StorageError(f"{tag.name!r} has changed meanwhile, and was left so. Try again.")
    return change


def _subject(context: Context, now: Contents, id_: str) -> fits.Subject:
    if (tag := context.store.tags.of(id_)) and tag.is_labelling:
        return LabellingPredictions(context, now, context.store.labellings.get(id_), None).subject
    definition = of_tag(context.store, id_)
    return TagFitter(context, now, definition, request_of(context, definition)).subject


def matches_by(context: Context, fit: Fit) -> Hits:
    definition = of_tag(context.store, fit.search)._replace(fit=fit)
    return Results(context, definition, ()).matches(definition.cut, 0, None)


def _less(context: Context, hits: Hits, others: Hits) -> Hits:
    theirs = {(hit.id, hit.label) for hit in others}
    return Hits((hit for hit in hits if (hit.id, hit.label) not in theirs), context.picture)
