import csv
import io
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import httpx
import numpy as np
import pytest

import likewise
from likewise.errors import StorageError
from likewise.search.rounds.fitted import Round
from likewise.server import background, settings
from tests.server.servers import serving
from tests.support import (
    as_file,
    encoded,
    exported,
    log_of,
    picture,
    save_photos,
    wait_for,
)


@pytest.fixture
def api(album):
    with serving(album) as url, httpx.Client(base_url=f"{url}/api/v1") as client:
        yield client


@pytest.fixture
def team(album):
    """A server as on a network, with a client for nobody, a member and an admin."""
    tokens = None, album.users.add("ben"), album.users.add("ana", admin=True)
    with serving(album, public_names=("photos.example",)) as url:
        headers = [{"Authorization": f"Bearer {token}"} if token else {} for token in tokens]
        yield [httpx.Client(base_url=url, headers=theirs) for theirs in headers]


def test_typed_filters_and_their_way_back(api, album, photos):
    album.index(save_photos(photos / "shop", [9]).parent)
    text = "in the photos folder before 1990"
    found = api.post("/searches", json={"text": text}).json()
    assert [piece["typed"] for piece in found["pieces"]] == ["in the photos folder", "before 1990"]
    filters = ["in the folder photos", "until 31 Dec 1989"]
    assert found["filtered_out"] == {"filters": filters, "matches": 10, "text": None}
    assert (found["hits"], found["borderline"]) == ([], [])
    asked = {"text": "folder:shop", "literal": ["folder:shop"]}
    search = api.post("/searches", json=asked).json()["search"]
    again = api.get(f"/searches/{search}").json()
    assert (again["literal"], again["pieces"], again["filtered_out"]) == (
        asked["literal"],
        [],
        None,
    )


def test_search_mark_and_page(api, album):
    vector = api.post("/examples", content=encoded(picture(30))).json()
    found = api.post("/searches", json={"like": [vector]}).json()
    path, hits = f"/searches/{found['search']}", [hit["id"] for hit in found["hits"]]
    assert [
        hit["id"] for hit in api.get(path, params={"k": 2, "offset": 3}).json()["hits"]
    ] == hits[3:5]
    marks = {"yes": hits[:1], "no": hits[-1:], "ranks": {hits[0]: 4}}
    first, again = (api.post(f"{path}/marks", json=marks).json() for _ in range(2))
    assert (first, len(first["hits"])) == (again, 7)
    assert [(m["user"], m["rank"]) for m in exported(album)[0]["history"]] == [
        ("ana", 4),
        ("ana", None),
    ]
    assert len(api.get(f"{path}/suggestions", params={"k": 3}).json()) == 3
    assert api.get(f"{path}/explanations/{hits[1]}").json()["marks"]
    assert api.get(f"/thumbnails/{hits[0]}").content == album.picture(hits[0])
    assert [hit["id"] for hit in api.post("/rerank", json={"ids": ["x", *hits]}).json()][-1] == "x"


def test_no_request_names_a_path(api, album, photos):
    path, search = str(photos / "1.png"), album.search(like=photos / "0.png").id
    answers = [
        api.post("/searches", json={"like": [path]}),
        api.post(f"/searches/{search}/marks", json={"yes": [path]}),
        api.get(f"/searches/{search}", params={"folder": str(photos.parent)}),
        api.get(f"/searches/{search}/explanations/{path}"),
        api.get(f"/previews/{path}"),
        api.post("/exports", json={"ids": [path], "format": "zip"}),
    ]
    assert {answer.status_code for answer in answers} == {404}
    assert api.post("/rerank", json={"ids": [path]}).json()[0]["path"] is None


@pytest.mark.skipif(sys.platform != "linux", reason="needs any bytes in names")
def test_names_stay_text_in_exports(api, album, photos):
    picture(30).save(odd := photos / os.fsdecode(b'..\\"\xff\r\n.png'))
    album.index()
    album.add_vectors(["=1+1"], album.encode(picture(31)))
    ids = [image["id"] for image in api.get("/images").json()]
    table, archive, listing = (
        api.post("/exports", json={"ids": ids, "format": f}) for f in ("csv", "zip", "list")
    )
    rows = list(csv.reader(io.StringIO(table.content.decode("utf-8-sig"), newline="")))
    assert (len(rows), "'=1+1" in [row[0] for row in rows]) == (12, True)
    with zipfile.ZipFile(io.BytesIO(archive.content)) as files:
        [name] = [name for name in files.namelist() if name == "_.___udcff__.png"]
        assert (files.read(name), files.read("missing.txt")) == (odd.read_bytes(), b"=1+1\n")
    lines = listing.content.splitlines()
    assert (len(lines), bytes(odd).replace(b"\r\n", rb"\r\n") in lines) == (11, True)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"X-Forwarded-For": "x"},
    ],
)
def test_foreign_requests_are_refused(api, headers):
    answer = api.get("/status", headers=headers)
    assert answer.status_code == 403
    assert "default-src 'self'" in answer.headers["content-security-policy"]


