import json
import shutil

import numpy as np
import pytest

from likewise import LikewiseError
from likewise.common.arrays import sigmoid
from likewise.common.progress import silent
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.relevance import study
from likewise.evaluation.relevance.fitting import fit
from likewise.evaluation.relevance.sources import Source
from likewise.evaluation.relevance.trials import Outcome, search_all
from likewise.ranking.prior.weights import chance, fitted
from tests.support import save_photos


def test_a_fit_recovers_both_factors_of_a_product():
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(1500):
        near, look = rng.normal(), -np.sort(rng.normal(size=30))
        answers = (rng.random() < sigmoid(2 * near + 1)) & (rng.random(30) < sigmoid(3 * look - 1))
        lessons = {"any is alike": {"near": near}, "this is alike": {"look": look}}
        outcomes.append(Outcome("", "", 0, answers, look, True, lessons))
    weights = fit(outcomes, fitted())
    assert weights["any is alike"] == pytest.approx({"near": 2, "intercept": 1}, abs=0.3)
    assert weights["this is alike"] == pytest.approx({"look": 3, "intercept": -1}, abs=0.3)
    assert weights["this shows"] == fitted()["this shows"]
    assert fit(outcomes, fitted(), without=["look"])["this is alike"] == fitted()["this is alike"]


def test_the_fit_sees_the_very_cues_that_gave_a_searchs_chances():
    outcomes = search_all([Source.invented(np.random.default_rng(0), 6, 20)], Experiment(), 2)
    for one in (first := [one for one in outcomes if not one.marks]):
        again = np.prod(np.broadcast_arrays(*map(chance, one.lessons, one.lessons.values())), 0)
        assert again == pytest.approx(one.chances, abs=1e-4)
    assert len(first) > 6


def test_each_cue_is_taken_out_in_turn():
    source = Source.invented(np.random.default_rng(0), 12, 20)
    result = study.run([source], Experiment(), libraries=2, ablations=True)
    kinds, _, cues = (table.cells() for table in result.tables)
    assert kinds["Example: cloud"]["AP"].mean > 90
    assert cues.keys() == {*fitted()["any is alike"], *fitted()["this is alike"]} - {"intercept"}
    assert any(row["Brier score"].mean > 0 for row in cues.values())


def test_a_folder_with_boxes_and_sentences_is_a_source(shared, tmp_path, monkeypatch):
    monkeypatch.setattr("likewise.evaluation.gallery.cache_folder", lambda: tmp_path / "cache")
    boxes = dict(sorted(json.loads((shared / "scenes/boxes.json").read_text()).items())[:3])
    (tmp_path / "images").mkdir()
    for name in boxes:
        shutil.copy(shared / "scenes/images" / name, tmp_path / "images")
    first, second, _ = boxes
    (tmp_path / "boxes.json").write_text(json.dumps(boxes))
    sentence = {"text": "a scene", "yes": [second], "no": [first, "gone.jpg"]}
    (tmp_path / "sentences.json").write_text(json.dumps([sentence]))
    said, *things = Source.load(tmp_path, "siglip2", silent).requests
    assert (said.text, said.wanted.tolist(), len(things) > 1) == ("a scene", [1], True)
    for thing in things:
        rows = [n for n, its in enumerate(boxes.values()) if thing.text in (b[0] for b in its)]
        assert (sorted([*thing.wanted, *thing.unclear]), thing.cut_out.shape) == (rows, (768,))


def test_a_file_of_requests_is_a_source_and_is_encoded_once(tmp_path, monkeypatch):
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path / "cache"))
    save_photos(tmp_path / "photos", range(4))
    red = {"text": "red", "kind": "class", "yes": [0, 2]}
    listed = {"photos": [f"photos/{n}.png" for n in (3, 1, 0)], "requests": [red]}
    (file := tmp_path / "requests.json").write_text(json.dumps(listed))
    first = Source.load(file, "classic", silent)
    monkeypatch.setattr("likewise.encoders.classic.Classic.encode_images", None)
    assert np.array_equal(Source.load(file, "classic", silent).vectors, first.vectors)
    assert (len(first.vectors), first.requests[0].wanted.tolist()) == (3, [0, 2])
    (tmp_path / "photos/1.png").unlink()
    with pytest.raises(LikewiseError, match="lists photos that are not"):
        Source.load(file, "classic", silent)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("boxes.json", '{"0.png": [["cup", 0, 0, 1]]}', r"boxes.json\['0.png'\]\[0\]"),
        ("boxes.json", "[]", "boxes.json: .*dictionary"),
        ("sentences.json", '[{"text": "a cup"}]', r"sentences.json\[0\]\['yes'\]"),
        ("sentences.json", "{", "sentences.json: .*not valid JSON"),
    ],
)
def test_a_source_of_another_shape_says_where(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path / "cache"))
    save_photos(tmp_path / "images", [0])
    (tmp_path / name).write_text(content)
    with pytest.raises(LikewiseError, match=cause):
        Source.load(tmp_path, "classic", silent)
