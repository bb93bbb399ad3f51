import numpy as np
import pytest

import likewise
from likewise import encoders
from likewise.encoders import nouns
from likewise.encoders.nouns import PROMPT, Nouns

LISTED = list(nouns._listed()["zipf"])


@pytest.mark.parametrize("name", ["siglip2", "siglip2-fast", "siglip"])
def test_the_shipped_vectors_are_the_encoders_own_and_need_no_encoding(name, monkeypatch):
    encoder = encoders.create(name)
    ends = encoder.encode_text([PROMPT.format(LISTED[n]) for n in (0, -1)])
    monkeypatch.setattr(type(encoder), "encode_text", None)
    vectors = Nouns(encoder).vectors
    assert (len(vectors), (vectors[[0, -1]] * ends).sum(1).min() > 0.98) == (len(LISTED), True)


def test_a_broad_word_is_general_and_has_the_kinds_of_its_usual_sense():
    known = Nouns(encoder := encoders.create("siglip2"))
    phrases = "photos of plants", "people", "a rusty padlock"
    plants, people, padlock = map(known.text, phrases, encoder.encode_text(phrases))
    kinds = {LISTED[place] for place in plants.kinds}
    assert ("rose" in kinds, "factory" in kinds, padlock.kinds) == (True, False, ())
    assert people.generality > padlock.generality


def test_a_common_word_is_as_general_in_another_language_and_a_name_is_not(monkeypatch):
    known = Nouns(encoder := encoders.create("siglip2"))

    def generality(*phrases):
        return [text.generality for text in map(known.text, phrases, encoder.encode_text(phrases))]

    english = generality("kitchen", "horse", "boat", "clock")
    assert (np.array(generality("Küche", "лошадь", "bateau", "时钟")) > english).all()
    others = "Hartwell", "José García", "XJ-9", "Two men in red shirts carry a canoe to the lake."
    before = generality(*others)
    monkeypatch.setattr(nouns, "TRANSLATED", 0)
    assert generality(*others) == before


def test_another_encoders_nouns_are_encoded_once(tmp_path, monkeypatch):
    class Lengths(likewise.encoders.Encoder):
        reads_text = True

        def encode_text(self, texts):
            asked.extend(texts)
            return np.eye(4, dtype=np.float32)[[len(text) % 4 for text in texts]]

    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path / "cache"))
    asked = []
    for name in ("first", "second"):
        with likewise.open(tmp_path / name, Lengths()) as c:
            c.add_vectors(range(4), np.eye(4))
            assert c.search("qqq").hits[0].id == "3"
    assert len(asked) == len(LISTED) + 2
