import json
import threading
import time
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import hypergeom

import likewise
from likewise import LikewiseError, StorageError
from likewise.common import limits
from likewise.curating.audits.intervals import Tally, answers_to_halve, interval
from tests.store.test_formats import restore
from tests.support import as_file, clusters, exported, ids, log_of

MODEL = "model-labelled:test"


CLASSES = {"a": ["0"], "b": ["1"], "c": ["2"], "d": ["3"]}


def right(images, names="abcd"):
    return {id_: dict(enumerate(names)).get(int(id_) % 8) for id_ in ids(images)}


def labels_of(job):
    return {hit.id: (hit.label, hit.marked_by) for hit in job.labels() if hit.marked}


def share(size):
    return lambda counts: counts[0] / size


def judge(audit, topics, images=None):
    images = ids(audit.images if images is None else images)
    yes = [id_ for id_ in images if int(id_) % 8 in topics]
    audit.mark(yes, [id_ for id_ in images if id_ not in yes])


@pytest.mark.parametrize(("size", "drawn"), [(50, 20), (400, 60), (10_000, 36)])
def test_one_stratum_holds_for_every_true_count(size, drawn):
    seen = np.arange(drawn + 1)
    _, low, high = np.transpose(
        [interval([Tally(size, n, drawn - n)], share(size), [True]) for n in seen]
    )
    for true in np.linspace(0, size, 51).astype(int):
        holds = (low <= true / size) & (true / size <= high)
        assert hypergeom.pmf(seen, size, true, drawn) @ holds >= 0.895


@pytest.mark.parametrize("true", [1400, 1600, 1800, 1900])
def test_an_interval_holds_for_someone_who_extends_until_it_looks_better_than_the_truth(true):
    going, missed, sizes = np.ones(1), 0, (0, 30, 60, 90, 120)
    for look, (before, drawn) in enumerate(pairwise(sizes), 1):
        so_far, seen = np.arange(before + 1)[:, None], np.arange(drawn + 1)
        going = going @ hypergeom.pmf(seen - so_far, 2000 - before, true - so_far, drawn - before)
        for yes in np.flatnonzero(going > 1e-4):
            _, low, high = _counts(int(yes), drawn, look)
            if low > true or (high < true and drawn == sizes[-1]):
                missed, going[yes] = missed + going[yes], 0
    assert missed < 0.1


@cache
def _counts(yes, drawn, look):
    return interval([Tally(2000, yes, drawn - yes)], share(1), [True], look)


def test_the_answers_that_it_asks_for_do_halve_the_interval():
    tally = Tally(10_000, 54, 6)
    more = answers_to_halve([tally], share(10_000), [True])
    widths = [
        np.ptp(interval([one], share(10_000), [True], look))
        for look, one in enumerate((tally, tally.grown(1 + more / 60)), 1)
    ]
    assert 0.42 < widths[1] / widths[0] <= 0.5


@pytest.mark.parametrize("topics", [{0}, {0, 5}, {3}])
def test_intervals_hold_however_wrong_the_search_is(toy, topics):
    held, wanted = [], {str(n) for n in range(320) if n % 8 in topics} | {"0"}
    for seed in range(25):
        search = toy.search(like="0", record=False)
        matches = {*ids(search.matches())}
        judge(audit := search.audit(40, seed=seed), topics)
        found = len(matches & wanted)
        truths = (audit.precision, found / len(matches)), (audit.recall, found / len(wanted))
        held.append([span.low <= true <= span.high for span, true in truths])
    assert np.mean(held, 0).min() >= 0.88
    assert audit.precision.high - audit.precision.low < 0.18


def test_it_is_stored_its_answers_are_marks_and_it_goes_stale(toy_anywhere):
    tag = toy_anywhere.search(like="0", user="ana").save("zeros")
    audit = tag.audit(30, seed=0, user="ben")
    assert {(hit.relevance, hit.label) for hit in audit.images} == {(0.5, None)}
    judge(audit, {0}, audit.images[:20])
    assert tag.search().entry.markers == {"ben": 20}
    resumed = toy_anywhere.audit(audit.id, user="cy")
    judge(resumed, {0}, resumed.unanswered)
    [stored] = tag.audits()
    assert tag.search().entry.markers == stored.judges == {"ben": 20, "cy": 10}
    assert stored.stale is None
    for words in ("Precision: 100%", "cannot rule out", "more answers would halve", "20 by ben"):
        assert words in str(stored)
    tag.search("ana").mark(no=tag.search().hits[0])
    toy_anywhere.add_vectors(["new"], np.ones((1, 32)))
    assert stored.stale == "the images and the marks changed since"


