"""A labelling and an audit, in a browser."""

import zipfile
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import likewise
from tests.server.browsers import PHONE, assert_accessible, press
from tests.support import ids, save_photos

MODEL = "model-labelled:test"
NAMES = "<b>red</b>", "green", None


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sorting")
    with likewise.open(folder / "collection", "classic") as c:
        c.index(save_photos(folder / "photos", range(24)))
    return folder / "collection"


def ready(page):
    """Waits until a picture has been seen, and gives the name of the large one, if there is one."""
    seen = ":is(#sorting-main, #audit)[aria-busy=false] [data-picture]"
    return page.wait_for_function(
        "seen => [...document.querySelectorAll(seen)].map(node => [node.alt])[0]", arg=seen
    ).json_value()[0]


def answer(page, keys):
    """Presses the key for the picture's colour."""
    page.keyboard.press(keys[int((name := ready(page)).partition(".")[0]) % 3])
    return name


def labels_of(job):
    return {hit.path.name: hit.label for hit in job.labels() if hit.marked_by not in (None, MODEL)}


def saved(page):
    page.wait_for_function("() => !Object.keys(localStorage).some(key => key.includes('round'))")


@contextmanager
def server_down(page):
    page.context.set_offline(True)
    yield
    page.context.set_offline(False)
    saved(page)


@pytest.fixture
def job(collection):
    return collection.labelling("colours", ["red", "green"], user="ana")


@pytest.fixture
def by_number(collection):
    return {int(image.paths[0].stem): image.id for image in collection.sample(24)}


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
        answer(page, "120")
    ready(page)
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
    expect(page.locator("#sorting-count")).to_contain_text(f"Accept {len(rest)} seen")
    page.keyboard.press("Enter")
    expect(page.get_by_label(f"Exception: {denied}", exact=True)).to_have_count(0)
    assert labelled() == before | {moved: NAMES[0]} | dict.fromkeys(rest, "green")
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    press(page, "Audit")
    expect(page.locator("#audit")).to_contain_text("image 1 of 24")
    expect(page.locator("#audit .primary:visible")).to_have_count(0)
    [audit] = collection.audits()
    audit.label({hit.id: NAMES[int(hit.path.stem) % 3] for hit in audit.images[:21]})
    page.reload()
    for _ in range(3):
        answer(page, "120")
    expect(page.locator("#audit")).to_contain_text("Accuracy:")
    page.get_by_role("link", name="Back to the result").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export: Training folders").click()
    assert (
        sum(name.endswith(".png") for name in zipfile.ZipFile(download.value.path()).namelist())
        == 16
    )


def test_a_search_is_audited_across_learning_and_a_reload_and_extended(
    page, url, collection, by_number
):
    search = collection.search(like=by_number[0], user="ana")
    first = search.audit(4, seed=0)
    page.goto(f"{url}/?search={search.id}")
    expect(page.locator(".tile").first).to_be_visible()
    press(page, "Audit")
    expect(page.get_by_role("heading", name="Is this like the examples?")).to_be_visible()
    expect(page.locator("#audit .strip img")).to_have_count(1)
    answer(page, "ynn")
    wrong = answer(page, "nyy")
    page.keyboard.press("u")
    assert answer(page, "ynn") == wrong
    saved(page)
    collection.learn("cpsl")
    page.get_by_role("link", name="Back to the result").click()
    press(page, "Audit")
    ready(page)
    page.reload()
    expect(page.locator("#audit")).to_contain_text("image 3 of 4")
    assert_accessible(page)
    press(page, "Stop here")
    expect(page.locator("#audit")).to_contain_text("Answers: 2 by ana")
    page.keyboard.press("y")
    press(page, "Go on")
    ready(page)
    with server_down(page):
        for _ in range(2):
            answer(page, "ynn")
    expect(page.locator("#audit")).to_contain_text("Answers: 4 by ana")
    assert_accessible(page)
    page.get_by_label("How many more").fill("1")
    press(page, "Judge more")
    answer(page, "ynn")
    expect(page.locator("#audit")).to_contain_text("Answers: 5 by ana")
    [audit] = collection.audits()
    reds = {hit.id for hit in audit.images if int(hit.path.stem) % 3 == 0}
    marks = collection.resume(search.id).entry.marks
    assert {id_: mark.wanted for id_, mark in marks.items()} == {
        i: i in reds for i in ids(audit.images)
    }
    assert audit.id == first.id
    page.goto(f"{url}/?view=audit")
    expect(page.locator("#audit")).to_contain_text("5 of 5 images judged")


