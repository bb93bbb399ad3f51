import csv
import io
import json
import operator
import os
import signal
from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import likewise
from likewise import Item, LikewiseError, NotFoundError, Part, UnreadableImageError
from tests.store.forks import exit_status, started
from tests.support import Tiles, clusters, difference, encoded, ids, picture, wait_for

FIELDS = {
    "brand": "Acme'); DROP TABLE fields; --",
    'a "b".c': ["S", "=1+1"],
    "price": 20,
    "weight": 0.5,
    "new": True,
    "day": date(2024, 5, 31),
    "at": datetime(2024, 5, 31, 14, tzinfo=UTC),
}


def test_an_image_is_kept_shown_replaced_and_removed(place, photos, monkeypatch):
    with likewise.open(place, "classic") as c:
        data = (photos / "1.png").read_bytes()
        sources = photos / "0.png", data, data, picture(2), c.encode(picture(3))[0]
        items = [Item(f"sku/{n}", one, FIELDS) for n, one in enumerate(sources)]
        assert c.put_all(items).added == 5
        with monkeypatch.context() as patch:
            patch.setattr("likewise.indexing.active_encoder.encode_locally", None)
            state = c._store.state()
            assert (c.put_all(items).unchanged, c._store.state()) == (5, state)
            assert c.put("sku/2", fields={"price": 5}).updated == 1
        (photos / "0.png").unlink()
        assert difference(Image.open(io.BytesIO(c.picture("sku/0"))), picture(0)) < 3
        [twin] = c.search(like="sku/1", k=1).hits
        assert (twin.id, twin.fields, twin.width) == ("sku/2", {"price": 5}, picture(1).width)
        assert c.search(like=Part("sku/0", (0, 0, 1, 1))).hits[0].fields == FIELDS
        assert c.put("sku/0", picture(4)).replaced == 1
        assert difference(Image.open(io.BytesIO(c.picture("sku/0", large=True))), picture(4)) < 3
        assert c.images(["sku/0"])[0].fields == FIELDS
        assert c.remove(["sku/0", "sku/4", "never"]) == (2, ["never"])
        assert (len(c), c.check(), c.images(["sku/0"])[0].fields) == (3, [], {})
        with pytest.raises(NotFoundError):
            c.picture("sku/0")


def test_a_batch_names_what_failed_and_stores_the_rest(album, photos):
    owned, other = ids(album.sample(2))
    bad = {
        "Cannot read its picture": Item("a", b"no picture"),
        "No such file": Item("b", photos / "gone.png"),
        "numbers each": Item("c", [1.0, 2.0]),
        "needs a picture": Item("d", fields={"price": 1}),
        "not dict": Item("e", picture(1), {"size": {"width": 1}}),
        "not nan": Item("f", picture(1), {"price": float("nan")}),
        "Give it as text": Item("g", picture(1), {"code": 2**53 + 1}),
        "further up": Item("good", picture(2)),
        "A folder holds": Item(other, picture(3)),
        "is empty": Item("", picture(3)),
    }
    report = album.put_all([Item("good", picture(1)), *bad.values(), Item(owned, fields={"n": 1})])
    assert (report.added, report.updated, len(album), album.check()) == (1, 1, 10, [])
    for (cause, item), failure in zip(bad.items(), report.failed, strict=True):
        assert (failure.id, cause in str(failure.error)) == (item.id, True), failure
    with pytest.raises(UnreadableImageError, match="Cannot put 'a'"):
        album.put("a", b"no picture")
    with pytest.raises(LikewiseError, match="in an indexed folder"):
        album.remove(["good", owned])
    assert (len(album), ids(album.search(where={"n": 1}).hits)) == (10, [owned])


def test_a_tag_keeps_what_it_learned_from_removed_images(toy):
    (search := toy.search(like=0)).mark(yes=8, no=1)
    tag = search.save("zeros")
    toy.remove([0, 8, 1])
    tag.search().mark(yes=16)
    assert {int(hit.id) % 8 for hit in tag.matches()} == {0}
    assert len(tag.matches()) > 30
    toy.put(8, clusters()[0][8])
    assert "8" in ids(tag.matches(None))


def test_pictures_that_were_put_are_encoded_again(place):
    with likewise.open(place, "classic") as c:
        c.put_all(Item(n, encoded(picture(n % 3)), {"n": n}) for n in range(4))
        assert c.reencode(Tiles()).updated == 4
        assert (c.search(like=0, k=1).hits[0].fields, c.check()) == ({"n": 3}, [])


def test_an_image_put_during_a_change_of_encoder_is_not_lost(tmp_path):
    with likewise.open(tmp_path / "c", "classic") as c:
        c.put("early", picture(0))
        with pytest.raises(LikewiseError, match="put meanwhile"):
            c.reencode(Tiles(), progress=lambda *_: c.put("late", picture(1)))
        assert (c.reencode(Tiles()).updated, c.check()) == (2, [])


