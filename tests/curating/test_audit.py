import numpy as np
import pytest
from scipy.stats import hypergeom

from likewise import LikewiseError
from likewise.search.intervals import Tally, answers_to_halve, interval
from tests.support import ids

MODEL = "model-labelled:test"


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


def test_the_answers_that_it_asks_for_do_halve_the_interval():
    tally = Tally(10_000, 54, 6)
    more = answers_to_halve([tally], share(10_000), [True])
    widths = [
        np.ptp(interval([one], share(10_000), [True]))
        for one in (tally, tally.grown(1 + more / 60))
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


def test_it_is_stored_becomes_marks_at_the_end_and_goes_stale(toy_anywhere):
    tag = toy_anywhere.search(like="0", user="ana").save("zeros")
    audit = tag.audit(30, seed=0, user="ben")
    assert {(hit.relevance, hit.label) for hit in audit.images} == {(0.5, None)}
    judge(audit, {0}, audit.images[:20])
    assert tag.search().entry.marks == {}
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
