"""Marks, in several tabs, with a slow server or none, and what becomes of them."""

import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

import likewise
from likewise.search.results import Results
from likewise.server import assignments
from tests.server.browsers import (
    PUBLIC_NAME,
    assert_accessible,
    delayed,
    press,
    says,
    shown,
    tile,
    tls_proxy,
)
from tests.server.servers import serving
from tests.support import clusters, exported, wait_for


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with likewise.open(place := tmp_path_factory.mktemp("library"), "external") as c:
        c.add_vectors(range(320), clusters()[0])
        c.search(like="0", user="ana")
    return place


@pytest.fixture
def path(collection):
    return f"/?search={collection.last_search('ana')}"


def marks(collection):
    [line] = exported(collection)
    return line["yes"], line["no"]


def listed(page):
    """What the export dialog gives as it stands."""
    with page.expect_download() as download:
        press(page, "List of paths")
    return Path(download.value.path()).read_text().split()


def test_a_disagreement_is_shown_and_a_colleagues_mark_stays(page, url, path, collection):
    search = collection.resume(collection.last_search("ana"))
    search.mark(yes="8", user="ben")
    page.goto(f"{url}{path}&show=matches")
    tile(page, "8").locator(".yes").click()
    expect(page.get_by_text("Marks by ben stay.")).to_be_visible()
    tile(page, "8").locator(".no").click()
    expect(tile(page, "8").locator(".disputed")).to_contain_text("ben")
    assert collection.markers() == {"ana": 1, "ben": 1}


def test_a_box_is_taken_back_and_its_yes_stays(page, url, path, collection):
    id_ = collection.last_search("ana")
    collection.resume(id_).mark(yes=likewise.Part("8", (0, 0, 0.5, 0.5)))
    page.goto(f"{url}{path}&photo=8")
    press(page, "Remove the box")
    wait_for(lambda: collection.resume(id_).entry.marks["8"].box is None)
    assert marks(collection) == (["8"], [])


def test_a_deleted_tag_is_restored(page, url, collection):
    collection.search(like="0", user="ana").save("barns").delete()
    page.goto(url)
    page.get_by_text("1 deleted tag").click()
    press(page, "Restore barns")
    expect(page.get_by_role("link", name="barns")).to_be_visible()
    assert list(collection.tags) == ["barns"]


def test_marks_move_nothing_and_can_be_undone_and_redone(page, url, path, collection):
    page.goto(url + path)
    ids = shown(page)[:12]
    frames = [tile(page, id_).bounding_box() for id_ in ids]
    tile(page, ids[0]).locator(".yes").click()
    tile(page, ids[2]).locator(".yes").click(modifiers=["Shift"])
    page.keyboard.press("ArrowRight")
    for key, noes in (("n", 1), ("u", 0), ("Shift+U", 1)):
        page.keyboard.press(key)
        says(page, f"3 yes, {noes} no; about")
    assert [tile(page, id_).bounding_box() for id_ in ids] == frames
    history = [(mark["wanted"], mark["rank"]) for mark in exported(collection)[0]["history"]]
    assert history == [(True, 1), (True, 2), (True, 3), (False, 4), (None, None), (False, None)]
    press(page, "Sharpen")
    expect(tile(page, ids[0])).to_have_count(0)
    tile(page, unwanted := shown(page)[0]).locator(".no").click()
    listed_now = page.get_by_role("button", name="Deselect 315")
    press(page, "Select all")
    expect(listed_now).to_be_visible()
    press(page, "Export…")
    assert_accessible(page)
    taken = set(listed(page))
    assert (len(taken), taken & {*ids[:4], unwanted}) == (314, set())


def test_a_double_click_under_review_answers_once(page, url, path, collection):
    page.goto(f"{url}{path}&review=1")
    page.get_by_role("button", name="✓ Yes").dblclick(delay=100)
    says(page, "1 yes, 0 no")
    assert len(exported(collection)[0]["history"]) == 1


