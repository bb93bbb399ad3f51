import shutil

import pytest
from PIL import Image, ImageEnhance, ImageOps

import likewise
from tests.support import SHARED, encoded, exif

EDITS = {
    "small": lambda image: image.reduce(3),
    "stretched": lambda image: image.resize((300, 300)),
    "sepia": lambda image: ImageOps.colorize(image.convert("L"), "#210", "#fec"),
    "bright": lambda image: ImageEnhance.Brightness(image).enhance(1.3),
    "turned": lambda image: ImageOps.mirror(image).rotate(90, expand=True),
    "framed": lambda image: ImageOps.expand(image, 70, "black"),
    "cropped": lambda image: image.crop((100, 60, 340, 260)),
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Cluttered photos, shots of one heap of peppers, and each edit of one photo of its own."""
    if not SHARED.is_dir():
        pytest.skip("needs the sample data in ../shared/data")
    (root := tmp_path_factory.mktemp("library").resolve() / "photos").mkdir()
    for n, source in enumerate(sorted(SHARED.glob("grocery/*Green-Bell-Pepper/*"))[:14]):
        shutil.copy(source, root / f"pepper {n}.jpg")
    scenes = sorted(SHARED.glob("scenes/images/*"))
    for (name, edit), source in zip(EDITS.items(), scenes, strict=False):
        shutil.copy(source, root / f"{name}.jpg")
        edit(Image.open(source).convert("RGB")).save(root / f"{name} copy.jpg", quality=50)
    shutil.copy(root / "small.jpg", root / "small twin.jpg")
    for second in (10, 11):  # from a tripod
        tags = exif({0x9003: f"2020:01:01 10:00:{second}", 0x0110: "A camera"})
        Image.open(scenes[20]).save(root / f"burst {second}.jpg", exif=tags, quality=80 + second)
    with likewise.open(root.parent / "collection") as c:
        c.index(root)
        yield c, root


def stems(hits):
    return [hit.path.stem for hit in hits]


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_leads_to_its_original_alone(library, edit):
    c, root = library
    original = {edit, "small twin"} if edit == "small" else {edit}
    assert set(stems(c.copies(root / f"{edit} copy.jpg"))) == original
    assert f"{edit} copy" in stems(c.copies(root / f"{edit}.jpg"))
    outside = encoded(EDITS[edit](Image.open(root / "pepper 3.jpg").resize((448, 448))), "JPEG")
    assert stems(c.copies(outside)) == ["pepper 3"]


def test_a_picture_without_copies_has_none(library):
    c, root = library
    assert c.copies(root / "pepper 0.jpg") == c.copies(Image.new("RGB", (1, 1))) == []
    assert stems(c.copies((root / "pepper 0.jpg").read_bytes())) == ["pepper 0"]


def test_duplicates_are_the_edits_and_no_second_shot(library):
    (c, _), stages = library, set()
    first, *groups = map(stems, c.duplicates(progress=lambda stage, *_: stages.add(stage)))
    assert (set(first[:2]), first[2]) == ({"small", "small twin"}, "small copy")
    assert sorted(map(sorted, groups)) == sorted([e, f"{e} copy"] for e in EDITS if e != "small")
    assert ["cropped", "cropped copy"] in groups
    assert "Comparing" in stages


def test_copies_and_bursts_fold_into_one_hit(library):
    c, _ = library
    counts = {fold: c.search("a photo", k=99, fold=fold).hits for fold in (None, True, "bursts")}
    assert list(map(len, counts.values())) == [len(c), len(c) - 7, len(c) - 8]
    assert sum(1 + len(hit.folded) for hit in counts["bursts"]) == len(c)
    assert len(c.search("a photo", k=12, fold="copies").hits) == 12
