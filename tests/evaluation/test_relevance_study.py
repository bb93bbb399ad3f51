import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from likewise import LikewiseError
from likewise.arrays import sigmoid
from likewise.evaluation.relevance.fitting import fit
from likewise.evaluation.relevance.photos import Photos
from likewise.evaluation.relevance.searching import Lesson, Outcome
from likewise.evaluation.relevance.study import ABLATIONS, relevance_study
from likewise.progress import silent
from likewise.ranking.posterior import steepness
from likewise.ranking.settings import Settings
from tests.support import save_photos


def test_a_fit_recovers_the_weight_that_orders_each_searchs_images():
    rng, settings, outcomes = np.random.default_rng(0), Settings.fitted(), []
    for _ in range(300):
        look = rng.normal(size=60)
        answers = rng.random(60) < sigmoid(3 * look + settings.doubt * rng.normal())
        lessons = {"stages": Lesson({"one": 1, "look": look}, answers)}
        stages = {"asked": 0, "shown": 1, "marked": 0}
        outcomes.append(Outcome(SimpleNamespace(kind=""), None, 0, {}, lessons, stages))
    weights = fit(outcomes, settings).weights
    assert weights["shown"]["look"] * steepness(settings.doubt) == pytest.approx(3, abs=0.2)
    assert weights["words"] == settings.weights["words"]
    assert "look" not in fit(outcomes, settings, without=["look"]).weights["shown"]


def test_each_part_is_taken_out_in_turn():
    photos = Photos.invented(np.random.default_rng(0), 12, each=20)
    study = relevance_study([photos], 2, 0, ablations=True, largest=300)
    kinds, *_, parts, cues = (table.cells() for table in study.tables)
    assert kinds["Examples"]["AP"].mean > 90
    assert parts.keys() == ABLATIONS.keys()
    assert (parts["Names"]["F1"].mean, parts["Guesses"]["F1"].mean != 0) == (0, True)
    assert cues["stages: look"]["Log loss"].mean > 10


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
    photos = Photos.load(tmp_path, "siglip2", silent)
    assert photos.sentences == [("a scene", [1], [0])]
    for row, its in enumerate(boxes.values()):
        assert {s for s, shows in photos.subjects.items() if shows[row]} == {b[0] for b in its}
    assert all(photos.clear[cut.subject][cut.row] for cut in photos.cut_outs)
    assert photos.cut_outs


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
        Photos.load(tmp_path, "classic", silent)