def test_limits_refuse_clearly(api, monkeypatch):
    assert api.post("/searches", json={"text": "a", "k": 10**6}).status_code == 422
    monkeypatch.setattr(settings, "UPLOAD_BYTES", 1000)
    for body in (bytes(2000), iter([bytes(600)] * 3)):
        assert api.post("/examples", content=body).status_code == 413


def test_too_many_requests_are_refused_and_pictures_count_apart(album, monkeypatch):
    monkeypatch.setattr(settings, "REQUESTS", 3)
    monkeypatch.setattr(settings, "WINDOW_SECONDS", 10**9)
    with serving(album) as url, httpx.Client(base_url=f"{url}/api/v1") as api:
        assert [api.get("/health").status_code for _ in range(4)] == [200, 200, 200, 429]
        assert api.get(f"/thumbnails/{album.sample(1)[0].id}").is_success


def test_a_round_is_ranked_once(api, album, photos, monkeypatch):
    found, rounds = album.search(like=photos / "0.png"), []
    start = Round.__init__
    monkeypatch.setattr(Round, "__init__", lambda *a: rounds.append(a) or start(*a))
    api.post(f"/searches/{found.id}/marks", json={"yes": [found.hits[0].id], "k": 0})
    assert (len(api.get(f"/searches/{found.id}").json()["hits"]), len(rounds)) == (7, 1)


def test_a_read_only_collection_is_searched_and_marked_but_not_written(album, photos, monkeypatch):
    monkeypatch.setattr(album._store.database, "read_only", True)
    [example] = album.rerank([photos / "0.png"])
    with serving(album) as url, httpx.Client(base_url=f"{url}/api/v1") as api:
        found = api.post("/searches", json={"like": [example.id], "k": 0}).json()
        path = f"/searches/{found['search']}"
        first = api.get(path).json()["hits"][0]["id"]
        assert api.post(f"{path}/marks", json={"no": [first]}).json()["recorded"] is False
        again = api.get(path).json()
        assert (again["no"], len(again["hits"])) == ([first], 7)
        assert api.get(f"{path}/explanations/{first}").is_success
    assert exported(album) == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs a priority for each thread")
def test_indexing_gives_way_to_requests(tmp_path, photos):
    class Niceness(likewise.encoders.Encoder):
        def encode_images(self, pictures):
            return [[os.nice(0), 1]] * len(pictures)

    with likewise.open(tmp_path / "c", Niceness()) as c, serving(c, [str(photos)]) as url:
        wait_for(lambda: len(c) == 9)
        c.export_vectors(tmp_path / "v.npz")
        assert set(np.load(tmp_path / "v.npz")["vectors"][:, 0]) == {12}
        answer = httpx.post(f"{url}/api/v1/examples", content=encoded(picture()))
        assert answer.json() == [os.nice(0), 1]


def test_on_a_network_every_route_needs_a_token(team):
    nobody, member, _ = team
    routes = member.get("/openapi.json").json()["paths"]
    calls = [(method, path) for path in routes for method in routes[path]]
    calls += [("get", path) for path in ("/", "/openapi.json", "/page/app.js", "/page/index.html")]
    allowed = {call for call in calls if nobody.request(*call).status_code != 401}
    probes = {("get", f"/api/v1/{probe}") for probe in ("live", "health", "ready")}
    assert allowed == {*probes, ("post", "/api/v1/session")}
    assert member.get(
        "/", headers={"Host": "photos.example", "Origin": "https://photos.example"}
    ).is_success


def test_marks_belong_to_their_user_and_only_an_admin_rules(team, album, photos, tmp_path):
    _, member, admin = team
    search = album.search(like=photos / "0.png", user="ana")
    member.post(f"/api/v1/searches/{search.id}/marks", json={"yes": [search.hits[0].id]})
    assert exported(album)[0]["history"][0]["user"] == "ben"
    for method, path, body in (
        ("PUT", "/api/v1/models/active", {"version": None}),
        ("POST", "/api/v1/folders", {"path": str(save_photos(tmp_path / "more", [30]))}),
        ("DELETE", "/api/v1/log?user=ben", None),
    ):
        assert member.request(method, path, json=body).status_code == 403
        assert admin.request(method, path, json=body).is_success
    wait_for(lambda: len(album) == 10)
    album.users.remove("ben")
    assert member.get("/api/v1/status").status_code == 401
    assert admin.headers["authorization"][7:].encode() not in b"".join(
        file.read_bytes() for file in (tmp_path / "collection").glob("likewise.db*")
    )


def test_it_indexes_and_watches(tmp_path, photos):
    with likewise.open(tmp_path / "c", "classic") as c, serving(c, [str(photos)]) as url:
        wait_for(lambda: len(c) == 9)
        save_photos(photos / "new", [30, 31])
        wait_for(lambda: len(c) == 11)
        for count in (12, 13):  # files alone, with no new folder to draw attention to them
            wait_for(lambda: httpx.get(f"{url}/api/v1/status").json()["indexing"]["stage"] is None)
            save_photos(photos, [count + 30])
            wait_for(lambda count=count: len(c) == count)


