from concurrent.futures import ThreadPoolExecutor

import pytest

import likewise
from likewise import LikewiseError
from tests.support import exported


def test_a_backup_is_of_one_moment(toy_anywhere, tmp_path):
    search = toy_anywhere.search(like="0")
    search.mark(yes=1, no=101)
    with ThreadPoolExecutor(1) as pool:
        marking = pool.map(lambda row: search.mark(yes=row, no=100 + row), range(2, 60))
        toy_anywhere.copy_to(tmp_path / "backup")
        list(marking)
    with likewise.open(tmp_path / "backup") as backup:
        [line] = exported(backup)
        assert (len(line["yes"]), len(backup), backup.check()) == (len(line["no"]), 320, [])
    with pytest.raises(LikewiseError, match="holds a collection already"):
        toy_anywhere.copy_to(tmp_path / "backup")
