"""Long lists, the viewer, the history and the filters, on vectors without pictures."""

import pytest
from playwright.sync_api import expect

import likewise
from tests.server.browsers import FULL_HD, PHONE, delayed, press, says, shown, tile
from tests.support import clusters, exported, wait_for


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with likewise.open(place := tmp_path_factory.mktemp("library"), "external") as c:
        c.add_vectors(range(10_001), clusters(topics=73, each=137)[0])
    return place


@pytest.fixture
def start(url, collection):
    return f"{url}/?search={collection.search(like='0', user='ana').id}"


def scroll_until(page, text):
    def is_there():
        page.evaluate("scrollTo(0, 1e7)")
        return text in page.locator("#end").inner_text()

    wait_for(is_there)


@pytest.mark.parametrize("size", [FULL_HD, PHONE])
def test_a_list_scrolls_to_its_true_end_with_few_tiles(page, start, collection, size):
    page.set_viewport_size(size)
    page.goto(start)
    shown(page)
    scroll_until(page, "These are the first 10,000 images.")
    last = collection.search(like="0", k=10_000, record=False).hits[-1].id
    page.evaluate("scrollTo(0, 1e7)")
    expect(tile(page, last)).to_be_in_viewport()
    assert len(shown(page)) < 150


def test_the_place_is_kept_when_a_page_arrives_and_the_window_changes(page, start, collection):
    last = collection.search(like="0", k=240, record=False).hits[-1].id
    page.goto(start)
    shown(page)
    with delayed(page, "**/searches/*k=960*", times=1):
        page.evaluate("scrollTo(0, 1e7)")
        expect(page.get_by_text("Loading more…")).to_be_in_viewport()
        page.wait_for_timeout(300)
    expect(page.get_by_text("Loading more…")).not_to_be_in_viewport()
    expect(tile(page, last)).to_be_in_viewport()
    top = page.evaluate("document.elementFromPoint(60, 150).closest('.tile').dataset.id")
    page.set_viewport_size({"width": 900, "height": 860})
    page.wait_for_timeout(300)
    expect(tile(page, top)).to_be_in_viewport()


def test_a_link_to_a_deep_hit_steps_on_and_keeps_its_box(page, start, collection):
    hits = collection.search(like="0", k=1200, record=False).hits
    page.goto(f"{start}&photo={hits[1100].id}&box=0.25,0.25,0.5,0.5")
    expect(page.locator("#stage .box")).to_have_attribute("style", "inset: 25% 50% 50% 25%;")
    press(page, "Previous image")
    expect(page.locator("#name")).to_have_text(hits[1099].id)


def test_on_a_phone_a_swipe_steps_and_nothing_is_covered(launch, start, collection):
    def swipe():
        for kind, x in (
            ("touchStart", 300),
            ("touchMove", 200),
            ("touchMove", 100),
            ("touchEnd", 0),
        ):
            points = [{"x": x, "y": 350 - x / 2}] if x else []
            browser.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    with launch("chromium").new_context(viewport=PHONE, has_touch=True, is_mobile=True) as context:
        browser = context.new_cdp_session(page := context.new_page())
        page.goto(start)
        first, second, *_ = shown(page)
        tile(page, first).locator(".open").tap()
        swipe()
        expect(page.locator("#name")).to_have_text(second)
        press(page, "Point at a thing")
        swipe()
        expect(page.get_by_role("button", name="✓ Yes, this part")).to_be_visible()
        page.locator("#about").evaluate("about => about.scrollTo(0, 1e4)")
        expect(page.get_by_role("button", name="Close")).to_be_in_viewport()
        press(page, "Close")
        page.route("**/api/**", lambda route: route.abort())
        expect(notice := page.locator("#activity")).to_be_visible()
        page.wait_for_timeout(100)
        frame, tray = notice.bounding_box(), page.locator("#tray").bounding_box()
        assert frame["y"] + frame["height"] <= tray["y"]


