import dataclasses

import numpy as np
import pytest

from likewise.common.arrays import unit
from likewise.ranking.classes import posterior
from likewise.ranking.classes.classifier import Classifier
from likewise.ranking.classes.doubts import doubts
from likewise.ranking.classes.posterior import Labels
from likewise.ranking.classes.seeds import Seed
from likewise.ranking.images.model import Model
from likewise.ranking.query import Text
from likewise.ranking.ranker import Ranker
from tests.support import clusters


class Job:
    """Eight topics, of which the first few are classes."""

    def __init__(self, classes=8, vectors=None):
        self.vectors, topic = clusters() if vectors is None else (vectors, np.arange(len(vectors)))
        self.classes, self.right = classes, np.minimum(topic % 8, classes)
        self.ranker = Ranker(Model.blank(self.vectors), self.vectors)
        self.pool = self.ranker.pool(self.vectors, np.arange(len(self.vectors)))
        self.classifier = Classifier(self.ranker, self.pool, classes)

    def words(self, topics=None, peak=0):
        """For each class, words that fit a topic with about this logit."""
        centres = [unit(self.vectors[topic::8].mean(0)) for topic in topics or range(self.classes)]
        texts = [Text(centre, (15, peak - 13)) for centre in centres]
        return [Seed(n, text, self.pool.features[:0]) for n, text in enumerate(texts)]

    def labels(self, given):
        rows, possible = np.array([*given], int), np.eye(self.classes + 1, dtype=bool)
        return Labels(rows, self.pool.features[rows], possible[[*given.values()]], rows < 0)

    def fit(self, seeds, given):
        return self.classifier.fit(seeds, self.labels(given))

    def teach(self, seeds, rounds):
        given = {}
        for _ in range(rounds):
            asked = self.fit(seeds, given).suggest(~np.isin(self.pool.rows, [*given]), 8)
            given |= dict(zip(asked, self.right[asked], strict=True))
        return self.fit(seeds, given)

    def accuracy(self, fit):
        return np.mean(fit.of_nodes.argmax(1) == self.right)


@pytest.mark.parametrize("peak", [0, -8])
def test_words_sort_a_collection_however_low_their_logits(peak):
    job = Job()
    assert job.accuracy(job.fit(job.words(peak=peak), {})) > 0.98


def test_a_class_whose_words_fit_nothing_beside_the_others_gets_next_to_nothing():
    job = Job(classes=3)
    seeds = [*job.words()[:2], job.words(peak=-14)[2]]
    sizes = np.bincount(job.fit(seeds, {}).of_nodes.argmax(1))
    assert (sizes[0], sizes[1]) == (40, 40)
    assert sizes[2] <= 4


def test_labels_overrule_words_that_are_plain_wrong():
    job = Job(classes=4)
    assert job.accuracy(job.teach(job.words([1, 0, 2, 6]), 4)) > 0.98


@pytest.mark.parametrize("has_words", [True, False])
@pytest.mark.parametrize(("row", "slip"), [(80, 1), (81, 4), (86, 0)])
def test_one_slip_among_right_labels_is_doubted_and_moves_nothing(has_words, row, slip):
    job = Job(classes=4)
    seeds, given = job.words() * has_words, dict(enumerate(job.right[:24]))
    before, after = job.fit(seeds, given), job.fit(seeds, given | {row: slip})
    assert doubts(before, job.labels(given))[0].tolist() == []
    assert doubts(after, job.labels(given | {row: slip}))[0].tolist() == [24]
    assert (before.of_nodes.argmax(1) == after.of_nodes.argmax(1)).all()
    assert np.abs(before.of_nodes - after.of_nodes).max(1).mean() < 0.02


def test_labels_beyond_the_centres_still_teach_and_are_doubted(monkeypatch):
    monkeypatch.setattr(posterior, "CENTRES", 30)
    job = Job(classes=4)
    given = dict(enumerate(job.right[:200])) | {101: 0, 160: 2}
    assert job.accuracy(fit := job.fit([], given)) == 1
    assert sorted(doubts(fit, job.labels(given))[0]) == [101, 160]


def test_a_new_class_starts_from_its_first_label():
    job = Job(classes=4)
    given = {row: job.right[row] for row in range(40) if job.right[row] != 3} | {3: 3}
    assert job.accuracy(job.fit(job.words()[:3], given)) > 0.98


def test_classes_may_cut_across_the_clusters_and_the_chances_say_when_they_are_unsure():
    vectors = clusters(each=100, noise=0.4)[0]
    vectors[:, 0] = side = 1.5 * np.random.default_rng(1).normal(size=len(vectors))
    job = Job(classes=2, vectors=vectors)
    job.right = (side > 0).astype(int)
    early, late = job.teach([], 2), job.teach([], 10)
    assert job.accuracy(late) > 0.9
    assert early.of_nodes.max(1).mean() < job.accuracy(early) + 0.1


def test_the_sorter_is_small_plain_data_that_sorts_new_images_and_is_the_same_each_time():
    job, (vectors, topic) = Job(classes=4), clusters(each=50)
    given = dict(enumerate(job.right[:16]))
    job.teach(job.words([3, 2, 1, 0]), 1)
    sorter, again = (one.fit(job.words(), given).sorter for one in (job, Job(classes=4)))
    for ours, theirs in zip(*map(dataclasses.astuple, (sorter, again)), strict=True):
        assert np.array_equal(ours, theirs)
        assert np.size(ours) <= 32 * 5
    chances = sorter.chances(job.ranker.model.features(vectors[320:]))
    assert chances.argmax(1).tolist() == np.minimum(topic[320:], 4).tolist()
    assert chances.sum(1) == pytest.approx(1)
