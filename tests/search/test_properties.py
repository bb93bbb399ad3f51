"""What must hold of relevance whatever the photos are. The photos here are drawn by a seed."""

import shutil

import numpy as np
import pytest

import likewise
from likewise import Part
from tests.support import SHARED, as_file, clusters, exported, ids, log_of

#: Each folder's name, and where its photos come from.
FOLDERS = {
    "Red Bell Pepper": "grocery/Red-Bell-Pepper",
    "Green Bell Pepper": "grocery/Green-Bell-Pepper",
    "White Street Fair": "grocery/Lemon",
    "Quillon Fair": "corel/sc_sunset",
    "1": "corel/obj_bus",
    "2": "corel/wl_horse",
    "3": "grocery/Oatly-Oat-Milk",
    "4": "corel/bld_castle",
}
UNRELATED = "corel/pl_flower", "corel/obj_balloon", "corel/sp_ski", "grocery/Banana"
REQUESTS = "a red bus", "a horse", "a castle", "animals", "Quillon Fair", "a harmonica", "qzxv"


def copy(source, folder, count, rng):
    folder.mkdir(parents=True)
    for number, file in enumerate(rng.permutation(sorted((SHARED / source).iterdir()))[:count]):
        shutil.copy(file, folder / f"{number}.jpg")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    if not SHARED.is_dir():
        pytest.skip("needs the sample data in ../shared/data")
    root, rng = tmp_path_factory.mktemp("properties").resolve(), np.random.default_rng(0)
    for name, source in FOLDERS.items():
        copy(source, root / "photos" / name, 8, rng)
    with likewise.open(root / "collection") as c:
        c.index(root / "photos")
        yield c, root / "photos"


def folders(hits):
    return {hit.path.parent.name for hit in hits}


@pytest.mark.parametrize(
    ("words", "folder"),
    [("a red bus", "1"), ("a white horse", "2"), ("a green street castle", "4")],
)
def test_fitting_the_whole_request_beats_a_name_that_holds_a_part(library, words, folder):
    search = library[0].search(words, k=3, record=False)
    assert folders(search.hits) == {folder} >= folders(search.matches())


@pytest.mark.parametrize("words", ["Quillon Fair", "quillon", "sunset at quillon"])
def test_a_name_that_only_descriptions_hold_comes_first(library, words):
    search = library[0].search(words, k=8, record=False)
    assert folders(search.hits) == folders(search.matches()) == {"Quillon Fair"}


@pytest.mark.parametrize(
    "words", ["a snowman", "a horse and a bus", "Quillon on a horse", "a horse with no horse"]
)
def test_a_picture_must_meet_every_clause(library, words):
    assert library[0].search(words, record=False).matches() == []


def test_an_example_and_words_must_both_be_met(library):
    c, photos = library
    horse = photos / "2" / "0.jpg"

    def found(words):
        return [
            hit for hit in c.search(words, like=horse, record=False).matches() if not hit.marked
        ]

    assert (folders(found("animals")), found("a castle")) == ({"2"}, [])


@pytest.mark.parametrize(("words", "folder"), [("animals", "2"), ("transport", "1")])
def test_a_broad_word_finds_its_kinds(library, words, folder):
    matches = library[0].search(words, record=False).matches()
    assert (folders(matches), len(matches) >= 7) == ({folder}, True)


def test_names_that_hold_most_of_the_words_are_no_match(library):
    assert folders(library[0].search("green bell pepper").matches()) == {"Green Bell Pepper"}


def test_marks_divide_the_images_that_a_name_holds(library):
    c, photos = library
    search, (red, green) = c.search("bell peppers", record=False), list(FOLDERS)[:2]
    search.mark(
        yes=[photos / green / f"{n}.jpg" for n in range(6)],
        no=[photos / red / f"{n}.jpg" for n in range(4)],
    )
    assert (folders(search.matches()), len(search.matches())) == ({green}, 8)
    assert search.remaining.expected <= 4


@pytest.mark.parametrize("words", ["house brand", "qzxv", "approved by legal"])
@pytest.mark.parametrize("folder", ["2", "3"])
def test_meaningless_words_leave_an_examples_ranking_alone(library, words, folder):
    c, photos = library
    alone, beside = (
        c.search(text, like=photos / folder / "0.jpg", k=7, record=False) for text in (None, words)
    )
    assert set(ids(beside.hits)) == set(ids(alone.hits))
    assert folders(beside.matches()) == {folder}


