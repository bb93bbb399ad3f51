import io
import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from likewise import LikewiseError
from likewise.exchange.files import read_text
from likewise.exchange.lists import read, reordered


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("a.jpg\n\n b c.jpg \n", "b c.jpg\na.jpg\n"),
        ('"a.jpg",,\n,,\nb c.jpg,,\n', 'b c.jpg,,\n"a.jpg",,\n'),
        ("Results\nRank;Path\n1;a.jpg\n2;b c.jpg\n", "Results\nRank;Path\n2;b c.jpg\n1;a.jpg\n"),
        (
            'id,path,note\n1,a.jpg,"two\n\nlines"\n2,b c.jpg,\n',
            'id,path,note\n2,b c.jpg,\n1,a.jpg,"two\n\nlines"\n',
        ),
        ("Image\na.jpg\nb c.jpg\n", "Image\nb c.jpg\na.jpg\n"),
        ('["a.jpg", "b c.jpg"]', '["b c.jpg", "a.jpg"]\n'),
        (
            '{"id": 1, "path": "a.jpg"}\n{"id": "b c.jpg"}',
            '{"id": "b c.jpg"}\n{"id": 1, "path": "a.jpg"}\n',
        ),
        (
            json.dumps({"q": 1, "hits": [{"id": "a.jpg", "x": 2}, "b c.jpg"]}, indent=1),
            '{"q": 1, "hits": ["b c.jpg", {"id": "a.jpg", "x": 2}]}\n',
        ),
        (
            "q 1 a.jpg 1 9 run x=1\nq 1 b c.jpg 2 8 run x=2",
            "q Q0 b c.jpg 1 2 run\nq Q0 a.jpg 2 1 run\n",
        ),
        (
            "q Q0 a.jpg 1 9.5 bm25\nq\tQ0\tb c.jpg\t2\t1e-3\tbm25",
            "q Q0 b c.jpg 1 2 bm25\nq Q0 a.jpg 2 1 bm25\n",
        ),
    ],
)
def test_a_list_comes_back_in_its_own_format(given, expected):
    def reverse(names):
        assert names == ["a.jpg", "b c.jpg"]
        return [1, 0]

    assert reordered(given, reverse) == expected


@pytest.mark.parametrize(
    ("above", "rows", "names"),
    [
        ("", ["image", "a.jpg"], ["image", "a.jpg"]),
        ("", ["a.jpg", "image"], ["a.jpg", "image"]),
        ("", ["x,path,y.jpg", "a.jpg"], ["x,path,y.jpg", "a.jpg"]),
        ("", ['"two\nlines.jpg"', "a.jpg"], ["two\nlines.jpg", "a.jpg"]),
        ("", ["0.9;gone.jpg;file", "0.8;a.jpg;file"], ["gone.jpg", "a.jpg"]),
        ("rank,url\n", ['1,a.jpg,"two\nlines"', "2,image,"], ["a.jpg", "image"]),
    ],
)
def test_the_images_settle_what_a_lists_shape_leaves_open(above, rows, names):
    def reverse(found):
        assert found == names
        return [1, 0]

    known = {"image", "a.jpg", "x,path,y.jpg"}.__contains__
    assert reordered(above + "\n".join(rows), reverse, known) == f"{above}{rows[1]}\n{rows[0]}\n"


def test_two_columns_of_ids_need_a_heading():
    with pytest.raises(LikewiseError, match="Head one column"):
        reordered("1,7\n2,9\n", sorted, str.isdigit)


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff")))
@example("€5 note")
@example("Q1–Q2")
def test_unicode_is_read_as_it_was_written(text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert read_text(io.BytesIO(text.encode(encoding))) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title\n" * 51 + "path,note\n0.png,x\n", "above a table's header"),
        ("[" * 5000 + "]" * 5000, "nested too deeply"),
        ("<html>\n<p>Not found</p>\n", "Nothing in"),
    ],
    ids=["title", "nesting", "no list"],
)
def test_a_file_that_is_no_list_is_refused(album, photos, run, text, cause):
    (photos / "list").write_text(text)
    assert cause in run("rerank", photos / "list", status=1)


def test_a_parquet_list_is_limited_by_what_it_unpacks_to(tmp_path, monkeypatch):
    parquet, arrow = map(pytest.importorskip, ("pyarrow.parquet", "pyarrow"))
    parquet.write_table(arrow.table({"path": ["a.jpg"] * 5000}), file := tmp_path / "list.parquet")
    assert read(file) == '{"path": "a.jpg"}\n' * 5000
    monkeypatch.setattr("likewise.common.limits.TABLE_BYTES", 10 * file.stat().st_size)
    with pytest.raises(LikewiseError, match="Too many bytes"):
        read(file)
