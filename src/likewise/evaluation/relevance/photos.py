"""Photos of which it is known what they show, as arrays."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import numpy as np
from PIL import Image
from pydantic import BaseModel, TypeAdapter, ValidationError

from likewise.arrays import Bools, Floats
from likewise.encoders import Encoder, create
from likewise.errors import LikewiseError
from likewise.evaluation.gallery import Gallery, encoded
from likewise.exchange.files import parse_json, read_text
from likewise.progress import Progress, tracked
from likewise.ranking.parts import Codes
from likewise.ranking.query import Text

PHRASES = json.loads(Path(__file__).with_name("phrases.json").read_text())
#: So many examples of each subject are cut out, from boxes of at least this share of a photo.
CUT_OUTS, CLEAR = 2, 0.02


T = TypeVar("T")
#: What is in a box, and then its x0, y0, x1 and y1.
NamedBox = tuple[str, float, float, float, float]


class _JudgedSentence(BaseModel):
    text: str
    yes: list[str]
    no: list[str]


_SENTENCES, _BOXES = TypeAdapter(list[_JudgedSentence]), TypeAdapter(dict[str, list[NamedBox]])


class Sentence(NamedTuple):
    text: str
    #: The rows that people judged it to fit, and not to fit.
    yes: list[int]
    no: list[int]


class CutOut(NamedTuple):
    subject: str
    row: int
    vector: Floats


@dataclass
class Photos:
    name: str
    vectors: Floats
    encoder: Encoder
    parts: Codes | None = None
    #: Which photos show each subject, by its phrase; and likewise for broad words.
    subjects: dict[str, Bools] = field(default_factory=dict)
    broad: dict[str, Bools] = field(default_factory=dict)
    #: Which photos show each subject large enough to be seen. Empty if there are no boxes.
    clear: dict[str, Bools] = field(default_factory=dict)
    sentences: list[Sentence] = field(default_factory=list)
    cut_outs: list[CutOut] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.text_of: Callable[[str], Text | None] = cache(self._text_of)

    @property
    def has_topics(self) -> bool:
        """Whether each photo shows one subject, so that another photo of it is a fair example."""
        return bool(self.subjects) and bool(np.sum([*self.subjects.values()], 0).max() == 1)

    @classmethod
    def load(cls, source: Path, encoder: str, progress: Progress) -> Self:
        """A gallery, or a folder with images/ and either boxes.json or sentences.json."""
        if not (source / "images").is_dir():
            return cls._of_topics(source, Gallery.load(source, encoder, progress))
        names, vectors, parts = encoded(source / "images", encoder, progress)
        photos = cls(source.name, vectors, create(encoder), parts)
        row = {name: number for number, name in enumerate(names)}
        for one in _read_json(source / "sentences.json", _SENTENCES, []):
            judged = ([row[name] for name in side if name in row] for side in (one.yes, one.no))
            photos.sentences.append(Sentence(one.text, *judged))
        boxes = _read_json(source / "boxes.json", _BOXES, {})
        boxes = {name: its for name, its in boxes.items() if name in row}
        for name, its in boxes.items():
            for subject, *box in its:
                for shows, is_so in ((photos.subjects, True), (photos.clear, _area(box) > CLEAR)):
                    shows.setdefault(subject, np.zeros(len(row), bool))[row[name]] |= is_so
        for subject, name, box in tracked(
            [*_boxes_to_cut(boxes)], "Cutting examples out", progress
        ):
            with Image.open(source / "images" / name) as image:
                cut = image.convert("RGB").crop(np.multiply(box, image.size * 2).round().tolist())
            [vector] = photos.encoder.encode_images([cut])
            photos.cut_outs.append(CutOut(subject, row[name], vector))
        if not (photos.subjects or photos.sentences):
            raise LikewiseError(f"{source} has no boxes.json or sentences.json of its images.")
        photos.broad = _broad(photos.subjects)
        photos.clear |= _broad(photos.clear)
        return photos

    @classmethod
    def invented(cls, rng: np.random.Generator, subjects: int, each: int = 130) -> Self:
        """Clouds of points, tight or loose, as a user's own vectors may be: faces, or products."""
        width, topics = rng.choice([32, 64, 128, 256]), np.arange(subjects * each) % subjects
        vectors = rng.normal(size=(subjects, width))[topics] + rng.normal(size=width) * rng.random()
        vectors += rng.uniform(0.15, 0.45) * width**0.25 * rng.normal(size=vectors.shape)
        shows = {str(topic): topics == topic for topic in range(subjects)}
        return cls("invented", vectors.astype("f4"), create("external"), subjects=shows)

    @classmethod
    def _of_topics(cls, source: Path, gallery: Gallery) -> Self:
        photos = cls(source.stem, gallery.vectors(), create(gallery.default))
        if gallery.folder and gallery.default != "external":
            photos.parts = encoded(gallery.folder, gallery.default, gallery.progress)[2]
        folders = {name: gallery.topics == n for n, name in enumerate(gallery.topic_names)}
        photos.subjects = dict(zip(gallery.words or folders, folders.values(), strict=True))
        photos.broad = _broad(folders) if gallery.words else {}
        return photos

    def _text_of(self, words: str) -> Text | None:
        if not (words and self.encoder.reads_text):
            return None
        return Text(self.encoder.encode_text([words])[0], self.encoder.logit())


def _read_json(file: Path, shape: TypeAdapter[T], otherwise: T) -> T:
    if not file.exists():
        return otherwise
    try:
        return shape.validate_python(parse_json(read_text(file)))
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"[{step!r}]" for step in fault["loc"])
        raise LikewiseError(f"{file}{where}: {fault['msg']}.") from error
    except LikewiseError as error:
        raise LikewiseError(f"{file}: {error}") from error


def _broad(subjects: dict[str, Bools]) -> dict[str, Bools]:
    meant = {w: [subjects[s] for s in its if s in subjects] for w, its in PHRASES["broad"].items()}
    return {words: np.any(shows, 0) for words, shows in meant.items() if shows}


def _boxes_to_cut(boxes: dict[str, list[NamedBox]]) -> Iterator[tuple[str, str, list[float]]]:
    counts: dict[str, int] = {}
    for name, its in sorted(boxes.items()):
        for subject, box in {subject: box for subject, *box in its}.items():
            if _area(box) > CLEAR and counts.setdefault(subject, 0) < CUT_OUTS:
                counts[subject] += 1
                yield subject, name, box


def _area(box: list[float]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
