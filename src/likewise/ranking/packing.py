"""A fitted scorer as bytes, and back: its arrays, and a JSON tree of all the rest.

Stored tags hold these bytes. So the names of the classes and their fields are a part of the format.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from likewise.common.arrays import Floats, pack, unpack
from likewise.ranking.classes.fitted_classifier import Sorter
from likewise.ranking.images.pool import Features
from likewise.ranking.marks.posterior import Posterior
from likewise.ranking.prior.combining import Prior
from likewise.ranking.prior.looks import Around, Looks
from likewise.ranking.prior.part_sample import BestPart
from likewise.ranking.prior.texts import Texts
from likewise.ranking.prior.words import Kinds, Words
from likewise.ranking.query import Condition, Listed, Lookup
from likewise.ranking.scorer import Scorer

_WHOLE = Scorer, Prior, Posterior, Words, Looks, Around, BestPart, Texts, Condition, Lookup, Sorter
#: What is large, or names rows, is given again by whoever unpacks it.
_LEFT_OUT: Mapping[type, tuple[str, ...]] = {
    Features: Features._fields,
    Kinds: ("nouns",),
    Listed: ("rows", "chances"),
    Looks: ("shares",),
}


def packed(fitted: object, lookup_of: Callable[[Listed], Lookup]) -> bytes:
    """`lookup_of` names the images of a list that did not come from a lookup."""
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> object:
        if isinstance(value, Listed) and value.lookup is None:
            value = value._replace(lookup=lookup_of(value))
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = value
            return {"array": name}
        if is_dataclass(value) or hasattr(value, "_fields"):
            names = getattr(value, "_fields", None) or [one.name for one in fields(value)]
            kept = (name for name in names if name not in _LEFT_OUT.get(type(value), ()))
            return {type(value).__name__: {name: plain(getattr(value, name)) for name in kept}}
        if isinstance(value, dict):
            return {"dict": {key: plain(its) for key, its in value.items()}}
        if isinstance(value, tuple):
            return [*map(plain, value)]
        return value.item() if isinstance(value, np.generic) else value

    tree = json.dumps(plain(fitted)).encode()
    return pack(arrays | {"tree": np.frombuffer(tree, np.uint8)})


def unpacked(
    data: bytes, features: Features, listed: Callable[[Lookup], Listed], nouns: Callable[[], Floats]
) -> Any:
    arrays = unpack(data)
    makers: dict[str, Callable[..., object]] = {kind.__name__: kind for kind in _WHOLE}
    makers |= {"dict": dict, "Features": lambda: features, "Listed": lambda lookup: listed(lookup)}
    makers["Kinds"] = lambda places: Kinds(places, nouns())

    def made(value: Any) -> object:
        if not isinstance(value, dict):
            return tuple(map(made, value)) if isinstance(value, list) else value
        [(kind, has)] = value.items()
        return arrays[has] if kind == "array" else makers[kind](**{k: made(has[k]) for k in has})

    return made(json.loads(arrays["tree"].tobytes()))
