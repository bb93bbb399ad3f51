import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewise
from likewise import LikewiseError, NotAllowedError, NotFoundError
from likewise.common import limits
from likewise.records.labellings import LabelRound, LoggedLabelling
from likewise.records.log import LoggedSearch, Mark, TagInfo
from tests.support import as_file, clusters, exported, ids, save_photos

CLASSES = {"a": ["0"], "b": ["1"], "c": ["2"]}
MODEL = "model-labelled:test"


def right(id_, names="abc"):
    return dict(enumerate(names)).get(int(id_) % 8)


def said(job):
    return {hit.id: hit.label for hit in job.labels()}


def teach(job, rounds=2, names="abc"):
    for _ in range(rounds):
        job.label({hit.id: right(hit.id, names) for hit in job.suggest(8)})
    return job


def test_a_few_labels_sort_every_image_into_one_class_and_new_ones_too(toy_anywhere):
    job = teach(toy_anywhere.labelling("kinds", CLASSES, user="ana"))
    assert said(job) == {str(n): right(n) for n in range(320)}
    assert [sum(count) for count in job.counts().values()] == [40, 40, 40, 200]
    assert {hit.marked_by for hit in job.labels() if hit.marked} == {"ana"}
    toy_anywhere.add_vectors(range(320, 328), clusters(each=41)[0][320:])
    assert said(toy_anywhere.labelling("KINDS")) == {str(n): right(n) for n in range(328)}
    assert toy_anywhere.check() == []


def test_a_class_is_a_tag_that_agrees_with_its_labelling(toy):
    job = teach(toy.labelling("kinds", CLASSES, user="ana"))
    assert (list(toy.tags), list(toy.labellings)) == (["kinds/a", "kinds/b", "kinds/c"], ["kinds"])
    for user, name in (("ana", "b"), ("ben", "c"), ("ana", "b")):
        toy.tags[f"kinds/{name}"].search(user).mark(yes="8")
        assert said(job)["8"] == name
    toy.search("kinds/a", user="ben").mark(no="16")
    assert said(job)["16"] != "a"
    for name in "abc":
        its = {id_ for id_, label in said(job).items() if label == name}
        assert {*ids(toy.tags[f"kinds/{name}"].matches())} == its
        assert {*ids(toy.search(tag=f"kinds/{name}", k=999).hits)} == its
    for change in (
        toy.tags["kinds/a"].delete,
        lambda: toy.search(like=3).save("kinds", replace=True),
    ):
        with pytest.raises(LikewiseError, match="labelling"):
            change()
    assert toy.resume(toy.last_search("ana") or toy.last_search("ben")).entry.text == "kinds/a"


def test_classes_are_added_renamed_merged_and_restored(toy_anywhere):
    job = teach(toy_anywhere.labelling("kinds", CLASSES, user="ana"))
    job.add("d")
    job.label({id_: "d" for id_, hit in said(job).items() if id_ in ("3", "11")})
    job.clear(
        [hit for hit in job.labels() if hit.marked and int(hit.id) % 8 == 3 and not hit.label]
    )
    job.rename_class("a", "A/1")
    job.rename("sorts")
    before = said(teach(job, 1, ["A/1", *"bcd"]))
    assert before == {str(n): right(n, ["A/1", *"bcd"]) for n in range(320)}
    job.deny("10", "b")
    job.merge("c", into="b")
    assert said(job) == {id_: "b" if label == "c" else label for id_, label in before.items()}
    toy_anywhere.tags.restore("sorts/c")
    with pytest.raises(NotAllowedError):
        job.delete(by="ben")
    job.delete(by="ana")
    assert (list(toy_anywhere.labellings), list(toy_anywhere.tags)) == ([], [])
    toy_anywhere.tags.restore("sorts")
    assert said(job) == before


def test_a_class_that_has_no_image_yet_is_found(tmp_path):
    vectors, topic = clusters()
    kept = np.flatnonzero((topic < 7) | (np.arange(320) < 48))
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(kept, vectors[kept])
        job = teach(c.labelling("kinds", list("abcdefgh")), 3, "abcdefgh")
        assert said(job) == {str(n): right(n, "abcdefgh") for n in kept}


def test_a_rare_class_is_found_beyond_the_sample(toy, monkeypatch):
    monkeypatch.setattr("likewise.search.stored.labelling_training.NODES", 80)
    centre = np.random.default_rng(5).normal(size=32)
    toy.add_vectors(
        ["x", "y", "z", "w"], centre + 0.3 * np.random.default_rng(6).normal(size=(4, 32))
    )
    job = toy.labelling("kinds", {"rare": ["x"], "a": ["0"]})
    job.label({str(n): right(n, "a") for n in range(1, 17)})
    assert {id_ for id_, label in said(job).items() if label == "rare"} == {*"xyzw"}


def test_an_example_from_outside_claims_no_strangers(toy):
    strangers = np.random.default_rng(9).normal(size=(3, 32))
    job = toy.labelling(
        "kinds", {"a": ["0"], "absent": [strangers[0] + 0.3 * one for one in strangers]}
    )
    assert [sum(count) for count in job.counts().values()] == [40, 0, 280]


def test_every_mistaken_label_is_named_and_no_other(toy):
    job = toy.labelling("kinds", CLASSES)
    job.label({str(n): right(n) for n in range(48)} | {"48": "b", "51": "a", "57": None})
    assert sorted((hit.id, hit.label) for hit in job.doubtful()) == [
        ("48", "b"),
        ("51", "a"),
        ("57", None),
    ]


