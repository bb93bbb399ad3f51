import io
import json
import re
import shlex

import numpy as np
import pytest

import likewise
from likewise import LikewiseError
from tests.catalogue.visitors import visits
from tests.support import ROOT, as_file, save_photos

QUERY = {
    "query_id": "q1",
    "user_query": "lamp",
    "client_id": "v17",
    "timestamp": "2025-02-18T10:00:00Z",
    "query_response_hit_ids": ["1", "2", "3"],
}


def event(action, image, place=1, **more):
    attributes = {"object": {"object_id": image}, "position": {"ordinal": place}}
    return {"action_name": action, "query_id": "q1", "event_attributes": attributes, **more}


EVENTS = [event("click", 2), event("add_to_cart", "2"), event("product_hover", "3")]
IMPRESSIONS = [event("impression", n, n, user_query="lamp", client_id="v17") for n in (3, 1, 2)]
LOGS = {
    "lines": as_file([{"Text": "lamp", "shown": [1, 2, 3], "clicked": 2, "user": "v17"}]).read(),
    "other names": b'{"query": "lamp", "shown": [1, 2, 3], "clicks": [2], "user_id": "v17"}',
    "wide": b"Clicks in May\n\nQuery;User;Shown;Clicked\nlamp;v17;1|2|3;2\n;;;\n",
    "spaces": b"text,user,shown,clicked\nlamp,v17,1 2 3,2\n",
    "long": b"visit_id,query,visitor,item,position,clicked\n7,lamp,v17,3,3,0\n7,lamp,v17,1,1,\n"
    b"7,lamp,v17,2,2,TRUE\n",
    "ubi": as_file([*EVENTS, QUERY]).read(),
    "bulk": as_file(
        x for one in [QUERY, *EVENTS] for x in ({"index": {"_index": "u"}}, one)
    ).read(),
    "answer": json.dumps(
        {"hits": {"hits": [{"_source": x} for x in [QUERY, *EVENTS]]}}, indent=1
    ).encode(),
    "impressions": as_file([*IMPRESSIONS, *EVENTS]).read(),
}


def stored(c):
    return [(one.text, one.user, one.shown, one.clicked) for one in c.visits()]


@pytest.mark.parametrize("name", LOGS)
def test_every_form_of_a_log_gives_the_same_visit_once(toy, name):
    assert [toy.import_log(io.BytesIO(LOGS[name])).visits for _ in range(2)] == [1, 0]
    assert stored(toy) == [("lamp", "v17", ["1", "2", "3"], ["2"])]


def test_events_join_queries_that_were_imported_before(toy):
    with pytest.raises(LikewiseError, match="queries first"):
        toy.import_log(as_file(EVENTS))
    toy.import_log(as_file([QUERY]))
    report = toy.import_log(as_file([*EVENTS, event("click", "1", query_id="lost")]))
    assert (report.visits, sum(report.left_out.values()), len(report.left_out)) == (1, 2, 2)
    assert stored(toy) == [("lamp", "v17", ["1", "2", "3"], ["2"])]
    assert next(toy.visits()).time == 1739872800


def test_equal_visits_are_all_kept(toy):
    rows = "query,item,clicked\n" + "lamp,1,0\nlamp,2,1\n" * 3
    assert toy.import_log(io.BytesIO(rows.encode())).visits == 3
    assert toy.import_log(io.BytesIO(f"{rows}sofa,1,0\n".encode())).visits == 1
    assert toy.import_log(io.BytesIO(rows.replace("lamp,1,0", "sofa,1,0", 1).encode())).visits == 4


@pytest.mark.parametrize(
    "table",
    [
        "id,query,user,item,position,clicked\n1,a,u,1,1,f\n2,a,u,2,2.0,t\n3,b,u,3,1,f\n4,b,u,4,2,t",
        "visit,query,user,item,clicked\n7,a,u,1,0\n7,a,u,2,1\n7,b,u,3,0\n7,b,u,4,1",
        "session_id,query,user,item,clicked\ns,a,u,1,0\nt,a,u,3,0\ns,a,u,2,1\nt,a,u,4,1",
        "time,query,item,clicked\n2025-01-01,a,1,0\n2025-01-02,a,3,0\n2025-01-01,a,2,1\n2025-01-02,a,4,1",
    ],
)
def test_rows_of_shown_items_are_gathered_into_their_visits(toy, table):
    toy.import_log(io.BytesIO(table.encode()))
    assert [one[2:] for one in stored(toy)] == [(["1", "2"], ["2"]), (["3", "4"], ["4"])]


def test_useless_documents_are_counted_and_later_pages_join_their_visit(toy):
    odd = [{"user_query": "x" * 3000}, {"timestamp": "May"}, {"user_query": None}]
    first = [
        QUERY | {"query_response_hit_ids": ["1", None]},
        *(QUERY | {"query_id": "q2"} | one for one in odd),
    ]
    report = toy.import_log(as_file(first), service="shop")
    assert (report.visits, sum(report.left_out.values())) == (1, 3)
    arrays = [[QUERY | {"query_response_hit_ids": ["1", "4"]}], [event("click", "4")]]
    toy.import_log(as_file(arrays), service="shop")
    assert stored(toy) == [("lamp", "shop/v17", ["1", "4"], ["4"])]


