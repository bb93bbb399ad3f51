import json
import shutil
from pathlib import Path

from PIL import Image

from tests.support import command, picture, save_photos, xmp


def names(output):
    return sorted(Path(line).name for line in output.splitlines())


def test_several_folders_add_up_and_name_no_file_outside(run, photos):
    run("index", photos, "--encoder", "classic")
    first, second = save_photos(photos / "x", [20]), save_photos(photos.with_name("y"), [21])
    shutil.copy(photos / "3.png", first / "twin.png")
    found = command("search", "--like", photos / "0.png", "--in", first, "--in", second)
    assert names(found.stdout.decode()) == ["20.png", "21.png", "twin.png"]
    assert found.stderr.decode().count("likewise folder remove") == 1
    listed = json.loads(run("folder", "list", "--json"))
    assert [(one["path"], one["files"]) for one in listed] == [(str(photos), 11), (str(second), 1)]
    assert "hides 1 image" in run("folder", "remove", second)
    assert "not one of" in run("folder", "remove", second, status=1)


def test_says_and_among(run, photos):
    for n in (1, 2, 3):
        (photos / f"{n}.xmp").write_bytes(xmp("The \x9b2J fête", ["fair"], rating=n))
    run("index", photos, "--encoder", "classic")
    (listing := photos / "picks.csv").write_text("Picks\n\nPath;note\n2.png;\n3.png;x\n4.png;\n")
    assert names(run("search", "--says", "FETE", "--among", listing)) == ["2.png", "3.png"]
    [hit] = json.loads(run("search", "--says", "fair", "--rating", 3, "--json"))["hits"]
    assert (hit["caption"], hit["keywords"]) == ("The \x9b2J fête", ["fair"])


def test_copies_and_duplicates(run, photos, shared):
    photo = Image.open(shared / "formats/camera-jpeg/DSCN0012.jpg")
    photo.save(photos / "large.jpg")
    photo.reduce(2).save(photos / "small.jpg")
    picture(50).save(stranger := photos.with_name("stranger.png"))
    run("index", photos, "--encoder", "classic")
    assert (names(run("copies", photos / "small.jpg")), run("copies", stranger)) == (
        ["large.jpg"],
        "",
    )
    [group] = json.loads(run("duplicates", "--json"))
    assert [Path(one["path"]).name for one in group] == ["large.jpg", "small.jpg"]
    assert run("duplicates").splitlines()[1].startswith("1\t640 x 480")
