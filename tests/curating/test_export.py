import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pillow_heif
import pyarrow.json
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps, PngImagePlugin

import likewise
from likewise import Hit, LikewiseError
from likewise.common.machine import scratch_folder
from likewise.curating.labellings.splitting import assign_splits
from likewise.retrieval.candidates import ExhaustiveCandidates
from tests.support import difference, encoded, exif, film, picture

NAMES = ["../../up", "=SUM(A1)", "test $tube"]


@pytest.fixture
def job(album):
    job = album.labelling("colours", NAMES, user="ana")
    hits = sorted(job.labels(), key=lambda hit: hit.path)
    job.label({hit.id: NAMES[n % 3] if n < 7 else None for n, hit in enumerate(hits[1:], 1)})
    album.labelling("colours", user="model-labelled:test").label({hits[0].id: NAMES[0]})
    return job


def rows(file):
    return list(csv.DictReader(file.read_text().splitlines()))


@pytest.mark.parametrize("links", [False, True])
def test_a_tree_holds_each_photo_once_and_a_name_is_never_a_path(job, tmp_path, links):
    report = job.export(out := tmp_path / "deep/out", "huggingface", links=links, split=(50, 50))
    files = sorted(out.glob("*/*/*.png"))
    assert (report.images, len(files), {f.is_symlink() for f in files}) == (7, 7, {links})
    assert {file.parent.name for file in files} == {"+.+..+up", "=SUM(A1)", "(test) +tube"}
    assert [path.name for path in out.parent.iterdir()] == ["out"]
    labels = {hit.id: hit for hit in job.labels()}
    for split in ("train", "test"):
        for line in map(json.loads, (out / split / "metadata.jsonl").read_text().splitlines()):
            hit = labels[line["id"]]
            assert (out / split / line["file_name"]).read_bytes() == hit.path.read_bytes()
            assert line["label"] == hit.label
    assert "1 model-labelled" in (out / "README.md").read_text()


def test_tables_say_who_gave_each_label(job, tmp_path):
    for name in ("labels.csv", "labels.parquet"):
        job.export(tmp_path / name)
    table = pd.read_parquet(tmp_path / "labels.parquet")
    assert table.source.value_counts().to_dict() == {"person": 8, "model-labelled": 1}
    assert ({*table.marked_by}, table.label.isna().sum()) == ({"ana", "model-labelled:test"}, 2)
    assert {row["label"] for row in rows(tmp_path / "labels.csv")} == {
        NAMES[0],
        f"'{NAMES[1]}",
        NAMES[2],
        "",
    }


def test_it_writes_over_nothing_and_never_among_the_photos(job, tmp_path, photos):
    for place, message in ((tmp_path, "holds something"), (photos / "out", "among your indexed")):
        with pytest.raises(LikewiseError, match=message):
            job.export(place)
    with pytest.raises(LikewiseError, match="like 80, 10, 10"):
        job.export(tmp_path / "out", split=(80, 30))
    (photos / "1.png").write_bytes(b"another file")
    assert len(job.export(tmp_path / "out", others=True).left_out) == 1
    assert len([*tmp_path.glob("out/*/none of these/*")]) == 2


def test_each_file_loads_in_plain_pillow_as_the_picture_that_was_labelled(album, photos, tmp_path):
    picture(10).save(photos / "portrait.jpg", exif=exif({0x0112: 6}))
    picture(11).save(photos / "mirrored.webp", exif=exif({0x0112: 2}))
    Image.fromarray(np.asarray(picture(12).convert("L"), "u2") * 257).save(photos / "deep.png")
    (logo := picture(13).convert("RGBA")).paste((0, 0, 0, 0), (0, 0, 12, 12))
    logo.save(photos / "logo.png")
    pillow_heif.from_pillow(picture(14)).save(photos / "renamed.jpg", format="HEIF")
    (photos / "short.jpg").write_bytes(encoded(picture(15), "JPEG")[:-20])
    (history := PngImagePlugin.PngInfo()).add_text("history", "a" * 2**21, zip=True)
    picture(16).save(photos / "edited.png", pnginfo=history)
    film(photos / "clip.mp4", [picture(17).resize((64, 64))])
    picture(18).save(photos / "plain.jfif")
    assert album.index().added == 9
    (job := album.labelling("all", ["a"])).label({hit.id: "a" for hit in job.labels()})
    out = tmp_path / "out"
    assert job.export(out, split=[100], links=True).images == 18
    for row in rows(out / "labels.csv"):
        file = out / row["file_name"]
        loaded = Image.open(file, formats=["JPEG", "PNG"]).convert("RGB")
        shown = album._context.decoder.decode(Path(row["path"]), 4096).pixels
        assert (loaded.size, difference(loaded, shown) < 2) == (shown.size, True), file
        assert file.is_symlink() == (file.stem[-1].isdigit() or "plain" in file.stem), file
        assert file.suffix in (".jpg", ".png")


@pytest.mark.parametrize(
    ("classes", "format"),
    [
        (["2024-05-01", "2024-05-02 10:00"], "huggingface"),
        (["1", "metadata.jsonl"], "huggingface"),
        (["lemon"], "imagefolder"),
        (["2024-05-01"], "imagefolder"),
    ],
)
def test_class_names_reach_the_readers_of_hugging_face(album, tmp_path, classes, format):
    job = album.labelling("days", classes)
    labels = {hit.id: classes[n % len(classes)] for n, hit in enumerate(job.labels())}
    job.label(labels)
    job.export(out := tmp_path / "out", format)
    readers = {".jsonl": pyarrow.json.read_json, ".parquet": pyarrow.parquet.read_table}
    tables = [readers[file.suffix](file) for file in out.glob("*/metadata.*") if file.is_file()]
    found = pyarrow.concat_tables(tables).to_pylist()
    assert {row["id"]: row["label"] for row in found} == labels


