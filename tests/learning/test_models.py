import pytest

import likewise
from tests.support import as_file, clusters, ids, log_of, picture, save_photos

_, TOPIC = clusters()
JOINED = TOPIC % 4


def first_page(c):
    return ids(c.search(like="3", k=80, record=False, taught=False).hits)


def test_strength_grows_with_the_log_and_one_search_changes_little(toy):
    strengths = []
    for line in log_of(JOINED, 12):
        toy.import_log(as_file([line | {"yes": line["yes"][:4], "no": line["no"][:4]}]))
        strengths.append(toy.learn().strength)
    assert strengths[0] == 0 < strengths[-1]
    assert any(0 < strength < 1 for strength in strengths)
    (unrelated := toy.search(like="5")).mark(yes="13")
    toy.learn()
    before = first_page(toy)
    toy.forget(search=unrelated.id)
    assert toy.status().model is not None
    assert len(set(before) & set(first_page(toy))) >= 72


def test_a_pin_outlasts_a_forget_and_ends_with_a_learn(toy_anywhere):
    c = toy_anywhere
    for seed in range(2):
        c.import_log(as_file(log_of(JOINED, 10, seed)))
        c.learn("rca")
    c.use_model(1)
    c.forget(search="ana-1-0")
    assert (c.status().model, c.status().rolled_back) == (1, True)
    c.learn("rca")
    c.forget(search="ana-1-1")
    assert (c.status().model, c.status().rolled_back) == (3, False)


def test_no_model_keeps_a_forgotten_user_or_their_marks(toy, tmp_path):
    blank = first_page(toy)
    for seed in range(2):
        toy.import_log(as_file(log_of(JOINED, 20, seed, user="wilhelmina")))
        assert toy.learn().adopted
    toy.search(like="7", user="wilhelmina")
    assert first_page(toy) != blank
    assert toy.forget(user="wilhelmina")[0] == 41
    for version in (2, 1):
        toy.use_model(version)
        assert first_page(toy) == blank
    toy.close()
    stored = b"".join(file.read_bytes() for file in (tmp_path / "collection").glob("likewise.db*"))
    assert not any("wilhelmina".encode(code) in stored for code in ("utf-8", "utf-32-le"))


def test_forgetting_a_search_of_only_examples_empties_its_models(toy):
    toy.import_log(as_file(log_of(JOINED, 10)))
    search = toy.search(like=["1", "2", "3"])
    toy.learn("rca")
    before = first_page(toy)
    assert toy.forget(search=search.id) == (1, 0)
    assert toy.models()[0].outdated
    assert first_page(toy) != before


def test_learning_with_the_disk_away(album, photos):
    album.search(like=photos / "0.png").mark(yes=photos / "3.png", no=photos / "1.png")
    for file in photos.iterdir():
        file.unlink()
    album.index()
    assert (len(album), album.learn("rca").marks) == (0, 2)


def test_an_outside_example_outlasts_another_encoder(tmp_path):
    with likewise.open(tmp_path / "c", "classic") as c:
        c.index(save_photos(tmp_path / "photos", range(18)))
        search = c.search(like=picture(4).resize((200, 200)), k=3)
        nearest = search.hits[0]
        c.reencode("words")
        resumed = c.resume(search.id)
        assert nearest.id in ids(resumed.hits)
        assert resumed.explain(nearest).marks[0].weight > 0
        assert resumed.hits[0].score != pytest.approx(resumed.hits[-1].score)