def test_it_learns_by_itself_and_any_server_picks_that_up(toy_anywhere, place, monkeypatch):
    monkeypatch.setattr(background, "LEARN_POLL_SECONDS", 0.1)
    with (
        likewise.open(place) as other,
        serving(toy_anywhere, learn=True) as first,
        serving(other) as second,
    ):
        search = httpx.post(f"{first}/api/v1/searches", json={"like": ["3"]}).json()["search"]
        other.import_log(as_file(log_of([row % 4 for row in range(320)], 30)))
        wait_for(lambda: httpx.get(f"{second}/api/v1/searches/{search}").json()["model"] == 1)


def test_schemathesis_finds_no_server_error(album, tmp_path):
    with serving(album) as url:
        wait_for(lambda: httpx.get(f"{url}/api/v1/ready").is_success)
        options = ["--checks", "not_a_server_error", "--max-examples", "15", "--seed", "1"]
        options += [
            "--exclude-operation-id",
            "add_folder_api_v1_folders_post",
        ]  # it would index "/"
        if not os.environ.get("LIKEWISE_TEST_RUNS"):  # every boundary value takes two minutes more
            options += ["--phases", "fuzzing,stateful"]
        program = Path(sys.executable).with_name("schemathesis")
        result = subprocess.run(
            [program, "run", f"{url}/openapi.json", *options], cwd=tmp_path, capture_output=True
        )
    assert result.returncode == 0, result.stdout.decode()


def test_a_disk_that_is_mounted_after_the_start_is_taken_up(album, photos, monkeypatch):
    monkeypatch.setattr(background, "RESCAN_SECONDS", 0.2)
    away = save_photos(photos.rename(photos.with_name("away")), [30])
    photos.mkdir()
    with serving(album):
        time.sleep(0.5)
        assert len(album) == 9
        away.replace(photos)
        wait_for(lambda: len(album) == 10)


def test_a_member_marks_a_colleagues_tag_but_cannot_change_it(team, album, photos):
    _, ben, ana = team
    tag, name = album.search(like=photos / "0.png", user="cat").save("red"), {"name": "red"}
    anew = name | {"search": tag.id, "rating": 5, "replace": True}
    refused = [
        ben.delete("/api/v1/tags", params=name),
        ben.patch("/api/v1/tags", params=name, json={"name": "mine"}),
        ben.post("/api/v1/tags", json=anew),
    ]
    assert {answer.status_code for answer in refused} == {403}
    image, marks = tag.search().hits[0], f"/api/v1/searches/{tag.id}/marks"
    ben.post(marks, json={"yes": [image.id]})
    disputed = ana.post(marks, json={"no": [image.id]}).json()["disputed"]
    assert disputed == {image.id: {"ben": True, "ana": False}}
    assert ana.delete("/api/v1/tags", params=name).is_success
    statuses = [one.post("/api/v1/tags/restorations", json=name).status_code for one in (ben, ana)]
    assert (statuses, list(album.tags)) == ([403, 200], ["red"])


def test_a_zip_file_never_holds_what_has_taken_a_photos_place(api, album, photos, tmp_path):
    [hit] = album.rerank([photos / "1.png"])
    with album._store.database.exclusively("index"):
        hit.path.unlink()
        hit.path.symlink_to(save_photos(tmp_path / "private", [40]) / "40.png")
        answer = api.post("/exports", json={"ids": [hit.id], "format": "zip"})
    assert (b"IDAT" in answer.content, answer.headers["Likewise-Left-Out"]) == (False, "1")


@pytest.mark.parametrize("path", ["", " ", ".", "photos"])
def test_a_folder_is_added_by_its_whole_path_alone(api, album, photos, path):
    assert api.post("/folders", json={"path": path}).status_code == 400
    assert album.status().folders == [str(photos)]


def test_a_resumed_search_keeps_its_tag_filter(api, album, photos):
    album.search(like=photos / "0.png", among=["0.png", "3.png"]).save("one")
    search = album.search(like=photos / "1.png", tag="one")
    hits = api.get(f"/searches/{search.id}").json()["hits"]
    assert [hit["id"] for hit in hits] == [hit.id for hit in search.hits]
    assert 0 < len(hits) < 3


def test_only_a_user_is_told_which_database_is_away(team, album, monkeypatch):
    def away(*_):
        raise StorageError("Cannot use postgresql://db.internal/photos.")

    nobody, member, _ = team
    monkeypatch.setattr(album, "searches", away)
    answers = [nobody.get("/api/v1/health"), member.get("/api/v1/health")]
    monkeypatch.setattr(album.users, "with_token", away)
    answers += [nobody.post("/api/v1/session", json={"token": "t"}), member.get("/api/v1/status")]
    assert {answer.status_code for answer in answers} == {503}
    assert ["db.internal" in answer.text for answer in answers] == [False, True, False, False]
