"""A labelling's labels are listed, moved, kept and taken back."""

import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import event

import likewise
from likewise import LikewiseError, NotAllowedError
from likewise.records.log import new_id
from likewise.store import schema
from tests.support import as_file, clusters, exported, ids

CLASSES = {"a": ["0"], "b": ["1"], "c": ["2"]}


def given_labels(job):
    return {hit.id: hit.label for hit in job.labels() if hit.marked}


def test_a_class_is_listed_and_split(toy_anywhere):
    job = toy_anywhere.labelling("kinds", {"a": ["0"]}, user="ana")
    for id_ in ("8", "1", "16", "9"):
        job.label({id_: "a"})
    his = toy_anywhere.labelling("kinds", user="ben")
    assert ids(his.labelled("a")) == ["9", "16", "1", "8", "0"]
    assert ids(his.labelled("A", 2, offset=1)) == ["16", "1"]
    for _ in range(2):
        his.label({"1": "b", "9": "b", "16": None}, add=["b"])
    listed = {name: ids(job.labelled(name)) for name in [*job.classes, None]}
    assert listed == {"a": ["8", "0"], "b": ["1", "9"], None: ["16"]}
    assert [int(hit.id) % 8 for hit in job.guesses("b", 10)] == [1] * 10
    assert toy_anywhere.check() == []


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"labels": {"5": "absent"}}, "no class"),
        ({"deny": {"6": "none of these"}}, "needs that class"),
        ({"deny": {"5": "new"}}, "denied"),
        ({"clear": ["5"]}, "cleared"),
        ({"keep": ["7"]}, "no label to keep"),
        ({"add": ["new", "None of these"]}, "Every labelling has"),
    ],
)
def test_a_round_that_is_refused_stores_none_of_its_parts(toy, more, message):
    job, before = toy.labelling("kinds", CLASSES), exported(toy)
    with pytest.raises(LikewiseError, match=message):
        job.label(**{"labels": {"5": "new"}, "add": ["new"], "deny": {"6": "a"}} | more)
    assert exported(toy) == before


def test_a_label_that_is_kept_is_doubtful_to_nobody(toy, tmp_path):
    job = toy.labelling("kinds", CLASSES, user="ana")
    labels = {str(n): dict(enumerate("abc")).get(n % 8) for n in range(48)} | {"48": "b", "51": "a"}
    for _ in range(2):
        job.label(labels)
    assert {*ids(job.doubtful())} == {"48", "51"}
    job.keep("48")
    (his := toy.labelling("kinds", user="ben")).keep("51")
    with likewise.open(tmp_path / "other", "external") as other:
        other.add_vectors(range(320), clusters()[0])
        other.import_log(as_file(exported(toy)))
        assert his.doubtful() == other.labelling("kinds").doubtful() == []
    job.undo("48")
    toy.forget(user="ben")
    assert sorted((hit.id, hit.label) for hit in job.doubtful()) == [("48", "b"), ("51", "a")]


ACTS = st.tuples(st.sampled_from(["label", "deny", "clear", "keep"]), st.sampled_from("abc"))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    st.sampled_from(["ana", "ben", None]),
    st.lists(st.tuples(st.sampled_from(["ana", "ben", None]), ACTS), max_size=3),
    st.lists(ACTS, min_size=1, max_size=3),
)
def test_each_undo_brings_back_the_label_that_counted(toy, maker, earlier, own):
    """Image 0 is an example, and image 8 is not."""
    job = toy.labelling(name := new_id(), CLASSES, user=maker)

    def act(user, kind, class_):
        labels = dict.fromkeys(["0", "8"], class_)
        asked = {"labels": labels, "keep": labels if kind == "keep" else ()}
        asked = asked if kind in ("label", "keep") else {"labels": {}, kind: labels}
        return toy.labelling(name, user=user).label(**asked)

    def counting():
        verdicts = toy._store.labellings.get(job.id).verdicts(of_models=False)
        return {image: its.label for image, its in verdicts.items() if its.label}

    for user, its in earlier:
        act(user, *its)
    steps = [(counting(), act("ana", *its)) for its in own]
    for before, when in reversed(steps):
        toy.labelling(name, user="ana").undo(["0", "8"], when)
        assert counting() == before


def test_an_undo_leaves_alone_all_else(toy):
    job, his = toy.labelling("kinds", CLASSES, user="ana"), toy.labelling("kinds", user="ben")
    job.label({"5": "a"}, deny={"8": "c"})
    when = job.label({"5": "b", "6": "b", "7": "b"}, deny={"8": "a"})
    his.label({"5": "c"})
    job.label({"6": "c"})
    assert job.undo(["5", "6", "7", "8"], when) == 3
    assert given_labels(job) == {"0": "a", "1": "b", "2": "c", "5": "c", "6": "c"}
    assert [toy.tags[f"kinds/{name}"].search().entry.no for name in "ac"] == [[], ["8"]]