def test_it_lives_in_the_log(toy, tmp_path):
    job = teach(toy.labelling("kinds", CLASSES, user="ana", among=range(200)))
    job.merge("c", into="b")
    (audit := job.audit(9)).label({hit.id: right(hit.id, "abb") for hit in audit.images})
    with likewise.open(tmp_path / "other", "external") as other:
        other.add_vectors(range(320), clusters()[0])
        for _ in range(2):
            other.import_log(as_file(exported(toy)))
        assert len(said(job)) == 200
        assert said(other.labelling("kinds")) == said(job)
        assert list(map(str, other.labelling("kinds").audits())) == [str(audit)]
        other.forget(user="ana")
        assert "ana" not in str(exported(other))
        assert other.labelling("kinds").classes == ["a", "b"]


def test_words_or_a_folder_of_folders_start_one(photos, tmp_path):
    colours = "red", "green", "blue"
    for colour, name in enumerate(colours):
        save_photos(tmp_path / "examples" / name, range(30 + colour, 48, 3))
    (tmp_path / "examples/.hidden").mkdir()
    with likewise.open(tmp_path / "c") as c:
        c.index(photos)
        words = {name: f"a {name} shape" for name in sorted(colours)}
        for job in (c.labelling("shown", tmp_path / "examples"), c.labelling("told", words)):
            assert job.classes == sorted(colours)
            assert [h.label for h in sorted(job.labels(), key=lambda h: h.path)] == [*colours] * 3


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_tiny_collection_is_sorted_too(tmp_path, count):
    with likewise.open(tmp_path / "c", "external") as c:
        c.add_vectors(range(count), clusters()[0][:count])
        job = c.labelling("kinds", ["a"])
        suggested = job.suggest(9)
        assert len(suggested) == count
        job.label({hit.id: "a" for hit in suggested})
        assert (job.suggest(), {*said(job).values()}) == ([], {"a"})


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda c, job: c.labelling("absent"), "no labelling"),
        (lambda c, job: c.labelling("kinds", ["x"]), "other classes"),
        (lambda c, job: c.labelling("new", []), "needs a class"),
        (lambda c, job: c.labelling("new", ["x", "X"]), "Two classes"),
        (lambda c, job: c.labelling("new", ["x", "None of these"]), "Every labelling has"),
        (lambda c, job: c.labelling("new", {"x": "words"}), "words|text"),
        (lambda c, job: c.labelling("new", map(str, range(limits.CLASSES + 1))), "limit is 1,000"),
        (lambda c, job: c.labelling("new", ["x"], k=3), "no filter"),
        (lambda c, job: job.label({"5": "a", "6": "z"}), "no class 'z'. It has: a, b, c"),
        (lambda c, job: job.label({"5": "a", "absent": "a"}), "No image"),
        (lambda c, job: job.label({"5": "a", 5: "b"}), "two different"),
        (lambda c, job: job.rename_class("a", "B"), "already"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(toy, act, message):
    job, before = toy.labelling("kinds", CLASSES), exported(toy)
    with pytest.raises((LikewiseError, NotFoundError), match=message):
        act(toy, job)
    assert exported(toy) == before


def test_a_models_labels_show_but_teach_only_the_model_until_accepted(toy):
    job = teach(toy.labelling("kinds", CLASSES, user="ana"))
    theirs, before = toy.labelling("kinds", user=MODEL), said(job)
    open_ = [hit.id for hit in job.labels() if not hit.marked and hit.label == "a"]
    theirs.label(dict.fromkeys(["0", *open_[:-3]], "b"))
    assert said(job) == before | dict.fromkeys(open_[:-3], "b")
    assert job.counts()["b"].models == len(open_) - 3
    assert {*ids(toy.tags["kinds/a"].matches())} >= {*open_}
    assert [said(theirs)[id_] for id_ in ("0", open_[-1])] == ["a", "b"]
    with pytest.raises(NotAllowedError):
        theirs.accept()
    assert job.accept() == len(open_) - 3
    assert (said(job)[open_[-1]], job.counts()["b"].models) == ("b", 0)


@given(st.lists(st.tuples(st.sampled_from(["ana", "ben", MODEL]), st.sampled_from([*"abN", None]))))
def test_the_latest_label_of_a_person_counts_and_else_a_models(steps):
    tags = [TagInfo(f"N/{id_}", id_, 0, 0, labelling="N") for id_ in "Nab"]
    searches, last = {id_: LoggedSearch(id_) for id_ in "Nab"}, {}
    for number, (user, label) in enumerate(steps):
        round_ = LabelRound({"x": label}, user) if label else LabelRound({}, user, cleared="x")
        for id_, *said_, by in [*LoggedLabelling(tags[0], tags[1:], searches).marks_for(round_)]:
            searches[id_].history.append(Mark(*said_, 0, by, number + 1))
        last.pop(user, None)
        last |= {user: label} if label else {}
    standing = sorted(last.items(), key=lambda one: one[0] != MODEL)
    verdict = LoggedLabelling(tags[0], tags[1:], searches).verdicts(of_models=True).get("x")
    assert (verdict and (verdict.user, verdict.label)) == (standing[-1] if standing else None)
