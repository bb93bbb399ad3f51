import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from likewise.text.phrasing import gist, name_key, skeleton
from likewise.text.plurals import forms


@pytest.mark.parametrize(
    "phrases",
    [
        ("red barn", "Red Barns!", "a photo of the red barn"),
        ("house brand", "House-brand products", "housebrand"),
        ("man riding horse", "A man riding a horse", "man-riding-a-horse"),
        ("dog cat", "a dog, a cat", "all the dogs, cats", "all photos of a dog, a cat"),
        ("usb a cable", "a USB-A cable", "the USB A cables"),
        ("client a", "Client A,"),
        ("café", "CAFE", "cafe\u0301"),
        *("puppy puppies", "horse horses", "dish dishes", "dress dresses", "woman women"),
        *("painting paintings", "party parties", "leaf leaves", "sky skies"),
    ],
)
def test_phrases_with_one_gist(phrases):
    assert len(set(map(gist, phrases.split() if isinstance(phrases, str) else phrases))) == 1


@pytest.mark.parametrize(
    "pair",
    ["leaf leaves", "shelf shelves", "lens lenses", "person people", "ox oxen", "alga algae"],
)
def test_an_irregular_plural_and_its_singular_find_each_other(pair):
    assert all({*pair.split()} <= {*forms(word)} for word in pair.split())


def test_phrases_with_different_gists():
    phrases = ["dog bites man", "man bites dog", "the", "a", "cat", "dog", "plane", "plan"]
    phrases += ["skies", "skis", "leaves", "leave", "caves", "cafe"]
    phrases += ["party", "part", "painting", "paint", "client A", "client", "1 12", "11 2"]
    assert len(set(map(gist, phrases))) == len(phrases)


@pytest.mark.parametrize("key", [gist, name_key])
def test_a_filler_may_mean_something(key):
    pairs = {"vitamin a cream": "vitamin cream", "usb-a cable": "usb cable"}
    pairs |= {"all stars": "stars", "A-line dress": "line dress", "all-terrain car": "terrain car"}
    assert all(key(first) != key(second) for first, second in pairs.items())


PHRASES = st.lists(st.sampled_from(["a", "all", "the", "star", "stars", "allstar", "items"]))


@given(st.lists(PHRASES.map(" ".join), min_size=20))
@example(["all stars", "allstars", "all items", "all products"])
@example(["person", "people", "ox", "oxen"])
def test_one_gist_has_one_skeleton(phrases):
    assert len({(gist(one), skeleton(one)) for one in phrases}) == len({*map(gist, phrases)})