def test_judging_every_image_leaves_no_doubt(toy):
    search = toy.search(like="0", among=range(40))
    matches = ids(search.matches())
    judge(audit := search.audit(), {0, 1})
    found = sum(int(id_) % 8 < 2 for id_ in matches)
    assert (audit.precision, audit.recall) == ((found / len(matches),) * 3, (found / 10,) * 3)


def test_images_that_were_passed_over_count_at_their_worst(toy):
    job = toy.labelling("kinds", {"a": ["0"]})
    guesses = {hit.id: hit.label for hit in job.labels()}
    in_turn, skipping = job.audit(40, seed=0), job.audit(40, seed=0)
    in_turn.label({id_: guesses[id_] for id_ in ids(in_turn.images[:20])})
    skipping.label({id_: guesses[id_] for id_ in ids(skipping.images[1::2])})
    assert skipping.accuracy.low < 0.5 < 0.85 < in_turn.accuracy.low
    with pytest.raises(LikewiseError, match="not in this audit"):
        in_turn.label({min(guesses.keys() - ids(in_turn.images)): "a"})


def test_wrong_labels_of_people_count_against_the_accuracy(toy):
    job = toy.labelling("kinds", ["a"])
    job.label({str(n): "a" if n % 2 else None for n in range(320)})
    (audit := job.audit(seed=0)).label(dict.fromkeys(ids(audit.images), "a"))
    assert audit.accuracy.low < 0.5 < audit.accuracy.high < 0.7
    assert {hit.label for hit in job.labels() if hit.id in ids(audit.images)} == {"a"}


def test_a_models_marks_are_sampled_and_its_answers_are_called_model_labelled(toy):
    (search := toy.search(like="0", user=MODEL)).mark(yes=[str(n) for n in range(1, 320, 8)])
    judge(audit := toy.resume(search.id).audit(seed=0), {0})
    assert audit.precision.high < 0.8
    assert "Its answers are model-labelled" in str(audit)
    assert len(toy.audit(audit.id, user="ana").unanswered) == 60
    judge(toy.audit(audit.id, user="ana"), {0, 1})
    judge(audit, {0})
    assert audit.judges == {"ana": 60}


@pytest.mark.parametrize("kind", ["tag", "labelling"])
def test_it_is_extended_from_the_result_as_it_was_drawn(toy_anywhere, kind):
    c = toy_anywhere
    if kind == "tag":
        subject = c.search(like="0", user="ana").save("zeros")
        true = sum(int(hit.id) % 8 in (0, 5) for hit in subject.matches()) / 80
        figure, answer = "recall", lambda one: judge(one, {0, 5}, one.unanswered)
    else:
        subject = c.labelling("kinds", {"a": ["0"]})
        true = np.mean([right([hit], "aa")[hit.id] == hit.label for hit in subject.labels()])
        figure, answer = "accuracy", lambda one: one.label(right(one.unanswered, "aa"))
    answer(audit := subject.audit(20, seed=0))
    first, before = ids(audit.images), getattr(audit, figure)
    (resumed := c.audit(audit.id, user="ben")).extend(100)
    assert (ids(resumed.images)[:20], len(resumed.unanswered)) == (first, 100)
    assert getattr(resumed, figure) == before
    answer(resumed)
    assert (resumed._look, resumed.stale) == (2, None)
    assert np.ptp(getattr(resumed, figure)) < np.ptp(before)
    c.add_vectors(["new"], clusters()[0][:1])
    resumed.extend(5000)
    answer(resumed)
    assert getattr(resumed, figure) == pytest.approx((true,) * 3)
    with pytest.raises(LikewiseError, match="no more images"):
        resumed.extend(1)
    assert c.check() == []


def test_going_on_after_a_stop_counts_as_another_look(toy):
    job = toy.labelling("kinds", CLASSES)
    straight, stopped = job.audit(40, seed=0), job.audit(40, seed=0)
    for audit in (straight, stopped):
        audit.label(right(audit.images[:20]))
    stopped.finish()
    assert stopped.accuracy == straight.accuracy
    for audit in (straight, stopped):
        audit.label(right(audit.unanswered))
        audit.finish()
    assert stopped.accuracy.low < straight.accuracy.low


def test_learning_and_deleting_leave_it_as_it_was(toy):
    tag, job = toy.search(like="0").save("zeros"), toy.labelling("kinds", CLASSES)
    judge(of_tag := tag.audit(20), {0}, of_tag.images[:10])
    (of_job := job.audit(20)).label(right(of_job.images[:10]))
    before = [one.summary() for one in toy.audits()]
    toy.import_log(as_file(log_of(np.arange(320) % 4, 30)))
    assert toy.learn().adopted
    assert [one.summary() for one in toy.audits()] == before
    job.delete()
    tag.delete()
    assert [one.summary()["figures"] for one in toy.audits()] == [s["figures"] for s in before]
    of_job.label(right(of_job.unanswered))
    toy.tags.restore("kinds")
    assert labels_of(job).keys() >= {*ids(of_job.images)}


