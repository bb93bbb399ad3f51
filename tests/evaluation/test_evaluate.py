"""A researcher's own methods, the statistics, and what a run leaves behind."""

import csv
import json

import metric_learn
import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.random_projection import GaussianRandomProjection

import likewise
from likewise import LikewiseError
from likewise.learners import CPSL
from tests.support import clusters

DATA = clusters(topics=4, each=45, width=20, noise=1.5)


def evaluate(methods, data=DATA, **options):
    options = {"draws": 2, "queries": 10, "out": None} | options
    return likewise.evaluate("cpsl", data, methods=methods, **options)


def values(result, method):
    return [row["value"] for row in result.rows if row["method"] == method]


def test_a_learner_sees_only_the_log_and_is_new_for_each_draw():
    fits = []

    class Spy:
        def fit(self, points, topics):
            assert not hasattr(self, "points")
            self.points = points
            fits.append(len(topics))

        def transform(self, points):
            assert len(self.points) < 0.65 * len(points)
            return points

    result = evaluate({"mine": (spy := Spy()), "plain": "euclidean"})
    assert values(result, "mine") == pytest.approx(values(result, "plain"))
    assert (len(fits), vars(spy)) == (4, {})
    [size] = set(fits)
    titles = [f"A log of {size} images", f"A log of {size} images, as for a larger one"]
    assert [table.title for table in result.tables] == titles


def test_a_name_and_its_estimator_get_the_same_draws():
    result = evaluate({"mine": CPSL(11), "paper": "cpsl"}, seed=3)
    assert values(result, "mine")[:7] == values(result, "paper")[:7]
    assert values(evaluate({"paper": "cpsl"}, seed=3), "paper") == values(result, "paper")
    assert values(evaluate({"paper": "cpsl"}, seed=4), "paper") != values(result, "paper")


def test_metric_learn_works_as_it_is():
    theirs = [metric_learn.ITML(max_iter=1), metric_learn.LFDA(n_components=3), metric_learn.RCA(3)]
    result = evaluate(["mahalanobis", *theirs], draws=1)
    for name in ("ITML", "LFDA", "RCA"):
        assert values(result, name)[0] > values(result, "mahalanobis")[0]


def test_a_classifier_takes_part_in_rounds_of_marks():
    methods = {"mine": LogisticRegression(), "paper": "cpsl-i"}
    result = likewise.evaluate("feedback", DATA, methods=methods, queries=4, rounds=4, out=None)
    first, _, last, _ = values(result, "mine")
    assert last > first


@pytest.mark.parametrize("draws", [1, 3])
def test_intervals_and_tests_are_scipys(draws):
    result = evaluate(["mahalanobis", "cpsl", "euclidean"], baseline="euclidean", draws=draws)
    table = result.tables[0].title

    def units(method):
        key = table, method, "P@10"
        rows = (r for r in result.per_query if (r["table"], r["method"], r["measure"]) == key)
        found = np.array([row["value"] for row in rows])
        return found.reshape(draws, -1).mean(1) if draws > 1 else found

    tests = [row for row in result.rows if row["table"] == table and row["p"] is not None]
    row, theirs = tests[0], units("mahalanobis")
    assert row["p"] == pytest.approx(stats.ttest_rel(theirs, units("euclidean")).pvalue)
    low, high = stats.ttest_1samp(theirs, 0).confidence_interval()
    assert (row["value"] - row["margin"], row["value"] + row["margin"]) == pytest.approx(
        (low, high)
    )
    adjusted = stats.false_discovery_control([row["p"] for row in tests])
    assert [row["p_adjusted"] for row in tests] == pytest.approx(adjusted)


def test_a_run_keeps_its_folder_and_repeats_from_it(run, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("likewise.evaluation.report.figure", lambda _: {"svg": b""})  # for speed
    methods = {
        "=a_b": GaussianRandomProjection(5),
        "a b": metric_learn.ITML(max_iter=1),
        "c": "euclidean",
    }
    first = evaluate(methods, seed=3, out=tmp_path / "out")
    report = (first.folder / "report.html").read_text("utf-8")
    assert all(w in report for w in ("seed 3", likewise.__version__, "among its own hits", "rerun"))
    assert r"=a\_b & " in (first.folder / "tables.tex").read_text()
    assert len(list(first.folder.glob("*images/*.run"))) == 3
    rows = list(csv.DictReader((first.folder / "results.csv").read_text().splitlines()))
    assert [float(row["value"]) for row in rows] == [row["value"] for row in first.rows]
    assert rows[0]["method"] == "'=a_b"

    moved = first.folder.rename(tmp_path / "cpsl-1")
    assert likewise.reevaluate(moved, trust=True).per_query == first.per_query
    assert "differ" not in caplog.text
    other = likewise.reevaluate(moved, trust=True, seed=4)
    assert "differ" in caplog.text
    assert (moved / "report.html").read_text("utf-8") == report
    assert (other.folder / "results.json").read_text() == (tmp_path / "results.json").read_text()
    assert json.loads((other.folder / "run.json").read_text())["call"]["seed"] == 4
    assert "--trust" in run("eval", "rerun", moved, status=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"methods": ["magic"]}, "Unknown method 'magic'.*euclidean"),
        ({"methods": [CPSL]}, "an instance"),
        ({"methods": [CPSL(), CPSL(3)]}, "one name"),
        ({"methods": [metric_learn.LSML()]}, "on pairs or on labels"),
        ({"methods": ["rca"], "baseline": "dca"}, "Unknown baseline"),
        ({"methods": None, "rounds": 2}, "Unknown option 'rounds'"),
        ({"methods": None, "draws": 0}, "draws must be at least 1"),
        ({"methods": None, "data": (DATA[0], [1, 2])}, "one label for each of the 180"),
    ],
)
def test_mistakes_name_their_cause(arguments, cause):
    with pytest.raises(LikewiseError, match=cause):
        evaluate(**arguments)
