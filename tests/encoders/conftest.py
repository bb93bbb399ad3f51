import shutil

import pytest

from tests.support import ROOT


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """Folders of models with random weights, as transformers saves them."""
    monkeypatch.setenv("LIKEWISE_CACHE", str(tmp_path / "cache"))
    shutil.unpack_archive(ROOT / "tests/fixtures/tiny-models.zip", tmp_path / "models")
    return tmp_path / "models"
