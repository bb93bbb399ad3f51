import pickle

import numpy as np
import pytest

import likewise
from likewise import LikewiseError
from tests.support import as_file, clusters, exported, ids, picture, save_photos

VECTORS, TOPIC = clusters(each=45)
THREES = set(map(str, range(3, 320, 8)))


def saved(c, name="Lot 7"):
    search = c.search(like=VECTORS[323], user="ana")
    search.mark(yes=[3, 11, 19], no=[4, 5])
    return search.save(name)


def test_a_tag_learns_from_anyone_and_applies_to_later_images(toy_anywhere):
    c, tag = toy_anywhere, saved(toy_anywhere)
    assert (set(ids(c.tags["lot 7"].matches())), tag.new()) == (THREES, [])
    assert list(tag.predict(VECTORS[328:336]) > 0.5) == list(TOPIC[:8] == 3)
    assert set(ids(c.search(like="4", k=99, tag="LOT 7").hits)) == THREES
    c.add_vectors(range(328, 344), VECTORS[328:344])
    assert sorted(ids(tag.new())) == ["331", "339"]
    tag.review()
    assert tag.new() == []
    tag.search("ben").mark(yes=range(6, 70, 8), no="27")
    found = tag.matches()
    assert ("27" in ids(found), "318" in ids(found), found[3].marked_by) == (False, True, "ben")


def test_tags_are_listed_renamed_and_deleted(toy_anywhere):
    c, first, _ = toy_anywhere, saved(toy_anywhere), saved(toy_anywhere, "Café")
    first.rename("approved")
    assert list(c.tags) == ["approved", "Café"]
    for clash in (lambda: first.rename("CAFE\u0301"), lambda: saved(c, "Approved")):
        with pytest.raises(LikewiseError, match="already"):
            clash()
    del c.tags["café"]
    assert (list(c.tags), "café" in c.tags, c.status().marks) == (["approved"], False, 15)


@pytest.mark.parametrize("name", ["", " ", "a\0b", "x" * 201, None])
def test_a_bad_name_is_refused(toy, name):
    with pytest.raises(LikewiseError, match="name"):
        saved(toy, name)
    assert not toy.tags


def test_a_tag_survives_a_backup_and_a_log_export(toy_anywhere, tmp_path):
    matches = ids(saved(toy_anywhere).matches())
    toy_anywhere.copy_to(tmp_path / "copy")
    with likewise.open(tmp_path / "copy") as copy, likewise.open(tmp_path / "n", "external") as new:
        new.add_vectors(range(320), VECTORS[:320])
        for _ in range(2):
            new.import_log(as_file(exported(toy_anywhere)))
        assert ids(copy.tags["Lot 7"].matches()) == ids(new.tags["Lot 7"].matches()) == matches


def test_a_tag_survives_another_encoder_and_its_name_finds_it(place, tmp_path):
    with likewise.open(place, "classic") as c:
        c.index(photos := save_photos(tmp_path / "photos", range(24)))
        search = c.search(like=photos / "1.png")
        search.mark(*([photos / f"{n}.png" for n in some] for some in ((4, 7, 10), (0, 2, 3, 5))))
        search.save("house brand")
        c.reencode("siglip2")
        found = c.search("House brand", k=8)
        assert {int(hit.path.stem) % 3 for hit in found.hits} == {1}
        assert found.taught.tag == "house brand"


def test_a_folder_starts_a_tag_and_shows_its_strays(tmp_path):
    red = save_photos(tmp_path / "red", [*range(0, 150, 15), 20])
    (red / "broken.png").write_text("no picture")
    with likewise.open(tmp_path / "c") as c:
        c.index(save_photos(tmp_path / "photos", range(400, 436)))
        tag = c.tags.from_folder("red", red)
        assert [hit.path.name for hit in tag.doubtful()] == ["20.png"]
        like, unlike = tag.predict([picture(720), picture(725)])
        assert like > 0.5 > unlike


def test_a_stray_shows_among_varied_examples(tmp_path):
    red = save_photos(tmp_path / "red", [*range(0, 360, 36), 20])
    with likewise.open(tmp_path / "c") as c:
        c.index(save_photos(tmp_path / "photos", range(400, 436)))
        assert [hit.path.name for hit in c.tags.from_folder("red", red).doubtful()] == ["20.png"]


def test_a_notebook_shows_pictures_and_makes_a_table(album, photos):
    picture(30).save(photos / "<b>.png")
    album.index()
    search = album.search(like=photos / "0.png")
    page = search.hits[:20]._repr_html_()
    assert (page.count("<img"), "<b>" in page) == (9, False)
    assert list(search.hits.to_pandas()["id"]) == ids(pickle.loads(pickle.dumps(search.hits)))
    tag = search.save("red")
    assert (set(tag.to_pandas()["tag"]), "<img" in tag._repr_html_()) == ({"red"}, True)
    assert album.picture(search.hits[0]) == album.picture(search.hits[0].id)


def test_the_overview_finds_the_groups(toy):
    groups = toy.overview(8)
    shown = [np.unique([int(image.id) % 8 for image in group.images]).item() for group in groups]
    assert (sorted(shown), [group.count for group in groups]) == (list(range(8)), [40] * 8)
