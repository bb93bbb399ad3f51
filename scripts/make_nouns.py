"""Write the files in src/likewise/encoders/nouns. It needs WordNet 3.0 and wordfreq."""

import argparse
import json
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from wordfreq import zipf_frequency

from likewise import encoders
from likewise.encoders.nouns import FOLDER, PROMPT, encoded_once, shipped_for

NOUNS = 2500
#: WordNet's files of what a picture can show. Animals, artifacts, food and plants get a head start.
VISIBLE, CONCRETE, HEAD_START = (
    {3, 4, 5, 6, 8, 11, 13, 14, 15, 17, 18, 19, 20, 27},
    {5, 6, 13, 20},
    0.7,
)
#: No noun counts as more frequent than this, on the Zipf scale.
MOST_FREQUENT = 4.5
#: A word is broad if one of its first so many senses has so many kinds among the nouns.
SENSES, FEWEST_KINDS = 2, 8


class Synset(NamedTuple):
    file: int
    words: list[str]
    pointers: dict[str, list[str]]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "wordnet", type=Path, help="The folder with data.noun, as in Debian's wordnet-base."
)
folder = parser.parse_args().wordnet


def lines(name):
    return (line.split() for line in (folder / name).read_text().splitlines() if line[0] != " ")


synsets, tagged = {}, defaultdict(Counter)
for offset, file, _, count, *rest in lines("data.noun"):
    end, pointers = 2 * int(count, 16), defaultdict(list)
    for at in range(end + 1, rest.index("|"), 4):
        pointers[rest[at]].append(rest[at + 1])
    synsets[offset] = Synset(int(file), rest[:end:2], pointers)
senses = {word: rest[-int(count) :] for word, _, count, *rest in lines("index.noun")}
for key, _, count in lines("cntlist.rev"):
    word, _, part_of_speech = key.partition("%")
    tagged[word][part_of_speech[0]] += int(count)
rude = {*senses["obscenity"], senses["ethnic_slur"][0], senses["disparagement"][0]}


def priority(word):
    """None for a word that is seldom a noun for something to be seen, or is rude or a plural."""
    first, uses = synsets[senses[word][0]], tagged[word]
    if not word.isalpha() or len(word) < 3 or first.file not in VISIBLE or word not in first.words:
        return None
    if first.pointers["@i"] or any(rude & {*synsets[one].pointers[";u"]} for one in senses[word]):
        return None
    if word.endswith("s") and word[:-1] in senses and not word.endswith("ss") and word != "bus":
        return None
    zipf, is_concrete = zipf_frequency(word, "en"), first.file in CONCRETE
    if not uses["1"] and (zipf > 4.3 or word.endswith("ing")):
        return None
    if uses["1"] < 0.4 * uses.total() and not (is_concrete and zipf < 5):
        return None
    return zipf + HEAD_START * is_concrete


@cache
def above(offset):
    return frozenset([offset]).union(*map(above, synsets[offset].pointers["@"]))


ranked = sorted(((rank, word) for word in senses if (rank := priority(word))), reverse=True)
nouns, under = [word for _, word in ranked[:NOUNS]], defaultdict(list)
for place, noun in enumerate(nouns):
    for offset in above(senses[noun][0]):
        under[offset].append(place)
broad = {
    word.replace("_", "").replace("-", ""): wide
    for word, its in (senses | {"people": senses["person"]}).items()
    if (wide := [one for one in its[:SENSES] if len(under[one]) >= FEWEST_KINDS])
}
listed = {
    "zipf": {noun: round(min(zipf_frequency(noun, "en"), MOST_FREQUENT), 1) for noun in nouns},
    "senses": broad,
    "kinds": {one: under[one] for its in broad.values() for one in its},
}
(FOLDER / "nouns.json").write_text(json.dumps(listed, separators=",:") + "\n")
for encoder in map(encoders.create, ("siglip2", "siglip")):
    vectors = encoded_once(encoder, [PROMPT.format(noun) for noun in nouns])
    steps = np.abs(vectors).max(1, keepdims=True) / 127
    np.save(shipped_for(encoder), np.rint(vectors / steps).astype(np.int8))
