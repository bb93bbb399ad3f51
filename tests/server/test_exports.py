"""Downloads: what they hold, and that they hold nobody up."""

import io
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from likewise.curating.labellings import exporting
from likewise.exchange.archives import as_zip
from tests.server.servers import serving
from tests.support import picture


@pytest.fixture
def job(album, photos):
    job = album.labelling("shelf", ["apple", "lemon"], user="ana")
    job.label({photos / f"{n}.png": "lemon" if n else "apple" for n in range(9)})
    return job


@pytest.fixture
def api(album, monkeypatch):
    monkeypatch.setattr("likewise.server.lanes.cores", lambda: 2)
    with (
        serving(album) as url,
        httpx.Client(base_url=f"{url}/api/v1", trust_env=False) as client,
    ):
        yield client


def test_the_zip_is_the_folder(api, album, job, tmp_path):
    def contents(top):
        return {p.relative_to(top): p.is_file() and p.read_bytes() for p in top.rglob("*")}

    [lost] = (hit for hit in job.labels() if hit.path.name == "4.png")
    lost.path.unlink()
    album.index()
    job.export(folder := tmp_path / "folder", "huggingface")
    answer = api.get("/labellings/export", params={"name": "shelf", "format": "huggingface"})
    zipfile.ZipFile(io.BytesIO(answer.content)).extractall(tmp_path / "zip")
    assert contents(tmp_path / "zip") == contents(folder)
    assert not any((folder / "test/apple").iterdir())
    assert (folder / "missing.txt").read_text() == f"{lost.id}\n"
    assert [answer.headers[f"Likewise-{name}"] for name in ("Exported", "Left-Out")] == ["8", "1"]
    job.export(table := tmp_path / "labels.csv")
    assert api.get("/labellings/export?name=shelf&format=csv").content == table.read_bytes()


def test_a_search_is_answered_while_two_exports_work(api, job, monkeypatch):
    working, answered = threading.Barrier(3, timeout=30), threading.Event()
    split_groups = exporting.split_groups

    def slowly(*arguments):
        working.wait()
        answered.wait(30)
        return split_groups(*arguments)

    monkeypatch.setattr(exporting, "split_groups", slowly)
    route = "/labellings/export?name=shelf&format=imagefolder"
    with ThreadPoolExecutor() as pool:
        exports = [pool.submit(api.get, route, timeout=60) for _ in range(2)]
        working.wait()
        search = api.post("/searches", json={"like": [job.labels()[0].id]}, timeout=20)
        answered.set()
    assert [answer.status_code for answer in (search, *(e.result() for e in exports))] == [200] * 3


def test_a_photo_that_goes_during_a_download_is_named(album, photos):
    hits = sorted(album.sample(9), key=lambda image: image.paths)[:3]
    first = next(pieces := as_zip(album._delivery(hits, None)))
    (photos / "1.png").unlink()
    archive = zipfile.ZipFile(io.BytesIO(first + b"".join(pieces)))
    assert archive.namelist() == ["0.png", "2.png", "captions.csv", "missing.txt"]
    assert archive.read("missing.txt") == bytes(photos / "1.png") + b"\n"
    assert b"1.png" not in archive.read("captions.csv")


def unzipped(answer):
    archive = zipfile.ZipFile(io.BytesIO(answer.content))
    counts = [int(answer.headers[f"Likewise-{name}"]) for name in ("Exported", "Left-Out")]
    return {name: archive.read(name) for name in archive.namelist()}, counts


def test_the_pages_zip_is_the_delivery_and_holds_what_was_put(api, album, tmp_path):
    album.put("sku/41", picture(20), {"price": 20})
    (search := album.search(like="sku/41")).mark(yes=album.sample(10))
    search.export(folder := tmp_path / "out")
    files, counts = unzipped(api.post(f"/searches/{search.id}/exports", json={"format": "zip"}))
    assert (files, counts) == ({f.name: f.read_bytes() for f in folder.iterdir()}, [10, 0])
    files, counts = unzipped(api.post("/exports", json={"ids": ["sku/41"], "format": "zip"}))
    assert ([*files], counts) == (["sku_41.jpg", "captions.csv"], [1, 0])


def test_sidecars_account_for_every_match(api, album, photos):
    for twin in ("a.png", "b.png", "c.png"):
        shutil.copy(photos / "0.png", photos / twin)
    (photos / "1.png.xmp").write_text("no XMP")
    album.index()
    album.put("sku/41", picture(20))
    (search := album.search(like="sku/41")).mark(yes=album.sample(10))
    assert search.save("all").search().count_matches().total == 10
    files, counts = unzipped(api.post("/tags/sidecars", json={"name": "all"}))
    reasons = dict(line.split(": ", 1) for line in files.pop("missing.txt").decode().splitlines())
    assert (counts, len(files), {*reasons}) == ([8, 2], 11, {"sku/41", str(photos / "1.png")})
    assert "no file" in reasons["sku/41"]
