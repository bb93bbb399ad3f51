import os
import sys

import pytest

import likewise
from tests.support import save_photos


def indexed(tmp_path, root, **options):
    with likewise.open(tmp_path / "c", "classic") as c:
        c.index(root, **options)
        c.index()
        return {image.paths[0].stem for image in c.sample(99)}


@pytest.mark.parametrize(
    "pattern",
    [
        "{root}/privé [1]",
        "./privé [1]",
        "album/privé [1]",
        "../album/privé [1]/",
        "~/album/pri*",
        "privé*",
    ],
)
def test_a_folder_is_excluded_however_it_is_typed(tmp_path, monkeypatch, caplog, pattern):
    root = save_photos(tmp_path.resolve() / "album", [1])
    save_photos(root / "prive\u0301 [1]", [2])
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOME", str(root.parent))
    assert indexed(tmp_path, root, exclude=[pattern.format(root=root)]) == {"1"}
    assert "Nothing matches" not in caplog.text


def test_what_is_passed_over_is_said(tmp_path, photos, caplog):
    caplog.set_level("INFO")
    for name in ("a.eps", "b.EPS", "c.txt", "0.xmp"):
        (photos / name).touch()
    assert len(indexed(tmp_path, photos, exclude=["privat", f"{photos.parent.name}*"])) == 9
    assert caplog.text.count("Nothing matches") == 2
    assert "other kinds: 2 .eps, 1 .txt." in caplog.text


def test_other_programs_previews_are_no_photos(tmp_path):
    kept = ["A.photoslibrary/originals/A", "iPhoto.photolibrary/Masters/2011", "thumbs", "Previews"]
    left = ["A.photoslibrary/resources/derivatives", "iPhoto.photolibrary/Thumbnails"]
    left += ["Shoot/CaptureOne/Cache/Proxies", "thumbs/0f8fad5b-d9cb-469f-a165-70867728950e/ab"]
    for number, folder in enumerate(kept + left):
        save_photos(tmp_path / "photos" / folder, [number])
    assert indexed(tmp_path, tmp_path / "photos") == set("0123")


def test_a_folder_is_found_as_its_name_is_typed(album, photos):
    album.index(save_photos(photos / "cafe\u0301" / "\u00e9t\u00e9", [20]))
    [hit] = album.search(like=photos / "0.png", folder=photos / "caf\u00e9" / "\u00e9t\u00e9").hits
    assert hit.path.stem == "20"


@pytest.mark.skipif(sys.platform != "linux", reason="needs links")
def test_what_takes_a_photos_place_is_not_handed_out(album, photos, tmp_path):
    [hit] = album.rerank([photos / "1.png"])
    assert album.file(hit) == hit.path
    hit.path.unlink()
    hit.path.symlink_to(save_photos(tmp_path / "private", [40]) / "40.png")
    assert album.file(hit) is None
    for large in (True, False):
        with pytest.raises(likewise.LikewiseError, match="gone or changed"):
            album.picture(hit, large=large)


@pytest.mark.skipif(sys.platform != "linux" or os.getuid(), reason="needs to act as another user")
def test_a_strangers_link_does_not_lead_to_private_photos(album, photos, tmp_path):
    private = save_photos(tmp_path / "private", [40, 41])
    for name, target in (("theirs.png", private / "40.png"), ("all", private)):
        (photos / name).symlink_to(target)
        os.lchown(photos / name, 4242, 4242)
    (photos / "mine.png").symlink_to(private / "41.png")
    report = album.index()
    assert (report.added, {path.name for path, _ in report.skipped}) == (1, {"theirs.png", "all"})
