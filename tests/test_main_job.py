"""The README's job, with the real command and the default encoder, on photos and a video."""

import csv

from tests.support import command, film, picture


def test_index_search_mark_and_export(photos, tmp_path):
    def likewise(*arguments):
        done = command(*arguments, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    film(photos / "film.mp4", [picture(31), picture(30)])
    assert "10 added" in likewise("index", photos)
    red = {str(photos / name) for name in ("0.png", "3.png", "6.png", "film.mp4")}
    assert {*likewise("search", "something red", "-k", 4).split()} == red
    likewise("mark", "last", "--yes", "#1-#4", "--no", photos / "1.png")
    likewise("matches", "--to", table := tmp_path / "red.csv")
    rows = csv.DictReader(table.read_text().splitlines())
    assert {row["path"] for row in rows if row["marked"] == "True"} == red
