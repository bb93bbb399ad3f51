"""Labellings and audits over HTTP."""

import httpx
import pytest

from tests.server.servers import serving
from tests.support import exported


@pytest.fixture
def api(toy):
    toy.labelling("kinds", {"a": ["0"], "b": ["1"]}, user="ana")
    with serving(toy) as url, httpx.Client(base_url=f"{url}/api/v1", trust_env=False) as client:
        yield client


def test_a_refused_request_stores_nothing_and_a_read_only_collection_refuses_all(api, toy):
    audit = api.post("/audits", json={"labelling": "kinds", "size": 3}).json()
    image, before = audit["unanswered"][0]["id"], exported(toy)
    labels, answers = "/labellings/labels?name=kinds", f"/audits/{audit['id']}/answers"
    for route, body, status in (
        (labels, {"add": {"c": None}, "deny": {"5": "a"}, "labels": {"6": "z"}}, 404),
        (labels, {"labels": {"6": "a"}, "user": "ben"}, 409),
        (answers, {"labels": {image: "a"}, "user": "ben"}, 409),
        (answers, {"labels": {image: "a"}, "undo": [image]}, 400),
        (answers, {"labels": {image: "z"}, "finish": True}, 404),
    ):
        assert api.post(route, json=body).status_code == status
    toy._store.database.read_only = True
    for route, body in (
        (labels, {"labels": {"6": "a"}}),
        (answers, {"labels": {image: "a"}}),
        ("/audits", {"labelling": "kinds"}),
        (f"/audits/{audit['id']}/extensions", {"k": 1}),
    ):
        refusal = api.post(route, json=body)
        assert (refusal.status_code, "read-only" in refusal.text) == (423, True)
    assert exported(toy) == before


def test_an_audit_is_resumed_for_the_same_filters_alone(api, toy):
    search = toy.search(like="0", user="ana").id
    toy.search(like="8").save("zeros")

    def opened(**more):
        return api.post("/audits", json={"search": search, "resume": True} | more).json()["id"]

    plain, filtered = opened(), opened(tag="zeros")
    toy.resume(search, user="ben").audit()
    assert (opened(), opened(tag="zeros"), plain != filtered) == (plain, filtered, True)
    assert len(api.get("/audits/outlines").json()) == 3
