"""Every number and sentence that the page shows is a claim. Here each is held against the API.

What the page says in answer to a change is tested beside that change, in the other modules.
"""

import shutil
import string
from functools import cache

import httpx
import pytest
from playwright.sync_api import expect

import likewise
from tests.server.browsers import press, visit
from tests.support import encoded, picture, save_photos

LONG = "the_supplier_s_own_reference_number_for_this_article_in_the_catalogue"

#: The API's answers, by the names under which the claims use them.
ANSWERS = {
    "status": "status",
    "deleted": "tags?deleted=true",
    "new": "tags/new?name=reds&peek=true",
    "groups": "overview",
    "reds": "searches/{reds}",
    "reds_matches": "searches/{reds}/matches",
    "reds_late": "searches/{reds}/matches?folder={late}",
    "reds_yes_late": "searches/{reds}/marks?wanted=true&folder={late}",
    "sidecars": "tags/sidecars?name=reds",
    "named": "searches/{named}",
    "blues": "searches/{blues}",
    "blues_matches": "searches/{blues}/matches",
    "blues_sure": "searches/{blues}/matches?min_relevance=0.05",
    "asked": "searches/{blues}/suggestions?k=16",
    "again": "searches/{again}",
    "untaught": "searches/{again}?taught=false",
    "cheap": "searches/{cheap}",
    "videos": "searches/{blues}?kind=video",
    "photo": "images/sku/1",
    "models": "models",
    "phrases": "phrases",
    "markers": "log/users",
    "folders": "folders/indexed",
    "copies": "duplicates",
    "counts": "labellings/counts?name=colours",
    "guess": "labellings/suggestions?name=colours",
    "audit": "audits/{audit}",
}