def test_only_pictures_that_were_seen_are_labelled(page, url, job, collection, by_number):
    """A model has labelled them all, so they are all among the guesses of one class."""
    job.label({by_number[0]: "red"})
    collection.labelling("colours", user=MODEL).label(dict.fromkeys(by_number.values(), "red"))
    before, broken = labels_of(job), job.guesses("red")[0]
    page.route(f"**/thumbnails/{broken.id}", lambda route: route.abort())
    page.set_viewport_size(PHONE | {"height": 500})
    page.goto(f"{url}/?view=sort&of=colours&show=grid&label=red")
    ready(page)
    in_sight = page.evaluate(
        """[...document.querySelectorAll(".guesses button")]
            .filter(tile => tile.getBoundingClientRect().top < innerHeight)
            .map(tile => tile.ariaLabel.split(" ")[1])"""
    )
    assert len(in_sight) < page.locator(".guesses button").count()
    page.get_by_role("button", name="Accept").dblclick(delay=60)
    saved(page)
    new = labels_of(job).keys() - before.keys()
    assert set() < new <= {*in_sight} - {broken.path.name}
    collection.forget(user=MODEL)
    page.get_by_role("link", name="Label the next").click()
    expect(page.locator("#sorting-main[aria-busy=false] .large")).to_be_visible()
    page.keyboard.press("Enter")
    page.wait_for_function("() => !document.querySelector('[aria-busy=false] .large')")
    page.keyboard.press("Enter")
    saved(page)
    assert len(labels_of(job)) == len(before) + len(new) + 1


def test_a_class_is_split_merged_and_each_undo_takes_back_one_act(page, url, job, by_number):
    job.label({by_number[n]: "red" for n in (0, 2, 3, 5)})
    states = [(labels_of(job), job.classes)]
    page.goto(f"{url}/?view=sort&of=colours&show=labels&label=red")
    expect(page.locator("#sorting-main[aria-busy=false] .guesses button")).to_have_count(4)
    for number in (2, 5, 0):
        press(page, f"Select: {number}.png")
    page.keyboard.press("u")
    assert_accessible(page)
    press(page, "New class…")
    page.get_by_label("The class’s name").fill("blue")
    press(page, "Move")
    expect(page.locator("#sorting-side")).to_contain_text("blue")
    states.append((labels_of(job), job.classes))
    assert states[-1][0] == {"0.png": "red", "3.png": "red", "2.png": "blue", "5.png": "blue"}
    press(page, "Classes…")
    page.get_by_label("What to do").select_option("merge")
    page.get_by_label("Which class").select_option("blue")
    page.get_by_label("The new name, or the class").fill("green")
    expect(page.locator("#classes")).to_contain_text("2 labels will move from “blue” to “green”")
    press(page, "Do it")
    expect(page.locator("#notice")).to_contain_text("2 labels moved")
    expect(page.locator("#sorting-side")).not_to_contain_text("blue")
    page.locator("#notice").get_by_role("button", name="Undo").click()
    expect(page.locator("#sorting-side")).to_contain_text("blue")
    assert (labels_of(job), job.classes) == states.pop()
    page.keyboard.press("u")
    expect(page.locator(".guesses button")).to_have_count(4)
    assert (labels_of(job), job.classes) == states.pop()
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_labels_wait_for_the_server_and_overrule_nothing_later(page, url, job, collection):
    page.goto(f"{url}/?view=sort&of=colours")
    ready(page)
    page.wait_for_load_state("networkidle")
    with server_down(page):
        first, second, _ = (answer(page, "111") for _ in range(3))
        page.keyboard.press("u")
        expect(page.locator("#sorting-main")).to_contain_text("4 changes unsaved")
        [path] = (hit.path for hit in job.labels() if hit.path.name == second)
        collection.labelling("colours", user="ben").label({path: "green"})
        job.rename_class("red", "scarlet")
        job.rename("hues")
    assert labels_of(job) == {first: "scarlet", second: "green"}


def test_nothing_is_called_done_while_work_remains_and_a_kept_label_stays_kept(
    page, url, job, by_number
):
    job.label(
        {id_: ("red", "green", None)[n % 3] for n, id_ in by_number.items() if n}
        | {by_number[3]: "green"}
    )
    page.goto(f"{url}/?view=sort&of=colours")
    ready(page)
    page.keyboard.press("s")
    main = page.locator("#sorting-main")
    expect(main).to_contain_text("Still without a person’s label: 1 image")
    press(page, "Show them again")
    answer(page, "120")
    expect(main).to_contain_text("Every image has a label")
    expect(main).not_to_contain_text("All done")
    page.get_by_role("link", name="Still to check").click()
    for _ in range(doubtful := len(job.doubtful())):
        ready(page)
        page.keyboard.press("Enter")
    expect(main).to_contain_text("All done")
    page.reload()
    expect(main).to_contain_text("No label looks mistaken")
    assert (doubtful > 0, labels_of(job)["3.png"]) == (True, "green")


def test_many_classes_are_chosen_by_name_or_number_and_fit_a_phone(page, url, collection):
    names = [f"kind {n}" for n in range(12)] + ["Salmon", "red pepper", "Ugli"]
    job = collection.labelling("many", names, user="ana")
    page.goto(f"{url}/?view=sort&of=many")
    expected = {}
    for keys, name in (
        ("sa\n", "Salmon"),
        ("pep\n", "red pepper"),
        ("12", "kind 11"),
        ("u\n", "Ugli"),
    ):
        expected[ready(page)] = name
        page.keyboard.type(keys)
    stray = ready(page)
    page.keyboard.type("zebra\n1")
    expect(page.locator(".typed")).to_contain_text("Typed “1”")
    expect(page.locator(".typed")).not_to_contain_text("Typed")
    page.keyboard.type("02")
    page.set_viewport_size(PHONE)
    ready(page)
    assert labels_of(job) == expected | {stray: "kind 1"}
    for control in page.locator("#sorting-main").locator("button, img").all():
        expect(control).to_be_in_viewport(ratio=1)
