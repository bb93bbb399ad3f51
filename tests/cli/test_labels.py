import json

from PIL import Image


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
    assert "Draw the sample first" in run("audit", "--yes", "1", status=1)
    assert len(run("audit", "--new", 5).splitlines()) == 6
    assert len(run("audit", "--yes", "1", "--no", "2-3").splitlines()) == 3
    report = json.loads(run("audit", "--no", "1,2", "--json"))
    assert (report["judges"], report["unanswered"]) == ({"ana": 5}, [])
    assert report["figures"].keys() == {"precision", "recall", "recall_nearby"}
