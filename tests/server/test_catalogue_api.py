import importlib
import json
import logging
import re
import subprocess
import sys
from base64 import b64encode

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

import likewise
from tests.catalogue.visitors import visits
from tests.server.servers import serving
from tests.support import clusters, encoded, picture, wait_for


@pytest.fixture
def clients(toy):
    roles = {"shop": {"service": True}, "ana": {"admin": True}, "ben": {}}
    tokens = {name: toy.users.add(name, **role) for name, role in roles.items()} | {"": "none"}
    with serving(toy, public_names=("localhost",)) as url:
        yield {
            name: httpx.Client(
                base_url=f"{url}/api/v1", headers={"Authorization": f"Bearer {token}"}
            )
            for name, token in tokens.items()
        }


def test_a_generated_client_runs_the_whole_flow(tmp_path, monkeypatch):
    with (
        likewise.open(tmp_path / "c", "external") as c,
        serving(c, public_names=("localhost",)) as url,
    ):
        token = c.users.add("shop", service=True)
        schema = httpx.get(f"{url}/openapi.json", headers={"Authorization": f"Bearer {token}"})
        (tmp_path / "openapi.json").write_bytes(schema.content)
        (tmp_path / "settings.json").write_text('{"post_hooks": []}')
        generate = "generate --path openapi.json --config settings.json --meta none"
        command = [sys.executable, "-m", "openapi_python_client", *generate.split()]
        subprocess.run([*command, "--output-path", "generated"], cwd=tmp_path, check=True)
        monkeypatch.syspath_prepend(tmp_path)
        package, models = map(importlib.import_module, ("generated", "generated.models"))
        client = package.AuthenticatedClient(url, token)

        def call(operation, model, **body):
            module = importlib.import_module(f"generated.api.{operation}")
            return module.sync(client=client, body=getattr(models, model).from_dict(body))

        each = enumerate(clusters()[0].tolist())
        items = [{"id": str(n), "vector": vector, "fields": {"n": n}} for n, vector in each]
        report = call("catalogue.put_api_v1_images_put", "Items", items=[*items, {"id": "x"}])
        assert (report.added, [one.position for one in report.failed]) == (320, [320])
        log = [{k: v for k, v in vars(one).items() if v} for one in visits("sale", 0, 20)]
        assert call("catalogue.feedback_api_v1_feedback_post", "Feedback", visits=log).visits == 20
        listed = {"ids": ["161", "x", "162", "168"], "text": "sale", "user": "v17"}
        hits = call("catalogue.rerank_api_v1_rerank_post", "Reranking", **listed)
        assert [(hit.id, hit.unknown) for hit in hits[:2]] == [("168", False), ("x", True)]
        removal = call("catalogue.remove_api_v1_removals_post", "Listing", ids=["8", "x"])
        assert (removal.removed, removal.unknown) == (1, ["x"])
        asked = {"text": "sale", "where": {"n": {"lt": 17}}, "among": ["8", "16", "24", "x"]}
        page = call("searches.search_api_v1_searches_post", "NewSearch", **asked)
        assert ([hit.fields["n"] for hit in page.hits], page.unknown) == ([16], ["8", "x"])


def test_a_service_speaks_only_for_its_own_users_and_is_no_admin(clients, toy):
    def send(name, user):
        visit = {"text": "sale", "shown": ["1"], "yes": ["1"], "user": user}
        return clients[name].post("/feedback", json={"visits": [visit]}).status_code

    senders = ("shop", "ana"), ("ben", "ana"), ("ben", None), ("ana", "v17"), ("", "ana")
    assert [send(*one) for one in senders] == [200, 403, 200, 200, 401]
    assert toy.markers() == {"shop/ana": 1, "ben": 1, "v17": 1}
    for method, path in [
        ("DELETE", "/log?user=ben"),
        ("POST", "/models"),
        ("GET", "/folders/indexed"),
    ]:
        assert clients["shop"].request(method, path).status_code == 403
    assert clients["ben"].put("/images", json={"items": []}).status_code == 403
    assert clients["ben"].post("/removals", json={"ids": ["1"]}).status_code == 403
    for name, role in [("shop/ana", {}), ("both", {"admin": True, "service": True})]:
        with pytest.raises(likewise.LikewiseError, match="service"):
            toy.users.add(name, **role)


