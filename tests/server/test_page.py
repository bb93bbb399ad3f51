import os
import shutil
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

import likewise
from tests.support import exported, picture, save_photos, serving, wait_for

HOSTILE = "<img src=x onerror=document.title='run'>"
LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library").resolve()
    save_photos(folder / "photos", range(100))
    save_photos(folder / "photos" / (HOSTILE if os.name == "posix" else "few"), range(100, 104))
    with likewise.open(folder / "collection") as collection:
        collection.index(folder / "photos")
    return folder / "collection"


@pytest.fixture
def collection(library, tmp_path):
    with likewise.open(shutil.copytree(library, tmp_path / "copy")) as copy:
        yield copy


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs `chromium` on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=LOOPBACK_ONLY)
        page, errors = browser.new_page(), []
        page.on("pageerror", errors.append)
        yield page
        browser.close()
        assert errors == []


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name=f"Remove {words}")).to_be_visible()
    expect(page.locator(".tile")).to_have_count(60)
    return page.locator(".tile")


def assert_accessible(page):
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        found = Axe().run(page).response["violations"]
        assert [v for v in found if v["impact"] in ("serious", "critical")] == []


def test_search_mark_undo_filter_and_export(page, collection):
    with serving(collection) as url:
        page.goto(url)
        expect(page.get_by_role("heading", name="Search 104 images")).to_be_visible()
        assert_accessible(page)
        tiles = search(page, "something red")
        boxes = [tiles.nth(n).bounding_box() for n in range(12)]
        tiles.nth(0).locator(".yes").click()
        tiles.nth(2).locator(".yes").click(modifiers=["Shift"])
        page.keyboard.press("ArrowRight")
        page.keyboard.press("n")
        expect(page.locator("#saving")).to_have_text("4 marks saved")
        page.keyboard.press("u")
        expect(page.locator("#saving")).to_have_text("3 marks saved")
        assert [tiles.nth(n).bounding_box() for n in range(12)] == boxes
        assert [(m["wanted"], m["rank"]) for m in exported(collection)[0]["history"]] == [
            *((True, 1), (True, 2), (True, 3), (False, 4), (None, None))
        ]
        assert_accessible(page)

        page.keyboard.press("Enter")
        expect(page.get_by_text("It resembles what you asked for")).to_be_visible()
        assert_accessible(page)
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Sharpen").click()
        expect(page.locator(".tile[data-mark=yes]")).to_have_count(0)
        page.mouse.wheel(0, 9000)
        expect(tiles).to_have_count(101)

        page.get_by_label("Cut-off").fill("50")
        expect(page.locator("#count")).not_to_have_text("101 shown")
        assert all(int(text[:-1]) >= 50 for text in page.locator(".badge").all_inner_texts())
        page.go_back()
        expect(tiles).to_have_count(60)
        page.get_by_label("Folder").select_option(index=2)
        page.reload()
        expect(page.locator("#marked button")).to_have_count(3)
        page.get_by_role("button", name="Select all").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="ZIP").click()
        assert 0 < len(zipfile.ZipFile(download.value.path()).namelist()) == tiles.count() <= 4


def test_the_page_says_when_nothing_fits(page, collection):
    with serving(collection) as url:
        page.goto(url)
        search(page, "a submarine")
        expect(page.get_by_text("Nothing fits")).to_be_visible()
        page.goto(url)
        search(page, "a red star")
        expect(page.get_by_text("Nothing fits")).to_be_hidden()


def test_an_unsaved_mark_is_shown_and_retried(page, collection):
    with serving(collection) as url:
        page.goto(url)
        tiles = search(page, "a star")
        page.route("**/marks", lambda route: route.abort())
        tiles.nth(1).locator(".no").click()
        expect(page.locator(".tile.unsaved")).to_have_count(1)
        assert exported(collection)[0]["no"] == []
        page.unroute("**/marks")
        expect(page.locator("#saving")).to_have_text("1 mark saved")
        assert exported(collection)[0]["no"] == [tiles.nth(1).get_attribute("data-id")]


def test_a_read_only_collection_can_be_searched_and_says_that_marks_are_not_kept(
    page, collection, monkeypatch
):
    monkeypatch.setattr(collection._store.database, "read_only", True)
    with serving(collection) as url:
        page.goto(url)
        search(page, "a star").nth(1).locator(".no").click()
        expect(page.locator("#saving")).to_contain_text("1 mark in use, but not saved")


def test_uploads_chips_and_hostile_words_on_a_phone(page, collection, tmp_path):
    picture(500).save(tmp_path / "example.png")
    page.set_viewport_size({"width": 375, "height": 700})
    with serving(collection) as url:
        page.goto(url)
        search(page, HOSTILE)
        page.locator("#upload").set_input_files(tmp_path / "example.png")
        expect(page.locator(".chip")).to_have_count(2)
        page.get_by_role("button", name=f"Remove {HOSTILE}").click()
        expect(page.locator(".chip")).to_have_count(1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.get_by_role("link", name="Searches").click()
        expect(page.get_by_role("link", name=HOSTILE)).to_have_count(2)
        assert_accessible(page)
        page.goto(f"{url}/?search=nothing")
        expect(page.get_by_text("There is no search 'nothing'")).to_be_visible()
    assert [line["text"] for line in exported(collection)] == [HOSTILE, HOSTILE, None]


def test_sign_in_and_roll_back(page, collection):
    found = collection.search("something red", k=30)
    found.mark(yes=found.hits[:10], no=found.hits[20:])
    collection.learn("rca")
    token = collection.users.add("ben", admin=True)
    with serving(collection, public_names=("photos.example",)) as url:
        page.goto(f"{url}/?view=learning")
        assert_accessible(page)
        for typed, answer in (("wrong", "That token is not valid"), (token, "Model 1 (active)")):
            page.get_by_label("Token").fill(typed)
            page.keyboard.press("Enter")
            expect(page.get_by_text(answer)).to_be_visible()
        assert_accessible(page)
        page.get_by_role("button", name="Roll back to no model").click()
        wait_for(lambda: collection.status().model is None)
        page.get_by_role("button", name="Sign out ben").click()
        expect(page.get_by_label("Token")).to_be_visible()
