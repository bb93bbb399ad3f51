"""Nothing that is done to another tag, a search, a user or the library changes a tag unseen."""

import shutil

import pytest

import likewise
from likewise import LikewiseError, Part
from likewise.errors import NotAllowedError
from tests.support import Tiles, as_file, clusters, exported, ids, picture, save_photos, tiled

VECTORS, _ = clusters(each=45)
THREES = set(map(str, range(3, 320, 8)))


def threes(c, user="ana", **options):
    search = c.search(like="3", user=user, **options)
    search.mark(yes=[11, 19, 27], no=[4, 5])
    return search


def numbers(hits):
    return {int(hit.path.stem) for hit in hits}


def test_two_tags_of_one_search_share_nothing_that_comes_later(toy):
    search = threes(toy)
    first = search.save("all")
    second = search.with_options(among=list(map(str, range(100)))).save("early")
    second.search("ben").mark(no=35)
    assert set(ids(first.matches())) == THREES
    assert set(ids(second.matches())) == {one for one in THREES - {"35"} if int(one) < 100}
    assert toy.markers() == {"ana": 5, "ben": 1}


def test_its_name_gives_its_filters_and_its_cut_off(toy):
    tag = threes(toy, among=list(map(str, range(20)))).save("early", min_relevance=0)
    assert len(tag.matches()) == 18  # neither the noes, nor the yes beyond the filter
    assert ids(toy.search("Early").matches()) == ids(toy.tags["early"].matches())


def test_a_plural_that_is_another_word_is_not_taken_over(toy):
    threes(toy).save("glasses")
    assert toy.search("The Glasses").taught.tag == "glasses"
    with pytest.raises(LikewiseError, match="words"):
        toy.search("glass")


def test_only_its_maker_changes_it_and_every_change_can_be_undone(toy):
    tag, other = threes(toy).save("kept"), toy.search(like="4", user="ben")
    for change in (
        lambda: tag.rename("mine", by="ben"),
        lambda: tag.delete(by="ben"),
        lambda: other.save("kept", replace=True, by="ben"),
        lambda: tag.search("ben", among=["3"]).save("kept", replace=True, by="ben"),
    ):
        with pytest.raises(NotAllowedError, match="ana"):
            change()
    for change in (
        lambda: toy.tags["kept"].search(among=["3"]).save("kept"),
        lambda: other.save("kept", replace=True),
        lambda: toy.tags["kept"].delete(),
    ):
        change()
        assert set(ids(toy.tags.restore("kept").matches())) == THREES


def test_nobody_uses_up_the_marks_of_others(toy, monkeypatch):
    tag = threes(toy).save("kept")
    monkeypatch.setattr(likewise.common.limits, "MARKS_PER_SEARCH", 10)
    tag.search("ben").mark(no=range(0, 80, 8))
    with pytest.raises(LikewiseError, match="marks by one user"):
        tag.search("ben").mark(no=80)
    tag.search("ana").mark(yes=35)
    assert "35" in ids(tag.matches(None))


def test_a_review_dismisses_only_what_was_listed(toy):
    tag = threes(toy).save("kept")
    toy.add_vectors(["first"], VECTORS[[323]])
    assert ids(tag.new(user="ana")) == ["first"]
    toy.add_vectors(["second"], VECTORS[[331]])
    assert len(tag.new(user="ben")) == len(tag.new(user="ana", peek=True)) == 2
    tag.review(user="ana")
    assert ids(tag.new()) == ["second"]


def test_an_import_keeps_the_list_and_what_is_new(toy, tmp_path):
    among = [*map(str, range(100)), "late"]
    toy.add_vectors(["late"], VECTORS[[323]])
    listed, open_ = threes(toy, among=among).save("listed"), threes(toy).save("open")
    toy.add_vectors(["later"], VECTORS[[331]])
    with likewise.open(tmp_path / "other", "external") as other:
        other.add_vectors(["later", "late", *range(320)], VECTORS[[331, 323, *range(320)]])
        other.import_log(as_file(exported(toy)))
        assert set(ids(other.tags["listed"].matches())) == set(ids(listed.matches()))
        assert ids(other.tags["open"].new()) == ids(open_.new()) == ["later"]


@pytest.mark.parametrize("purges", [False, True])
@pytest.mark.parametrize("what", ["library", "folder"])
def test_a_folder_filter_follows_its_photos(tmp_path, what, purges):
    root = tmp_path.resolve() / "photos"
    save_photos(root / "a", range(6))
    save_photos(root / "b", range(6, 12))
    with likewise.open(tmp_path / "c", "classic") as c:
        c.index(root)
        tag = c.search(like=root / "b/6.png", folder=root / "a").save("a", min_relevance=0)
        away = (root if what == "library" else root / "a").rename(tmp_path / "away")
        if purges:
            c.remove_folder(root) if what == "library" else c.index()
            c.purge()
        away.rename(new := root.with_name("new") if what == "library" else root / "renamed")
        c.index(new if what == "library" else root)
        assert numbers(tag.matches()) == set(range(6))


def test_a_tag_outlives_its_only_example(album, photos):
    tag = album.search(like=photos / "0.png").save("red", min_relevance=0)
    (photos / "0.png").unlink()
    album.index()
    before = ids(tag.matches())
    album.purge()
    assert ids(tag.matches()) == before
    album.reencode("words")
    assert (len(tag.matches()), tag.matches()[0].id in before[:3]) == (8, True)


def test_a_tag_that_cannot_be_ranked_is_named_and_stops_no_other(album, photos, tmp_path, caplog):
    album.search(like=photos / "0.png").save("sound", min_relevance=0)
    album.search(like=picture(30)).save("foreign")
    sound, foreign = exported(album)
    foreign["like"][0]["encoder"] = "another"
    with likewise.open(tmp_path / "other", "classic") as other:
        other.index(photos)
        other.import_log(as_file([sound, foreign]))
        assert other.tags.export(tmp_path / "all.csv") == 9
    assert "'foreign'" in caplog.text


def test_a_part_of_an_image_is_cut_again_for_another_encoder(tmp_path):
    (folder := tmp_path / "tiles").mkdir()
    for n in range(40):
        tiled(n, **({"first": (250, 0, 0)} if n < 4 else {})).save(folder / f"{n}.png")
    with likewise.open(tmp_path / "c", "classic") as c:
        c.index(folder)
        tag = c.search(like=Part(folder / "0.png", (0, 0, 0.25, 0.25))).save("red")
        c.reencode(Tiles())
        assert numbers(tag.search(k=4).hits) >= {1, 2, 3}


def test_another_picture_at_a_path_gets_none_of_its_marks(album, photos, tmp_path):
    (search := album.search(like=photos / "0.png")).mark(yes=photos / "3.png")
    tag, kept = search.save("red"), shutil.copy(photos / "3.png", tmp_path / "kept.png")
    picture(14).save(photos / "3.png")
    assert album.index().replaced == 1
    assert tag.matches(None) == []
    shutil.copy(kept, photos / "back.png")
    album.index()
    assert [hit.path.name for hit in tag.matches(None)] == ["back.png"]
