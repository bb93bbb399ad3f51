"""The box, the chips, the filters and the results always speak of one search."""

import csv
import io
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

import likewise
from likewise.search.rounds.base import NO_RANKING
from likewise.search.rounds.fitted import Round
from tests.server.browsers import (
    PHONE,
    assert_accessible,
    delayed,
    press,
    says,
    search,
    shown,
    tile,
)
from tests.server.servers import serving
from tests.support import exported, picture, save_photos


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library").resolve()
    save_photos(folder / "photos/early", range(12))
    save_photos(folder / "photos/late", range(12, 24))
    with likewise.open(folder / "collection") as collection:
        collection.index(folder / "photos")
    return folder / "collection"


@pytest.fixture
def reds(collection):
    found = collection.search("something red", user="ana")
    images = {int(image.paths[0].stem): image for image in collection.sample(24)}
    found.mark(yes=[images[n] for n in range(0, 24, 3)], no=images[1])
    return found


def asked(collection):
    entry = collection.searches(1)[0]
    return entry.text, len(entry.like), len(entry.marks)


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return Path(download.value.path()).read_bytes()


def test_new_words_keep_the_examples_and_filters_unless_the_search_is_new(
    page, url, collection, tmp_path
):
    picture(3).resize((150, 150)).save(file := tmp_path / "mine.jpg")
    page.goto(url)
    page.locator("#upload").set_input_files(file)
    expect(page.locator("#message")).to_contain_text("mine.jpg is a copy of 3.png.")
    tile(page, shown(page)[0]).locator(".yes").click()
    page.get_by_role("searchbox").fill("red things")
    expect(page.get_by_text("These results are still for the examples alone.")).to_be_visible()
    assert_accessible(page)
    press(page, "Add to this search")
    expect(page).to_have_title("red things · Likewise")
    assert asked(collection) == ("red things", 1, 1)
    page.goto(f"{page.url}&kind=video")
    expect(page.locator("#message")).to_contain_text("no hits within these filters: only videos.")
    page.get_by_role("searchbox").fill("crimson things")
    expect(page.get_by_text("Enter changes only the words.")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page).to_have_title("crimson things · Likewise")
    assert (asked(collection), page.url.endswith("&kind=video")) == (("crimson things", 1, 1), True)
    page.get_by_role("searchbox").fill("a blue star")
    press(page, "New search")
    expect(page).to_have_title("a blue star · Likewise")
    assert len(shown(page)) == 24
    assert asked(collection) == ("a blue star", 0, 0)

    picture(100).save(file)
    page.locator("#upload").set_input_files(file)
    press(page, "Add to this search")
    expect(page.locator("#message")).to_contain_text("The library holds no copy of mine.jpg.")
    assert asked(collection) == ("a blue star", 1, 0)
    page.get_by_role("searchbox").fill("a green star")
    press(page, "Remove example 1")
    expect(page).to_have_title("a green star · Likewise")


