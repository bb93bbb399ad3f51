"""Simulated libraries, with made-up descriptions, and what people ask of them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, as_mask
from likewise.evaluation.relevance.photos import PHRASES, Photos
from likewise.text.terms import terms

KINDS = (
    *("Class names", "Broad words", "Sentences", "Absent subjects"),
    *("Examples", "Boxes", "Words and an example", "Names"),
)
CLASSES, BROAD, SENTENCES, ABSENT, EXAMPLES, BOXES, BOTH, NAMES = KINDS
#: This share of the libraries have descriptions.
DESCRIBED = 0.45
#: Of honest captions, these shares are missing, leave a subject out, and name a wrong one.
MISSING, UNSAID, WRONG = 0.4, 0.2, 0.1
#: These shares of the requests are for a subject that the library lacks, if it lacks enough.
ABSENT_CLASSES, ABSENT_EXAMPLES = 0.2, 1 / 3


class Request(NamedTuple):
    kind: str
    words: str
    #: Among the library's images.
    wanted: Bools
    example: Floats | None = None
    #: The images of which nobody knows whether they are wanted.
    unknown: Bools | None = None
    #: The images whose descriptions also hold a name, and that name.
    named: tuple[Ints, str] | None = None


class Library:
    """Some of the photos. In a long tail, most subjects are rare and many are absent."""

    def __init__(self, photos: Photos, rng: np.random.Generator, *, whole: bool = False) -> None:
        self.photos, self._rng = photos, rng
        self.rows = rng.permutation(len(photos.vectors)) if whole else self._drawn()
        self.descriptions = "No"
        if photos.subjects and photos.encoder.reads_text and rng.random() < DESCRIBED:
            self.descriptions = str(rng.choice(["Honest", "Idle", "Misleading"]))
        self._holders: dict[str, list[int]] = defaultdict(list)
        for place, caption in enumerate(self._captions()):
            for term in terms(caption):
                self._holders[term].append(place)

    def saying(self, request: Request, term: str) -> tuple[Ints, Bools]:
        rows, (named, name) = self._holders.get(term, []), request.named or ([], "")
        written = terms(name.title() if len(name.split()) == 2 else name)
        found = np.union1d(rows, named if term in written else []).astype(int)
        has_capitals = written.get(term, self.descriptions == "Misleading")
        return found, np.full(len(found), has_capitals)

    def requests(self, each: int) -> Iterator[Request]:
        """So many of each kind that these photos allow."""
        for _ in range(each):
            yield from self._by_words() if self.photos.encoder.reads_text else ()
            yield from self._by_example()

    def _by_words(self) -> Iterator[Request]:
        photos, rows, rng = self.photos, self.rows, self._rng
        yield Request(ABSENT, str(rng.choice(PHRASES["absent"])), np.zeros(len(rows), bool))
        for number in rng.permutation(len(photos.sentences)):
            text, yes, no = photos.sentences[number]
            if (wanted := np.isin(rows, yes)).any():
                yield Request(SENTENCES, text, wanted, unknown=~np.isin(rows, yes + no))
                break
        if not photos.subjects:
            return
        shows = photos.subjects[subject := self._subject(ABSENT_CLASSES)][rows]
        yield Request(CLASSES, subject, shows)
        if present := [words for words, shows in photos.broad.items() if self._has(words, shows)]:
            yield Request(BROAD, words := str(rng.choice(present)), photos.broad[words][rows])
        if rng.random() < 0.3:
            name, others = str(rng.choice(PHRASES["names"])), rng.integers(len(rows), size=6)
            named = np.r_[np.flatnonzero(shows)[:3], others][: len(rows) // 2]
            words, wanted = name, as_mask(named, len(rows))
            if shows.any() and rng.random() < 0.5:
                words, wanted = f"{name} with {subject}", wanted & shows
            yield Request(NAMES, words, wanted, named=(named, name))

    def _by_example(self) -> Iterator[Request]:
        photos, rows, rng = self.photos, self.rows, self._rng
        if photos.cut_outs:
            subject, row, example = photos.cut_outs[rng.integers(len(photos.cut_outs))]
            kind, own = BOXES, rows == row
        elif photos.has_topics:
            shows = photos.subjects[subject := self._subject(ABSENT_EXAMPLES)]
            outside = np.setdiff1d(np.flatnonzero(shows), rows)
            row = rng.choice(outside if len(outside) else np.flatnonzero(shows))
            kind, own, example = EXAMPLES, rows == row, photos.vectors[row]
        else:
            return
        wanted = photos.subjects[subject][rows]
        yield Request(kind, "", wanted, example, own)
        if photos.encoder.reads_text and rng.random() < 0.5:
            words = subject if rng.random() < 0.6 else str(rng.choice(PHRASES["labels"]))
            yield Request(BOTH, words, wanted, example, own)

    def _subject(self, absent: float) -> str:
        """A subject that is clearly visible in the library or, with odds from `absent`, missing."""
        subjects = self.photos.subjects
        is_seen = np.array([self._has(*subject) for subject in subjects.items()])
        is_absent = np.array([not shows[self.rows].any() for shows in subjects.values()])
        odds = (1 - absent) * is_seen / max(is_seen.sum(), 1)
        odds += absent * is_absent / max(is_absent.sum(), is_seen.sum() / 10)
        return str(self._rng.choice(list(subjects), p=odds / odds.sum()))

    def _has(self, words: str, shows: Bools) -> bool:
        return bool(self.photos.clear.get(words, shows)[self.rows].any())

    def _drawn(self) -> Ints:
        photos, rng = self.photos, self._rng
        count, subjects = len(photos.vectors), len(photos.subjects)
        if rng.random() < 0.2:
            return rng.permutation(count)[: rng.choice([6, 24])]
        if not photos.has_topics:
            return rng.permutation(count)[: rng.choice([count // 5, count, count])]
        tail = np.exp(rng.uniform(-0.7, 5.5, subjects)) * (rng.random(subjects) > 0.2)
        even = np.full(subjects, rng.choice([12, 30, 200])) * (rng.random(subjects) > 0.2)
        is_kept = rng.permutation(subjects) < rng.choice([3, 6, 12, 20])
        few = is_kept * rng.choice([4, 15, 40, 120])
        kept = (tail, tail, tail, even, few)[rng.integers(5)].astype(int)
        each = zip(photos.subjects.values(), kept, strict=True)
        rows = np.concatenate([rng.permutation(np.flatnonzero(s))[1:][:most] for s, most in each])
        return rng.permutation(rows) if len(rows) >= 6 else self._drawn()

    def _captions(self) -> list[str]:
        """An idle caption is another photo's. A misleading one is a folder's name, which shares
        one word with another subject.
        """
        if self.descriptions == "No":
            return []
        rng, phrases = self._rng, np.array(list(self.photos.subjects))
        shown = [phrases[its] for its in np.array([*self.photos.subjects.values()]).T[self.rows]]
        if self.descriptions == "Misleading":
            others = (str(rng.choice(list(terms(one)) or [""])) for one in rng.permutation(phrases))
            folders = dict(zip(phrases, others, strict=True))
            return [f"{folders[its[-1]]} street" if len(its) else "" for its in shown]
        captions = []
        for its in shown:
            said = (rng.choice(phrases) if rng.random() < WRONG else one for one in its)
            kept = (one for one in said if rng.random() > UNSAID)
            captions.append(", ".join(kept) * (rng.random() > MISSING))
        return rng.permutation(captions).tolist() if self.descriptions == "Idle" else captions
