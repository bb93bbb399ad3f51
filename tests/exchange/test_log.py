import io
import json

import pytest

import likewise
from likewise import LikewiseError
from tests.support import as_file, exported, picture

CSV = "search,user,image,mark\ns1,José,8,yes\ns1,José,9,no\ns2,José,10,yes\n"
LINES = [
    {"id": "s1", "user": "José", "yes": ["8"], "no": [9]},
    {"id": "s2", "user": "José", "yes": "10", "no": None},
]
JSONL = "\n".join(json.dumps(line, ensure_ascii=False) for line in LINES)


def marks(collection):
    return {line["id"]: (line["user"], line["yes"], line["no"]) for line in exported(collection)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        JSONL,
        JSONL.replace("\n", "\r\n\r\n"),
        json.dumps(LINES, indent=1),
        CSV,
        CSV.replace(",", ";").replace("\n", "\r\n"),
        CSV.replace(",", "\t").replace("\n", "\r"),
        "Marks for May,,,\n,,,\n"
        + CSV.replace("search,user", " Search , USER").replace("yes", "YES")
        + ",,,\n",
        "sep=;\nID;User;Yes;No\ns1;José;8;9\ns2;José;10;\n",
    ],
)
def test_files_as_people_save_them(toy, text, encoding):
    for added in (3, 0):
        assert toy.import_log(io.BytesIO(text.encode(encoding))).marks == added
    assert marks(toy) == {"s1": ("José", ["8"], ["9"]), "s2": ("José", ["10"], [])}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CSV.replace("\n", "\r").encode("mac_roman"), "UTF-8 in line 2"),
        (CSV.encode() + CSV.encode("cp1252"), "another encoding"),
        (CSV.encode().rpartition(b"\xa9")[0], "cut off"),
        (CSV.replace("José", "東京、大阪").encode("shift_jis"), "UTF-8 in line 2"),
        (CSV.encode("utf-16")[:-1], "UTF-16"),
        (CSV.encode("utf-16") + b"\n", "UTF-16"),
        (b"PK\3\4\x14\0\0\0\xff", "not text"),
    ],
)
def test_a_file_whose_encoding_is_in_doubt_is_refused(toy, data, cause):
    with pytest.raises(LikewiseError, match=cause):
        toy.import_log(io.BytesIO(data))


def test_qrels(toy):
    toy.import_log(io.BytesIO(b"401 0 8 2\n401\t0\t9\t0\n\n402 Q0 10 -1\n"))
    assert marks(toy) == {"401": (None, ["8"], ["9"]), "402": (None, [], ["10"])}


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("{oops", "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("[1]", "JSON object"),
        ('{"yes": ["8"]}', "no id"),
        ('{"id": "x", "yes": ["nobody"]}', "'nobody'"),
        ('{"id": "x", "yes": ["8"], "no": ["8"]}', "both yes and no"),
        ('{"id": "x", "yes": [[1]]}', "must be text"),
        ('{"id": "x", "time": NaN}', "must be a number"),
        ('{"id": "x\\u0000"}', "not text"),
    ],
    ids=range(9),
)
def test_a_bad_line_is_named_and_nothing_is_imported(toy, bad, cause):
    with pytest.raises(LikewiseError, match=f"Line 3: .*{cause}.*Nothing was imported"):
        toy.import_log(io.BytesIO(f"{JSONL}\n{bad}".encode()))
    assert exported(toy) == []


def test_a_bad_row_is_named(toy):
    with pytest.raises(LikewiseError, match=r"Line 6: .*'maybe'"):
        toy.import_log(io.BytesIO(f"Title\n{CSV}s3,ana,8,maybe\n".encode()))


def test_a_dry_run_and_unknown_images(toy):
    report = toy.import_log(
        as_file([{"id": 1, "yes": ["8", "x"]}]), dry_run=True, skip_unknown=True
    )
    assert (report.searches, report.marks, report.unknown, exported(toy)) == (1, 1, ["x"], [])


def test_an_old_file_does_not_undo_later_marks(toy):
    toy.import_log(as_file(LINES))
    toy.resume("s1").mark(no="8")
    toy.import_log(as_file(LINES))
    assert marks(toy)["s1"] == ("José", [], ["8", "9"])


def test_images_by_id_path_or_hash(album, photos):
    images = sorted(album.sample(9), key=lambda image: image.paths)[:5]
    names = [
        images[0].id,
        str(photos / "1.png"),
        "2.png",
        "photos\\3.png",
        images[4].digest.upper(),
    ]
    (photos.parent / "log.jsonl").write_text(json.dumps({"id": "s", "yes": names}))
    album.import_log(photos.parent / "log.jsonl")
    assert marks(album)["s"][1] == [image.id for image in images]


def test_a_path_as_another_system_spells_it(album, photos):
    picture(30).save(photos / "caf\u00e9.png")
    album.index()
    assert album.import_log(as_file([{"id": "s", "yes": ["cafe\u0301.png"]}])).marks == 1
    with pytest.raises(LikewiseError, match="No image"):
        album.import_log(as_file([{"id": "t", "yes": ["\ud800.png"]}]))


def test_an_export_restores_the_whole_log(album, photos, tmp_path):
    search = album.search(like=[photos / "0.png", picture(30)], user="ana")
    search.mark(yes=search.hits[:2], no=photos / "8.png")
    search.mark(clear=search.entry.yes[0], user="ben")
    album.export_log(tmp_path / "log.jsonl")
    late = (photos / "8.png").rename(tmp_path / "8.png")
    with likewise.open(tmp_path / "fresh", "classic") as fresh:
        fresh.index(moved := photos.rename(tmp_path / "moved"))
        assert fresh.import_log(tmp_path / "log.jsonl").awaited == 1
        late.rename(moved / "8.png")
        fresh.index()
        assert exported(fresh) == exported(album)
        assert fresh.images(search.entry.no)[0].paths == (moved / "8.png",)