SCALARS = st.sampled_from([0, 1, 1.5, -3, 2**53, True, False, "1", "a", "A", "", "%", "é"])
VALUES = st.one_of(st.none(), SCALARS, st.lists(st.sampled_from(["a", "A", "1"]), max_size=2))
TESTS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}
RANGES = st.dictionaries(st.sampled_from([*TESTS]), st.sampled_from([0, 1, 1.5]), min_size=1)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(VALUES, min_size=8, max_size=8), st.one_of(SCALARS, st.lists(SCALARS), RANGES))
def test_where_is_exact_as_fields_change(toy_anywhere, values, wanted):
    def passes(value):
        if isinstance(wanted, dict):
            return type(value) in (int, float) and all(
                TESTS[t](value, n) for t, n in wanted.items()
            )
        ours, theirs = ([*its] if isinstance(its, list) else [its] for its in (value, wanted))
        return any(a == b and (type(a) is bool) == (type(b) is bool) for a in ours for b in theirs)

    toy_anywhere.put_all(Item(n, fields={"x": value}) for n, value in enumerate(values))
    found = toy_anywhere.search(like=100, where={"x": wanted}, record=False).hits
    assert sorted(ids(found)) == [str(n) for n, value in enumerate(values) if passes(value)]


def test_a_day_lasts_until_its_end(toy):
    times = date(2024, 5, 31), "2024-05-31T23:30", "2024-05-31T23:30-02:00", datetime(1960, 1, 1, 5)
    toy.put_all(Item(n, fields={"at": time}) for n, time in enumerate(times))
    for wanted, expected in [
        ("2024-05-31", "01"),
        (date(1960, 1, 1), "3"),
        ({"lte": date(2024, 5, 31)}, "013"),
        ({"gt": "2024-05-31"}, "2"),
        ({"gte": "2024-05-31", "lt": "2024-05-31T12:00"}, "0"),
    ]:
        assert "".join(sorted(ids(toy.search(where={"at": wanted}).hits))) == expected


@pytest.mark.parametrize(
    ("where", "cause"),
    [("price<5", "maps fields"), ({"p": {"le": 5}}, "lt, lte"), ({"p": {"lt": "5"}}, "is neither")],
)
def test_a_bad_where_names_its_cause(toy, where, cause):
    with pytest.raises(LikewiseError, match=cause):
        toy.search(like=0, where=where)


def test_where_is_exact_behind_an_index_and_follows_other_processes(toy, tmp_path, monkeypatch):
    monkeypatch.setattr("likewise.retrieval.snapshot.SCORED_WHOLE", 100)
    monkeypatch.setattr("likewise.retrieval.shortlists.FILTER_SCORED_WHOLE", 50)
    toy.put_all(Item(n, fields={"n": n}) for n in range(320))
    for least in (319, 300, 100):
        hits = toy.search(like=0, where={"n": {"gte": least}}, k=400).hits
        assert sorted(map(int, ids(hits))) == [*range(least, 320)]
    with likewise.open(tmp_path / "collection") as other:
        other.put(300, np.ones(32))
        other.put(5, fields={"n": 999, "colour": "red"})
        other.remove([301])
    assert {*ids(toy.search(like=0, where={"n": [300, 301, 999, 5]}).hits)} == {"300", "5"}
    assert ids(toy.search(like=0, where={"colour": "red"}).hits) == ["5"]
    assert "colur is red" in str(toy.search(like=0, where={"colur": "red"}).filtered_out)


def test_a_tag_keeps_its_where_and_exports_carry_the_fields(toy, tmp_path):
    toy.put_all([Item(8, fields=FIELDS), Item(16, fields={"price": 90})])
    tag = toy.search(like=0, where={"price": {"lte": 50}, "day": FIELDS["day"]}).save("cheap")
    assert ids(toy.search("cheap", where={"new": True}).hits) == ["8"]
    for suffix in ("csv", "jsonl", "parquet"):
        assert tag.export(tmp_path / f"out.{suffix}") == 1
    [row] = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (row["fields.price"], json.loads(row['fields.a "b".c'])) == ("20", ["S", "=1+1"])
    assert json.loads((tmp_path / "out.jsonl").read_text())["fields"]["day"] == "2024-05-31"


def work_until_killed(place, receipts):
    with likewise.open(place) as c, receipts.open("w", 1) as file:
        for n in range(10**6):
            c.put_all(Item(f"{n}/{m}", np.full(32, n + 1.0), {"n": n}) for m in range(5))
            c.add_visits(
                likewise.Visit("sale", [1, 2], [2], no=[1], id=f"{n}/{m}") for m in range(5)
            )
            print(n, file=file)


def test_a_kill_loses_no_acknowledged_image_or_visit(toy_anywhere, place, tmp_path):
    (receipts := tmp_path / "receipts").touch()
    worker = started(work_until_killed, place, receipts)
    wait_for(lambda: len(receipts.read_text().split()) > 8)
    os.kill(worker.pid, signal.SIGKILL)
    exit_status(worker)
    done, status = len(receipts.read_text().split()), toy_anywhere.status()
    assert {status.images - 320, status.visits} <= {5 * done, 5 * done + 5}
    assert (status.marks, len([*toy_anywhere.visits()])) == (status.visits,) * 2
    assert len(toy_anywhere.search(where={"n": {"lt": done}}, k=10**4).hits) == 5 * done
    assert toy_anywhere.check() == []


def test_a_labelling_outlives_a_time_when_its_filter_passes_nothing(toy):
    toy.put_all(Item(n, fields={"sale": True}) for n in range(4))
    toy.labelling("kinds", {"x": ["0"], "y": ["1"]}, where={"sale": True}).label({2: "x"})
    toy.remove(range(4))
    toy.put("new", clusters()[0][1], {"sale": True})
    assert toy.labelling("kinds").counts()["y"].guessed == 1
