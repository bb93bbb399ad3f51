"""Folders, skipped files, duplicates and videos."""

import re
import shutil

import av
import pytest
from playwright.sync_api import expect

import likewise
from tests.server.browsers import assert_accessible, press, shown, tile
from tests.server.servers import serving
from tests.support import film, picture, save_photos


def test_a_folder_is_added_looked_into_and_removed(page, photos, tmp_path):
    for n in range(25):
        (photos / f"bad {n}.jpg").write_text(f"no picture {n}")
    shutil.copy(photos / "3.png", photos / "twin.png")
    page.on("dialog", lambda dialog: dialog.accept())
    with likewise.open(tmp_path / "c", "classic") as c, serving(c) as url:
        page.goto(url)
        page.get_by_label("A folder on the server").fill(str(photos))
        press(page, "Add folder")
        expect(page.get_by_role("alert")).to_have_text("Indexing: 9 added, 1 copies, 25 skipped.")
        expect(page.locator(".tile")).to_have_count(9)
        save_photos(photos, [20])
        expect(page.get_by_role("heading", name="Search 10 images")).to_be_visible()
        page.get_by_role("link", name="Library").click()
        expect(page.locator(".files li")).to_have_count(25)
        press(page, "Look for duplicates")
        expect(page.get_by_text("twin.png")).to_be_visible()
        assert_accessible(page)
        press(page, f"Remove {photos}")
        expect(page.get_by_text("The last run: Removed")).to_contain_text("hides 10 images")
        assert (len(c), c.status().folders) == (0, [])


def test_a_video_plays_from_its_moment_and_no_picture_lingers(page, album, photos):
    with av.open(photos / "film.webm", "w") as file:
        stream = file.add_stream("libvpx", 5, width=picture().width, height=picture().height)
        for scene in [picture(30)] * 20 + [picture(31)] * 100:
            file.mux(stream.encode(av.VideoFrame.from_image(scene)))
        file.mux(stream.encode())
    album.index()
    search = album.search(like=picture(31), k=99)
    [hit] = [hit for hit in search.hits if hit.time]
    with serving(album) as url:
        page.route("**/previews/**", lambda route: None)  # which never answers
        page.goto(f"{url}/?search={search.id}")
        expect(tile(page, hit.id)).to_contain_text("▶ 0:04")
        tile(page, hit.id).locator(".open").click()
        page.wait_for_function("() => document.querySelector('video').played.length")
        assert page.locator("video").evaluate("video => video.played.start(0)") >= 3.9
        page.reload()
        expect(page.locator("video")).to_have_attribute("src", re.compile("#t=4"))
        ids = shown(page)
        for id_ in ids[ids.index(hit.id) + 1 :][:2]:
            page.keyboard.press("ArrowRight")
            expect(page.locator("#stage img")).to_have_attribute("src", f"/api/v1/thumbnails/{id_}")


@pytest.mark.parametrize(("name", "codec"), [("film.avi", "mpeg4"), ("film.mov", "libx265")])
def test_a_video_that_the_browser_cannot_play_is_converted(page, album, photos, name, codec):
    film(photos / name, [picture(30), picture(31)], 4, codec=codec)
    album.index()
    search = album.search(like=picture(31), k=99)
    [hit] = [hit for hit in search.hits if hit.time]
    with serving(album) as url:
        page.goto(f"{url}/?search={search.id}")
        expect(tile(page, hit.id).locator("img")).to_have_attribute("src", re.compile(r"time=4"))
        tile(page, hit.id).locator(".open").click()
        expect(page.get_by_text("Converted, from 0:04")).to_be_visible()
        page.wait_for_function(
            "() => (v = document.querySelector('video')).videoWidth && v.currentTime"
        )


def test_duplicates_are_opened_denied_and_follow_the_folder(page, album, photos):
    picture(3).point(lambda level: 0.9 * level).save(photos / "copy.png")
    album.index()
    album.duplicates()
    with serving(album) as url:
        page.goto(f"{url}/?view=library")
        expect(page.locator(".copies li")).to_have_count(2)
        press(page, f"Open {photos / 'copy.png'}")
        expect(page.get_by_role("heading", name="copy.png")).to_be_visible()
        press(page, "Close")
        page.get_by_role("button", name="Not a copy").click()
        expect(page.get_by_text("There are none.")).to_be_visible()
        press(page, "Undo")
        picture(3).point(lambda level: 0.8 * level).save(photos / "another.png")
        expect(page.locator(".copies li")).to_have_count(3)
        (photos / "3.png").unlink()
        expect(page.locator(".copies li")).to_have_count(2)
