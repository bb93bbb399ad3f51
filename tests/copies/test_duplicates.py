"""People delete from the list of duplicates, so no group may hold two different pictures."""

import os
import shutil

import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

import likewise
from benchmarks import duplicates as benchmark
from likewise.store import schema
from tests.support import dng, exif

ORIGINAL, FRACTION = 0x9003, 0x9291


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path.resolve() / "photos").mkdir()
    return folder


@pytest.fixture
def scene(shared):
    return Image.open(shared / "formats/camera-jpeg/DSCN0012.jpg").convert("RGB")


@pytest.fixture
def c(tmp_path, folder):
    with likewise.open(tmp_path / "collection", "classic") as collection:
        collection.add_folder(folder)
        yield collection


def groups(c, **options):
    return sorted([hit.path.stem for hit in group] for group in c.duplicates(**options))


def indexed_groups(c):
    c.index()
    return groups(c)


def screen(total):
    page, font = Image.new("RGB", (1170, 2532), "white"), ImageFont.load_default(40)
    lines = [f"Item {n * 37} of the order, at {n * n % 19}.{n}5 each" for n in range(24)]
    for row, line in enumerate([*lines, f"Total {total}"]):
        ImageDraw.Draw(page).text((60, 80 + 95 * row), line, "black", font)
    return page


def test_one_digit_tells_two_screens_apart_and_a_tiny_copy_does_not_join_them(c, folder):
    screen("13.50").save(folder / "a.png")
    screen("18.50").save(folder / "b.png")
    screen("13.50").reduce(2).save(folder / "a small.jpg", quality=70)
    assert indexed_groups(c) == [["a", "a small"]]
    assert [hit.path.stem for hit in c.copies(folder / "a.png")] == ["a small"]
    assert len(c.search(like=screen(""), fold="copies").hits) == 2
    screen("13.50").crop((0, 0, 1170, 1800)).save(folder / "top.png")
    assert not any({"a", "b"} <= {*group} for group in indexed_groups(c))


def test_a_subject_that_has_moved_is_another_picture(c, folder, scene):
    for n in range(2):
        ImageDraw.Draw(frame := scene.copy()).circle((300 + 12 * n, 200), 10, "orange")
        frame.save(folder / f"{n}.jpg", quality=85)
    assert indexed_groups(c) == []


def test_the_fraction_of_a_second_tells_frames_apart(c, folder, scene):
    when = {ORIGINAL: "2021:05:06 10:00:30"}
    for n, fraction in enumerate(("10", "40")):
        scene.save(folder / f"{n}.jpg", quality=90 - n, exif=exif(when | {FRACTION: fraction}))
    scene.reduce(2).save(folder / "small.jpg", exif=exif(when))
    assert indexed_groups(c) == [["0", "small"]]


def test_the_first_file_has_all_that_the_others_show(c, folder, scene):
    scene.reduce(2).save(folder / "whole.jpg", quality=90)
    scene.crop((100, 60, 560, 420)).save(folder / "sharper crop.jpg", quality=90)
    scene.convert("L").save(folder / "sharper grey.png")
    assert indexed_groups(c) == []
    scene.save(folder / "original.jpg", quality=90)
    [[first, *rest]] = indexed_groups(c)
    assert (first, len(rest)) == ("original", 3)


def test_the_first_file_is_no_link_and_is_there_now(c, folder, scene):
    scene.save(folder / "real.jpg", quality=90)
    (folder / "a link.jpg").symlink_to(folder / "real.jpg")
    scene.reduce(2).save(folder / "half.jpg", quality=90)
    scene.reduce(4).save(folder / "quarter.jpg", quality=90)
    assert indexed_groups(c) == [["real", "a link", "half", "quarter"]]
    (folder / "real.jpg").unlink()
    assert groups(c) == [["half", "quarter"]]
    scene.rotate(30).save(folder / "half.jpg")
    assert groups(c) == []


def test_groups_and_a_persons_word_are_kept(place, folder, scene, monkeypatch):
    for factor in (1, 2):
        scene.reduce(factor).save(folder / f"{factor}.jpg", quality=90)
    with likewise.open(place, "classic") as c:
        c.index(folder)
        assert (groups(c, compare=False), groups(c)) == ([], [["1", "2"]])
        assert c.not_a_copy(folder / "2.jpg") == 1
        scene.reduce(3).save(folder / "3.jpg", quality=90)
        assert indexed_groups(c) == [["1", "3"]]
    monkeypatch.setattr("likewise.copies.pair_comparison.PairComparer.holds", None)
    with likewise.open(place) as c:
        c.index(folder := folder.rename(folder.with_name("moved")))
        assert groups(c) == [["1", "3"]]
        assert [hit.path.stem for hit in c.copies(folder / "1.jpg")] == ["3"]
        c.not_a_copy(folder / "2.jpg", undo=True)
        shutil.copy(folder / "3.jpg", folder / "4.jpg")
        assert indexed_groups(c) == [["1", "2", "3", "4"]]


