"""The job, from a question to a finished set, with the real encoder on drawings."""

import io
import os
import zipfile

import pytest
from playwright.sync_api import expect

import likewise
from tests.server.browsers import (
    FULL_HD,
    PHONE,
    assert_accessible,
    press,
    says,
    search,
    shown,
    tile,
)
from tests.support import exported, picture, save_photos, xmp

HOSTILE = "<img src=x onerror=document.title='run'>"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library").resolve()
    photos = save_photos(folder / "photos", range(54))
    save_photos(photos / (HOSTILE if os.name == "posix" else "few"), range(54, 60))
    (photos / "1.xmp").write_bytes(xmp(f"Ada Stone &lt;{HOSTILE[1:]}", ["prize"], rating=4))
    with likewise.open(folder / "collection") as collection:
        collection.index(photos)
    return folder / "collection"


def is_red(name):
    return int(name.removesuffix(".png").rpartition("-")[2]) % 3 == 0


@pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)
def test_from_a_question_to_a_finished_set(page, url, collection, tmp_path):
    page.goto(url)
    expect(page.get_by_role("heading", name="Search 60 images")).to_be_visible()
    expect(page.get_by_role("heading", name="What is here")).to_be_visible()
    search(page, "something red")
    expect(page.get_by_role("searchbox")).to_have_value("something red")
    press(page, "Review")
    for count in range(1, 41):
        expect(page.get_by_text("Why this one?")).to_be_visible()
        expect(page.locator("#stage img")).to_be_attached()
        page.keyboard.press("y" if is_red(page.title().partition(" ")[0]) else "n")
        says(page, " yes")
        assert len(exported(collection)[0]["history"]) == count
        page.wait_for_timeout(150)
        if page.get_by_text("You have probably found them all").is_visible():
            break
    press(page, "See the matches")
    expect(page.get_by_role("link", name="Matches (20)")).to_be_visible()
    press(page, "Export…")
    expect(page.get_by_label("Matches: 20 images")).to_be_checked()
    # A stock Firefox does not report its downloads, so the file is read on its way there.
    page.evaluate("(make => { URL.createObjectURL = f => make(file = f); })(URL.createObjectURL)")
    press(page, "ZIP of the files")
    expect(page.get_by_text("Exported 20 images.")).to_be_visible()
    data = page.evaluate("async () => (await file.bytes()).join()").split(",")
    names = zipfile.ZipFile(io.BytesIO(bytes(map(int, data)))).namelist()
    assert (names.pop(), len(names), all(map(is_red, names))) == ("captions.csv", 20, True)

    press(page, "Save as tag")
    page.get_by_label("The tag’s name").fill("reds/2024")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved as “reds/2024”")).to_be_visible()
    collection.index(save_photos(tmp_path / "later", [60, 61, 63]))
    page.get_by_role("link", name="Likewise").click()
    page.get_by_role("link", name="2 new").click()
    assert len(shown(page)) == 2
    press(page, "Done with these")
    page.wait_for_url("**show=matches*")
    expect(page.get_by_role("link", name="Matches (22)")).to_be_visible()
    assert collection.tags["reds/2024"].new() == []


def test_nothing_fits_descriptions_and_a_colleagues_marks(page, url, collection):
    page.set_viewport_size(FULL_HD)
    theirs = collection.search("house brand", user="ben")
    theirs.mark(yes=["2.png", "5.png", "8.png"], no="0.png")
    page.goto(url)
    search(page, "a tax form")
    expect(page.get_by_text("Nothing fits")).to_be_visible()
    search(page, "house brand")
    expect(page.get_by_text("Uses 4 earlier marks by ben")).to_be_visible()
    assert set(shown(page)[:3]) == set(theirs.entry.yes)
    assert_accessible(page)
    press(page, "Turn off")
    expect(page.get_by_text("Earlier marks are left out")).to_be_visible()
    assert set(shown(page)[:3]) != set(theirs.entry.yes)
    tile(page, search(page, "Ada Stone")[0]).locator(".open").click()
    for text in ("★★★★", "prize", f"It is described as “Ada Stone {HOSTILE}”", "None found"):
        expect(page.locator("#facts")).to_contain_text(text)
    assert_accessible(page)
    page.goto(f"{url}/?view=learning")
    expect(page.get_by_text("4 marks by ben")).to_be_visible()
    assert_accessible(page)


def test_a_box_is_a_mark_or_an_example_and_the_marks_stay(page, url, collection):
    def drag():
        stage = page.locator("#stage").bounding_box()
        for share, action in ((0.25, page.mouse.down), (0.75, page.mouse.up)):
            page.mouse.move(
                stage["x"] + share * stage["width"], stage["y"] + share * stage["height"]
            )
            action()

    page.goto(url)
    first, second, *_ = search(page, "a star")
    tile(page, first).locator(".open").click()
    drag()
    press(page, "✓ Yes, this part")
    says(page, "1 yes, 0 no")
    page.keyboard.press("ArrowRight")
    page.wait_for_url(f"**photo={second}*")
    drag()
    press(page, "Add as example")
    expect(page.get_by_role("button", name="Show example 1")).to_be_visible()
    says(page, "1 yes, 0 no")
    for line in exported(collection):
        assert line["history"][0]["box"] == pytest.approx([0.25, 0.25, 0.75, 0.75], abs=0.01)
    assert (line["text"], len(line["like"])) == ("a star", 1)


def test_on_a_phone_all_is_within_reach_and_words_stay_text(page, url, collection, tmp_path):
    def assert_within_reach():
        faults = page.locator(
            "a:visible, button:visible, input:visible, select:visible"
        ).evaluate_all(
            """all => all.filter(one => {
                const {left, right, width, height} = one.getBoundingClientRect();
                return left < 0 || right > innerWidth || Math.min(width, height) < 43.5;
            }).map(one => one.outerHTML)"""
        )
        assert (faults, page.evaluate("document.documentElement.scrollWidth <= 390")) == ([], True)

    picture(500).save(good := tmp_path / "good.png")
    (bad := tmp_path / "bad.png").write_bytes(good.read_bytes()[:40])
    page.set_viewport_size(PHONE)
    page.goto(url)
    expect(page.get_by_role("heading", name="What is here")).to_be_visible()
    assert_accessible(page)
    search(page, HOSTILE)
    page.locator("#upload").set_input_files([good, bad])
    press(page, "Add to this search")
    expect(page.get_by_role("alert")).to_contain_text("bad.png was left out. Cannot read")
    page.reload()
    expect(page.locator(".chip img")).to_have_js_property("naturalWidth", picture(500).width)
    shown(page)
    press(page, "Filters")
    expect(page.locator("[name=folder]").locator("option")).to_have_count(3)
    assert_within_reach()
    assert_accessible(page)
    page.locator("[name=folder]").select_option(index=2)
    expect(page.locator("#end")).to_have_text("That is all 6 images.")
    page.get_by_role("link", name="Searches").click()
    expect(page.get_by_role("link", name=HOSTILE)).to_have_count(2)
    page.goto(f"{url}/?search=nothing")
    expect(page.locator("#message")).to_have_text("There is no search 'nothing'. Try again")
