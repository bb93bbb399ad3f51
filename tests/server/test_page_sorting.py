"""A labelling and an audit, by keyboard."""

import zipfile

import pytest
from playwright.sync_api import expect

import likewise
from tests.server.browsers import PHONE, assert_accessible, press
from tests.support import save_photos

NAMES = "<b>red</b>", "green", None


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sorting")
    with likewise.open(folder / "collection", "classic") as c:
        c.index(save_photos(folder / "photos", range(24)))
    return folder / "collection"


def answer(page, keys):
    """Presses the key for the picture's colour, and waits until the picture has gone."""
    name = page.locator(".large img").get_attribute("alt")
    page.keyboard.press(keys[int(name.partition(".")[0]) % 3])
    expect(page.locator(f".large img[alt='{name}']")).to_have_count(0)


def test_a_labelling_is_taught_checked_audited_and_exported(page, url, collection):
    def labelled():
        return {
            hit.path.name: hit.label
            for hit in collection.labelling("colours").labels()
            if hit.marked
        }

    page.goto(f"{url}/?view=labels")
    press(page, "New labelling")
    page.get_by_label("Name", exact=True).fill("colours")
    page.get_by_label("Classes, one on each line").fill(f"{NAMES[0]}\n\n{NAMES[1]}\n")
    press(page, "Start")
    for _ in range(9):
        expect(page.locator("#sorting-main[aria-busy=false] .large")).to_be_visible()
        answer(page, "120")
    expect(page.locator("#sorting-main")).to_have_attribute("aria-busy", "false")
    assert_accessible(page)
    page.keyboard.press("u")
    expect(page.locator("#sorting-side")).to_contain_text(f"{NAMES[0]}")
    page.get_by_role("link", name="green").click()
    expect(page.locator("#sorting-main[aria-busy=false] .guesses button").first).to_be_visible()
    before = labelled()
    assert len(before) == 8
    assert all(label == NAMES[int(name[:-4]) % 3] for name, label in before.items())
    cells = page.locator(".guesses button")
    denied, moved, *rest = (cell.get_attribute("aria-label").split()[-1] for cell in cells.all())
    for key in ("x", "ArrowRight", "1"):
        page.keyboard.press(key)
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_label(f"Exception: {denied}", exact=True)).to_have_count(0)
    assert labelled() == before | {moved: NAMES[0]} | dict.fromkeys(rest, "green")
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    press(page, "Audit")
    expect(page.locator("#audit")).to_contain_text("image 1 of 24")
    expect(page.locator("#audit .primary")).to_have_count(0)
    for _ in range(24):
        answer(page, "120")
    expect(page.locator("#audit")).to_contain_text("Accuracy:")
    page.get_by_role("link", name="Back to the result").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export: Training folders").click()
    assert (
        sum(name.endswith(".png") for name in zipfile.ZipFile(download.value.path()).namelist())
        == 16
    )


def test_a_search_is_audited_across_a_reload(page, url, collection):
    example = next(image for image in collection.sample(24) if image.paths[0].stem == "0")
    search = collection.search(like=example, user="ana")
    page.goto(f"{url}/?search={search.id}")
    expect(page.locator(".tile").first).to_be_visible()
    press(page, "Audit")
    for number in range(1, 24):
        expect(page.locator("#audit")).to_contain_text(f"image {number} of 23")
        answer(page, "ynn")
        if number == 3:
            page.reload()
    expect(page.locator("#audit")).to_contain_text("Recall:")
    assert len(collection.resume(search.id).entry.yes) == 7
