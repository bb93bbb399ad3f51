"""Folders and ZIP files of pictures, with their captions and credits."""

import csv
import io
import os
import subprocess
import sys
import zipfile

import pytest
from PIL import Image

from likewise import LikewiseError
from likewise.media import sheets
from tests.support import encoded, exif, picture, xmp

ARTIST, COPYRIGHT, TAKEN = 0x013B, 0x8298, 0x9003


def everything(album):
    search = album.search(like=album.sample(1), user="ana")
    search.mark(yes=album.sample(99))
    return search


def contents(place):
    if place.is_dir():
        return {file.name: file.read_bytes() for file in place.iterdir()}
    with zipfile.ZipFile(place) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def table(files):
    assert files["captions.csv"].startswith(b"\xef\xbb\xbf")
    rows = csv.DictReader(io.StringIO(files["captions.csv"].decode("utf-8-sig")))
    return {row["file"]: row for row in rows}


@pytest.mark.parametrize("name", ["out", "out.ZIP"])
def test_each_file_keeps_its_name_unless_another_has_it(album, photos, tmp_path, name):
    for n, path in enumerate(("a/0.png", "b/0.PNG", "0 (2).png", "100% [é].png"), 20):
        (photos / path).parent.mkdir(exist_ok=True)
        (photos / path).write_bytes(encoded(picture(n)))
    os.utime(photos / "1.png", (0, 0))
    album.index()
    assert everything(album).export(tmp_path / name) == 13
    rows = table(files := contents(tmp_path / name))
    assert files.keys() == {*rows, "captions.csv"}
    assert {name.lower() for name in rows} == {
        *(f"{n}.png" for n in (*range(9), "0 (2)", "0 (3)", "0 (4)", "100% [é]"))
    }
    assert rows["0 (2).png"]["path"] == str(photos / "0 (2).png")
    assert all(files[name] == (photos / row["path"]).read_bytes() for name, row in rows.items())


def test_the_table_has_captions_and_credits_that_excel_does_not_run(album, photos, tmp_path, run):
    tags = {ARTIST: "Ana", COPYRIGHT: "(c) Acme", TAKEN: "2021:05:06 10:00:30"}
    picture(20).save(photos / "pier.jpg", exif=exif(tags))
    credit = b'xmlns:p="http://ns.adobe.com/photoshop/1.0/" p:Credit="@wire" xmp:Rating'
    (photos / "pier.xmp").write_bytes(xmp("=Café", ["sea", "dusk"]).replace(b"xmp:Rating", credit))
    album.index()
    for name in ("one", "two"):
        everything(album).save(name)
    assert "Wrote 10 matches" in run("tag", "export", "--to", f"{tmp_path}/v1.final/")
    row = table(contents(tmp_path / "v1.final"))["pier.jpg"]
    assert [row[name] for name in ("caption", "creator", "credit", "copyright", "keywords")] == [
        *("'=Café", "Ana", "'@wire", "(c) Acme", "sea, dusk")
    ]
    assert (row["taken"], row["tag"]) == ("2021-05-06 10:00:30", "one, two")
    copy = tmp_path / "v1.final/pier.jpg"
    assert copy.stat().st_mtime == pytest.approx((photos / "pier.jpg").stat().st_mtime, abs=2)


def test_what_has_gone_or_changed_is_left_out_and_named(album, photos, tmp_path, caplog):
    search = everything(album)
    (photos / "1.png").unlink()
    picture(30).save(photos / "2.png")
    count, files = search.export(out := tmp_path / "out"), contents(out)
    assert count == len(table(files)) == 7
    assert {*files["missing.txt"].decode().split()} == {str(photos / f"{n}.png") for n in (1, 2)}
    assert "Left out 2 matches" in caplog.text


def test_a_file_that_changes_while_it_is_copied_is_not_delivered(album, tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.copyfile", lambda source, _: source.write_bytes(b"another"))
    with pytest.raises(LikewiseError, match="changed while it was copied"):
        everything(album).export(tmp_path / "sent/out")
    assert not [*(tmp_path / "sent").iterdir()]


def test_pictures_that_were_put_are_named_after_their_ids(album, tmp_path):
    names = {"sku/41": "sku_41.jpg", "../con": "_._con.jpg", "NUL": "_NUL.jpg", "a.jpg": "a.jpg"}
    for n, id_ in enumerate(names):
        album.put(id_, picture(20 + n), {"brand": "=Acme", "price": n})
    out = tmp_path / "out"
    assert everything(album).export(out) == 13
    rows = table(files := contents(out))
    for id_, name in names.items():
        assert files[name] == album.picture(id_, large=True)
        assert (rows[name]["id"], rows[name]["fields.brand"]) == (id_, "'=Acme")


def test_it_writes_over_nothing_and_never_among_the_photos(album, photos, tmp_path):
    search = everything(album)
    (tmp_path / "old.zip").write_bytes(b"someone's")
    (tmp_path / "link").symlink_to(photos)
    before = sorted(tmp_path.glob("[!c]*")), contents(photos)
    refusals = {
        "holds something": (".", "old.zip", "old.zip/", "photos"),
        "among your indexed": ("photos/out", "photos/out.zip", "link/deep/out"),
        "which format": ("out.cvs", "out.7z", "out,csv", "out.", "out.tar.gz"),
    }
    for message, names in refusals.items():
        for name in names:
            with pytest.raises(LikewiseError, match=message):
                search.export(f"{tmp_path}/{name}")
    assert (sorted(tmp_path.glob("[!c]*")), contents(photos)) == before


@pytest.mark.parametrize("is_there", [False, True])
def test_a_kill_leaves_no_half_delivery_and_does_not_block_the_next(album, tmp_path, is_there):
    program = """if True:
        import os, pathlib, sys
        from likewise.exchange.archives import write_folder
        entries = (os._exit(0) if n else ("0.png", b"") for n in range(2))
        write_folder(entries, pathlib.Path(sys.argv[1]))"""
    out = tmp_path / "sent/out"
    (stays := out if is_there else out.parent).mkdir(parents=True)
    inode = stays.stat().st_ino
    subprocess.run([sys.executable, "-c", program, out], check=True)
    assert (out.exists(), [*out.glob("*.png")]) == (is_there, [])
    everything(album).export(out)
    assert (len([*out.parent.rglob("*")]), stays.stat().st_ino) == (11, inode)


def test_a_sheet_shows_each_name(album, photos):
    album.put("sku/41", picture(20))
    [hit] = album.rerank([photos / "1.png"])
    pictures = [album.picture(hit), album.picture("sku/41")]
    assert album.sheet([hit.id, "sku/41"]) == sheets.sheet(pictures, ["1.png", "sku/41"])
    first, second = (sheets.sheet(pictures, [f"{'long ' * 40}{n}.png", ""]) for n in (1, 2))
    assert first != second
    assert Image.open(io.BytesIO(first)).convert("L").crop((400, 0, 720, 24)).getextrema()[0] > 240