def test_photos_that_go_or_change_meanwhile_are_left_out_and_named(job, photos, tmp_path):
    def progress(stage, done, total):
        if (stage, done) == ("Writing", 0):
            (photos / "1.png").unlink()
            shutil.copyfile(photos / "8.png", photos / "2.png")

    report = job.export(out := tmp_path / "out", progress=progress)
    assert (report.images, sum(report.splits.values()), len(report.left_out)) == (5, 5, 2)
    assert {*(out / "missing.txt").read_text().split()} == {
        str(photos / f"{n}.png") for n in (1, 2)
    }
    listed = {out / row["file_name"] for row in rows(out / "labels.csv")}
    assert listed == {*out.glob("*/*/*")}


def test_the_next_export_deletes_what_a_killed_one_left_and_no_other(job, tmp_path):
    program = """if True:
        import os, pathlib, sys
        from likewise.common.machine import scratch_folder
        with scratch_folder(pathlib.Path(sys.argv[1])) as folder:
            (folder / "photo.jpg").touch()
            os._exit(0)"""
    subprocess.run([sys.executable, "-c", program, parent := tmp_path / "sets"], check=True)
    [left] = parent.glob("*/photo.jpg")
    assert not left.parent.name.startswith(".")
    job.export(parent / "first")
    with scratch_folder(parent) as in_use:
        job.export(parent / "second")
        assert in_use.is_dir()
    assert {path.name for path in parent.iterdir()} == {"first", "second"}


def test_pictures_that_were_put_are_exported_with_their_fields(album, tmp_path):
    for n in range(8):
        album.put(f"sku/{n}", picture(20 + n // 2), {"price": [n, "ask"][n % 2]} if n else None)
    (job := album.labelling("shop", ["a"])).label({f"sku/{n}": "a" for n in range(8)})
    job.export(out := tmp_path / "out", "huggingface", split=(50, 50), links=True)
    put = {row["id"]: row for row in rows(out / "labels.csv") if not row["path"]}
    for id_, row in put.items():
        assert row["file_name"].endswith(f"-sku+{id_[-1]}.jpg")
        assert (out / row["file_name"]).read_bytes() == album.picture(id_, large=True)
    assert (len(put), put["sku/2"]["fields.price"]) == (8, "2")
    assert all(put[f"sku/{n}"]["split"] == put[f"sku/{n + 1}"]["split"] for n in range(0, 8, 2))
    pyarrow.concat_tables(map(pyarrow.json.read_json, out.glob("*/metadata.jsonl")))


def test_bare_vectors_are_split_without_comparing_them(toy, tmp_path, monkeypatch):
    (job := toy.labelling("kinds", {"a": ["0"], "b": ["1"]})).counts()
    monkeypatch.delattr(ExhaustiveCandidates, "neighbours")
    report = job.export(tmp_path / "labels.csv", split=[75, 25])
    assert report.splits == pytest.approx({"train": 240, "test": 80}, abs=2)


def test_copies_and_bursts_never_straddle_the_split(tmp_path, shared):
    (folder := tmp_path / "photos").mkdir()
    for n, path in enumerate(sorted((shared / "scenes").rglob("*.webp"))[:6]):
        (photo := Image.open(path).convert("RGB")).save(folder / f"copy{n}-a.jpg")
        ImageOps.mirror(photo.reduce(2)).save(folder / f"copy{n}-b.tif")
        for shot in range(3):
            time = exif({0x9003: f"2024:05:01 10:0{n}:0{2 * shot}"})
            picture(3 * n + shot).save(folder / f"burst{n}-{shot}.jpg", exif=time)
    with likewise.open(tmp_path / "c", "classic") as c:
        c.index(folder)
        (job := c.labelling("all", ["a"])).label({hit.id: "a" for hit in job.labels()})
        tables = []
        for n, seed in enumerate((0, 0, 1)):
            job.export(tmp_path / f"{n}", seed=seed, split=(0.5, 0.25, 0.25))
            tables.append(rows(tmp_path / f"{n}/labels.csv"))
            sides = {(row["path"].rpartition("-")[0], row["split"]) for row in tables[-1]}
            assert (len(sides), len({split for _, split in sides})) == (12, 3)
    assert tables[0] == tables[1] != tables[2]
    assert {Image.open(file).format for file in tmp_path.glob("0/*/*/*")} == {"JPEG"}


@given(st.lists(st.integers(10, 60), min_size=1, max_size=4), st.integers(0, 9))
def test_each_class_is_dealt_in_the_shares(sizes, seed):
    hits = [
        Hit(f"{c} {n}", None, 0, 0, label=c) for c, size in enumerate(sizes) for n in range(size)
    ]
    splits = assign_splits(hits, range(len(hits)), shares := {"a": 0.8, "b": 0.1, "c": 0.1}, seed)
    for label, size in enumerate(sizes):
        its = [split for hit, split in zip(hits, splits, strict=True) if hit.label == label]
        assert all(
            abs(its.count(split) - share * size) < 1.5 and split in its
            for split, share in shares.items()
        )


@given(st.lists(st.integers(1, 9), min_size=3, max_size=9), st.integers(0, 9))
def test_a_class_of_three_groups_or_more_reaches_every_split(sizes, seed):
    groups = [group for group, size in enumerate(sizes) for _ in range(size)]
    hits = [Hit(str(n), None, 0, 0, label="rare") for n in range(len(groups))]
    splits = assign_splits(hits, groups, {"a": 0.8, "b": 0.1, "c": 0.1}, seed)
    assert ({*splits}, len({*zip(groups, splits, strict=True)})) == ({*"abc"}, len(sizes))
