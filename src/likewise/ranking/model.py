"""What was learned from the log, as a map from an encoder's vectors to features."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from likewise.arrays import Floats, Ints, pack, top, unit, unpack

CHUNK = 4096
#: Concept scores below the floor are noise: letting them count harms searches for other things.
FLOOR, CEILING = 0.2, 0.7


def kernel(first: Floats, second: Floats, sharpness: float) -> Floats:
    """A Gaussian kernel between unit vectors."""
    values = first @ second.T
    values -= 1
    values *= sharpness
    return np.exp(values, out=values)


class Concepts(NamedTuple):
    """The things that a team looks for, as a kernel regression on landmark images."""

    landmarks: Floats
    #: (landmarks, concepts)
    weights: Floats
    sharpness: float
    #: (concepts, width): the mean look of each one's wanted images.
    centres: Floats
    users: NDArray[np.str_]
    #: (users, concepts): how many searches each user has made for each.
    searches: Ints

    def scores(self, looks: Floats) -> Floats:
        return kernel(looks, self.landmarks, self.sharpness) @ self.weights

    def membership(self, looks: Floats) -> Floats:
        """From 0 to 1, for each image and concept."""
        share: Floats = (self.scores(looks).clip(FLOOR, CEILING) - FLOOR) / (CEILING - FLOOR)
        return share


class Phrases(NamedTuple):
    """What people wanted, and did not, when they searched by these words."""

    texts: NDArray[np.str_]
    vectors: Floats
    #: The mean features of the images marked yes and no, and the weight of marks behind each.
    wanted: Floats
    unwanted: Floats
    support: Floats


@dataclass(frozen=True)
class Model:
    """Features are an image's look, a unit vector, and then its membership of each concept."""

    mean: Floats
    #: Divides each number, where they have different units. Otherwise only direction counts.
    scale: Floats | None = None
    projection: Floats | None = None
    concepts: Concepts | None = None
    phrases: Phrases | None = None

    @classmethod
    def blank(cls, sample: Floats, *, mixed_units: bool = False) -> Self:
        """The model of a collection with no log: it only takes away what all images share."""
        if mixed_units:
            spread = sample.std(0)
            return cls(sample.mean(0), np.where(spread > 1e-9, spread, 1))
        # Shrunk, since the mean of a handful of images is as much theirs as the encoder's.
        return cls(unit(sample).sum(0) / (len(sample) + 2))

    @property
    def look_width(self) -> int:
        return len(self.mean) if self.projection is None else int(self.projection.shape[1])

    def centred(self, vectors: Floats) -> Floats:
        if self.scale is None:
            return unit(vectors) - self.mean
        return (vectors - self.mean) / self.scale

    def looks(self, vectors: Floats) -> Floats:
        centred = self.centred(vectors)
        return unit(centred if self.projection is None else centred @ self.projection)

    def features(self, vectors: Floats) -> Floats:
        width = self.look_width
        extra = 0 if self.concepts is None else len(self.concepts.centres)
        features = np.empty((len(vectors), width + extra), np.float32)
        for start in range(0, len(vectors), CHUNK):
            part = features[start : start + CHUNK]
            part[:, :width] = looks = self.looks(vectors[start : start + CHUNK])
            if self.concepts is not None:
                part[:, width:] = self.concepts.membership(looks)
        return features

    def directions(self, probe: Floats) -> Floats:
        """Directions among the encoder's vectors along which a probe of the features is high."""
        looks = probe[None, : self.look_width]
        if self.concepts is not None:
            weights = probe[self.look_width :]
            leading = [concept for concept in top(weights, 2) if weights[concept] > 0.1]
            looks = np.vstack([looks, self.concepts.centres[leading]])
        return unit(looks if self.projection is None else looks @ self.projection.T)

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Concepts | Phrases):
                arrays |= {f"{field.name}.{k}": np.asarray(v) for k, v in value._asdict().items()}
            elif value is not None:
                arrays[field.name] = value
        return pack(arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays: dict[str, Any] = unpack(data)
        for name, part in (("concepts", Concepts), ("phrases", Phrases)):
            if f"{name}.{part._fields[0]}" in arrays:
                arrays[name] = part(*(arrays.pop(f"{name}.{key}") for key in part._fields))
        return cls(**arrays)