def test_labels_that_were_held_up_count_from_their_time_whatever_became_of_their_class(toy):
    job, ids_ = toy.labelling("kinds", CLASSES, user="ana"), toy.labelling("kinds").class_ids
    when = time.time()
    toy.labelling("kinds", user="ben").label({"5": None})
    job.rename_class("a", "z")
    job.merge("b", into="z")
    job.remove("c")
    for _ in range(2):
        job.label({"5": ids_["a"], "6": ids_["a"], "7": ids_["b"], "8": ids_["c"]}, when=when)
    assert toy.status().new_marks == 5
    with pytest.raises(LikewiseError, match="has been removed"):
        job.label({"9": ids_["c"]})
    for name in "bc":
        toy.tags.restore(ids_[name])
    assert [given_labels(job)[id_] for id_ in "5678"] == [None, "z", "b", "c"]


def test_merging_and_removing_count_their_labels_and_are_the_makers_to_undo(toy_anywhere):
    job = toy_anywhere.labelling("kinds", CLASSES, user="ana")
    (his := toy_anywhere.labelling("kinds", user="ben")).label({"3": "d", "11": "d"}, add=["d"])
    assert toy_anywhere.tags["kinds/d"].maker == "ana"
    for change in (lambda by: his.merge("d", "a", by=by), lambda by: his.remove("d", by=by)):
        for act, result in (
            (change, 2),
            (lambda by: toy_anywhere.tags.restore("kinds/d", by=by).name, "kinds/d"),
        ):
            with pytest.raises(NotAllowedError, match="ana"):
                act("ben")
            assert act("ana") == result
    assert ids(job.labelled("d")) == ["3", "11"]


def test_one_label_reads_as_much_however_many_there_are(toy_anywhere):
    """It counts the marks that a label makes the store load."""
    job, sizes = toy_anywhere.labelling("kinds", CLASSES, user="ana"), []

    def count(connection, cursor, statement, parameters, *_):
        if statement.startswith("SELECT"):
            (again := cursor.connection.cursor()).execute(statement, parameters)
            sizes[-1] += len(again.fetchall())

    for id_, others in (("300", range(10, 20)), ("301", range(20, 300))):
        job.label({str(n): "abc"[n % 3] for n in others})
        sizes.append(0)
        event.listen(engine := toy_anywhere._store.database.engine, "before_cursor_execute", count)
        job.label({id_: "a"})
        job.undo(id_)
        event.remove(engine, "before_cursor_execute", count)
    assert sizes[0] == sizes[1] > 0


@pytest.mark.parametrize("renamed", ["here", "there", "deleted"])
def test_an_import_adds_classes_to_the_labelling_as_it_is_here(toy, tmp_path, renamed):
    job = toy.labelling("shelf", {"lemon": ["0"]})
    with likewise.open(tmp_path / "other", "external") as other:
        other.add_vectors(range(320), clusters()[0])
        other.import_log(as_file(exported(toy)))
        job.add("a/b", ["1"])
        (job if renamed == "there" else other.labelling("shelf")).rename("supermarket")
        if renamed == "deleted":
            other.labelling("supermarket").delete()
        other.import_log(as_file(exported(toy)))
        assert other.check() == []
        if renamed == "deleted":
            other.tags.restore("supermarket")
        [(name, its)] = other.labellings.items()
        assert (its.classes, list(other.tags)) == (
            ["lemon", "a/b"],
            [f"{name}/a/b", f"{name}/lemon"],
        )


@pytest.mark.parametrize(("kept", "message"), [(0, "has no class"), (1, "belongs to no labelling")])
def test_half_a_labelling_is_not_imported(toy, tmp_path, kept, message):
    toy.labelling("shelf", {"lemon": ["0"]})
    with likewise.open(tmp_path / "other", "external") as other:
        with pytest.raises(LikewiseError, match=message):
            other.import_log(as_file([exported(toy)[kept]]))
        assert exported(other) == []


def test_check_sees_a_broken_labelling_and_repairs_its_names(toy):
    job = toy.labelling("shelf", {"lemon": ["0"], "milk": ["1"]})
    job.rename("supermarket")

    def change(id_, **values):
        with toy._store.database.write() as connection:
            connection.execute(schema.tags.update().filter_by(search=id_), values)

    change(job.class_ids["milk"], name="shelf/milk", key="shelf/milk")
    assert job.classes == ["lemon", "milk"]
    assert toy.check() == ["the class 'shelf/milk' is not named after its labelling, 'supermarket'"]
    assert (toy.check(repair=True), "supermarket/milk" in toy.tags) == ([], True)
    change(job.id, deleted=1.0)
    assert ["belongs to no labelling" in problem for problem in toy.check()] == [True, True]


def test_a_list_of_labellings_outlasts_a_deletion(toy):
    first, second = (toy.labelling(name, CLASSES) for name in "xy")
    listed = iter(toy.labellings.values())
    assert next(listed).id == first.id
    second.delete()
    assert [job.classes for job in listed] == [[]]