@pytest.mark.parametrize(
    ("raw", "jpeg", "day", "is_pair"),
    [
        ("PXL_1.RAW-02.ORIGINAL", "PXL_1.RAW-01.COVER", 6, True),
        ("DSC_1", "Harbour", 6, True),
        ("DSC_1", "DSC_2", 6, False),
        ("DSC_1", "DSC_1", 9, False),
    ],
)
def test_a_raw_file_and_its_jpeg_are_paired_by_what_they_say(
    c, folder, scene, raw, jpeg, day, is_pair
):
    dng(folder / f"{raw}.dng", scene, "2024:05:06 10:00:00")
    bent = scene.transform(scene.size, Image.Transform.QUAD, (9, 0, 0, 480, 640, 468, 625, 12))
    bent.save(folder / f"{jpeg}.jpg", exif=exif({ORIGINAL: f"2024:05:0{day} 10:00:00"}))
    assert indexed_groups(c) == [[raw, jpeg]] * is_pair


def test_images_without_a_sketch_get_one_and_are_compared_meanwhile(album, photos):
    Image.open(photos / "0.png").save(photos / "0.jpg", quality=95)
    album.index()
    rows, store = range(10), album._store
    before = store.images.sketches(rows)
    with store.database.write() as connection:
        connection.execute(schema.images.update().values(sketch=None, fingerprint=None))
    [group] = album.duplicates()
    assert {hit.path.name for hit in group} == {"0.png", "0.jpg"}
    album.index()
    assert store.images.sketches(rows).keys() == before.keys() == {*rows}


def test_a_spot_in_another_hue_is_another_picture(c, folder, scene):
    scene.save(folder / "a.jpg", quality=90)
    grey, blue, red = scene.convert("YCbCr").split()
    ImageDraw.Draw(red).circle((300, 200), 10, 180)
    Image.merge("YCbCr", (grey, blue, red)).save(folder / "b.jpg", quality=90)
    assert indexed_groups(c) == []


@pytest.mark.parametrize("save", benchmark.SAVES)
def test_slight_differences_in_poor_copies(shared, save):
    files = sorted((shared / "scenes/images").iterdir())[-40:]
    for seed in (13, 23, 28, 34):
        photo = Image.open(files[seed]).convert("RGB")
        assert not benchmark.is_duplicate(photo, save(benchmark.moved(photo, seed, 0.04)))


def test_a_chain_of_findings_counts_only_where_its_ends_agree(c, folder, scene):
    scene.save(folder / "a.png")
    for name, factor in (("between", 2), ("small", 3)):
        scene.reduce(factor).save(folder / f"{name}.png")
    ImageDraw.Draw(other := scene.reduce(2)).circle((150, 100), 6, "orange")
    other.save(folder / "other.png")
    c.index()
    row = {image.paths[0].stem: image.row for image in c.sample(4)}
    chain = ("a", "between"), ("between", "small"), ("between", "other")
    c._store.copies.add([*row.values()], [(row[one], row[two]) for one, two in chain])
    assert groups(c, compare=False) == [["a", "between"]]
    assert groups(c) == groups(c, compare=False) == [["a", "between", "small"]]


@pytest.mark.parametrize("evidence", ["date", "name", "age"])
def test_the_original_leads_its_mirrored_turned_and_enlarged_copies(c, folder, scene, evidence):
    dated = exif({ORIGINAL: "2021:05:06 10:00:30"} if evidence == "date" else {})
    scene.save(original := folder / "x.jpg", quality=85, exif=dated)
    photo = Image.open(original)
    copies = ImageOps.mirror(photo), photo.rotate(90, expand=True), photo.resize((1100, 825))
    for n, copy in enumerate(copies):
        copy.save(file := folder / f"{'x-' * (evidence == 'name')}{n}.jpg", quality=95)
        os.utime(file, (2e9 if evidence == "age" and n < 2 else 1e9,) * 2)
    [[first, *rest]] = indexed_groups(c)
    assert (first, len(rest)) == ("x", 3)


def test_a_poorer_file_does_not_lead_by_its_age(c, folder, scene):
    scene.save(folder / "best.jpg", quality=95)
    scene.save(folder / "poor.jpg", quality=70)
    scene.reduce(2).save(folder / "half.jpg", quality=95)
    for name in ("poor.jpg", "half.jpg"):
        os.utime(folder / name, (1e9, 1e9))
    assert indexed_groups(c) == [["best", "poor", "half"]]
