"""What is past a limit is refused before any image is looked up."""

from itertools import count

import pytest

from likewise import LikewiseError
from likewise.common import limits
from tests.support import as_file

#: Looking this up is refused in other words, so a limit that is checked later is never named.
NONE = "no such image"


def many(number):
    return [NONE] * number


def classes(number):
    return {f"class {n}": [NONE] for n in range(number)}


@pytest.mark.parametrize(
    "call",
    [
        lambda c, job: c.labelling("new", map(str, count())),
        lambda c, job: c.labelling("new", classes(limits.CLASSES + 1)),
        lambda c, job: c.labelling("n" * 150, {"c" * 150: [NONE]}),
        lambda c, job: c.labelling("new", {"a": [NONE], "b": many(limits.EXAMPLES + 1)}),
        lambda c, job: c.labelling("new", {"a": [NONE], "b": "w" * 2001}),
        lambda c, job: job.add_classes(*classes(limits.CLASSES).items()),
        lambda c, job: job.label({}, add=classes(limits.CLASSES)),
        lambda c, job: job.clear(many(limits.MARKS_PER_SEARCH + 1)),
        lambda c, job: c.search(like=NONE, unlike=count()),
        lambda c, job: c.search("w" * 2001, among=[NONE]),
        lambda c, job: c.search(like="0").mark(many(60_000), many(60_000)),
        lambda c, job: c.import_log(as_file([{"id": "s", "yes": [*map(hex, range(60_000))]}] * 2)),
    ],
)
def test_limits_come_first(toy, call):
    with pytest.raises(LikewiseError, match="Too many"):
        call(toy, toy.labelling("job", {"zero": ["0"]}))


def test_no_list_of_a_run_is_reranked_if_one_is_too_long(run, tmp_path, monkeypatch):
    monkeypatch.setattr("likewise.Collection.rerank_positions", None)
    lines = ["1 Q0 a 1 1 t", *(f"2 Q0 {n} 1 1 t" for n in range(limits.RERANK_ITEMS + 1))]
    (file := tmp_path / "run").write_text("\n".join(lines))
    assert "Too many items" in run("rerank", file, status=1)