#: Each state is an address, and perhaps some buttons to press there. In a claim, `:n` gives the
#: length of an answer, and `:%` a chance.
CLAIMS = {
    ("",): [
        ("#greeting", "Search {status[images]} images"),
        (".cards li:has-text('reds')", "{new:n} new"),
        (".cards li:has-text('reds')", "{reds[yes]:n} marked yes"),
        (".cards li:has-text('bargains')", "price ≤ 50, brand is Acme or Bolt"),
        ("summary", "{deleted:n} deleted tag"),
        (".groups li:first-child", "{groups[0][count]} images"),
    ],
    ("group={group}",): [
        ("#message", "{groups[0][count]} images that look alike"),
        ("#end", "That is all {groups[0][count]} images."),
    ],
    ("search={reds}",): [
        ("#message", "This is the tag “reds”, and your marks teach it."),
        ("#tabs", "Matches ({reds_matches[count]})Marked yes ({reds[yes]:n})No ({reds[no]:n})"),
        ("#progress", "{reds[yes]:n} yes, {reds[no]:n} no; "),
        ("#saving", "Saved"),
        (".tile:first-child .badge", "{reds[hits][0][relevance]:%}"),
        ("#end", "That is all {reds[hits]:n} images."),
    ],
    ("search={reds}&show=matches",): [
        ("#message", "{reds_matches[count]} matches: {reds_matches[yes]} marked yes, 1 example"),
        ("#end", "That is all {reds_matches[count]} images."),
    ],
    ("search={reds}&show=new&of=reds",): [("#message", "{new:n} new images for “reds”.")],
    ("search={reds}&show=yes&folder={late}",): [
        ("#active", "in late"),
        ("#filters-button", "Filters (1)"),
        ("#message", "Only those within these filters: in late."),
        ("#progress", " within the filters"),
        ("#end", "That is all {reds_yes_late:n} images."),
    ],
    ("search={reds}&folder={late}", "Export…"): [
        ("#sets", "Matches: {reds_late[count]} images"),
        ("#sets", "Marked yes: {reds_late[yes]} images"),
        ("#sidecars-note", "” for {sidecars[images]} images"),
        ("#sidecars-note", "” for {reds_matches[count]} images"),
    ],
    ("search={named}",): [
        ("#message", "This is the tag “bargains” (price ≤ 50, brand is Acme or Bolt)"),
        ("#end", "That is all {named[hits]:n} images."),
    ],
    ("search={cheap}",): [
        ("#active", "price ≤ 50, brand is Acme or Bolt"),
        ("#filters-button", "Filters (1)"),
        ("#progress", " within the filters"),
        ("#end", "That is all {cheap[hits]:n} images."),
    ],
    ("search={cheap}&photo=sku/1",): [
        ("#facts", "Size{photo[width]} × {photo[height]}"),
        ("#facts", "price{photo[fields][price]}"),
    ],
    ("search={blues}",): [
        ("#tabs", "Disputed ({blues[disputed]:n})"),
        ("#tabs", "Matches ({blues_matches[count]})"),
    ],
    ("search={blues}&show=disputed",): [(".disputed", "ben says no and cy says yes")],
    ("search={blues}&cut=5", "Save as tag"): [
        ("#tabs", "Matches ({blues_sure[count]})"),
        ("#active", "5% or more"),
        ("#tag", "its cut-off is 5%."),
    ],
    ("search={blues}&kind=video",): [
        ("#message", "There are no hits within these filters: only videos."),
        ("#message", "Without the filters, {videos[filtered_out][matches]} images would match."),
    ],
    ("search={blues}&review=1",): [
        ("#facts", "{blues[yes]:n} yes, {blues[no]:n} no; "),
        ("#facts", "It was {asked[0][relevance]:%} likely when it was picked."),
    ],
    ("search={again}",): [("#message", "Uses {again[taught_by][ben]} earlier marks by ben")],
    ("search={again}&taught=false&photo={untaught}",): [
        ("#message", "Earlier marks are left out."),
        ("#facts", "The chance that you want it is {untaught[hits][0][relevance]:%}."),
    ],
    ("view=searches",): [(".cards li:has-text('cy')", "{blues[yes]:n} yes, {blues[no]:n} no")],
    ("view=learning",): [
        (".now", "use model {status[model]}, which was learned from {models[0][marks]} marks"),
        ("#panel", "The log holds {status[marks]} marks in {status[searches]} searches."),
        (".cards .active", "Model {status[model]} (in use)"),
        (".cards li:has-text('late')", "{phrases[0][users][ben]} marks by ben"),
        (".cards li:has([aria-label$='by ana'])", "{markers[ana]} marks"),
    ],
    ("view=library",): [
        ("#panel", "{folders[0][path]}{folders[0][files]} files"),
        ("#panel", "{copies:n} group of copies."),
        (".copies li:last-child", "{copies[0][1][width]} × {copies[0][1][height]}"),
        (".copies li:last-child", "the very same bytes"),
    ],
    ("view=labels",): [(".cards", "colours{counts[0][label]}, {counts[1][label]}")],
    ("view=sort&of=colours",): [
        ("#sorting-side", "{counts[0][label]}{counts[0][people]} of "),
        ("#sorting-main", "{guess[0][relevance]:%} sure."),
    ],
    ("view=sort&of=colours&show=grid&label=warm",): [
        ("#sorting-main", "Guesses ({counts[0][guessed]})Labelled ({counts[0][people]})"),
    ],
    ("view=audit",): [(".cards", "0 of {audit[size]} images judged")],
    ("view=audit&audit={audit}",): [
        ("#audit", "{audit[question]}"),
        ("#audit", "image 1 of {audit[size]}, drawn at random."),
    ],
}


class Claims(string.Formatter):
    def __init__(self, answer):
        self._answer = cache(answer)

    def get_value(self, key, args, kwargs):
        return self._answer(key)

    def format_field(self, value, format_spec):
        if format_spec == "%":
            return f"{min(value, 0.99):.0%}"
        return str(len(value) if format_spec == "n" else value)