def test_unrelated_photos_hardly_move_relevance(library, tmp_path):
    (c, photos), rng = library, np.random.default_rng(1)
    queries = [{"text": words} for words in ("a red bus", "a horse", "a castle", "a harmonica")]
    queries += [{"like": photos / folder / "0.jpg"} for folder in "23"]
    searches = [c.search(**query, k=5, record=False) for query in queries]
    c.copy_to(tmp_path / "copy")
    for number, source in enumerate(UNRELATED):
        copy(source, tmp_path / "more" / str(number + 10), 8, rng)
    with likewise.open(tmp_path / "copy") as more:
        more.index(tmp_path / "more")
        for query, search in zip(queries, searches, strict=True):
            after = more.search(**query, record=False)
            moves = [after.explain(hit).relevance - hit.relevance for hit in search.hits]
            assert np.abs(moves).mean() < 0.1, query


@pytest.mark.parametrize("each", [12, 300])
def test_the_order_of_rows_moves_nothing(tmp_path, each):
    """The larger collection is more than the sample holds."""
    (vectors, _), found = clusters(each=each, noise=1.2), []
    for seed in range(2):
        rows = np.random.default_rng(seed).permutation(len(vectors))
        with likewise.open(tmp_path / str(seed), "external") as c:
            c.add_vectors(rows, vectors[rows])
            search = c.search(like="3", k=50)
            search.mark(yes=["11", "19"], no="4")
            found.append({hit.id: hit.relevance for hit in search.hits})
    assert found[0] == pytest.approx(found[1], abs=1e-4)


def agree(search):
    """Whether it says that nothing fits, once its notice, matches and count are seen to agree."""
    unmarked, (expected, low, high) = sum(not h.marked for h in search.matches()), search.remaining
    assert low <= expected <= high
    assert unmarked <= high
    assert expected or not unmarked
    assert search.nothing_fits == (not expected and not search.entry.yes)
    return search.nothing_fits


def test_the_notice_the_matches_and_the_count_agree_for_words(library):
    unfit = [agree(library[0].search(words, record=False)) for words in REQUESTS]
    assert unfit == [False] * 5 + [True] * 2


@pytest.mark.parametrize("seed", range(4))
def test_the_notice_the_matches_and_the_count_agree_under_any_marks(tmp_path, seed):
    rng = np.random.default_rng(seed)
    vectors, _ = clusters(rng.integers(2, 20), rng.integers(3, 30), 32, rng.uniform(0.3, 2), seed)
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(len(vectors)), vectors)
        for example in (*vectors[:3], *rng.normal(size=(3, 32))):
            search, rate = c.search(like=example, record=False), rng.choice([0, 0.3, 0.9])
            for _ in range(4):
                agree(search)
                for hit in search.suggest(2):
                    search.mark(**{"yes" if rng.random() < rate else "no": hit})


@pytest.mark.parametrize("seed", range(3))
def test_a_boxs_own_photo_fits_it(library, seed):
    (c, _), rng = library, np.random.default_rng(seed)
    image, corner = c.sample(len(c))[seed], rng.uniform(0, 0.8, 2).round(2)
    box = tuple(np.r_[corner, corner + 0.2].tolist())
    search = c.search(like=Part(image.id, box))
    for one in (search, c.resume(search.id)):
        assert (one.hits[0].id, one.hits[0].box, one.nothing_fits) == (image.id, box, False)
        assert one.hits[0].relevance > 0.9


def test_a_boxs_own_photo_is_still_known_after_an_export(library, tmp_path):
    c, photos = library
    search = c.search(like=Part(photos / "1" / "0.jpg", (0, 0, 0.1, 0.1)))
    with likewise.open(tmp_path / "other") as other:
        other.index(photos / "1")
        other.import_log(as_file(line for line in exported(c) if line.get("id") == search.id))
        assert other.resume(search.id).hits[0].relevance > 0.9
        assert other.resume(search.id).hits[0].path == photos / "1" / "0.jpg"


@pytest.mark.parametrize("seed", range(4))
def test_learning_takes_no_right_match_from_a_tag(tmp_path, seed):
    """The log joins the tag's subject with another."""
    vectors, topic = clusters(topics=12, each=12, width=64, seed=seed)
    wanted = set(map(str, np.flatnonzero(topic == 0)))
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(len(vectors)), vectors)
        search = c.search(like="0")
        search.mark(yes=range(12, 84, 12))
        tag = search.save("one subject")
        assert set(ids(tag.matches())) == wanted
        c.import_log(as_file(log_of(topic // 2, 60, seed)))
        before = set(ids(tag.matches())) & wanted
        assert c.learn().adopted
        assert set(ids(tag.matches())) >= before
