"""Tags in the page: no act there changes more than it says."""

import random

import pytest
from playwright.sync_api import expect

import likewise
from tests.server.browsers import assert_accessible, press, says, search, shown, tile
from tests.support import as_file, clusters, ids, log_of, wait_for

VECTORS, TOPIC = clusters()


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with likewise.open(place := tmp_path_factory.mktemp("library"), "external") as c:
        c.add_vectors(range(320), VECTORS)
        for name, user, example in (("barns", "ana", 0), ("sheds", "ben", 1)):
            found = c.search(like=example, user=user)
            found.mark(yes=range(example + 8, 48, 8), no=example + 2)
            found.save(name)
    return place


def said(collection, name):
    standing = collection.tags[name].search().entry.standing
    return {(mark.user, mark.image): mark.wanted for mark in standing}


def test_its_name_shows_its_marks_and_undo_leaves_them(page, url, collection):
    before = said(collection, "barns")
    page.goto(url)
    first, *_, twelfth = search(page, "barns")[:12]
    says(page, "5 yes, 1 no; about")
    tile(page, first).locator(".open").click(modifiers=["Control"])
    tile(page, twelfth).locator(".yes").click(modifiers=["Shift"])
    says(page, "12 yes, 1 no")
    press(page, "Undo")
    says(page, "5 yes, 1 no")
    assert said(collection, "barns") == before


@pytest.mark.parametrize("seed", range(2))
def test_undo_takes_back_the_last_act_in_this_view_and_nothing_else(page, url, collection, seed):
    """Random acts in four views of two tags, beside a plain account of them."""
    rng, names = random.Random(seed), ("barns", "sheds")
    expected = {name: said(collection, name) for name in names}
    views = [(name, collection.tags[name].id) for name in names]
    views += [(name, collection.search(name, user="ana").id) for name in names]
    steps = {view: ([], []) for view in views}

    def put(image, verdict):
        expected[name].pop(("ana", image), None)
        expected[name] |= {} if verdict is None else {("ana", image): verdict}

    for _ in range(4):
        name, id_ = view = rng.choice(views)
        page.goto(f"{url}/?search={id_}&show=matches")
        offered, (undo, redo) = shown(page)[3:9], steps[view]
        for act in rng.choices(["yes", "no", "Undo", "Redo", "colleague"], [3, 3, 4, 2, 1], k=6):
            source, target = (undo, redo) if act == "Undo" else (redo, undo)
            if act == "colleague":
                collection.tags[name].search("cy").mark(yes=(image := str(rng.randrange(300, 320))))
                expected[name]["cy", image] = True
            elif act in ("yes", "no"):
                own = [i for i in offered if not {("ben", i), ("cy", i)} & expected[name].keys()]
                old = expected[name].get(("ana", image := rng.choice(own)))
                tile(page, image).locator(f".{act}").click()
                put(image, new := None if old is (act == "yes") else act == "yes")
                undo.append((image, old, new))
                redo.clear()
            elif source:
                press(page, act)
                image, old, new = source.pop()
                if expected[name].get(("ana", image)) is new:
                    put(image, old)
                    target.append((image, new, old))
            else:
                expect(page.get_by_role("button", name=act, exact=True)).to_be_disabled()
            expect(page.locator("#saving")).not_to_contain_text("ing…")
            assert {name: said(collection, name) for name in names} == expected, act


def test_undo_takes_back_a_box_and_never_reaches_past_a_save(page, url, collection):
    (found := collection.search(like="3", user="ana")).mark(yes=likewise.Part("11", (0, 0, 1, 0.5)))
    page.goto(f"{url}/?search={found.id}&photo=11")
    press(page, "Remove the box")
    wait_for(lambda: not collection.resume(found.id).entry.marks["11"].box)
    page.keyboard.press("u")
    wait_for(lambda: collection.resume(found.id).entry.marks["11"].box)
    press(page, "Close")
    tile(page, shown(page)[0]).locator(".yes").click()
    press(page, "Save as tag")
    page.get_by_label("The tag’s name").fill("threes")
    press(page, "Save")
    expect(page.get_by_role("button", name="Undo", exact=True)).to_be_disabled()


def test_a_filtered_tag_opens_with_its_filter_and_is_not_redefined_unasked(page, url, collection):
    tag = collection.search(like="3", user="ana", kind="photo").save("stills")
    page.goto(f"{url}/?view=searches")
    page.get_by_role("link", name="By example").first.click()
    expect(page).to_have_url(f"{url}/?search={tag.id}&kind=photo")
    page.goto(f"{url}/?search={tag.id}")
    expect(page).to_have_url(f"{url}/?search={tag.id}&kind=photo")
    page.goto(f"{url}/?search={tag.id}&kind=video")
    expect(page).to_have_title("stills · Likewise")
    press(page, "Save as tag")
    asked = []
    for answer, kind in (("dismiss", "photo"), ("accept", "video")):
        page.once(
            "dialog", lambda d, answer=answer: (asked.append(d.message), getattr(d, answer)())
        )
        with page.expect_event("dialog"):
            press(page, "Save")
        wait_for(lambda kind=kind: tag.search().options.filters.kind == kind)
    assert "and so 0 matches?" in asked[0]


def test_a_refresh_shows_what_would_change_and_is_undone(page, url, collection):
    tag = collection.search(like="3", user="ana").save("threes")
    collection.import_log(as_file(log_of(TOPIC % 4, 100, mistakes=0, user="ben")))
    collection.learn()
    before, (joined, left) = ids(tag.matches()), tag.refresh(dry_run=True)
    page.goto(url)
    press(page, "Refresh threes")
    expect(page.get_by_text(f"{len(joined)} images would join.")).to_be_visible()
    assert_accessible(page)
    assert (ids(tag.matches()), len(joined) > 20) == (before, True)
    press(page, "Refresh")
    expect(page.get_by_text(f"{len(joined)} images joined, and {len(left)} left")).to_be_visible()
    assert len(tag.matches()) == len(before) + len(joined) - len(left)
    press(page, "Undo")
    expect(page.get_by_text("is as it was before the refresh")).to_be_visible()
    assert ids(tag.matches()) == before


def test_the_buttons_of_a_search_wait_for_it(page, url, collection):
    held = []
    page.route("**/api/v1/searches/**", lambda route: held.append(route))
    page.goto(f"{url}/?search={collection.tags['barns'].id}")
    for name in ("Audit", "Export…", "Save as tag"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_disabled()
    page.unroute("**/api/v1/searches/**")
    page.reload()
    expect(page.get_by_role("button", name="Audit", exact=True)).to_be_enabled()
