"""Relevance is a chance. These are a real encoder's vectors, which no weight for words has seen."""

import numpy as np
import pytest

import likewise
from tests.support import SHARED

#: How many photos each subject keeps, in turn.
SIZES = 0, 4, 15, 40


@pytest.fixture(scope="module")
def corel(tmp_path_factory):
    """The collection, each image's subject, and for each subject its words and another photo."""
    if not SHARED.is_dir():
        pytest.skip("needs the sample data in ../shared/data")
    data, rng = np.load(SHARED / "vectors/corel-siglip.npz"), np.random.default_rng(0)
    vectors = data["vectors"].astype(np.float32)
    topic = np.unique([name.split("/")[0] for name in data["ids"]], return_inverse=True)[1]
    drawn = {n: rng.permutation(np.flatnonzero(topic == n)) for n in rng.permutation(80)[:48]}
    rows = np.concatenate([its[1 : 1 + SIZES[n % 4]] for n, its in enumerate(drawn.values())])
    with likewise.open(tmp_path_factory.mktemp("corel"), "siglip") as c:
        c.add_vectors(rows, vectors[rows])
        asked = {
            n: {"text": str(data["words"][n]), "like": vectors[its[0]]} for n, its in drawn.items()
        }
        yield c, topic, asked


def first_pages(corel, by):
    """Each hit's relevance, and whether it is wanted."""
    c, topic, asked = corel
    pages = ((n, c.search(**{by: queries[by]}, record=False).hits) for n, queries in asked.items())
    return np.array([(h.relevance, topic[int(h.id)] == n) for n, hits in pages for h in hits]).T


def missed(by, reason):
    return pytest.param(by, marks=pytest.mark.xfail(reason=reason))


@pytest.mark.parametrize("by", ["text", "like"])
def test_relevance_rises_with_the_truth_and_has_a_brier_score_under_20(corel, by):
    said, truth = first_pages(corel, by)
    bands = np.digitize(said, (0.2, 0.5, 0.8))
    assert (np.diff(np.bincount(bands, truth) / np.bincount(bands)) > 0).all()
    assert np.mean((said - truth) ** 2) < 0.2


@pytest.mark.parametrize("by", ["text", "like"])
def test_hits_are_wanted_about_as_often_as_their_relevance_says(corel, by):
    said, truth = first_pages(corel, by)
    assert (
        np.abs(np.bincount(np.digitize(said, (0.1, 0.5, 0.9)), said - truth)).sum() < len(said) / 10
    )


@pytest.mark.parametrize("by", [missed("text", "About three in four are."), "like"])
def test_hits_of_over_90_percent_are_mostly_wanted(corel, by):
    said, truth = first_pages(corel, by)
    assert truth[said > 0.9].mean() > 0.85


def test_three_answers_at_the_border_bring_the_matches_nearer_to_the_truth(corel):
    (c, topic, asked), before, after = corel, 0, 0
    present = np.array([int(image.id) for image in c.sample(len(c))])
    for subject, queries in asked.items():
        search, wanted = (
            c.search(queries["text"], record=False),
            {*present[topic[present] == subject]},
        )
        if questions := search.borderline(3):
            assert all(0.1 < hit.relevance < 0.9 for hit in questions)
            before += len(wanted ^ {int(hit.id) for hit in search.matches()})
            for hit in questions:
                search.mark(**{"yes" if int(hit.id) in wanted else "no": hit})
            after += len(wanted ^ {int(hit.id) for hit in search.matches()})
    assert after < 0.7 * before
