"""No public call raises anything but a LikewiseError for a bad argument."""

import inspect
from contextlib import suppress

import numpy as np
import pytest

from likewise import LikewiseError

BAD = [None, True, -1, 1.5, float("nan"), 10**30, "", "a\0b", "\ud800", "~nosuch/x", "x" * 5000]
BAD += [b"", b"\0", [], [None], [[1.5]], {"1": 10**30}, object(), np.zeros((2, 0))]
#: Those that take a function, or would start a cluster or a download.
UNTRIED = {"progress", "ray", "encoder", "near"}


def calls(thing, good):
    """Each public method with one argument at a time left open, and good values for the others.

    A switch takes anything that is true or false.
    """
    for name, method in inspect.getmembers(type(thing), inspect.isfunction):
        if name.startswith("_") or name in ("close", "begin", "delete", "reencode"):
            continue
        _, *parameters = inspect.signature(method).parameters.values()
        named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
        given = {p.name: good[p.name] for p in named if p.default is p.empty or p.name == "like"}
        for open_ in {p.name for p in named if not isinstance(p.default, bool)} - UNTRIED:
            yield name, given, open_


@pytest.mark.parametrize(
    "kind", ["collection", "search", "tag", "tags", "users", "labelling", "audit"]
)
def test_a_bad_argument_gives_a_clear_error(toy, tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)
    search = toy.search(like="0")
    search.mark(yes="8")
    things = {"collection": toy, "search": search, "tag": search.save("t"), "tags": toy.tags}
    things |= {"labelling": toy.labelling("l", ["n", "m"]), "audit": search.audit(3)}
    thing = (things | {"users": toy.users})[kind]
    good = {"id": search.id, "ids": ["1"], "vectors": np.ones((1, 32)), "file": "out.jsonl"}
    good |= {"images": ["1"], "image": "1", "items": ["1", "2"], "texts": "a", "like": "0", "k": 1}
    good |= {"folder": ".", "place": "copy", "version": None, "user": "ana", "name": "n"}
    good |= {"token": "t", "search": search.id, "key": "t", "other": search, "subject": "s"}
    good |= {"labels": {"1": "n"}, "names": "m", "into": "n", "new_name": "n", "hits": []}
    good |= {"text": "a lamp", "visits": []}
    faults = set()
    for name, given, open_ in calls(thing, good):
        for bad in BAD:
            try:
                with suppress(LikewiseError):
                    getattr(thing, name)(**given | {open_: bad})
            except Exception as error:
                faults.add(f"{name}({open_}={bad!r:.20}): {error!r:.60}")
    assert not faults, "\n".join(sorted(faults))