def test_a_picture_is_put_and_shown_and_no_name_is_taken_for_a_path(album, photos):
    with serving(album) as url, httpx.Client(base_url=f"{url}/api/v1") as api:
        item = {"id": "sku/41", "picture": b64encode(encoded(picture(20))).decode()}
        assert api.put("/images", json={"items": [item]}).json()["added"] == 1
        assert api.get("/thumbnails/sku/41").content.startswith(b"\xff\xd8")
        ids = [str(photos / "1.png"), "sku/41"]
        hits = api.post("/rerank", json={"ids": ids, "like": ["sku/41"]}).json()
        assert [(hit["unknown"], hit["path"]) for hit in hits] == [(True, None), (False, None)]
        page = api.post("/searches", json={"like": ["sku/41"], "among": ids[:1]}).json()
        assert (page["hits"], page["unknown"]) == ([], ids[:1])


def test_readiness_is_apart_from_liveness(clients, toy, monkeypatch):
    stranger = clients[""]
    del stranger.headers["Authorization"]
    assert [stranger.get(path).status_code for path in ("/live", "/ready")] == [200, 503]
    wait_for(lambda: stranger.get("/ready").is_success)
    monkeypatch.setattr(toy._store.database, "begin", _refuse)
    assert [stranger.get(path).status_code for path in ("/live", "/ready")] == [200, 503]


def _refuse(*_, **__):
    raise likewise.StorageError("The database is away.")


def test_metrics_and_lines_hold_no_query_name_or_token(clients, caplog):
    caplog.set_level(logging.INFO, "likewise.requests")
    clients["shop"].post("/rerank", json={"ids": ["1"], "text": "secret", "user": "secret"})
    clients["shop"].get("/images/secret", params={"name": "secret"})
    assert clients[""].get("/metrics").status_code == 401
    text = clients["shop"].get("/metrics").text
    samples = [one for family in text_string_to_metric_families(text) for one in family.samples]
    counted = {
        (s.labels["route"], s.labels["status"])
        for s in samples
        if s.name == "likewise_requests_total"
    }
    assert {("/rerank", "200"), ("/images/{image:path}", "404")} < counted
    assert ("likewise_images", 320) in [(one.name, one.value) for one in samples]
    lines = [json.loads(r.message) for r in caplog.records if r.name == "likewise.requests"]
    assert [(one["user"], one["status"]) for one in lines[:3]] == [
        ("shop", 200),
        ("shop", 404),
        (None, 401),
    ]
    assert not re.search("secret|lw_", text + json.dumps(lines))


def test_the_command_writes_a_line_for_each_request_and_queries_when_asked(toy):
    words = [sys.executable, "-m", "likewise", "serve", "--port", "0", "--log-queries"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            httpx.post(f"{url}api/v1/rerank", json={"ids": ["1"], "text": "a\nlamp"}, timeout=60)
            assert json.loads(server.stdout.readline())["query"] == "a\nlamp"
        finally:
            server.terminate()


def test_the_losses_of_a_user_are_what_the_status_loses_when_they_are_forgotten(clients, toy):
    for user in ("ben", "cy"):
        toy.feedback("a lamp", ["1", "2"], yes=["1"], user=user)
    toy.search(like="3", user="ben").mark(yes="11")
    losses = clients["ana"].get("/log/losses", params={"user": "ben"}).json()
    assert losses == {"marks": 2, "searches": 2, "visits": 1}  # a visit's marks have a search
    before = toy.status()
    toy.forget(user="ben")
    assert losses == {name: getattr(before, name) - getattr(toy.status(), name) for name in losses}