def test_a_column_that_is_nearly_numbers_is_mended_or_named(run, photos, tmp_path, caplog):
    rows = "id,image,weight,price\n7,photos/1.png,N/A,$20\n8,photos/2.png,1e-05,5\n"
    (file := tmp_path / "items.csv").write_text(rows)
    run("put", file, "--encoder", "classic")
    assert "'price' is text, and takes no range, since it has '$20'" in caplog.text
    assert run("search", "--where", "weight<1") == "8\n"


def test_a_bad_line_is_named_and_nothing_is_imported(toy):
    lines = [{"text": "lamp", "shown": [1]}, {"text": "lamp", "shown": [1], "time": "May"}]
    with pytest.raises(LikewiseError, match=r"Line 2: .*'May'.*Nothing was imported"):
        toy.import_log(as_file(lines))
    assert stored(toy) == []


@pytest.mark.parametrize(
    "table",
    [
        'id,image,Price,code,sizes,new\n7,photos/1.png,19.5,007,"[""S""]",true\n8,photos/2.png,5,1,,\n',
        'Spring\n\nID;Image;Price;code;sizes;new\n7;photos/1.png;19,5;007;"[""S""]";TRUE\n;;;;;\n'
        "8;photos/2.png;5;1;;\n",
    ],
)
def test_a_catalogue_is_put_filtered_and_removed(run, photos, tmp_path, table):
    (file := tmp_path / "items.csv").write_text(table)
    assert [run("put", file, "--encoder", "classic") for _ in range(2)] == [
        "2 added.\n",
        "2 unchanged.\n",
    ]
    for test in ("Price>5", "code=007|9", "sizes=S", "new=true", '{"Price": 19.5}'):
        [hit] = json.loads(run("search", "--where", test, "--json"))["hits"]
        assert hit["fields"] == {"Price": 19.5, "code": "007", "sizes": ["S"], "new": True}
    assert run("search", "--where", "code=1", "--where", "Price<=5") == "8\n"
    file.write_text("id,image\n9,photos/3.png\n10,photos/gone.png\n")
    assert re.search("1 added, 1 failed.*Line 3, '10'", run("put", file, status=1), re.S)
    assert run("remove", "7", "--list", file) == "Removed 2 images.\n"


def test_numbers_that_could_be_read_in_two_ways_are_refused(run, tmp_path):
    (file := tmp_path / "items.csv").write_text("id;price\n7;1,200\n")
    assert "decimals or thousands" in run("put", file, status=1)


def test_each_query_of_a_run_is_reranked_by_its_own_words(run, toy, tmp_path):
    for topic in (0, 1):
        toy.add_visits(visits(f"range {topic}", topic, 20))
    lines = (f"{q} Q0 {n} {n} {999 - n} x\n" for q in "ab" for n in range(162, 178))
    (tmp_path / "run").write_text("".join(lines))
    (tmp_path / "topics").write_text("b\trange 1\na\trange 0\n")
    ranked = run("rerank", tmp_path / "run", "--topics", tmp_path / "topics").splitlines()
    assert [int(line.split()[2]) % 8 for line in ranked[::16]] == [0, 1]


def test_the_manuals_program_goes_from_a_catalogue_to_a_gain(
    run, tmp_path, monkeypatch, capfdbinary
):
    """Drawing n has the colour n % 3, and the simulated visitors want red."""
    monkeypatch.chdir(tmp_path)
    save_photos(tmp_path / "photos", [*range(45), 900])
    rows = "".join(f"sku/{n},photos/{n}.jpg,Acme,{n}\n" for n in range(45))
    for photo in (tmp_path / "photos").iterdir():
        photo.rename(photo.with_suffix(".jpg"))
    (tmp_path / "catalogue.csv").write_text(f"id,image,brand,price\n{rows}")
    rng, log = np.random.default_rng(0), []
    for _ in range(150):
        shown = rng.permutation(45)[:15]
        clicked = shown[
            rng.random(15) < (0.05 + 0.6 * (shown % 3 == 0)) / (1 + 0.2 * np.arange(15))
        ]
        lists = {"shown": shown, "clicked": clicked}
        log.append(
            {"text": "a lamp"} | {key: [f"sku/{n}" for n in its] for key, its in lists.items()}
        )
    (tmp_path / "visits.jsonl").write_bytes(as_file(log).read())
    likewise.open("shop.likewise", "classic").close()
    page = (ROOT / "docs/catalogue.md").read_text()
    commands, program = (
        re.search(f"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("sh", "python")
    )
    *_, finding = [run(*shlex.split(line)[1:]) for line in commands.splitlines()]
    assert "Reranking would help" in finding
    exec(program, {})
    assert b"['sku/900', " in (out := capfdbinary.readouterr().out)
    assert b"'sku/901'] not here yet: ['sku/901']" in out
