"""A library that comes back from a backup has its tags and its marks as before."""

import shutil

import pytest
from PIL import PngImagePlugin

import likewise
from tests.support import picture, save_photos


class Library:
    def __init__(self, c, top):
        self.c, self.top, self.root = c, top, top / "photos"
        for name, numbers in (("harbour", range(6)), ("home", range(6, 12)), ("private", [12])):
            save_photos(self.root / name, numbers)
        c.index(self.root, exclude=["private"])
        example = self.root / "harbour/0.png"
        asked = {
            "one": {"folder": self.root / "harbour"},
            "two": {"folder": [self.root / "harbour", self.root / "home"]},
            "root": {"folder": self.root},
            "typed": {"text": "in the folder harbour"},
        }
        for name, options in asked.items():
            search = c.search(like=example, **options)
            search.mark(yes=self.root / "harbour/3.png", no=self.root / "harbour/1.png")
            search.save(name)
        shutil.copytree(self.root, top / "backup")

    def state(self):
        found = {"roots": self.c.indexed_folders()[-1]}
        for name, tag in self.c.tags.items():
            search = tag.search()
            marked = [
                image.paths[-1] for image in self.c.images(search.entry.yes + search.entry.no)
            ]
            folders = search.options.filters.folder, search.request.folders
            found[name] = folders, marked, {hit.id for hit in tag.matches(0)}, len(tag.matches())
        return found

    def lose(self):
        shutil.rmtree(self.root)
        self.c.index()

    def unmount(self):
        shutil.rmtree(self.root)
        self.root.mkdir()
        self.c.index()

    def purge(self):
        self.c.purge()
        self.c.index()

    def copy(self):
        self.c.index(shutil.copytree(self.top / "backup", self.top / "copy"), exclude=["private"])

    def move(self):
        self.c.index(self.root.rename(self.top / "copy"), exclude=["private"])

    def move_on(self):
        self.c.index((self.top / "copy").rename(self.top / "later"), exclude=["private"])

    def lose_copy(self):
        shutil.rmtree(self.top / "copy")

    def edit(self):
        [path] = self.top.glob("[cp]*/harbour/3.png")
        picture(3).point(lambda value: value * 0.9).save(path)
        assert self.c.index().updated == 1

    def retag_backup(self):
        (text := PngImagePlugin.PngInfo()).add_text("Software", "another")
        picture(3).save(self.top / "backup/harbour/3.png", pnginfo=text)

    def restore(self):
        backup = self.top / "backup"
        shutil.copytree(backup, self.root, copy_function=shutil.copyfile, dirs_exist_ok=True)
        self.c.index()


@pytest.fixture
def library(tmp_path):
    with likewise.open(tmp_path / "state", "classic") as c:
        yield Library(c, tmp_path.resolve())


@pytest.mark.parametrize(
    "steps",
    [
        "lose",
        "lose purge",
        "unmount purge copy",
        "unmount copy lose_copy",
        "copy lose purge",
        "move move_on",
        "move edit lose_copy",
        "edit lose purge",
        "retag_backup lose purge",
    ],
)
def test_a_restored_library_is_as_before(library, steps):
    before = library.state()
    assert before["typed"][0] == ((), (str(library.root / "harbour"),))
    for step in steps.split():
        getattr(library, step)()
    library.restore()
    assert (library.state(), library.c.check()) == (before, [])


def test_only_its_own_folder_calls_a_filter_back(place, tmp_path):
    with likewise.open(place, "classic") as c:
        (library := Library(c, tmp_path.resolve())).move()
        copy, old = library.top / "copy/harbour", library.root / "harbour"
        c.search(like=copy / "0.png", folder=copy).save("made there")

        def folders():
            return [c.tags[name].search().options.filters.folder for name in ("one", "made there")]

        save_photos(old, range(20, 24))
        assert c.index().added == 0
        c.index(library.root)
        assert folders() == [(str(copy),), (str(copy),)]
        library.restore()
        assert folders() == [(str(old),), (str(copy),)]