def test_a_report_leads_with_what_was_seen_and_gives_no_recall_that_tells_nothing(toy):
    found = len(ids((search := toy.search(like="0")).matches())) - 1
    judge(audit := search.audit(30, seed=0), {0})
    heading, *lines = str(audit).splitlines()
    assert (", as of 20" in heading, heading.endswith("Is this like the examples?")) == (True, True)
    assert lines[:2] == [
        f"Wrong: none seen in 18 of the {found} unmarked matches.",
        "Missed: none seen in 6 of the 50 nearest others; "
        f"none seen in 6 of the {269 - found} less likely.",
    ]
    assert lines[3].startswith("Recall: not known")


def test_the_question_is_kept_as_it_was_asked(toy):
    tag = toy.search(like="0").save("a green pepper")
    audit = tag.audit(5)
    tag.rename("peppers")
    assert [one.question for one in (toy.audit(audit.id), tag.audit(5))] == [
        "Is this a green pepper?",
        "Is this “peppers”?",
    ]
    assert ids(audit.examples) == ["0"]


def test_an_answer_overrules_nothing_that_was_said_later(toy_anywhere):
    job = toy_anywhere.labelling("kinds", CLASSES, user="ana")
    first, second, *rest = ids((audit := job.audit(6, seed=1)).images)
    audit.label({first: "a"})
    held_up = time.time()
    toy_anywhere.labelling("kinds", user="ben").label({first: "b", second: "b"})
    for _ in range(2):
        audit.label({second: "c"}, when=held_up)
    audit.label(dict.fromkeys(rest, "c"))
    before = toy_anywhere.status().new_marks
    toy_anywhere.audit(audit.id, user="cy").finish()
    assert [labels_of(job)[id_] for id_ in (first, second)] == [("b", "ben")] * 2
    assert toy_anywhere.status().new_marks == before
    assert [m.image for m in toy_anywhere.tags["kinds/c"].search().entry.history].count(second) == 1


def test_a_colleagues_answers_stay_and_count_again_once_he_is_forgotten(toy_anywhere):
    audit = toy_anywhere.labelling("kinds", CLASSES, user="ana").audit(20, seed=1)
    audit.label(right(audit.images))
    before = audit.summary()
    (his := toy_anywhere.audit(audit.id, user="ben")).label(dict.fromkeys(ids(audit.images), "a"))
    assert (his.judges, "Overruled by someone else's answers" in str(his)) == ({"ben": 20}, True)
    toy_anywhere.forget(user="ben")
    assert toy_anywhere.audit(audit.id).summary() == before


def test_judges_at_work_together_each_leave_their_marks(toy_anywhere):
    tag = toy_anywhere.search(like="0").save("zeros")
    audit, together = tag.audit(12), threading.Barrier(4)

    def answer(number):
        own = toy_anywhere.audit(audit.id, user=str(number))
        together.wait()
        judge(own, {0}, own.images[number::4])

    threads = [threading.Thread(target=answer, args=[number]) for number in range(4)]
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, threads))
    assert tag.search().entry.markers == tag.audits()[0].judges == dict.fromkeys("0123", 3)


def test_an_answer_whose_mark_is_refused_is_not_stored(toy, monkeypatch):
    audit = (search := toy.search(like="0")).audit(5)
    monkeypatch.setattr(limits, "MARKS_PER_SEARCH", 3)
    search.mark(no=search.hits[:3])
    before = exported(toy)
    with pytest.raises(LikewiseError, match="Too many marks"):
        audit.mark(yes=audit.images[:3])
    assert exported(toy) == before


def test_a_read_only_collection_takes_no_sample_and_no_answer(toy):
    job, tag = toy.labelling("kinds", CLASSES), toy.search(like="0").save("zeros")
    of_job, of_tag = job.audit(5), tag.audit(5)
    toy._store.database.read_only = True
    of_job, of_tag = toy.audit(of_job.id), toy.audit(of_tag.id)
    acts = job.audit, tag.audit, of_job.finish, lambda: of_tag.extend(1)
    for act in (*acts, lambda: of_job.label(right(of_job.images)), lambda: judge(of_tag, {0})):
        with pytest.raises(StorageError, match="read-only"):
            act()