def test_two_reviewers_get_different_images_and_keep_their_own(page, url, collection):
    tag = collection.resume(collection.last_search("ana")).save("eights")
    tabs, judged = [page, page.context.new_page()], []
    for tab in tabs:
        tab.goto(f"{url}/?search={tag.id}&review=1")
        expect(tab.get_by_text("Why this one?")).to_be_visible()
        judged.append(tab.title().partition(" ")[0])
    assert judged[0] != judged[1]
    page.bring_to_front()
    tag.search("ben").mark(yes=judged[0])
    expect(page.get_by_text("ben marked it yes.")).to_be_visible()
    press(page, "✕ No")
    expect(page).not_to_have_title(f"{judged[0]} · eights · Likewise")
    assert page.title().partition(" ")[0] != judged[1]
    press(page, "Close")
    page.get_by_role("link", name="Disputed (1)").click()
    expect(page.locator(".tile")).to_contain_text("ben says yes and ana says no")


def test_a_reviewer_who_pauses_keeps_their_picture_or_is_told(page, url, path, monkeypatch):
    def pause(seconds, heard_of=True):
        """The server's clock moves on, and the page's too unless its machine sleeps."""
        paused.append(seconds)
        if heard_of:
            with page.expect_response("**/holds"):
                page.evaluate("ms => { Date.now = (now => () => now() + ms)(Date.now); }", 100_000)

    def given_to_a_colleague():
        route = f"{url}/api/v1/searches/{path.partition('=')[2]}/suggestions"
        return [hit["id"] for hit in httpx.get(route, params={"reviewer": "ben", "k": 8}).json()]

    paused = []
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + sum(paused))
    monkeypatch.setattr(assignments, "time", clock)
    page.goto(f"{url}{path}&review=1")
    expect(page.get_by_text("Why this one?")).to_be_visible()
    first = page.title().partition(" ")[0]
    for _ in range(2):
        pause(100)
    assert first not in given_to_a_colleague()
    pause(1000, heard_of=False)
    assert first in (theirs := given_to_a_colleague())
    pause(0)
    expect(page.get_by_role("alert")).to_contain_text("went to another reviewer")
    expect(page.get_by_text("Why this one?")).to_be_visible()
    assert page.title().partition(" ")[0] not in theirs


def test_variety_is_in_the_address_and_any_order_is_kept(page, url, path, collection, monkeypatch):
    def best(results):
        """An order that is as far from falling relevance as can be."""
        hits = plain(results)
        return hits[::-1] if results.definition.options.varied else hits

    plain = Results._best
    monkeypatch.setattr(Results, "_best", best)
    page.goto(url + path)
    first = shown(page)[0]
    page.get_by_role("switch", name="Varied").click()
    page.wait_for_url("**&varied=true")
    page.reload()
    varied = collection.resume(collection.last_search("ana"), varied=True, k=240).hits
    assert shown(page)[:12] == [hit.id for hit in varied[:12]]
    press(page, "Select all")
    expect(page.get_by_role("button", name="Deselect 319")).to_be_visible()
    page.get_by_role("switch", name="Varied", checked=True).click()
    expect(page.locator(".tile").first).to_have_attribute("data-id", first)


def test_sharpen_waits_for_the_marks(page, url, path):
    page.goto(url + path)
    first = shown(page)[0]
    with delayed(page, "**/marks", times=1):
        tile(page, first).locator(".no").click()
        press(page, "Sharpen")
        page.wait_for_timeout(300)
    expect(tile(page, first)).to_have_count(0)
    expect(page.get_by_role("button", name="Sharpen")).to_be_disabled()


def test_two_tabs_share_marks_and_undo_only_their_own(page, url, path, collection):
    other = page.context.new_page()
    for tab in (other, page):
        tab.goto(url + path)
        first, second, *_ = shown(tab)
    tile(page, first).locator(".yes").click()
    says(other, "1 yes, 0 no")
    other.bring_to_front()
    tile(other, first).locator(".no").click()
    tile(other, second).locator(".yes").click()
    says(other, "1 yes, 1 no")
    page.bring_to_front()
    says(page, "1 yes, 1 no")
    press(page, "Undo")
    expect(page.get_by_text("also marked elsewhere")).to_be_visible()
    assert marks(collection) == ([second], [first])


