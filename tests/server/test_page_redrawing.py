"""An answer from the server redraws the page. It must not undo what a person is doing."""

import pytest
from playwright.sync_api import expect

import likewise
from tests.server.browsers import delayed, press
from tests.support import ids, save_photos


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("redrawing")
    with likewise.open(folder / "collection", "classic") as c:
        save_photos(folder / "photos" / "early", range(8))
        save_photos(folder / "photos" / "late", range(8, 16))
        c.index(folder / "photos")
    return folder / "collection"


@pytest.fixture
def report(url, collection):
    """The address of an audit that is answered, and can be extended."""
    search = collection.search(like=collection.sample(1)[0].id, user="ana")
    audit = search.audit(4, seed=0)
    audit.mark(yes=ids(audit.images))
    search.audit(2, seed=1)
    return f"{url}/?view=audit&audit={audit.id}"


def test_a_number_that_is_being_typed_stays(page, report):
    with delayed(page, "**/audits/outlines*"):
        page.goto(report)
        page.get_by_label("How many more").fill("1")
    expect(page.get_by_role("heading", name="Its other audits")).to_be_visible()
    page.keyboard.type("0\n")
    expect(page.locator("#audit")).to_contain_text("image 5 of 14")


def test_a_button_that_is_being_pressed_gets_its_click(page, url, collection):
    audit = collection.search(like=collection.sample(1)[0].id, user="ana").audit(4, seed=0)
    with delayed(page, "**/audits/outlines*"):
        page.goto(f"{url}/?view=audit&audit={audit.id}")
        page.get_by_role("button", name="Skip").hover()
        page.mouse.down()
    page.mouse.up()
    expect(page.locator("#audit")).to_contain_text("image 2 of 4")


def test_a_folder_that_was_chosen_stays_when_the_folders_arrive_again(page, url, collection):
    page.goto(f"{url}/?view=labels")
    press(page, "New labelling")
    choice = page.locator("#labelling-folder")
    expect(choice).to_contain_text("late")
    page.keyboard.press("Escape")
    with delayed(page, "**/api/v1/folders"):
        press(page, "New labelling")
        [chosen] = choice.select_option(index=choice.locator("option").count() - 1)
    assert chosen.endswith("late")
    assert choice.input_value() == chosen


def test_a_filter_that_is_being_typed_stays_when_the_search_arrives(page, url):
    page.goto(url)
    page.locator("#browse").click()
    with delayed(page, "**/api/v1/searches*"):
        page.get_by_label("From", exact=True).fill("1990-01-01")
        page.get_by_label("Camera").fill("Nik")
    expect(page.get_by_role("button", name="Filters (1)")).to_be_visible()
    assert page.get_by_label("Camera").input_value() == "Nik"
