from tests.media.exiftool import exiftool  # noqa: F401 - a fixture