def test_on_a_phone_every_tile_has_room_for_both_buttons(page, url):
    page.goto(url)
    narrowest = page.evaluate(
        """async () => {
            const { justify } = await import("/page/views/layout.js");
            const shaped = (_, n) => ({ width: 1 + (n * n) % 7, height: 3 });
            const images = Array.from({ length: 500 }, shaped);
            return Math.min(...justify(images, 378).map(({ width }) => width));
        }"""
    )
    assert narrowest >= 2 * 44 + 6


def test_a_failed_page_says_so_and_the_list_goes_on_by_itself(page, start):
    page.goto(start)
    shown(page)
    page.route("**/api/**", lambda route: route.abort())
    scroll_until(page, "The server does not answer.")
    expect(page.locator("#activity")).to_contain_text("does not answer")
    page.unroute("**/api/**")
    scroll_until(page, "10,000")
    expect(page.get_by_text("does not answer")).to_have_count(0)


def test_the_viewer_steps_past_what_is_loaded_and_has_its_place_in_the_history(
    page, start, collection
):
    hits = collection.search(like="0", k=250, record=False).hits
    page.goto(f"{start}&photo={hits[239].id}")
    shown(page)
    for hit in hits[240:242]:
        page.keyboard.press("ArrowRight")
        expect(page.locator("#name")).to_have_text(hit.id)
    page.reload()
    expect(page).to_have_title(f"{hits[241].id} · By example · Likewise")
    page.goto(start)
    tile(page, shown(page)[0]).locator(".open").click()
    for _ in range(3):
        press(page, "Next image")
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    expect(tile(page, hits[3].id).locator(".open")).to_be_focused()
    page.keyboard.press("n")
    says(page, "0 yes, 1 no")
    assert (page.url, exported(collection)[0]["no"]) == (start, [hits[3].id])


def test_back_and_reload_find_the_place_and_keys_act_only_on_what_is_seen(page, start, collection):
    page.goto(start)
    first = shown(page)[0]
    page.keyboard.press("ArrowRight")
    scroll_until(page, "10,000")
    page.evaluate("scrollTo(0, 20000)")
    expect(page.locator(".tile").nth(40)).to_be_in_viewport()
    middle = tile(page, shown(page)[40])
    page.keyboard.press("y")
    expect(page.locator(".tile.cursor")).to_be_in_viewport()
    page.keyboard.press("y")
    says(page, "1 yes")
    assert exported(collection)[0]["yes"] not in ([], [first])
    page.keyboard.press("u")
    says(page, "0 yes")
    page.get_by_role("link", name="Learning").dispatch_event("click")  # without scrolling
    expect(page).to_have_title("Learning · Likewise")
    for leave in (page.go_back, page.reload):
        leave()
        expect(middle).to_be_in_viewport()


def test_the_filters_leave_nothing_behind(page, start):
    page.goto(start)
    first, entries = shown(page)[0], page.evaluate("history.length")
    press(page, "Filters")
    (since := page.get_by_label("From")).press_sequentially("05312024")
    page.wait_for_url("**since=2024-05-31")
    since.press("ArrowLeft")
    since.press("ArrowLeft")
    since.press_sequentially("07")
    page.wait_for_url("**since=2024-07-31")
    assert page.evaluate("history.length") == entries + 1
    press(page, "Clear the filters")
    page.get_by_label("Order").select_option("newest")
    expect(page.get_by_text("among the hits of 50% or more")).to_be_visible()
    page.get_by_label("Order").select_option("")
    page.wait_for_url(start)
    page.get_by_label("Cut-off").press("ArrowRight")
    page.wait_for_url("**cut=5")
    shown(page)
    for _ in range(2):
        page.keyboard.press("y")
    expect(tile(page, first)).to_have_attribute("data-mark", "yes")


def test_the_latest_question_wins_and_a_double_click_asks_once(page, start, collection):
    page.goto(start)
    first, second, *_ = shown(page)
    with delayed(page, "**/searches", times=1):
        tile(page, first).locator(".like").dblclick()
        tile(page, second).locator(".like").click()
        expect(page.locator(f".chip img[src$='/{second}']")).to_be_attached()
    page.wait_for_timeout(300)
    assert [line["like"] for line in exported(collection)] == [["0"], [second], [first]]
    assert page.url.endswith(exported(collection)[1]["id"])
