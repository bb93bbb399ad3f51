import pytest

from likewise.text.phrasing import gist


@pytest.mark.parametrize(
    "phrases",
    [
        ("red barn", "Red Barns!", "a photo of the red barn"),
        ("house brand", "House-brand products", "housebrand"),
        ("café", "CAFE", "cafe\u0301"),
        *("puppy puppies", "horse horses", "dish dishes", "dress dresses", "woman women"),
        *("painting paintings", "party parties"),
    ],
)
def test_phrases_with_one_gist(phrases):
    assert len(set(map(gist, phrases.split() if isinstance(phrases, str) else phrases))) == 1


def test_phrases_with_different_gists():
    phrases = ["dog bites man", "man bites dog", "the", "a", "cat", "dog", "plane", "plan"]
    phrases += ["party", "part", "painting", "paint", "client A", "client", "1 12", "11 2"]
    assert len(set(map(gist, phrases))) == len(phrases)