@pytest.mark.parametrize(
    ("change", "names"),
    [
        (lambda job: job.rename_class("a", "z"), "zbcd"),
        (lambda job: job.merge("c", into="b"), "abbd"),
        (lambda job: job.remove("d"), "abc"),
        (lambda job: job.add("e", ["4"]), "abcde"),
        (lambda job: job.add("part of a"), ["part of a", *"bcd"]),
    ],
)
def test_a_change_of_the_classes_makes_no_right_answer_wrong(toy, change, names):
    job = toy.labelling("kinds", CLASSES)
    job.label(right(toy.images(map(str, range(16)))))
    by_old, by_new, exact, control = (job.audit(40, seed=0) for _ in range(4))
    control.label(right(control.images))
    change(job)
    by_old.label(right(by_old.images))
    by_new.label(right(by_new.images, names))
    exact.label({i: exact.class_ids.get(n, job.id) for i, n in right(exact.images).items()})
    assert by_old.classes == [*"abcd"]
    assert by_old.accuracy == exact.accuracy == control.accuracy
    assert (by_new.accuracy.expected, "Wrong: none" in str(by_new)) == (1, True)


def test_an_undo_takes_back_the_answer_and_brings_back_what_stood(toy_anywhere):
    job = toy_anywhere.labelling("kinds", CLASSES, user="ana")
    own, his, free = ids((audit := job.audit(3, seed=1)).images)
    job.label({own: "a"})
    toy_anywhere.labelling("kinds", user="ben").label({his: "b"})
    before = labels_of(job)
    for name in "cd":
        audit.label(dict.fromkeys([own, his, free], name))
    audit.undo(audit.images)
    assert {labels_of(job)[id_] for id_ in (own, his, free)} == {("c", "ana")}
    audit.undo(audit.images)
    assert (labels_of(job), audit.judges, len(audit.unanswered)) == (before, {}, 3)


@pytest.mark.parametrize("name", ["zeros", "kinds/a"])
@pytest.mark.parametrize("is_typed", [False, True])
def test_an_undo_leaves_alone_what_was_marked_since(toy, name, is_typed):
    toy.labelling("kinds", CLASSES)
    toy.search(like="0").save("zeros")
    search = toy.search(name, user="ana") if is_typed else toy.tags[name].search("ana")
    plain, his, changed = ids((audit := search.audit(3, seed=1)).images)
    audit.mark(yes=audit.images)
    assert {*toy.tags[name].search().entry.yes} == {plain, his, changed}
    toy.tags[name].search("ben").mark(no=his)
    search.mark(no=changed)
    audit.undo(audit.images)
    standing = toy.tags[name].search().entry.standing
    assert {(m.image, m.user, m.wanted) for m in standing} == {
        (his, "ben", False),
        (changed, "ana", False),
    }


def test_two_logs_of_one_audit_are_joined(toy, tmp_path):
    audit = toy.labelling("kinds", CLASSES, user="ana").audit(10)
    audit.label(right(audit.images[:4]))
    with likewise.open(tmp_path / "other", "external") as other:
        other.add_vectors(range(320), clusters()[0])
        other.import_log(as_file(exported(toy)))
        (his := other.audit(audit.id, user="ben")).extend(10)
        his.label(right(his.unanswered))
        for _ in range(2):
            toy.import_log(as_file(exported(other)))
        assert toy.audit(audit.id).summary() == his.summary()
        assert his.judges == {"ana": 4, "ben": 16}


@pytest.mark.parametrize("is_log", [False, True])
def test_the_audits_of_format_5_come_over_whole(place, tmp_path, is_log):
    restore(5, tmp_path / "old" if is_log else place, tmp_path / "old", "-audits")
    [file] = tmp_path.glob("*/expected.json")
    with likewise.open(place, "external") as c:
        if is_log:
            c.add_vectors(range(80), clusters(each=10)[0])
            c.import_log(file.with_name("log.jsonl"))
        for id_, expected in json.loads(file.read_text()).items():
            found = json.loads(json.dumps(c.audit(id_).summary()))
            assert all(found[key] == expected[key] for key in ("figures", "judges", "size"))
            assert found["stale"] == "the model changed since"  # its subject was fitted anew
        [whole], [half] = c.labelling("kinds").audits(), c.tags["zeros"].audits()
        before = c.status().new_marks
        whole.finish()
        assert (whole.classes, whole.reserve, c.status().new_marks) == (["a", "b"], 0, before)
        c.audit(half.id, user="cy").mark(no=half.unanswered[0])
        assert c.tags["zeros"].search().entry.markers == {"ben": 6, "cy": 1}
        assert (half.question, c.check()) == ("Is this “zeros”?", [])