def files(numbers):
    return [f"{'early' if number < 12 else 'late'}/{number}.png" for number in numbers]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims").resolve()
    save_photos(folder / "photos/early", range(12))
    late = save_photos(folder / "photos/late", range(12, 30))
    shutil.copy(late / "12.png", late / "twin.png")
    with likewise.open(folder / "collection", "classic") as c:
        c.index(folder / "photos")
        for number, price in enumerate((20, 30, 40, 90), 1):
            fields = {"price": price, "brand": "Acme", LONG: "AC-2024-00817"}
            c.put(f"sku/{number}", encoded(picture(100 + 3 * number)), fields=fields)
        reds = c.search(like="early/0.png", user="ana")
        reds.mark(yes=files(range(3, 24, 3)), no=files([1, 2, 4, 5]))
        reds.save("reds").audit(10, seed=0)
        where = {"price": {"lte": 50}, "brand": ["Acme", "Bolt"]}
        c.search(like="early/1.png", user="ana", where=where).save("bargains")
        c.search(like="early/7.png", user="ana").save("gone").delete()
        c.search("late", user="ben").mark(yes=files([13, 16, 19]), no=files([14, 15]))
        job = c.labelling("colours", ["warm", "cold"], user="ana")
        job.label(dict.fromkeys(files([0, 3]), "warm") | dict.fromkeys(files([1, 2]), "cold"))
        c.index(save_photos(late, [30, 33]).parent)
        c.learn("rca")
        c.duplicates()
    return folder / "collection"


@pytest.fixture
def api(url):
    with httpx.Client(base_url=f"{url}/api/v1/", timeout=30) as client:
        yield client


def test_what_each_state_claims_is_what_the_api_says(page, url, api, collection):
    blues = collection.search(like="early/2.png", user="cy")
    blues.mark(no="early/8.png", user="ben")
    blues.mark(yes=files([5, 8]), no="early/0.png")
    again, bargains = collection.search("late", user="ana"), collection.tags["bargains"]
    where = api.get(f"searches/{bargains.id}").json()["filters"]["where"]
    ids = {
        "reds": collection.tags["reds"].id,
        "named": collection.search("bargains", user="ana").id,
        "cheap": collection.search(like="early/4.png", user="ana", where=where).id,
        "blues": blues.id,
        "again": again.id,
        "untaught": again.with_options(taught=False).hits[0].id,
        "audit": collection.audits()[0].id,
        "group": collection.overview()[0].images[0].id,
        "late": collection.folders()[-1],
    }
    true = Claims(lambda name: api.get(ANSWERS[name].format(**ids)).raise_for_status().json())
    page.goto(url)
    for (address, *buttons), claims in CLAIMS.items():
        visit(page, address.format(**ids))
        for name in buttons:
            press(page, name)
        for selector, claim in claims:
            expect(page.locator(selector), claim).to_contain_text(true.format(claim))
        if buttons:
            page.keyboard.press("Escape")

    visit(page, "view=learning")
    phrases, [model] = api.get("phrases").json(), api.get("models").json()
    strips = [one["images"] for one in (*phrases, *model["concepts"])]
    expect(page.locator(".strip")).to_have_count(len(strips))
    drawn = "all => all.map(one => [...one.children].map(({src}) => src.slice(-16)))"
    assert page.locator(".strip").evaluate_all(drawn) == strips

    visit(page, f"search={ids['cheap']}&photo=sku/1")
    expect(page.locator("#facts")).to_contain_text(LONG)
    assert page.evaluate("document.querySelector('#facts dd').offsetWidth") > 150


def test_a_count_says_what_is_sure(page, url, collection, monkeypatch):
    (found := collection.search(like="early/2.png", user="ana")).mark(yes="early/5.png")
    page.goto(url)
    for remaining, words in {
        (120, 0, 323): "probably some more. A few marks will settle the rest.",
        (28, 9, 76): "at least 9 more. A few marks will settle the rest.",
        (5, 2, 9): "about 5 more (2 to 9)",
        (3, 3, 3): "about 3 more",
        (0, 0, 23): "probably no more (at worst 23)",
        (0, 0, 0): "no more. You can stop.",
    }.items():
        monkeypatch.setattr(likewise.Search, "remaining", remaining)
        visit(page, "view=labels")
        visit(page, f"search={found.id}")
        expect(page.locator("#progress")).to_have_text(f"1 yes, 0 no; {words}")
    for low, words in ((0, "some probably fit."), (9, "at least 9 fit.")):
        monkeypatch.setattr(likewise.Search, "remaining", (120, low, 323))
        visit(page, f"search={collection.search(like='early/2.png').id}")
        expect(page.locator("#progress")).to_contain_text(f"0 yes, 0 no; {words}")


