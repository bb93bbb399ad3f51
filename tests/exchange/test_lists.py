import json

import pytest

from likewise.exchange.lists import reordered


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
