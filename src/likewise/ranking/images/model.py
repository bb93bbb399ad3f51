"""What was learned from the log, as a map from an encoder's vectors to features."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from likewise.common.arrays import Floats, Ints, pack, top, unit, unpack
from likewise.ranking.images.sample import balance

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
        """The landmarks may be narrower than the looks, whose first numbers matter most."""
        leading = unit(looks[:, : self.landmarks.shape[1]])
        return kernel(leading, self.landmarks, self.sharpness) @ self.weights

    def membership(self, looks: Floats) -> Floats:
        """From 0 to 1, for each image and concept."""
        share: Floats = (self.scores(looks).clip(FLOOR, CEILING) - FLOOR) / (CEILING - FLOOR)
        return share


@dataclass(frozen=True)
class Model:
    """Features are an image's look, a unit vector, and then its membership of each concept."""

    mean: Floats
    #: Divides each number, where they have different units. Otherwise only direction counts.
    scale: Floats | None = None
    projection: Floats | None = None
    concepts: Concepts | None = None
    #: How far the concepts count, from 0 to 1. None is in full.
    strength: Floats | None = None

    @classmethod
    def standardising(cls, sample: Floats) -> Self:
        """In place of the blank model, for numbers that have different units."""
        spread = sample.std(0)
        return cls(sample.mean(0), np.where(spread > 1e-9, spread, 1))

    @classmethod
    def blank(cls, sample: Floats) -> Self:
        """The model of a collection with no log: it only takes away what all images share."""
        # Shrunk, since the mean of a handful of images is as much theirs as the encoder's.
        return cls(balance(sample) @ unit(sample) * (len(sample) / (len(sample) + 2)))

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
        features[:, width:] *= 1 if self.strength is None else self.strength
        return features

    def directions(self, probe: Floats) -> Floats:
        """Directions among the encoder's vectors along which a probe of the features is high."""
        looks = probe[None, : self.look_width]
        if self.concepts is not None:
            weights = probe[self.look_width :]
            leading = [concept for concept in top(weights, 2) if weights[concept] > 0.1]
            centres = self.concepts.centres[leading]
            looks = np.vstack(
                [looks, np.pad(centres, ((0, 0), (0, looks.shape[1] - centres.shape[1])))]
            )
        return unit(looks if self.projection is None else looks @ self.projection.T)

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Concepts):
                arrays |= {f"{field.name}.{k}": np.asarray(v) for k, v in value._asdict().items()}
            elif value is not None:
                arrays[field.name] = value
        return pack(arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays: dict[str, Any] = unpack(data)
        if "concepts.landmarks" in arrays:
            arrays["concepts"] = Concepts(*(arrays[f"concepts.{key}"] for key in Concepts._fields))
        return cls(**{field.name: arrays.get(field.name) for field in fields(cls)})  # type: ignore[arg-type]
