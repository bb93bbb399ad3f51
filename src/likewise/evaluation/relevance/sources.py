"""Load test photos and requests, with the photos that each request should find."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import numpy as np
from PIL import Image
from pydantic import BaseModel, TypeAdapter, ValidationError

from likewise import Collection
from likewise.common.arrays import Bools, Floats, Ints
from likewise.common.progress import Progress
from likewise.encoders import create
from likewise.errors import LikewiseError
from likewise.evaluation.gallery import Gallery, encoded, scratch
from likewise.exchange.files import parse_json, read_text
from likewise.ranking.images.parts import Codes

#: A thing in a box of under this share of its photo is too small to judge a search by.
CLEAR = 0.02

T = TypeVar("T")


class _Sentence(BaseModel):
    text: str
    yes: list[str]
    no: list[str]


class _Request(BaseModel):
    text: str
    kind: str
    yes: list[int]
    unclear: list[int] = []


class _Listed(BaseModel):
    photos: list[str]
    requests: list[_Request]


_SENTENCES, _LISTED = TypeAdapter(list[_Sentence]), TypeAdapter(_Listed)
_BOXES = TypeAdapter(dict[str, list[tuple[str, float, float, float, float]]])


class Request(NamedTuple):
    text: str
    #: "class", "cousin" and "thing" are subjects, of which a photo can be an example.
    kind: str
    wanted: Ints
    #: The photos that count neither way.
    unclear: Ints = np.zeros(0, int)
    #: The vector of a box round the thing, in the first wanted photo.
    cut_out: Floats | None = None


@dataclass
class Source:
    name: str
    encoder: str
    vectors: Floats
    parts: Codes | None = None
    requests: list[Request] = field(default_factory=list)

    @classmethod
    def load(cls, path: Path, encoder: str, progress: Progress) -> Self:
        """A gallery, a file of requests, or a folder with images/ and boxes or sentences."""
        if path.suffix.lower() == ".json":
            return cls._listed(path, encoder, progress)
        if (path / "images").is_dir():
            return cls._annotated(path, encoder, progress)
        gallery = Gallery.load(path, encoder, progress)
        source = cls(path.stem, gallery.default, gallery.vectors())
        if gallery.folder and gallery.default != "external":
            source.parts = encoded(gallery.folder, gallery.default, progress)[2]
        for topic, words in enumerate(gallery.words or gallery.topic_names):
            source.requests.append(Request(words, "class", np.flatnonzero(gallery.topics == topic)))
        return source

    @classmethod
    def invented(cls, rng: np.random.Generator, subjects: int, each: int) -> Self:
        """Clouds of points, tight or loose, as a user's own vectors may be: faces, or products."""
        width, topics = rng.choice([32, 64, 128, 256]), np.arange(subjects * each) % subjects
        vectors = rng.normal(size=(subjects, width))[topics] + rng.normal(size=width) * rng.random()
        vectors += rng.uniform(0.15, 0.45) * width**0.25 * rng.normal(size=vectors.shape)
        clouds = [Request("", "cloud", np.flatnonzero(topics == n)) for n in range(subjects)]
        return cls("invented", "external", vectors.astype("f4"), requests=clouds)

    @contextmanager
    def library(self, members: Bools) -> Iterator[Collection]:
        """A scratch collection of some photos, whose rows and ids count them from 0."""
        with scratch(self.encoder) as collection:
            collection.add_vectors(range(members.sum()), self.vectors[members])
            if self.parts is not None:
                records = dict(enumerate(code.tobytes() for code in self.parts[members]))
                collection._store.row_records.add("parts", records, is_last=True)
            yield collection

    @classmethod
    def _listed(cls, file: Path, encoder: str, progress: Progress) -> Self:
        listed = _read(file, _LISTED)
        for root in (file.parent, file.parent.parent):
            if all((root / photo).is_file() for photo in listed.photos):
                break
        else:
            raise LikewiseError(f"{file} lists photos that are not in its folder or the one above.")
        with tempfile.TemporaryDirectory(prefix="likewise-eval-") as links:
            for number, photo in enumerate(listed.photos):
                Path(links, f"{number:09}{Path(photo).suffix}").symlink_to((root / photo).resolve())
            names, vectors, parts = encoded(Path(links), encoder, progress, kept_as=file)
        numbers = [int(Path(name).stem) for name in names]
        requests = [
            Request(one.text, one.kind, _among(numbers, one.yes), _among(numbers, one.unclear))
            for one in listed.requests
        ]
        return cls(file.stem, encoder, vectors, parts, requests)

    @classmethod
    def _annotated(cls, folder: Path, encoder: str, progress: Progress) -> Self:
        sentences, boxes = folder / "sentences.json", folder / "boxes.json"
        judged = _read(sentences, _SENTENCES) if sentences.exists() else []
        things: dict[str, dict[str, list[float]]] = {}
        for name, its in (_read(boxes, _BOXES) if boxes.exists() else {}).items():
            for thing, *box in sorted(its, key=lambda one: _area(list(one[1:]))):
                things.setdefault(thing, {})[name] = box
        if not (judged or things):
            raise LikewiseError(f"{folder} has no boxes.json or sentences.json of its images.")
        names, vectors, parts = encoded(folder / "images", encoder, progress)
        source, model = cls(folder.name, encoder, vectors, parts), create(encoder)
        for one in judged:
            source.requests.append(Request(one.text, "sentence", _among(names, one.yes)))
        for thing, where in things.items():
            if len(clear := _among(names, [name for name in where if _area(where[name]) > CLEAR])):
                with Image.open(folder / "images" / names[clear[0]]) as image:
                    corners = np.multiply(where[names[clear[0]]], image.size * 2).round().tolist()
                    [cut_out] = model.encode_images([image.convert("RGB").crop(corners)])
                unclear = np.setdiff1d(_among(names, [*where]), clear)
                source.requests.append(Request(thing, "thing", clear, unclear, cut_out))
        return source


def _read(file: Path, shape: TypeAdapter[T]) -> T:
    try:
        return shape.validate_python(parse_json(read_text(file)))
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"[{step!r}]" for step in fault["loc"])
        raise LikewiseError(f"{file}{where}: {fault['msg']}.") from error
    except LikewiseError as error:
        raise LikewiseError(f"{file}: {error}") from error


def _among(every: list[T], some: list[T]) -> Ints:
    return np.flatnonzero(np.isin(np.array(every), np.array(some)))


def _area(box: list[float]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
