import json

import pytest
from PIL import Image

from tests.support import exported


def test_a_collection_is_sorted_audited_and_exported(album, photos, tmp_path, run):
    def answers(listed):
        names = {0: "red=dish", 1: "green", 2: "none"}
        return [f"{names[int(row['path'][-5]) % 3]}=#{row['#']}" for row in listed]

    run("label", "new", "colours", "rde", "green", "lime")
    run("label", "rename", "colours", "red=dish", "--class", "rde")
    run("label", "merge", "colours", "lime", "--into", "green")
    for _ in range(2):
        listed = run(
            "label", "suggest", "colours", "-k", 5, "--json", "--sheet", tmp_path / "s.jpg"
        )
        run("label", "set", "colours", *answers(json.loads(listed)))
    assert Image.open(tmp_path / "s.jpg").format == "JPEG"
    counts = json.loads(run("label", "show", "colours", "--json"))
    assert [(row["class"], row["labelled"]) for row in counts] == [
        ("red=dish", 3),
        ("green", 3),
        ("none of these", 3),
    ]
    header, *rows = (line.split("\t") for line in run("audit", "colours").splitlines())
    given = answers(dict(zip(header, row, strict=True)) for row in rows)
    assert "Accuracy: 100% of the 9" in run(
        "audit", "colours", *(f"--label={one}" for one in given)
    )
    assert "Wrote 6 images" in run(
        "label", "export", "colours", tmp_path / "out", "--split", "70/30"
    )
    assert "Accuracy: 100%" in (tmp_path / "out/README.md").read_text()
    run("label", "set", "colours", f"clear={photos / '0.png'}")
    assert "stale" not in run("audit", "colours")
    assert "CLASS=IMAGE" in run("label", "set", "colours", "green", status=1)


def test_a_search_is_audited_by_numbers_and_a_sheet_replaces_no_photo(album, photos, tmp_path, run):
    Image.open(photos / "0.png").save(own := tmp_path / "own.jpg")
    assert "is no sheet" in run("search", "--like", photos / "0.png", "--sheet", own, status=1)
    run("search", "--like", photos / "0.png")
    assert "Draw the sample first" in run("audit", "--yes", "1", status=1)
    assert len(run("audit", "--new", 5).splitlines()) == 6
    assert len(run("audit", "--yes", "1", "--no", "2-3").splitlines()) == 3
    report = json.loads(run("audit", "--no", "1,2", "--json"))
    assert (report["judges"], report["unanswered"]) == ({"ana": 5}, [])
    assert report["figures"].keys() == {"precision", "recall", "recall_nearby"}


def test_classes_are_added_all_or_none_and_never_twice(toy, run):
    assert "Two classes" in run("label", "new", "kinds", "a", "a", status=1)
    run("label", "new", "kinds", "a")
    assert "already" in run("label", "add", "kinds", "b", "a", status=1)
    assert toy.labelling("kinds").classes == ["a"]
    run("label", "add", "kinds", "b", "c")
    assert toy.labelling("kinds").classes == ["a", "b", "c"]


def test_none_and_clear_hold_in_any_letter_case_unless_a_class_is_called_so(toy, run):
    def given(name):
        return {hit.id: hit.label for hit in toy.labelling(name).labels() if hit.marked}

    def guessed(name, class_):
        return {row["label"] for row in json.loads(run("label", "show", name, class_, "--json"))}

    for name, class_ in (("plain", "a"), ("odd", "None")):
        toy.labelling(name, {class_: ["0"]})
        run("label", "set", name, "NONE=8", "none=16")
        run("label", "set", name, "Clear=16")
    assert (given("plain"), given("odd")) == ({"0": "a", "8": None}, {"0": "None", "8": "None"})
    assert (guessed("plain", "None"), guessed("odd", "none")) == ({None}, {"None"})
    assert "two different" in run("label", "set", "plain", "a=8", "none=8", status=1)


def test_each_user_goes_on_with_their_own_audit_and_anyone_with_any_by_its_id(toy, run):
    def listed(*words):
        return json.loads(run("audit", *words, "--json"))

    toy.labelling("kinds", {"a": ["0"], "b": ["1"]})
    hers = listed("kinds", "--new", 6)["id"]
    run("audit", "kinds", "--label", "a=#1-3")
    his = listed("kinds", "--new", 6, "--user", "ben")["id"]
    assert listed("kinds", "--label", "b=#1-3")["judges"] == {"ana": 6}
    assert (listed("kinds")["id"], listed("kinds", "--user", "cy")["id"]) == (hers, his)
    assert len(listed("kinds", "--more", 4)["unanswered"]) == 4
    run("label", "suggest", "kinds")
    assert "last list of 0" in run("audit", hers, "--label", "a=#1", status=1)
    listed(hers, "--user", "ben")
    assert listed("kinds", "--label", "a=#1", "--user", "ben")["judges"] == {"ana": 6, "ben": 1}
    assert [one["id"] for one in listed("--list")] == [his, hers]
    assert "7 of 10" in run("audit", "kinds", "--list")


def test_a_class_is_split_and_a_refused_command_stores_nothing(toy, run, tmp_path):
    job = toy.labelling("kinds", {"a": ["0"]})
    job.label(dict.fromkeys(["1", "8", "9"], "a"))
    listed = json.loads(run("label", "show", "kinds", "a", "--labelled", "--json"))
    assert [row["id"] for row in listed] == ["1", "8", "9", "0"]
    before = exported(toy)
    assert "no class 'b'" in run("label", "set", "kinds", "b=#1,3", status=1)
    assert "no label to keep" in run("label", "set", "kinds", "b=#1", "keep=7", "--new", status=1)
    assert "JPEG" in run("audit", "kinds", "--sheet", tmp_path / "sheet.png", status=1)
    assert exported(toy) == before
    run("label", "set", "kinds", "b=#1,3", "keep=#2", "--new")
    assert [hit.id for hit in job.labelled("b")] == ["1", "9"]
    assert "with 2 labels" in run("label", "delete", "kinds", "--class", "b")


@pytest.mark.parametrize("command", [["delete", "kinds"], ["rename", "kinds", "other"]])
def test_an_empty_class_does_not_mean_the_whole_labelling(toy, run, command):
    toy.labelling("kinds", {"a": ["0"], "b": ["1"]})
    assert "no class ''" in run("label", *command, "--class", "", status=1)
    assert toy.labelling("kinds").classes == ["a", "b"]


def test_a_refused_sheet_leaves_the_marks_and_the_numbered_list_alone(toy, run, tmp_path):
    listed, before = run("search", "--like", "3").split(), exported(toy)
    for words in (["mark", "last", "--yes", "#1"], ["suggest"], ["search", "--like", "4"]):
        assert "JPEG" in run(*words, "--sheet", tmp_path / "sheet.png", status=1)
    assert exported(toy) == before
    run("mark", "last", "--yes", "#1")
    assert toy.searches()[0].yes == listed[:1]


def test_a_sheet_replaces_no_photo_in_the_home_folder(album, photos, tmp_path, run, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    Image.open(photos / "0.png").save(tmp_path / "own.jpg")
    assert "is no sheet" in run("search", "--like", photos / "0.png", "--sheet=~/own.jpg", status=1)
