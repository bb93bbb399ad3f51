import likewise
from tests.support import clusters


def said(job):
    return {int(hit.id): hit.label for hit in job.labels()}


def test_labels_on_images_that_do_not_vote_teach_and_are_doubted(toy, monkeypatch):
    monkeypatch.setattr("likewise.search.stored.labelling_training.NODES", 120)
    job = toy.labelling("kinds", list("abcdefgh"))
    job.label({n: "abcdefgh"[n % 8] for n in range(40)} | {40: "b", 42: "h"})
    assert sorted(hit.id for hit in job.doubtful()) == ["40", "42"]
    assert said(job) == {n: "abcdefgh"[n % 8] for n in range(320)} | {40: "b", 42: "h"}


def test_denials_alone_move_a_kind_out_of_a_class(toy):
    job = toy.labelling("kinds", {"a": ["0", "8", "1"], "b": ["2"]})
    assert said(job)[17] == "a"
    job.deny(["1", "9", "25", "33"], "a")
    assert {n for n, label in said(job).items() if label == "a"} == {*range(0, 320, 8)}


def test_classes_of_four_images_keep_apart_as_labels_come(tmp_path):
    vectors, topic = clusters(topics=40, each=4, width=64)
    right = {n: str(its) if its < 20 else None for n, its in enumerate(topic)}
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(160), vectors)
        job = c.labelling("kinds", {str(n): [str(n)] for n in range(20)})
        for _ in range(3):
            job.label({hit.id: right[int(hit.id)] for hit in job.suggest(8)})
        assert said(job) == right