def test_an_export_holds_what_it_says_though_a_colleague_marks(page, url, path, collection):
    search = collection.resume(collection.last_search("ana"), user="ben")
    search.mark(yes=range(8, 240), no=range(240, 245))
    page.goto(url + path)
    page.get_by_role("link", name="Marked yes (232)").click()
    expect(page.locator("#end")).to_have_text("That is all 232 images.")
    press(page, "Export…")
    expect(page.get_by_label("Marked yes: 232 images")).to_be_checked()
    search.mark(no="8")
    press(page, "List of paths")
    expect(page.get_by_label("Marked yes: 231 images")).to_be_checked()
    assert sorted(map(int, listed(page))) == list(range(9, 240))


def test_marks_outlive_their_tab_while_the_server_is_down(page, url, path, collection):
    page.goto(url + path)
    first = shown(page)[0]
    page.route("**/api/**", lambda route: route.abort())
    tile(page, first).locator(".no").click()
    expect(page.locator(".tile.unsaved")).to_have_count(1)
    page.close()
    assert marks(collection) == ([], [])
    page.context.new_page().goto(url)
    wait_for(lambda: marks(collection) == ([], [first]))


def test_a_read_only_collection_says_that_marks_are_not_kept(page, collection, monkeypatch):
    monkeypatch.setattr(collection._store.database, "read_only", True)
    with serving(collection) as url:
        page.goto(url)
        tile(page, shown(page)[0]).locator(".like").click()
        says(page, "0 yes, 0 no; ")
        tile(page, shown(page)[0]).locator(".no").click()
        expect(page.locator("#saving")).to_contain_text("In use, but not saved")


def test_behind_tls_a_removed_users_mark_never_becomes_anothers(page, path, collection, tmp_path):
    def sign_in(token):
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")

    with (
        serving(collection, public_names=(PUBLIC_NAME,)) as url,
        tls_proxy(url, tmp_path) as public,
    ):
        page.on("dialog", lambda _: pytest.fail("The page asked before it left."))
        page.goto(public + path)
        assert_accessible(page)
        for typed, answer in (("wrong", "That token is not valid"), ("x" * 600, "Token: it must")):
            sign_in(typed)
            expect(page.get_by_role("alert")).to_contain_text(answer)
        sign_in(collection.users.add("ben"))
        first, second, *_ = shown(page)
        assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
        page.route("**/marks", lambda route: route.abort())
        tile(page, first).locator(".no").click()
        collection.users.remove("ben")
        sign_in(collection.users.add("cy"))
        page.unroute("**/marks")
        tile(page, second).locator(".yes").click()
        says(page, "1 yes, 0 no")
        assert [(m["image"], m["user"]) for m in exported(collection)[0]["history"]] == [
            (second, "cy")
        ]
        press(page, "Sign out cy")
        expect(page.get_by_label("Token")).to_be_visible()


def test_an_admin_rolls_back_and_is_told_whose_marks_go(page, url, collection):
    collection.resume(collection.last_search("ana"), user="ben").mark(yes=[8, 16, 24], no=[1, 2])
    collection.search(like="1", user="cy").mark(yes=9, no=3)
    collection.learn("rca")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    page.goto(f"{url}/?view=learning")
    press(page, "Use no model")
    expect(page.locator(".now")).to_contain_text("No model is in use")
    expect(page.get_by_role("button", name="Use model 1")).to_be_visible()
    press(page, "Remove these marks, by cy")
    expect(page.get_by_text("5 marks in 1 search")).to_be_visible()
    page.get_by_role("link", name="Searches").click()
    press(page, "Forget")
    expect(page.get_by_text("Nobody has searched yet")).to_be_visible()
    assert asked[1].endswith("With it go 5 marks by ben.")
