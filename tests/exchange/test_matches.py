import csv
import json
import os

import numpy as np
import pytest
from pyarrow import parquet

from likewise import LikewiseError

NAME = "=red, é"


@pytest.fixture
def tag(album, photos):
    search = album.search(like=photos / "0.png", user="ana")
    search.mark(yes=photos / "3.png", no=photos / "6.png", user="ben")
    return search.save(NAME)


def read(file):
    if file.suffix == ".parquet":
        return parquet.read_table(file).to_pylist()
    lines = file.read_text("utf-8").splitlines()
    return list(csv.DictReader(lines) if file.suffix == ".CSV" else map(json.loads, lines))


@pytest.mark.parametrize("suffix", [".CSV", ".jsonl", ".parquet"])
def test_a_table_holds_the_matches(album, photos, tag, tmp_path, suffix):
    file = tmp_path / f"out{suffix}"
    assert tag.export(file, 0, vectors=True) == 8
    first, *_ = rows = read(file)
    assert [row["path"] for row in rows] == [str(hit.path) for hit in tag.matches(0)]
    assert (first["marked_by"], float(first["relevance"])) == ("ben", 1)
    assert first["tag"] == "'" * (suffix == ".CSV") + NAME
    vector = json.loads(first["vector"]) if suffix == ".CSV" else first["vector"]
    assert np.allclose(vector, album.encode(photos / "3.png")[0], rtol=1e-2, atol=1e-3)


def test_a_list_holds_paths(photos, tag, tmp_path):
    tag.export(tmp_path / "out.txt", None)
    assert (tmp_path / "out.txt").read_text() == f"{photos / '3.png'}\n"


@pytest.mark.parametrize("name", ["out.xlsx", "out.cvs", "photos/0.png"])
def test_an_unknown_suffix_is_refused(album, tag, tmp_path, name):
    before = {file: file.read_bytes() for file in tmp_path.glob("photos/*")}
    with pytest.raises(LikewiseError, match=r"\.csv"):
        tag.export(tmp_path / name)
    with pytest.raises(LikewiseError, match=r"\.jsonl"):
        album.export_log(tmp_path / "log.csv")
    assert {file: file.read_bytes() for file in tmp_path.glob("*/*.png")} == before
    assert not [*tmp_path.glob("out*"), *tmp_path.glob("log*")]


@pytest.mark.parametrize("name", ["out.txt", "out.csv", "excel.csv", "out.jsonl", "out.parquet"])
def test_whatever_is_exported_is_read_back(tag, tmp_path, run, name):
    tag.export(file := tmp_path / name, 0, spreadsheet=name == "excel.csv")
    assert file.read_bytes().startswith(b"\xef\xbb\xbf") == (name == "excel.csv")
    found = json.loads(run("search", "--like", tag.matches()[0].id, "--among", file, "--json"))
    assert {hit["id"] for hit in found["hits"]} == {hit.id for hit in tag.matches(0)[1:]}


def test_exported_guesses_are_not_imported_as_marks(album, tag, tmp_path):
    tag.export(file := tmp_path / "out.csv", 0)
    with pytest.raises(LikewiseError, match="matches"):
        album.import_log(file)
    assert album.status().marks == 2


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_private_file_stays_private(album, tag, tmp_path):
    for write, name in ((tag.export, "out.csv"), (album.export_log, "log.jsonl")):
        (file := tmp_path / name).touch(0o600)
        write(file)
        assert (file.stat().st_mode & 0o777, file.stat().st_size > 0) == (0o600, True)