def test_words_that_were_not_asked_never_pass_for_the_results(page, url, reds):
    page.goto(f"{url}/?search={reds.id}")
    shown(page)
    page.route("**/api/**", lambda route: route.abort())
    for words in ("", "a blue star"):
        page.get_by_role("searchbox").fill(words)
        expect(page.get_by_text("still for “something red”")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("That was not done.")
    expect(page.get_by_text("still for “something red”")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("searchbox")).to_have_value("something red")
    press(page, "Save as tag")
    page.keyboard.press("Enter")
    expect(page.get_by_text("It is not saved.")).to_be_visible()
    page.unroute("**/api/**")
    press(page, "Save")
    expect(page.get_by_text("This is the tag “something red”")).to_be_visible()


def test_a_tag_is_left_only_with_a_word(page, url, reds, collection):
    tag = reds.save("reds")
    page.goto(url)
    search(page, "reds")
    press(page, "Filters")
    page.get_by_label("Without").fill("a star")
    page.keyboard.press("Enter")
    page.wait_for_url("**without=a+star")
    tile(page, last := shown(page)[-1]).locator(".no").click()
    says(page, "8 yes, 2 no")
    expect(page.get_by_text("This is the tag “reds”")).to_be_visible()
    assert last in tag.search().entry.no
    tile(page, shown(page)[0]).locator(".open").click()
    press(page, "Add as example")
    expect(page.get_by_text("This is no longer the tag “reds”")).to_be_visible()


def test_select_all_takes_the_view_and_undo_outlasts_a_reload(page, url, reds, collection):
    early = collection.folders()[1]
    page.goto(f"{url}/?search={reds.id}&show=yes&folder={early}")
    expect(page.locator("#message")).to_contain_text("Only those within these filters: in early.")
    press(page, "Select all")
    expect(page.get_by_role("button", name="Deselect 4")).to_be_visible()
    page.keyboard.press("n")
    says(page, "4 yes, 5 no")
    page.reload()
    says(page, "4 yes, 5 no")
    press(page, "Undo")
    says(page, "8 yes, 1 no")
    page.goto(f"{url}/?search={reds.id}&since=2024-05-02&until=2024-05-01")
    expect(page.locator("#message")).to_contain_text("The dates are the wrong way round")


def test_a_tags_card_shows_its_filters_and_exports_as_the_command_does(
    page, url, reds, collection, tmp_path
):
    tag = reds.with_options(folder=collection.folders()[1]).save("reds")
    tag.export(table := tmp_path / "reds.csv")
    page.goto(url)
    expect(page.locator(".cards")).to_contain_text("in early")
    press(page, "Export reds")
    assert downloaded(page, "CSV") == table.read_bytes()
    assert {row["tag"] for row in csv.DictReader(table.read_text().splitlines())} == {"reds"}
    press(page, "Export…")
    with zipfile.ZipFile(io.BytesIO(downloaded(page, "Sidecars"))) as sidecars:
        assert {*sidecars.namelist()} == {f"early/{n}.png.xmp" for n in (0, 3, 6, 9)}
        assert b">reds<" in sidecars.read("early/0.png.xmp")


def test_an_export_counts_what_it_holds(page, album, photos):
    (found := album.search(like=photos / "0.png")).mark(yes=["3.png", "6.png"])
    with serving(album) as url:
        page.goto(f"{url}/?search={found.id}&show=yes")
        press(page, "Export…")
        with album._store.database.exclusively("index"):  # so the server cannot notice
            (photos / "6.png").unlink()
            assert downloaded(page, "List of paths").decode().split() == [str(photos / "3.png")]
            expect(page.get_by_role("alert")).to_contain_text("Exported 1 image. Left out 1 whose")


def test_a_group_has_a_name_and_opens_what_it_counts(page, url, collection):
    with delayed(page, "**/overview", times=1):
        page.goto(url)
        expect(first := tile(page, shown(page)[0])).to_be_visible()
        frame, [group, *_] = first.bounding_box(), collection.overview()
    expect(link := page.locator(".groups a").first).to_contain_text(group.name)
    assert first.bounding_box() == frame
    link.click()
    expect(page.locator("#end")).to_have_text(f"That is all {group.count} images.")
    assert shown(page) == group.ids


def test_a_search_follows_the_first_indexing(page, tmp_path, photos):
    with likewise.open(tmp_path / "c", "classic") as c, serving(c) as url:
        page.goto(f"{url}/?search={c.search(like=picture(30)).id}")
        expect(page.locator("#message")).to_contain_text("There are no hits")
        c.index(photos)
        expect(page.locator(".tile")).to_have_count(9)


def test_marks_are_told_of_and_a_deleted_search_says_so(page, url, reds, collection):
    page.goto(f"{url}/?search={reds.id}")
    tile(page, first := shown(page)[0]).locator(".no").dblclick(delay=80)
    says(page, "8 yes, 2 no")
    tile(page, first).locator(".open").click()
    expect(page.locator("#facts")).to_contain_text("You marked it no.")
    expect(page.locator("#facts")).not_to_contain_text("It looks like the words")
    press(page, "Close")
    collection.forget(search=reds.id)
    expect(page.locator("#tray p")).to_have_text("This search has been deleted, with its marks.")
    assert exported(collection) == []


def test_pieces_of_a_request_are_shown_and_removed(page, url, collection):
    page.goto(url)
    search(page, "a star since 2001 with no <b>red</b>")
    expect(page.locator("#reading")).to_contain_text("from 1 Jan 2001×without <b>red</b>×")
    assert_accessible(page)
    press(page, "Remove from 1 Jan 2001")
    expect(page.get_by_role("searchbox")).to_have_value("a star with no <b>red</b>")
    press(page, "Take the words as they are")
    expect(page.get_by_text("The words are taken as they are.")).to_be_visible()
    assert collection.resume(collection.searches(1)[0].id).request.without == ()


def test_a_chip_goes_back_to_words_and_empty_filters_come_off(page, url, collection):
    page.goto(url)
    search(page, "something red in the late folder since 2001")
    press(page, "from 1 Jan 2001: take this as words")
    expect(page.locator("#reading .chip")).to_have_text(["in the folder late×"])
    page.reload()
    assert len(shown(page)) == 12
    request = collection.resume(collection.searches(1)[0].id).request
    assert request.words == "something red since 2001"
    press(page, "“since 2001” is taken as words. Undo")
    expect(page.locator("#reading .chip")).to_have_count(2)

    count = collection.search("something red", record=False).count_matches().total
    page.get_by_role("searchbox").fill("something red before 1990")
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text(
        f"within these filters: until 31 Dec 1989. Without the filters, {count} images would match."
    )
    assert_accessible(page)
    press(page, "Clear these filters")
    expect(page.get_by_role("searchbox")).to_have_value("something red")
    expect(page.get_by_role("link", name=f"Matches ({count})")).to_be_visible()


@pytest.mark.parametrize("is_phone", [False, True])
def test_the_border_is_asked_and_the_grid_stays_still(page, url, collection, monkeypatch, is_phone):
    def borderline(round_, k):
        """In doubt until five images are marked, whatever the model says."""
        return round_.hits(k) if asked(collection)[2] < 5 else NO_RANKING

    monkeypatch.setattr(Round, "borderline", borderline)
    if is_phone:
        page.set_viewport_size(PHONE)
    page.goto(url)
    first = search(page, "something red since 2001")[:4]
    strip, items = page.get_by_role("region", name="Is this what you mean?"), "#questions li"
    expect(page.locator(items)).to_have_count(4)
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    top = page.evaluate(where := "document.getElementById('grid').offsetTop")
    strip.locator(".yes").first.click()
    expect(tile(page, first[0])).to_have_attribute("data-mark", "yes")
    press(page, "Undo")
    expect(strip.locator(".yes").first).to_have_attribute("aria-pressed", "false")
    for place, key in enumerate("yyyn"):
        strip.locator(".picture-button").nth(place).press(key)
    says(page, "3 yes, 1 no")
    expect(page.locator(items).first).not_to_have_attribute("data-id", first[0])
    assert collection.searches(1)[0].no == first[3:]
    page.keyboard.press("n")
    expect(strip).to_contain_text("That settles it.")
    assert page.evaluate(where) == top
    press(page, "Show the new order")
    expect(strip).to_be_hidden()

    search(page, "something blue")
    press(page, "Stop asking")
    expect(strip).to_be_hidden()


def test_filters_alone_list_what_passes(page, url, collection):
    page.goto(url)
    press(page, "Browse by date, folder or place")
    page.locator("[name=folder]").select_option(label="late")
    expect(page.locator("#end")).to_have_text("That is all 12 images.")
    tile(page, shown(page)[0]).locator(".no").click()
    expect(page.get_by_role("link", name="Matches (11)")).to_be_visible()
    page.locator("[name=folder]").select_option(label="All")
    expect(page.get_by_role("heading", name="Search 24 images")).to_be_visible()
    page.locator("[name=kind]").select_option("photo")
    expect(page).to_have_title("By filters · Likewise")
    press(page, "Clear the filters")
    expect(page.get_by_role("heading", name="Search 24 images")).to_be_visible()


def test_words_and_filters_apply_together_in_either_order(page, url, collection):
    page.goto(url)
    page.get_by_role("searchbox").fill("something red")
    press(page, "Browse by date, folder or place")
    page.locator("[name=folder]").select_option(label="late")
    expect(page).to_have_title("something red · Likewise")
    tile(page, shown(page)[0]).locator(".yes").click()
    assert len(search(page, "something blue")) == 12
    assert asked(collection) == ("something blue", 0, 0)
    page.get_by_role("searchbox").fill("something green")
    page.locator("[name=folder]").select_option(label="early")
    expect(page).to_have_title("something green · Likewise")
    early = collection.search("something green", folder=collection.folders()[1], record=False)
    assert shown(page) == [hit.id for hit in early.hits]


def test_nothing_fits_stands_over_no_chances_and_goes_with_a_yes(page, url):
    page.goto(url)
    first = tile(page, search(page, "a tax form")[0])
    expect(page.locator("#message")).to_contain_text("Nothing fits")
    expect(page.locator(".badge:visible")).to_have_count(0)
    frame = first.bounding_box()
    first.locator(".yes").click()
    expect(page.locator("#message")).to_be_empty()
    assert first.bounding_box() == frame


def test_an_unlikely_hit_of_a_search_by_a_box_has_its_box(page, url, collection):
    found = collection.search(like=likewise.Part("early/0.png", (0.2, 0.2, 0.6, 0.6)), k=24)
    hit = next(hit for hit in found.hits if hit.relevance < 0.2 and hit.box != (0, 0, 1, 1))
    page.goto(f"{url}/?search={found.id}")
    tile(page, hit.id).locator(".open").click()
    expect(page.locator("#stage .box")).to_be_visible()
    page.reload()
    expect(page.locator("#stage .box")).to_be_visible()


def test_what_is_typed_in_a_filter_stays_when_the_folders_arrive(page, url, reds):
    page.goto(f"{url}/?search={reds.id}")
    shown(page)
    with delayed(page, "**/folders", times=1):
        press(page, "Filters")
        page.get_by_label("Camera").fill("Acme")
    expect(page.locator("[name=folder] option")).to_have_count(4)
    assert page.get_by_label("Camera").input_value() == "Acme"


def test_today_is_the_browsers_day(launch, url, collection):
    zone = "Etc/GMT+12" if datetime.now(UTC).hour < 11 else "Pacific/Kiritimati"
    with launch("chromium").new_context(timezone_id=zone) as context:
        (page := context.new_page()).goto(url)
        search(page, "since 3 days ago")
    since = collection.resume(collection.searches(1)[0].id).request.since
    assert (
        datetime.now(ZoneInfo(zone)).date() - datetime.fromtimestamp(since, UTC).date()
    ).days == 3
