"""Write and read a tag's fit in an exported log, so that it matches the same images anywhere."""

import hashlib
import json
from base64 import b64encode
from dataclasses import asdict, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Base64Bytes, BaseModel, Field

from likewise.encoders import nouns
from likewise.errors import LikewiseError
from likewise.ranking.images.model import Model
from likewise.ranking.images.pool import Features
from likewise.ranking.images.sample import SAMPLE
from likewise.ranking.packing import unpacked
from likewise.ranking.query import LOOKUPS, Listed, Lookup
from likewise.records.log import LoggedSearch
from likewise.store import Store
from likewise.store.log.fits import NO_GROUNDS, Fit, Grounds
from likewise.store.state import State
from likewise.text.request import Request


class _Taught(BaseModel):
    users: list[tuple[str | None, int]] = []
    searches: list[str] = []
    phrases: list[str] = []


class FitLine(BaseModel):
    """Fits share their grounds, so only the first line with those has `sample` and `model`."""

    encoder: str
    #: A hash of the query. One that was edited in the file needs a fit of its own.
    query: str
    request: Request | None = None
    literal: bool | list[str] = False
    since: Annotated[float, Field(ge=0, le=4e9)] = 0
    trust: dict[str, Annotated[float, Field(ge=0, le=1)]] = {}
    heard: list[str] = []
    taught: _Taught = _Taught()
    grounds: str = ""
    is_learned: bool = False
    uses_parts: bool = False
    sample: Annotated[list[str], Field(max_length=SAMPLE)] = []
    model: Base64Bytes | None = None
    stamp: str | None = None
    scorer: Base64Bytes | None = None


def as_line(store: Store, search: LoggedSearch, written: set[str]) -> dict[str, object] | None:
    """`written` has the ids of the grounds that are in the file already."""
    if (fit := store.fits.get(search.id)) is None:
        return None
    line = {name: getattr(fit, name) for name in ("literal", "since", "trust", "heard", "taught")}
    line |= {"encoder": store.state().space, "query": _query(search)}
    line["request"] = fit.request or None
    if (grounds := fit.grounds) == NO_GROUNDS or fit.awaited:
        return line
    line |= {"grounds": grounds.id, "is_learned": grounds.marks is not None}
    if grounds.id not in written:
        written.add(grounds.id)
        *_, uses_parts, sample, model = store.fits.whole(grounds)
        line |= {"uses_parts": uses_parts, "sample": sample, "model": _text(model)}
    # The papers' methods give an order and no scorer, so such a tag is fitted again on its grounds.
    is_whole = search.options.get("method", "auto") == "auto"
    return line | ({"stamp": fit.stamp, "scorer": _text(fit.scorer)} if is_whole else {})


def as_fit(
    line: FitLine, search: LoggedSearch, state: State, known: dict[str, Grounds]
) -> Fit | None:
    """`known` has the grounds of the lines above. A fit of another encoder keeps only its words."""
    if line.model is not None:
        marks = 0 if line.is_learned else None
        known[line.grounds] = Grounds.of(None, marks, line.uses_parts, line.sample, line.model)
    if line.query != _query(search):
        return None
    request = asdict(line.request) if line.request else {}
    fit = Fit(search.id, NO_GROUNDS, 0, line.since, request, line.literal)
    if line.encoder != state.space or (grounds := known.get(line.grounds)) is None:
        return fit
    _try_out(grounds, line.scorer)
    fit = replace(fit, grounds=grounds, trust=line.trust, heard=line.heard, scorer=line.scorer)
    return replace(fit, taught=line.taught.model_dump(), stamp=line.stamp if line.scorer else None)


def _try_out(grounds: Grounds, scorer: bytes | None) -> None:
    def listed(lookup: Lookup) -> Listed:
        is_sound = lookup.kind in LOOKUPS and len(lookup.weights) in (0, len(lookup.keys))
        if not (is_sound and all(isinstance(key, str) for key in lookup.keys)):
            raise ValueError(lookup)
        return Listed(np.zeros(0, int), np.zeros(0))

    try:
        features = Features(Model.from_bytes(grounds.model or b""), grounds.uses_parts)
        ones = np.ones((nouns.count(), len(features.model.mean)), np.float32)
        image = features.pool(ones[:1])
        if scorer:
            score = unpacked(scorer, features, listed, lambda: ones)
            if not np.isfinite(score(image)).all():
                raise ValueError
    except Exception as error:  # damage can fall anywhere
        raise LikewiseError(
            'Its fit is damaged. Take "fit" out of the line, for a new one.'
        ) from error


def _query(search: LoggedSearch) -> str:
    query: Any = search.text, search.like, search.unlike
    return hashlib.sha256(json.dumps(query, sort_keys=True).encode()).hexdigest()[:16]


def _text(data: bytes | None) -> str | None:
    return b64encode(data).decode() if data else None