def test_a_mark_counts_once_wherever_it_is_held(page, url, collection):
    found = collection.search("early", user="ana")
    page.goto(f"{url}/?search={found.id}&folder={collection.folders()[1]}")
    expect(page.locator("#end")).to_have_text("That is all 12 images.")
    before = collection.markers()["ana"]
    press(page, "Select all")
    expect(page.get_by_role("button", name="Deselect 12")).to_be_visible()
    page.keyboard.press("y")
    page.get_by_role("searchbox").fill("Early")
    press(page, "Add to this search")
    expect(page).to_have_title("Early · Likewise")
    press(page, "Save as tag")
    press(page, "Save")
    expect(page.get_by_text("Saved as “Early”")).to_be_visible()
    page.get_by_role("link", name="Matches (12)").click()
    expect(page.locator("#message")).to_contain_text("12 matches: 12 marked yes.")
    visit(page, "view=learning")
    expect(page.locator(".cards li", has_text="early")).to_contain_text("12 marks by ana")
    expect(page.locator("li:has([aria-label$='by ana'])")).to_contain_text(f"{before + 12} marks")


def test_a_report_goes_with_its_model_and_a_question_counts_what_goes(page, url, collection):
    page.goto(f"{url}/?view=learning")
    press(page, "Learn now")
    report = page.get_by_text("count with or without a model")
    expect(report).to_be_visible()
    collection.use_model(None if collection.status().model else 1)
    expect(report).to_have_count(0)
    name = "Model 1" if collection.status().model else "No model"
    expect(page.locator(".cards .active")).to_contain_text(f"{name} (in use)")

    collection.search(like="early/1.png", user="ana").mark(yes="early/4.png", user="ben")
    (own := collection.search(like="early/2.png", user="ana")).mark(yes=files([5, 8]))
    own.mark(clear="early/8.png")
    shown = [image.id for image in collection.sample(3)]
    for user in ("ana", "ana", "ana", "ben"):
        collection.feedback("a lamp", shown=shown, clicked=shown[:1], user=user)
    collection.feedback("a lamp", shown=shown, yes=shown[:1], user="ana")
    before, asked = collection.status(), []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    with page.expect_response("**/log?user=ana"):
        press(page, "Remove these marks, by ana")
    after = collection.status()
    marks, searches, visits = (
        getattr(before, name) - getattr(after, name) for name in ("marks", "searches", "visits")
    )
    assert asked[0].startswith(f"Delete {marks} marks, {searches} searches, and 4 visits by ana")
    assert (visits, {"reds", "bargains"} <= {*collection.tags}) == (4, True)


def test_as_many_sidecars_come_as_were_promised(page, url, api, collection):
    tag = collection.tags["reds"]
    page.goto(f"{url}/?search={tag.id}&show=yes&kind=video")
    press(page, "Export…")
    expect(page.locator("#sidecars-note")).to_contain_text("for 7 images")
    tag.search("ben").mark(yes=["late/24.png", "sku/1"])
    press(page, "Sidecars")
    expect(page.locator("#export")).to_contain_text("The tag has changed")
    expect(page.locator("#sidecars-note")).to_contain_text("for 9 images")
    press(page, "Sidecars")
    expect(page.get_by_role("alert")).to_have_text(
        "Exported sidecars for 8 images. Left out 1: missing.txt says why."
    )


def test_conditions_on_fields_and_a_tag_stay_until_they_are_removed(page, url, collection):
    found = collection.search(
        like="early/4.png", user="ana", where={"price": {"gt": 25}}, tag="bargains"
    )
    page.goto(f"{url}/?view=searches")
    page.locator(f"a[href*='{found.id}']").click()
    expect(page.locator("#active")).to_have_text("tagged bargains×price > 25×")
    press(page, "Remove the filter: tagged bargains")
    expect(page.locator("#end")).to_have_text("That is all 3 images.")
    press(page, "Remove the filter: price > 25")
    expect(page.locator("#end")).to_have_text(f"That is all {len(collection) - 1} images.")
    expect(page.locator("#active")).to_be_empty()
