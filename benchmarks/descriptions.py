"""Made-up captions on real photos: the blend against the text alone and the looks alone."""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import likewise

EACH = 12
MISSING, MENTIONED, WRONG = 0.4, 0.8, 0.1
#: Made up, as are the photos that they are given to.
NAMES = "Ilse Varnhagen", "Tom Baker", "Rose Hill", "Quillon Fair", "Mei Tanabe", "Ada Stone"
EVENTS = "annual budget meeting", "harvest festival", "office move", "spring audit", "open day"


def subjects(photos, phrases):
    """What each photo shows: from boxes.json, or from its folder and that topic's phrase."""
    if (boxes := photos / "boxes.json").exists():
        listed = json.loads(boxes.read_text()).items()
        return {photos / "images" / name: sorted({b[0] for b in its}) for name, its in listed}
    topics = sorted(path for path in photos.iterdir() if path.is_dir())
    words = np.load(phrases)["words"].tolist() if phrases else [topic.name for topic in topics]
    rng = np.random.default_rng(0)
    return {
        path: [phrase]
        for topic, phrase in zip(topics, words, strict=True)
        for path in rng.permutation(sorted(topic.iterdir()))[:EACH]
    }


class Library:
    """The photos under names that say nothing, with sidecars that can be rewritten."""

    def __init__(self, c, folder, shown):
        (folder := folder.resolve()).mkdir(exist_ok=True)
        self.c, self.shown = c, list(shown.values())
        self.files = [folder / f"{n}{path.suffix}" for n, path in enumerate(shown)]
        for link, path in zip(self.files, shown, strict=True):
            if not link.exists():
                link.symlink_to(path.resolve())
        self._places = {file: n for n, file in enumerate(self.files)}
        self.phrases = sorted({phrase for its in self.shown for phrase in its})

    def caption(self, captions):
        for file, caption in zip(self.files, captions, strict=True):
            sidecar = {"title": file.name, "description": caption}
            file.with_name(f"{file.name}.json").write_text(json.dumps(sidecar))
        self.c.index(self.files[0].parent)

    def shows(self, phrase):
        return np.array([phrase in its for its in self.shown])

    def search(self, words, **options):
        """The places of the hits, and their relevance."""
        hits = self.c.search(words, k=len(self.files), record=False, **options).hits
        return [self._places[hit.path] for hit in hits], np.array([hit.relevance for hit in hits])

    def judge(self, queries):
        """mAP, and the first page's Brier score."""
        found = []
        for words, wanted in queries:
            places, chances = self.search(words)
            good = wanted[places]
            found.append((precision(good), 100 * np.mean((chances - good)[:20] ** 2)))
        return np.mean(found, 0)


def precision(good):
    return 100 * (np.cumsum(good) / np.arange(1, len(good) + 1))[good].mean()


def by_text(captions, words, rng):
    """A text engine: the sum of the rarity of the words that a caption holds."""
    held = [set(re.findall(r"\w+", caption.lower())) for caption in captions]
    holds = np.array([[word in its for its in held] for word in re.findall(r"\w+", words.lower())])
    rarity = np.log(len(held) / (holds.sum(1) + 0.5))
    return np.argsort(-(rarity @ holds + 1e-6 * rng.random(len(held))))


def made_up(library, rng):
    for shown in library.shown:
        said = [phrase for phrase in shown if len(shown) == 1 or rng.random() < MENTIONED]
        said = [rng.choice(library.phrases) if rng.random() < WRONG else one for one in said]
        yield "" if rng.random() < MISSING else f"Showing {', '.join(said)}"


def planted(library, rng):
    """Each name or event is on a few photos of one subject, and a few of any."""
    captions, queries = list(made_up(library, rng)), defaultdict(list)
    for words in NAMES + EVENTS:
        shows = library.shows(phrase := rng.choice(library.phrases))
        chosen = [*rng.permutation(np.flatnonzero(shows))[:3], *rng.integers(len(shows), size=6)]
        for place in chosen:
            captions[place] = f"{words}. {captions[place]}"
        named = np.isin(np.arange(len(shows)), chosen)
        queries["A name" if words in NAMES else "An event"].append((words, named))
        if words in NAMES:
            queries["A name and a subject"].append((f"{words} with {phrase}", named & shows))
    return captions, queries


def main(library, step):
    rng, report = np.random.default_rng(0), "{:24}{:6.1f} mAP{:6.1f} Brier".format
    queries = [(phrase, library.shows(phrase)) for phrase in library.phrases[::step]]
    library.caption([""] * len(library.files))
    print(report("The looks alone", *library.judge(queries)))
    library.caption(captions := list(made_up(library, rng)))
    alone = [precision(wanted[by_text(captions, words, rng)]) for words, wanted in queries]
    print(report("The text alone", np.mean(alone), np.nan))
    print(report("The blend", *library.judge(queries)))
    library.caption(rng.permutation(captions).tolist())
    print(report("With captions shuffled", *library.judge(queries)))
    captions, kinds = planted(library, rng)
    library.caption(captions)
    for kind, its in kinds.items():
        print(report(kind, *library.judge(its)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="A subfolder for each topic, or boxes.json.")
    parser.add_argument("--phrases", help="An .npz file with `words`, a phrase for each topic.")
    parser.add_argument("--step", type=int, default=1, help="Search only every nth subject.")
    parser.add_argument("--keep", type=Path, help="A folder in which to leave the collection.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        place = given.keep or Path(scratch)
        with likewise.open(place / "collection") as opened:
            shown = subjects(given.photos, given.phrases)
            main(Library(opened, place / "photos", shown), given.step)
